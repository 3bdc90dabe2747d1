// Autopilot's part in planning: it says who is to plan a statement, and puts into the plan what its executions need.
#pragma once

#include "pg/autopilot/history.h"
#include "pg/autopilot/stopwatch.h"

namespace pg::autopilot {

// What a followed statement's plan carries.
struct Logbook {
  Identity identity;
  Candidate candidate;
  double planning_ms;
  bool may_be_corrected;  // False while autopilot only observes.
  Contest contest;        // As it stood when the plan was made.
};

bool is_followed(const PlannedStmt* plan);
// Null unless the plan is followed.
const Logbook* logbook_of(const PlannedStmt* plan);
// The request from which a challenger can be planned. Its query is null if the plan carries none.
Request request_for_trial(const PlannedStmt* plan, ParamListInfo params);
// Counts an execution of the plan, and returns whether it has had one before.
bool count_execution(PlannedStmt* plan);

class Pilot {
 public:
  // Call this before the stock planner has modified the query.
  Pilot(const Request& request, bool may_correct);

  // The candidate that autopilot has chosen. Nothing if it has not overruled the usual choice.
  std::optional<Candidate> choice() const;
  Span<ObservedRows> observed() const { return observed_; }

  // Has the plan's executions measured.
  void follow(PlannedStmt* plan, Candidate candidate) const;

 private:
  Logbook logbook_;
  const Request& request_;
  Span<ObservedRows> observed_;
  Query* query_for_trials_ = nullptr;
  Stopwatch planning_;
};

// A copy of the record's observed rows, in `room`.
Span<ObservedRows> copy_observed(const Record& record, ObservedRows* room);

inline const char* planner_of(Candidate candidate) { return candidate == Candidate::stock ? "postgres" : "optimizer"; }

// Says in a sentence why the contest's holder holds.
const char* explain_choice(const Contest& contest);

ir::autopilot::Seconds to_seconds(TimestampTz time);

}  // namespace pg::autopilot
