// The SQL functions `report` and `workload_report`, declared in sql/extension/. Each collects its data as JSON, and
// returns an HTML page whose scripts draw it.
#include "ir/print.h"
#include "pg/compare/comparison.h"
#include "pg/control/rule_list.h"
#include "pg/report/history_json.h"
#include "pg/report/page.h"
#include "pg/sql/function.h"
#include "pg/sql/inspect.h"

namespace pg {
namespace {

using Alternative = ir::cascades::Alternative;

// Writes the record of the search as JSON. Successive trees share most of their nodes, and memo rows most of their
// texts, so each node and text is written once and referred to by its index.
class SearchWriter {
 public:
  SearchWriter(Json& json, const Inspection& inspection) : json_(json), inspection_(inspection) {}

  // The memo is written after the profile and the steps, because costing its losing alternatives adds entries to both.
  void write() {
    const auto each_of = [&](const char* name, const auto& items, auto write_one) {
      json_.key(name).array([&] {
        for (const auto& item : items) (this->*write_one)(item);
      });
    };
    each_of("rules", ir::Registry::global().rules(), &SearchWriter::rule);
    each_of("profile", inspection_.trace.profile().entries(), &SearchWriter::time);
    each_of("steps", inspection_.trace.firings(), &SearchWriter::step);
    each_of("memo", inspection_.alternatives(), &SearchWriter::alternative);
    each_of("nodes", nodes_, &SearchWriter::node);
    each_of("texts", texts_, &SearchWriter::text);
  }

 private:
  void rule(const ir::RuleEntry* entry) {
    json_.array([&] { json_.text(entry->name).text(entry->description).boolean(entry->need != ir::Need::required); });
  }

  void time(const ir::Profile::Entry& entry) {
    json_.array([&] {
      json_.text(ir::name_of(entry.activity)).text(entry.rule != nullptr ? entry.rule->name : "");
      json_.number(entry.ms).number(entry.calls);
    });
  }

  void step(const ir::Trace::Firing& firing) {
    if (firing.phase == ir::Trace::Phase::implement) return;
    json_.array([&] {
      json_.number(&firing - inspection_.trace.firings().data() + 1).number(firing.rule->index);
      json_.text(ir::name_of(firing.phase)).boolean(firing.in_plan);
      json_.number(node_id(firing.before)).number(node_id(firing.after));
    });
  }

  void alternative(const Alternative& row) {
    const ir::Builder& build = inspection_.build();
    json_.array([&] {
      json_.number(row.group->id).number(text_id(expression_text(build, row)));
      json_.array([&] {
        for (const std::uint32_t input : input_groups(row)) json_.number(input);
      });
      json_.number(rows_of(row)).number(cost_of(row));
      json_.number(text_id(row.plan != nullptr ? ir::cascades::to_text(build, row.plan->required) : ""));
      json_.boolean(row.is_best).boolean(row.in_plan);
      json_.number(row.origin != nullptr ? std::optional<double>(row.origin->index) : std::nullopt);
    });
  }

  // Writes a tree node as an array: the index of its text, followed by the indexes of its children.
  void node(Rel rel) {
    json_.array([&] {
      json_.number(text_id(ir::to_text(inspection_.build(), *rel->op)));
      ir::visit_children(rel, [&](Rel child) { json_.number(node_ids_.at(child)); });
    });
  }

  void text(const ir::String& value) { json_.text(value); }

  std::size_t node_id(Rel rel) {
    if (const auto known = node_ids_.find(rel); known != node_ids_.end()) return known->second;
    ir::check_interrupts();
    ir::visit_children(rel, [&](Rel child) { node_id(child); });
    nodes_.push_back(rel);
    return node_ids_[rel] = nodes_.size() - 1;
  }

  std::size_t text_id(const ir::String& value) {
    const auto [entry, is_new] = text_ids_.try_emplace(value, texts_.size());
    if (is_new) texts_.push_back(value);
    return entry->second;
  }

  Json& json_;
  const Inspection& inspection_;
  Vec<Rel> nodes_;
  ir::HashMap<Rel, std::size_t> node_ids_;
  Vec<ir::String> texts_;
  ir::HashMap<ir::String, std::size_t> text_ids_;
};

void write_side(Json& json, const Comparison::Side& side, const char* plan) {
  json.object([&] {
    json.key("name").text(side.name).key("plannedBy").text(side.planned_by());
    json.key("overriddenRules").text(rule_names(side.verdict.overridden_rules));
    json.key("planningMs").number(side.planning_ms).key("cost").number(side.cost);
    json.key("executionMs").number(side.execution_ms);
    json.key("rows").number(side.rows ? std::optional<double>(side.rows->rows) : std::nullopt);
    json.key("explain").text(plan);
  });
}

const char* report_page(const char* query, bool run) {
  Comparison comparison(query);
  if (run) comparison.run();
  Json json;
  json.object([&] {
    json.key("query").text(query).key("server").text(PG_VERSION);
    json.key("ran").boolean(run).key("sameResult").boolean(comparison.same_result());
    json.key("sides").array([&] {
      for (Comparison::Side& side : comparison.sides)
        write_side(json, side, comparison.explain(side, run ? ExplainAs::json_after_a_run : ExplainAs::json));
    });
    write_history(json.key("history"), comparison.query_id);
    if (comparison.sides[1].has_stock_plan()) return;
    inspect(query, [&](const Inspection& inspection) {
      json.key("search").object([&] { SearchWriter(json, inspection).write(); });
    });
  });
  return query_page_around(json.for_html());
}

}  // namespace

SQL_FUNCTION(optimizer_report) { return to_datum(report_page(query_argument(fcinfo), run_argument(fcinfo))); }

SQL_FUNCTION(optimizer_workload_report) {
  Json json;
  json.object([&] { write_history(json.key("server").text(PG_VERSION).key("history"), std::nullopt); });
  return to_datum(workload_page_around(json.for_html()));
}

}  // namespace pg
