#include "pg/autopilot/flight.h"

#include "pg/autopilot/observed_rows.h"
#include "pg/autopilot/outline.h"
#include "pg/autopilot/statement_text.h"
#include "pg/autopilot/trial.h"
#include "pg/compat/executor.h"
#include "pg/control/settings.h"

extern "C" {
#include "access/xact.h"
#include "executor/executor.h"
}

namespace pg::autopilot {
namespace {

// A statement that runs for less than this many times its planning has too little to gain from better estimates.
constexpr double least_run_per_planning = 2;

TimestampTz now() { return GetCurrentTimestamp(); }

void add_observation(Record& record, ObservedRows observed) {
  const std::span known(record.observed.data(), record.observation_count);
  const auto same = std::ranges::find(known, observed.shape, &ObservedRows::shape);
  if (same != known.end()) {
    *same = observed;
  } else if (known.size() < record.observed.size()) {
    record.observed[record.observation_count++] = observed;
  }
}

// Lets the quickest of the statement's other plans challenge the one under which it has become slow.
void admit_earlier_plan(Record& record, uint64 slow_plan) {
  if (record.contest.holder() == Candidate::earlier) return;
  const PlanRecord* best = nullptr;
  for (const PlanRecord& plan : record.plans) {
    const bool is_eligible = plan.id != slow_plan && plan.calls > 0 && History::get().still_has(plan.hints);
    if (is_eligible && (best == nullptr || plan.mean_ms() < best->mean_ms())) best = &plan;
  }
  if (best == nullptr) return;
  record.earlier_hints = best->hints;
  record.contest.admit(Candidate::earlier);
}

}  // namespace

Flight* Flight::prepare(PlannedStmt* plan, QueryDesc* execution, int executor_flags) {
  const bool is_explained = (executor_flags & EXEC_FLAG_EXPLAIN_ONLY) != 0 ||
                            (execution->instrument_options != 0 && compat::is_for_explain(execution->dest));
  const auto logbook = is_explained || IsInParallelMode() || is_in_trial() ? std::nullopt : logbook_of(plan);
  // A cached plan may run as another role than it was made for, whose values must not enter that one's history.
  if (!logbook || logbook->identity.key.role != GetUserId()) return nullptr;
  return new (palloc(sizeof(Flight))) Flight(plan, *logbook, execution, executor_flags);
}

Flight::Flight(PlannedStmt* plan, const Logbook& logbook, QueryDesc* execution, int executor_flags)
    : plan_(plan),
      logbook_(logbook),
      execution_(execution),
      executor_flags_(executor_flags),
      is_reused_(count_execution(plan) || logbook.identity.is_generic),
      has_one_fetch_(execution->dest->mydest == DestSPI),
      times_{.planning_ms = logbook.planning_ms} {
  counts_rows_ = logbook.may_be_corrected && logbook.candidate == Candidate::own && wants_row_counts();
  if (counts_rows_) execution->instrument_options |= INSTRUMENT_ROWS;
}

bool Flight::wants_row_counts() const {
  bool is_wanted = false;
  History::get().update(logbook_.identity.key, [&](const Record& record) {
    is_wanted = !record.is_observed && record.contest.usual_ms(Candidate::own).value_or(0) >
                                           (1 + least_run_per_planning) * logbook_.planning_ms;
  });
  return is_wanted;
}

void Flight::measure(FunctionRef<void()> work) {
  times_.execution_ms += time_of(work, logbook_.identity.reads_foreign_table, [&](double ms) {
    if (is_in_trial() || std::exchange(is_recorded_, true)) return;
    times_.execution_ms += ms;
    History::get().update(logbook_.identity.key,
                          [&](Record& record) { record.contest.record_cancel(logbook_.candidate, times_); });
  });
}

bool Flight::take_off() {
  History& history = History::get();
  plan_id_ = plan_id_of(execution_);
  const TimestampTz time = now();
  bool needs_text = false;
  bool needs_hints = false;
  bool needs_outline = false;
  bool is_displaced = false;
  history.update_or_add(logbook_.identity.key, logbook_.candidate, [&](Record& record) {
    Contest& contest = record.contest;
    if (std::exchange(record.last_seen, time) == 0) {
      record.schema = logbook_.identity.schema;
      contest.admit(Candidate::own);
      if (hook_settings().bypass) contest.admit(Candidate::stock);
    }
    needs_text = !history.still_has(record.text);
    const PlanRecord& plan = record.plan(plan_id_, logbook_.candidate, time);
    needs_outline = !history.still_has(plan.outline);
    needs_hints = !history.still_has(plan.hints) && hints_for(plan_) != nullptr;
    is_displaced = contest.holder() != logbook_.candidate && contest.has_corrected();
    if (!is_displaced) record.holder_plan = plan_id_;
    is_trial_due_ = contest.holder() == logbook_.candidate && contest.due_trial(to_seconds(time)).has_value();
  });
  if (needs_text || needs_outline || needs_hints) store_texts(needs_text, needs_outline, needs_hints);
  if (!logbook_.may_be_corrected) return is_trial_due_ = false;
  const bool lacks_query = is_trial_due_ && request_for_trial(plan_, nullptr).query == nullptr;
  is_trial_due_ &= !lacks_query;
  return is_reused_ && (is_displaced || lacks_query);
}

void Flight::store_texts(bool needs_text, bool needs_outline, bool needs_hints) const {
  History& history = History::get();
  const auto stored = [&](const char* text) { return text != nullptr ? history.store(text) : StoredText(); };
  const bool has_source = execution_->sourceText != nullptr;
  const StoredText text = stored(needs_text && has_source ? text_without_values(execution_) : nullptr);
  const StoredText sample =
      stored(needs_text && has_source && hook_settings().keeps_values ? sample_of(execution_) : nullptr);
  const StoredText outline = stored(needs_outline ? outline_of(execution_) : nullptr);
  const StoredText hints = stored(needs_hints ? hints_for(plan_) : nullptr);
  history.update(logbook_.identity.key, [&](Record& record) {
    if (needs_text) std::tie(record.text, record.sample) = std::pair(text, sample);
    PlanRecord& plan = record.plan(plan_id_, logbook_.candidate, record.last_seen);
    if (needs_outline) plan.outline = outline;
    if (needs_hints) plan.hints = hints;
  });
}

bool Flight::answer_by_trial(uint64 count, ChallengerPlanner plan) {
  const bool is_first_fetch = !std::exchange(has_run_, true);
  if (!is_first_fetch || !is_trial_due_ || (count != 0 && !has_one_fetch_) ||
      !may_run_trial(execution_, executor_flags_))
    return false;
  History& history = History::get();
  Request request = request_for_trial(plan_, execution_->params);
  std::optional<Contest::Trial> trial;
  history.update(logbook_.identity.key, [&](Record& record) {
    const auto time = to_seconds(now());
    trial = record.contest.due_trial(time);
    if (trial) record.contest.begin_trial(*trial, time);
  });
  if (!trial) return false;
  equip(request, logbook_.identity.key, trial->challenger);

  const TrialResult result = run_trial(execution_, count, *trial, [&] {
    request.query = deep_copy(request.query);
    return plan(request, trial->challenger);
  });
  is_recorded_ = result.end == TrialResult::End::finished;
  const StoredText outline = is_recorded_ ? history.store(result.outline) : StoredText();
  history.update(logbook_.identity.key, [&](Record& record) {
    if (result.end == TrialResult::End::no_contest)
      return record.contest.record_no_contest(trial->challenger, result.times.planning_ms + result.times.execution_ms);
    record.contest.record_trial(trial->challenger, result.times, is_recorded_, to_seconds(now()));
    if (!is_recorded_) return;
    count_for_plan(record, result.plan_id, trial->challenger, result.times);
    record.plan(result.plan_id, trial->challenger, record.last_seen).outline = outline;
    if (record.contest.holder() == trial->challenger) record.holder_plan = result.plan_id;
  });
  return is_recorded_;
}

void Flight::count_for_plan(Record& record, uint64 plan_id, Candidate candidate, ir::autopilot::Times times) const {
  PlanRecord& plan = record.plan(plan_id, candidate, record.last_seen);
  plan.calls += 1;
  plan.total_ms += times.execution_ms + (is_reused_ ? 0 : times.planning_ms);
}

void Flight::land() {
  if (!has_run_ || std::exchange(is_recorded_, true)) return;
  std::array<ObservedRows, Record::most_observations> found;
  std::size_t count = 0;
  if (counts_rows_) {
    visit_misestimates(execution_, [&](ObservedRows observed) {
      if (count < found.size()) found[count++] = observed;
    });
  }
  History::get().update(logbook_.identity.key, [&](Record& record) {
    Contest& contest = record.contest;
    const auto drift_before = contest.time_before_drift();
    contest.record(logbook_.candidate, times_, is_reused_);
    count_for_plan(record, plan_id_, logbook_.candidate, times_);
    const bool has_drifted = contest.time_before_drift() != drift_before;
    if (has_drifted) admit_earlier_plan(record, plan_id_);
    record.is_observed = (record.is_observed || counts_rows_) && !has_drifted;
    // The holder's plan must not change without a trial.
    if (count == 0 || contest.holder() == Candidate::informed) return;
    for (const ObservedRows observed : std::span(found.data(), count)) add_observation(record, observed);
    contest.admit(Candidate::informed);
  });
}

}  // namespace pg::autopilot
