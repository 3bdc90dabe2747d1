#include "rules/subquery/unnester.h"

#include "base/interrupt.h"
#include "ir/fence.h"
#include "ir/predicate.h"
#include "ir/properties.h"
#include "ir/push_down.h"
#include "ir/rewrite.h"
#include "join_graph/flatten.h"
#include "physical/order.h"
#include "rules/limit/row_bound.h"
#include "rules/setop/arms.h"
#include "rules/subquery/correlation.h"
#include "rules/subquery/keyed_aggregate.h"
#include "rules/subquery/limit_as_filter.h"
#include "stats/estimator.h"

namespace optimizer {
namespace {

using Result = std::optional<Unnested>;

bool respects_equality_throughout(const Builder& build, Rel rel, const ColumnSet& columns) {
  if (!rel->outer.intersects(columns)) return true;
  check_interrupts();
  return std::ranges::all_of(rel->op->scalars, [&](ScalarRef s) { return respects_equality(build, s, columns); }) &&
         std::ranges::all_of(rel->inputs,
                             [&](Rel input) { return respects_equality_throughout(build, input, columns); });
}

// The smallest subtree of `rows` that supplies all its values of `columns`, so that reading the domain does not copy
// other subqueries. With `may_add`, a subquery that filters the rows is skipped too, which can add further values.
Rel source_of_values(Rel rows, const ColumnSet& columns, bool may_add) {
  for (; !rows->inputs.empty() && columns.is_subset_of(rows->input()->columns); rows = rows->input()) {
    const auto join = as_any_join(rows);
    const bool keeps_all =
        rows->is<Project>() || rows->is<Sort>() || rows->is<Window>() || (join && join->kind == JoinKind::left);
    const bool runs_subquery =
        rows->is<Apply>() || (rows->is<Filter>() && rows->op->features.has(Features::has_subplan));
    if (!keeps_all && !(may_add && runs_subquery)) break;
  }
  return rows;
}

// Whether the operator, once unnested, sorts its input by the outer values, and so may lose a sorted subquery's order.
bool loses_order(Rel rel) {
  return rel->is<Window>() || rel->is<DistinctOn>() || rel->is<Limit>() ||
         (rel->is<Aggregate>() && !rel->as<Aggregate>().keys.empty());
}

class Unnester {
 public:
  Unnester(Builder& build, Rel outer_rows, Rel subquery, Domain domain)
      : build_(build),
        outer_(subquery->outer & outer_rows->columns),
        may_fail_(domain == Domain::only_wanted_keys || subquery->has(Features::fallible) ||
                  has_unknown_limit(subquery)),
        source_(domain == Domain::all_keys ? nullptr : source_of_values(outer_rows, outer_, !may_fail_)) {}

  // Pushes the domain down through `rel`. Empty if some operator cannot be unnested.
  Result push(Rel rel) {
    check_interrupts();
    Rel top = rel;
    peel(top);
    // The join with the domain would lose a Sort's order, so it goes below the Sort, even an uncorrelated one.
    if (const auto hoisted = top->is<Sort>() ? std::nullopt : hoist_correlation(build_, rel, outer_))
      return attach(*hoisted);
    if (rel->is<MultiJoin>()) return push(unflatten(build_, rel));
    if (const auto join = as_any_join(rel)) return push_into_join(rel, *join);
    if (rel->is<SetOp>()) return push_into_arms(rel);
    if (rel->is<With>() && rel->left()->outer.intersects(outer_)) return std::nullopt;
    if (rel->inputs.empty() || rel->is<RecursiveUnion>()) return std::nullopt;
    Result input = push(rel->inputs.back());
    if (!input || (input->is_sorted && loses_order(rel))) return std::nullopt;
    const OperatorData bound = substitute(build_, rel->op->data, bindings(*input));
    input->rel = std::visit([&](const auto& op) { return over(op, rel, *input); }, bound);
    input->is_sorted &= !rel->is<Aggregate>();
    return input->rel == nullptr ? std::nullopt : input;
  }

 private:
  // The substitution of each outer column by the column of `input` that holds its value.
  Vec<Item> bindings(const Unnested& input) const {
    Vec<Item> items;
    for (std::size_t i = 0; i < input.keys.size(); ++i) items.push_back({input.outer[i], build_.column(input.keys[i])});
    return items;
  }

  // A new copy of the distinct outer values. Empty under Domain::all_keys.
  Result domain() const {
    if (source_ == nullptr) return std::nullopt;
    const Copy copy = copy_tree(build_, build_.distinct(outer_.list(), source_));
    Unnested values{copy.rel, outer_.list()};
    for (const ColumnId column : outer_) values.keys.push_back(copy.of(column));
    return values;
  }

  // Gives the outer values to a subtree whose correlated filters have been pulled up: from inner columns that equal
  // them if possible, and otherwise by a join with the domain.
  Result attach(const Hoisted& hoisted) const {
    if (hoisted.may_add_errors()) return std::nullopt;
    // A fallible subquery needs the join. An expression that reads an inner column in place of an outer one could be
    // pushed below the semi join with the domain, and see the rows of unwanted values.
    if (Result replaced = may_fail_ ? std::nullopt : replace_by_equals(hoisted)) return replaced;
    Result values = domain();
    if (values) {
      const ScalarRef on = substitute(build_, build_.all_of(hoisted.predicates), bindings(*values));
      values->rel = build_.join(JoinKind::inner, on, values->rel, hoisted.rel);
    }
    return values;
  }

  // Replaces each outer column by an inner column that is equated with it, and semi-joins the domain if there is one.
  // Empty unless every outer column has such an equality.
  Result replace_by_equals(const Hoisted& hoisted) const {
    Unnested result{hoisted.rel, outer_.list()};
    Vec<ScalarRef> predicates = hoisted.predicates;
    for (const ColumnId column : outer_) {
      const auto inner_of = [&](ScalarRef predicate) { return predicate->columns & hoisted.rel->columns; };
      const auto equality = std::ranges::find_if(predicates, [&](ScalarRef predicate) {
        return column_equality(predicate) && predicate->columns.contains(column) && !inner_of(predicate).empty() &&
               build_.type(inner_of(predicate).first()).id == build_.type(column).id;
      });
      if (equality == predicates.end()) return std::nullopt;
      result.keys.push_back(inner_of(*equality).first());
      *equality = build_.is_not_null(build_.column(result.keys.back()));
    }
    result.rel = build_.filter(substitute(build_, build_.all_of(predicates), bindings(result)), hoisted.rel);
    if (const Result values = domain()) {
      const ScalarRef is_wanted = values->matches(build_, result.rel, result.keys);
      if (is_wanted == nullptr) return std::nullopt;
      result.rel = build_.join(JoinKind::semi, is_wanted, result.rel, values->rel->input());
    }
    return result;
  }

  Result push_into_join(Rel rel, JoinMember join) {
    Rel inputs[] = {rel->left(), rel->right()};
    if (rel->is<Join>() && join.kind == JoinKind::inner && !inputs[0]->outer.intersects(outer_))
      std::swap(inputs[0], inputs[1]);
    Result left = push(inputs[0]);
    if (!left) return std::nullopt;
    left->is_sorted = false;  // No join promises to keep an order.
    // The right side's correlated filters can be part of the join's condition, and read the left side's values.
    const auto hoisted =
        rel->is<Join>() && join.kind != JoinKind::full ? hoist_correlation(build_, inputs[1], outer_) : std::nullopt;
    if (hoisted && !hoisted->may_add_errors()) {
      join.on = build_.all_of({join.on, build_.all_of(hoisted->predicates)});
      inputs[1] = hoisted->rel;
    }
    const ScalarRef on = substitute(build_, join.on, bindings(*left));
    if (!rel->is<Join>() || (join.kind != JoinKind::full && !inputs[1]->outer.intersects(outer_))) {
      left->rel = build_.join(join.kind, on, left->rel, substitute(build_, inputs[1], bindings(*left)));
      return left;
    }
    const Result right = push(inputs[1]);
    const ScalarRef same_values = right ? right->matches(build_, left->rel, left->keys) : nullptr;
    if (same_values == nullptr) return std::nullopt;
    left->rel = build_.join(join.kind, build_.all_of({same_values, on}), left->rel, right->rel);
    if (join.kind != JoinKind::full) return left;

    Vec<Item> either;
    for (std::size_t i = 0; i < left->keys.size(); ++i) {
      const ColumnId own = std::exchange(left->keys[i], build_.new_column_like(left->outer[i]));
      either.push_back(
          {left->keys[i], build_.builtin(Builtin::coalesce, {build_.column(own), build_.column(right->keys[i])})});
    }
    left->rel = build_.project(std::move(either), left->rel);
    return left;
  }

  Result push_into_arms(Rel rel) {
    SetOp set = rel->as<SetOp>();
    Unnested result{nullptr, outer_.list()};
    for (const ColumnId column : outer_) result.keys.push_back(build_.new_column_like(column));
    append(set.columns, result.keys);
    Vec<Rel> arms;
    for (const Rel input : rel->inputs) {
      const Result arm = push(input);
      if (!arm) return std::nullopt;
      append(set.input_columns[arms.size()], arm->keys);
      arms.push_back(arm->rel);
    }
    result.rel = build_.node(std::move(set), arms);
    return result;
  }

  // Each overload rebuilds one operator over its unnested input, to work on each outer value's rows separately. It
  // returns null if the operator cannot do that.
  Rel over(const auto&, Rel, const Unnested&) const { return nullptr; }
  Rel over(const OneOf<Filter, Project, ProjectSet> auto& op, Rel, const Unnested& input) const {
    return build_.node(op, {input.rel});
  }
  Rel over(const With& op, Rel rel, const Unnested& input) const { return build_.node(op, {rel->left(), input.rel}); }
  Rel over(const Narrow&, Rel, const Unnested& input) const { return input.rel; }
  Rel over(const Sort& sort, Rel, Unnested& input) const {
    input.is_sorted = true;
    return build_.node(Sort{led_by_keys(input, sort.order)}, {input.rel});
  }
  Rel over(const Barrier& op, Rel, const Unnested& input) const {
    return op.for_security ? nullptr : build_.node(op, {input.rel});
  }

  Rel over(Window window, Rel rel, const Unnested& input) const {
    for (const ScalarRef offset : {rel->as<Window>().start_offset, rel->as<Window>().end_offset}) {
      if (offset != nullptr && offset->columns.intersects(outer_)) return nullptr;
    }
    window.partition = led_by_keys(input, window.partition);
    return build_.node(std::move(window), {input.rel});
  }

  Rel over(const DistinctOn& distinct, Rel, const Unnested& input) const {
    return build_.node(DistinctOn{distinct.keys | ColumnSet(input.keys), led_by_keys(input, distinct.order)},
                       {input.rel});
  }

  Rel over(const Limit& limit, Rel rel, const Unnested& input) const {
    if (is_fence(limit)) return nullptr;
    // WITH TIES needs a count that is known to be positive. For a count of zero, a test on the rank would return the
    // ties of the last row that the OFFSET skips.
    if (limit.with_ties && !rows_needed(limit)) return nullptr;
    if (rows_needed(limit) == 1 && !limit.with_ties) return over(DistinctOn{{}, limit.order}, rel, input);
    return limit_each_partition(build_, limit, led_by_keys(input, {}), input.rel);
  }

  Rel over(Aggregate aggregate, Rel rel, Unnested& input) const {
    if (aggregate.phase != AggregatePhase::whole) return nullptr;
    const bool has_empty_set = std::ranges::any_of(aggregate.grouping_sets, &ColumnSet::empty);
    if (!aggregate.keys.empty() && !has_empty_set) return input.grouped(build_, std::move(aggregate));

    // Without keys, or with an empty grouping set, an outer value that has no rows still gets a result row.
    const Result values = domain();
    if (!values) return nullptr;
    const auto repairs = has_empty_set ? std::nullopt : repair_for_no_rows(build_, aggregate);
    if (!repairs) return rel->op->reads.intersects(outer_) ? nullptr : with_results_for_no_rows(rel, input, *values);
    input.rel = input.grouped(build_, std::move(aggregate));
    const ScalarRef on = input.matches(build_, values->rel, values->keys);
    input.keys = values->keys;
    return on == nullptr ? nullptr : build_.project(*repairs, build_.join(JoinKind::left, on, values->rel, input.rel));
  }

  // Unnests an aggregate whose result for no rows only the executor can compute. Returns the UNION ALL of the groups
  // that have rows and, for the outer values that an anti join finds no rows for, the aggregate over an empty input.
  Rel with_results_for_no_rows(Rel rel, Unnested& input, const Unnested& values) const {
    const ScalarRef has_rows = input.matches(build_, values.rel, values.keys);
    if (has_rows == nullptr || input.rel->has(Features::unrepeatable) || ColumnSet(input.keys).intersects(rel->columns))
      return nullptr;
    const Copy again = copy_tree(build_, input.rel);
    const Rel unmatched =
        build_.join(JoinKind::anti, substitute(build_, has_rows, again.renamed), values.rel, again.rel);
    const Rel over_nothing = build_.with_inputs(rel, {build_.no_rows(rel->input()->columns)});

    Vec<Item> found;
    Vec<Item> missing;
    for (std::size_t i = 0; i < input.keys.size(); ++i) {
      found.push_back({build_.new_column_like(input.outer[i]), build_.column(input.keys[i])});
      missing.push_back({found.back().column, build_.column(values.keys[i])});
    }
    const Rel arms[] = {
        build_.project(found, input.grouped(build_, rel->as<Aggregate>())),
        build_.project(missing, build_.join(JoinKind::inner, build_.boolean(true), unmatched, over_nothing))};
    for (std::size_t i = 0; i < found.size(); ++i) input.keys[i] = found[i].column;
    return unite(build_, rel->columns | columns_of(found), arms);
  }

  static Vec<SortKey> led_by_keys(const Unnested& input, Span<SortKey> order) {
    Vec<SortKey> all = ascending(ColumnSet(input.keys).list());
    append(all, order);
    return all;
  }

  Builder& build_;
  ColumnSet outer_;
  bool may_fail_;  // Whether the rows of an unwanted outer value could raise an error.
  Rel source_;     // The tree from which the domain is read. Null under Domain::all_keys.
};

}  // namespace

bool reads_stored_rows(Rel rel) {
  check_interrupts();
  return rel->is<Scan>() || rel->is<CteScan>() || std::ranges::any_of(rel->inputs, reads_stored_rows);
}

ScalarRef Unnested::matches(Builder& build, Rel rows, Span<ColumnId> columns) const {
  const ColumnSet not_null = rows->properties().not_null | rel->properties().not_null;
  Vec<ScalarRef> tests;
  for (std::size_t i = 0; i < keys.size(); ++i)
    tests.push_back(same_value(build, build.column(columns[i]), build.column(keys[i]), not_null));
  return contains(tests, nullptr) ? nullptr : build.all_of(tests);
}

Rel Unnested::grouped(Builder& build, Aggregate aggregate) const {
  const Rel groups = build.node(with_further_keys(std::move(aggregate), ColumnSet(keys)), {rel});
  // A Limit without bounds fixes the aggregate's order to `keys`. If asked for any other order, a sorted aggregate
  // would have its input sorted again, and lose the subquery's ORDER BY.
  return is_sorted ? build.node(Limit{ascending(ColumnSet(keys).list()), nullptr, nullptr}, {groups}) : groups;
}

std::optional<Unnested> unnest_subquery(Builder& build, Rel outer_rows, Rel subquery, Domain domain) {
  const ColumnSet outer = subquery->outer & outer_rows->columns;
  if (outer.empty() || subquery->has(Features::is_volatile)) return std::nullopt;
  for (const ColumnId column : outer) {
    if (!build.type(column).is_safe_to_sort()) return std::nullopt;
  }
  if (!respects_equality_throughout(build, subquery, outer)) return std::nullopt;
  return Unnester(build, outer_rows, subquery, domain).push(subquery);
}

bool is_worth_unnesting(RuleContext& context, Rel outer_rows, Rel subquery) {
  const double runs = context.estimator.rows(outer_rows);
  const PhysicalPlan* plan = context.subplanner.best_plan(subquery, {.loops = round_loops(runs)});
  return plan == nullptr || (runs > 1 && runs * plan->cost_with_risk >= context.promise().subquery_cost);
}

}  // namespace optimizer
