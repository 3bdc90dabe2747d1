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
std::optional<Logbook> logbook_of(const PlannedStmt* plan);
// The request from which a challenger can be planned. Its query is null if the plan carries none.
Request request_for_trial(const PlannedStmt* plan, ParamListInfo params);
// The hints that bring the plan back, if the history lacked them when it was made. Otherwise null.
const char* hints_for(const PlannedStmt* plan);
// Counts an execution of the plan, and returns whether it has had one before.
bool count_execution(PlannedStmt* plan);

class Pilot {
 public:
  // Call this before the stock planner has modified the query.
  Pilot(const Request& request, bool may_correct);

  // The candidate that autopilot has chosen. Nothing if it has not overruled the usual choice.
  std::optional<Candidate> choice() const;
  // The request, with what that candidate's plan is made with.
  const Request& request() const { return request_; }

  // Whether the stock planner's plans for this class have all been cheap enough for the bypass. If this one is not,
  // `note_costly_plan` ends that.
  bool expects_cheap_plan() const { return expects_cheap_plan_; }
  void note_costly_plan() const;

  // Has the plan's executions measured.
  void follow(PlannedStmt* plan, bool is_stock_plan, const char* plan_hints) const;

 private:
  Logbook logbook_;
  Request request_;
  Query* query_for_trials_ = nullptr;
  bool expects_cheap_plan_ = false;
  Stopwatch planning_;
};

// Gives the request what the candidate's plan is made with: observed row counts, or the hints of an earlier plan.
void equip(Request& request, const Key& key, Candidate candidate);

inline const char* planner_of(Candidate candidate) { return candidate == Candidate::stock ? "postgres" : "optimizer"; }

// Says in a sentence why the contest's holder holds.
const char* explain_choice(const Contest& contest);

ir::autopilot::Seconds to_seconds(TimestampTz time);

}  // namespace pg::autopilot
