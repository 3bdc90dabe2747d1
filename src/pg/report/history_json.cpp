#include "pg/report/history_json.h"

#include "pg/autopilot/pilot.h"

namespace pg {
namespace {

using autopilot::History;

const char* text_or_nothing(autopilot::StoredText text) {
  const char* found = History::get().read(text);
  return found != nullptr ? found : "";
}

void write_plan(Json& json, const autopilot::PlanRecord& plan, bool is_current) {
  json.object([&] {
    json.key("planner").text(autopilot::planner_of(plan.candidate)).key("isCurrent").boolean(is_current);
    json.key("calls").number(plan.calls).key("meanMs").number(plan.mean_ms());
    json.key("firstSeen").text(timestamptz_to_str(plan.first_seen));
    json.key("outline").text(text_or_nothing(plan.outline));
  });
}

void write_record(Json& json, const autopilot::Record& record) {
  const autopilot::Contest& contest = record.contest;
  json.object([&] {
    json.key("queryId").text(psprintf(INT64_FORMAT, static_cast<int64>(record.key.query_id)));
    json.key("query").text(text_or_nothing(record.text));
    const char* role = GetUserNameFromId(record.key.role, /*noerr=*/true);
    json.key("role").text(role != nullptr ? role : "a dropped role");
    json.key("planner").text(autopilot::planner_of(contest.holder())).key("calls").number(contest.calls());
    json.key("usualMs").number(contest.usual_ms(contest.holder())).key("savedMs").number(contest.saved_ms());
    json.key("isCorrected").boolean(contest.has_corrected()).key("reason").text(autopilot::explain_choice(contest));
    json.key("plans").array([&] {
      for (const autopilot::PlanRecord& plan : record.plans) {
        if (plan.calls > 0) write_plan(json, plan, plan.id == record.holder_plan);
      }
    });
  });
}

}  // namespace

void write_history(Json& json, std::optional<uint64> query_id) {
  json.array([&] {
    History::get().visit_readable([&](const autopilot::Record& record) {
      if (record.contest.calls() > 0 && query_id.value_or(record.key.query_id) == record.key.query_id)
        write_record(json, record);
    });
  });
}

}  // namespace pg
