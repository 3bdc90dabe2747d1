#include "pg/autopilot/pilot.h"

#include "pg/support/attachment.h"
#include "pg/support/effects.h"
#include "pg/variants/skewed_values.h"

extern "C" {
#include "catalog/pg_class.h"
}

namespace pg::autopilot {
namespace {

enum LogbookPart { logbook_part, executions_part, trial_query_part, trial_options_part, trial_values_part, hints_part };

// Whether the statement may be started, abandoned and started again without anyone's noticing.
bool may_run_twice(Query* query, const Identity& identity) {
  return !writes_rows(query) && !locks_rows(query) && !identity.reads_foreign_table && !makes_volatile_call(query);
}

// The numbers of the parameters whose values the planner was given.
List* given_parameters(const Request& request) {
  List* numbers = NIL;
  for (int i = 0; request.variant_class != 0 && i < request.bound_params->numParams; ++i) {
    if (OidIsValid(request.bound_params->params[i].ptype)) numbers = lappend_int(numbers, i + 1);
  }
  return numbers;
}

}  // namespace

bool is_followed(const PlannedStmt* plan) { return attached(plan, Attachment::logbook) != NIL; }

std::optional<Logbook> logbook_of(const PlannedStmt* plan) {
  const List* parts = attached(plan, Attachment::logbook);
  return parts == NIL ? std::nullopt : std::optional(unpack_one<Logbook>(nth<Node>(parts, logbook_part)));
}

// A challenger is planned as the plan itself was: with all values, with some for estimates, or with none.
Request request_for_trial(const PlannedStmt* plan, ParamListInfo params) {
  const List* parts = attached(plan, Attachment::logbook);
  Request request{nth<Query>(parts, trial_query_part), intVal(list_nth(parts, trial_options_part)), params};
  if (params == nullptr || !logbook_of(plan)->identity.is_generic) return request;
  request.bound_params = makeParamList(params->numParams);
  for (int i = 0; i < params->numParams; ++i) {
    const bool is_given = list_member_int(nth<List>(parts, trial_values_part), i + 1);
    request.bound_params->params[i] = is_given ? peek_at_parameter(params, i + 1) : ParamExternData{};
    request.bound_params->params[i].pflags = 0;
  }
  return request;
}

const char* hints_for(const PlannedStmt* plan) {
  const List* parts = attached(plan, Attachment::logbook);
  return list_length(parts) > hints_part ? strVal(list_nth(parts, hints_part)) : nullptr;
}

bool count_execution(PlannedStmt* plan) {
  return std::exchange(boolVal(list_nth(attached(plan, Attachment::logbook), executions_part)), true);
}

Pilot::Pilot(const Request& request, bool may_correct)
    : logbook_{.identity = identify(request), .may_be_corrected = may_correct}, request_(request) {
  if (!may_correct) return;
  const Identity& identity = logbook_.identity;
  History& history = History::get();
  request_.wants_plan_hints = identity.is_generic;
  history.update(identity.key, [&](Record& record) {
    if (std::exchange(record.schema, identity.schema) != identity.schema) {
      record.contest.reopen();
      record.is_observed = false;
    }
    logbook_.contest = record.contest;
    expects_cheap_plan_ = record.contest.is_always_bypassed() && !record.has_had_costly_plan && !identity.is_generic;
    const auto* last = std::ranges::find(record.plans, record.holder_plan, &PlanRecord::id);
    request_.wants_plan_hints |= last != record.plans.end() && !history.still_has(last->hints);
  });
  if (choice()) equip(request_, identity.key, *choice());
  const bool is_due = logbook_.contest.due_trial(to_seconds(GetCurrentStatementStartTimestamp())).has_value();
  if (!is_due && !identity.is_generic) return;
  if (may_run_twice(request.query, identity)) {
    query_for_trials_ = deep_copy(request.query);
  } else {
    logbook_.may_be_corrected = false;
  }
  planning_ = Stopwatch();
}

std::optional<Candidate> Pilot::choice() const {
  const Contest& contest = logbook_.contest;
  return contest.has_corrected() ? std::optional(contest.holder()) : std::nullopt;
}

void Pilot::note_costly_plan() const {
  History::get().update(logbook_.identity.key, [](Record& record) { record.has_had_costly_plan = true; });
}

void Pilot::follow(PlannedStmt* plan, bool is_stock_plan, const char* plan_hints) const {
  Logbook logbook = logbook_;
  logbook.candidate = is_stock_plan ? Candidate::stock : choice().value_or(Candidate::own);
  logbook.planning_ms = planning_.elapsed_ms();
  // Only the plan tells which partitions are read.
  for (const RangeTblEntry* entry : each<RangeTblEntry>(plan->rtable))
    logbook.identity.reads_foreign_table |= entry->relkind == RELKIND_FOREIGN_TABLE;
  logbook.may_be_corrected &= !logbook.identity.reads_foreign_table;
  List* parts = list_make5(pack_node(Span<Logbook>(&logbook, 1)), makeBoolean(false), query_for_trials_,
                           makeInteger(request_.cursor_options), given_parameters(request_));
  attach(plan, Attachment::logbook, plan_hints != nullptr ? lappend(parts, makeString(pstrdup(plan_hints))) : parts);
}

void equip(Request& request, const Key& key, Candidate candidate) {
  if (candidate == Candidate::own || candidate == Candidate::stock) return;
  auto* room = new_array<ObservedRows>(Record::most_observations);
  StoredText hints;
  History::get().update(key, [&](const Record& record) {
    std::ranges::copy(record.observed, room);
    if (candidate == Candidate::informed) request.observed = {room, record.observation_count};
    if (candidate == Candidate::earlier) hints = record.earlier_hints;
  });
  request.hints = History::get().read(hints);
}

const char* explain_choice(const Contest& contest) {
  constexpr const char* plans[] = {"the optimizer's plan", "the stock planner's plan",
                                   "the plan made with observed row counts", "its last good plan"};
  const char* plan = plans[static_cast<int>(contest.holder())];
  const double ms = contest.usual_ms(contest.holder()).value_or(0);
  switch (contest.ground()) {
    case Contest::Ground::first_choice: return psprintf("no trial has beaten %s", plan);
    case Contest::Ground::after_cancel:
      return psprintf("%s takes %.3f ms, where the one before was cancelled after %.3f ms", plan, ms,
                      contest.displaced_ms());
    case Contest::Ground::quicker_to_plan:
      return psprintf("%s takes %.3f ms against %.3f ms, most of which went on planning", plan, ms,
                      contest.displaced_ms());
    case Contest::Ground::restored: return psprintf("%s is back, as the one that beat it took longer on average", plan);
    case Contest::Ground::faster: break;
  }
  return psprintf("%s takes %.3f ms against %.3f ms", plan, ms, contest.displaced_ms());
}

ir::autopilot::Seconds to_seconds(TimestampTz time) { return static_cast<double>(time) / USECS_PER_SEC; }

}  // namespace pg::autopilot
