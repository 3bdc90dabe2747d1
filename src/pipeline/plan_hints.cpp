#include "pipeline/plan_hints.h"

#include <algorithm>
#include <charconv>

#include "base/interrupt.h"
#include "ir/properties.h"
#include "physical/labels.h"
#include "physical/operators/adaptive_join.h"
#include "physical/operators/budgeted_walk.h"
#include "physical/operators/gathered_union.h"
#include "pipeline/hinted_search.h"

namespace optimizer {
namespace {

String number_word(double number) {
  char digits[32];
  const double rounded = number < 1 ? number : std::round(number * 1000) / 1000;
  return "#" + String(digits, std::to_chars(digits, std::end(digits), rounded).ptr);
}

// The names of the reading's indexes, each after a space. A partition's index goes by that of the whole table.
String index_words(const hints::Reading& reading) {
  Vec<std::string_view> names;
  String words;
  for (const hints::IndexNames index : reading.indexes) {
    if (!contains(names, index.back())) words += " " + hints::quoted(names.emplace_back(index.back()));
  }
  return words;
}

class OutlineWriter {
 public:
  OutlineWriter(const Builder& build, AccessPaths& paths, const PhysicalPlan& plan) : build_(build), paths_(paths) {
    collect_sources(plan);
  }

  String text;

  void write(const PhysicalPlan& plan, std::size_t depth) {
    check_interrupts();
    const PhysicalOperator& op = plan.op();
    const bool is_outer_rows = op.type() == typeid(OuterRows);
    const Rel logical = plan.is_enforcer() ? nullptr : plan.rel;
    const String label = label_of(op, logical);
    if (label.empty() || (is_outer_rows && !plan.inputs.empty())) return write(plan.input(), depth);

    new_line(depth);
    if (is_outer_rows) {
      text += "WorkTableScan(" + name_of(plan.rel);  // The search knows them as one. See Estimator::stand_in.
    } else if (logical != nullptr && logical->is<Scan>()) {
      write_scan(plan, depth);
    } else if (op.type() == typeid(AdaptiveJoin)) {
      const bool counts_left = plan.input().input(0).op().type() == typeid(OuterRows);
      text += label + "(" + number_word(static_cast<const AdaptiveJoin&>(op).threshold) +
              (counts_left ? " left" : " right");
    } else if (op.type() == typeid(BudgetedWalk)) {
      const bool is_trial = plan.step.inputs[0].runs == 0;
      text += (is_trial ? "TrialWalk" : label) + "(" + number_word(static_cast<const BudgetedWalk&>(op).budget);
    } else if (op.type() == typeid(GatheredUnion)) {
      text += label + "(";
      for (const std::size_t arm : GatheredUnion::order_of_arms(plan))
        text += number_word(static_cast<double>(arm + 1)).substr(1) + " ";
      text.pop_back();
    } else {
      text += label + "(" + arguments(plan, logical);
    }
    for (const PhysicalPlan* input : plan.inputs) write(*input, depth + 1);
    for (const SubqueryPlan* subquery : subqueries_of(plan)) {
      new_line(depth + 1);
      text += subquery->subquery->subquery->outer.empty() ? "InitPlan(" : "SubPlan(";
      if (subquery->hashable) text += "hashed";
      write(*subquery->plan, depth + 2);
      text += ")";
    }
    text += ")";
  }

 private:
  static Vec<const SubqueryPlan*> subqueries_of(const PhysicalPlan& plan) {
    Vec<const SubqueryPlan*> distinct;
    for (const SubqueryPlan* planned : plan.step.subqueries) {
      if (std::ranges::count(distinct, planned->subquery, &SubqueryPlan::subquery) == 0) distinct.push_back(planned);
    }
    return distinct;
  }

  void collect_sources(const PhysicalPlan& plan) {
    check_interrupts();
    if (plan.inputs.empty() && plan.rel->inputs.empty()) {
      const hints::Source source = hints::Source::of(build_, plan.rel);
      const auto is_same = [&](const hints::Source& other) {
        return other.is_copy_of(source) && other.first_column == source.first_column;
      };
      if (std::ranges::none_of(sources_, is_same)) sources_.push_back(source);
    }
    for (const PhysicalPlan* input : plan.inputs) collect_sources(*input);
    for (const SubqueryPlan* subquery : subqueries_of(plan)) collect_sources(*subquery->plan);
  }

  void new_line(std::size_t depth) { text.append("\n").append(2 * depth, ' '); }

  String name_of(Rel leaf) const {
    const hints::Source source = hints::Source::of(build_, leaf);
    const auto older = std::ranges::count_if(sources_, [&](const hints::Source& other) {
      return other.is_copy_of(source) && other.first_column < source.first_column;
    });
    String name = hints::quoted(source.alias);
    if (source.mention > 1) name += number_word(source.mention);
    if (older > 0) name += "@" + number_word(static_cast<double>(older + 1)).substr(1);
    return name;
  }

  String arguments(const PhysicalPlan& plan, Rel logical) const {
    if (logical == nullptr) {
      const bool gathers = !plan.required.is_partial() && plan.step.inputs[0].required.is_partial();
      return gathers ? number_word(plan.step.inputs[0].required.workers) : "";
    }
    if (plan.inputs.empty()) {
      while (!logical->inputs.empty()) logical = logical->input();  // The operator may stand for several.
      return name_of(logical);
    }
    const std::size_t ordinal = static_cast<const cascades::PhysicalExpression*>(plan.implementation)->ordinal;
    const String kind(kind_word(logical));
    return ordinal == 1 ? kind : kind + (kind.empty() ? "" : " ") + number_word(static_cast<double>(ordinal));
  }

  // The first partition's method stands for the table, and those that differ are listed.
  void write_scan(const PhysicalPlan& plan, std::size_t depth) {
    const Vec<hints::Reading> readings = readings_of(plan, paths_);
    const bool is_batch = plan.op().can_return_batches();
    const hints::Reading usual = is_batch           ? hints::Reading{{}, hints::scan::batch}
                                 : readings.empty() ? hints::Reading{{}, hints::scan::other}
                                                    : readings[0];
    const auto label = [](const hints::Reading& r) {
      return String(hints::scan_label(r.method, r.intersects_bitmaps));
    };
    text +=
        (plan.required.is_partial() ? "Parallel" : "") + label(usual) + "(" + name_of(plan.rel) + index_words(usual);
    // Whether a scan of one row makes its stable calls once, as a policy has them, depends on how often it runs.
    const bool may_call = plan.rel->has(Features::is_mutable) || !plan.rel->as<Scan>().table->is_whole;
    if (may_call && plan.group->properties().max_rows <= 1 && is_repeated_scan(plan))
      text += " " + number_word(std::max(2.0F, plan.required.loops));
    for (const hints::Reading& reading : readings) {
      if (label(reading) == label(usual) && index_words(reading) == index_words(usual)) continue;
      new_line(depth + 1);
      text += label(reading) + "(" + hints::quoted(reading.partition) + index_words(reading) + ")";
    }
  }

  const Builder& build_;
  AccessPaths& paths_;
  Vec<hints::Source> sources_;
};

}  // namespace

String plan_hint(cascades::Search& search, const PhysicalPlan& plan) {
  OutlineWriter writer(search.context.build, search.cost_model.paths, plan);
  writer.text = "Plan(";
  static const RuleMask ordering = rules_named({"StreamJoins"});  // The outline itself gives the order of the joins.
  const RuleMask rules = rules_behind(plan) & ~ordering;
  for (const RuleEntry* rule : Registry::global().rules()) {
    if (rules.test(rule->index) && rule->kind == RuleKind::exploration && rule->need == Need::optional)
      writer.text.append("\n  Rule(").append(rule->name).append(")");
  }
  writer.write(plan, 1);
  return writer.text + ")";
}

}  // namespace optimizer
