//   Join[a = b](Filter[a < 5](A), B)  =>  Join[a = b](Filter[a < 5](A), Filter[b < 5](B))
// Valid when `a < 5` and `a = b` use one operator family and collation. Any other predicate stays where it is: from
// `scale(a) = 2` and `a = b`, nothing follows about `scale(b)`. One pass from the root, as nothing in the result shows
// that the rule has already fired.
#include <algorithm>

#include "base/interrupt.h"
#include "ir/guards.h"
#include "ir/predicate.h"
#include "ir/push_down.h"
#include "ir/rewrite.h"
#include "rule_api/registry.h"

namespace optimizer {
namespace {

// A predicate that holds for all rows of a relation, and compares one of its columns with constants or outer values.
struct Bound {
  ColumnId column;
  ScalarRef predicate;
  bool operator==(const Bound&) const = default;
};

// The column t of a comparison such as `t < now()`, which converts a date or a timestamp by the time zone. Such a
// comparison does not define a range of t, but it holds for any column whose value is identical to t.
std::optional<ColumnId> converted_column(ScalarRef conjunct, const ColumnSet& own) {
  for (std::size_t operand = 0; operand < 2 && conjunct->is(ScalarKind::comparison); ++operand) {
    const ScalarRef value = conjunct->args[operand];
    if (conjunct->function->converts[operand] && value->is(ScalarKind::column) && value->type->equal_is_identical &&
        own.contains(value->column) && !conjunct->args[1 - operand]->columns.intersects(own))
      return value->column;
  }
  return std::nullopt;
}

void add_bounds(Vec<Bound>& bounds, ScalarRef predicate, const ColumnSet& own) {
  for (const ScalarRef conjunct : conjuncts(predicate)) {
    if (conjunct->has(Features::is_volatile | Features::has_subplan)) continue;
    // The stock planner carries an equality with a value that may fail, but no other comparison.
    if (conjunct->has(Features::fallible) && (may_fail_by_row(conjunct, own) || equated_columns(conjunct, own).empty()))
      continue;
    if (const auto restriction = restriction_on(conjunct, own)) {
      if (restriction->comparison != Comparison::other) bounds.push_back({restriction->column, conjunct});
    } else if (const auto converted = converted_column(conjunct, own)) {
      bounds.push_back({*converted, conjunct});
    } else if (conjunct->is(ScalarKind::call) && conjunct->function->in_list &&
               !conjunct->args[1]->columns.intersects(own)) {
      if (const auto column = compared_column(conjunct, 0); column && own.contains(*column))
        bounds.push_back({*column, conjunct});
    }
  }
}

bool is_equality(const Bound& bound) { return !equated_columns(bound.predicate, {bound.column}).empty(); }

// The bound's predicate, restated for the equal column `to`. Null if there is no such comparison for that column's
// type.
ScalarRef transfer(Builder& build, const Bound& bound, ColumnId to) {
  if (build.type(bound.column).id == build.type(to).id)
    return substitute(build, bound.predicate, {{bound.column, build.column(to)}});
  const auto restriction = restriction_on(bound.predicate, {bound.column});
  return restriction ? build.compare(restriction->comparison, to, restriction->value) : nullptr;
}

void find_bounds(Builder& build, Rel rel, const ColumnSet& columns, Vec<Bound>& bounds);

// The bounds on column `from` of `input`, restated for `to`, the column that the operator above renames it to.
Vec<Bound> inherited_bounds(Builder& build, Rel input, ColumnId from, ColumnId to) {
  Vec<Bound> bounds;
  find_bounds(build, input, {from}, bounds);
  for (Bound& bound : bounds) bound = {to, transfer(build, bound, to)};
  std::erase_if(bounds, [](const Bound& bound) { return bound.predicate == nullptr; });
  return bounds;
}

// Adds the bounds on a set operation's column: those that hold in every arm of a UNION ALL, or in the first input of an
// INTERSECT or EXCEPT.
void add_bounds_of_union(Builder& build, Rel rel, ColumnId column, Vec<Bound>& bounds) {
  const auto& set = rel->as<SetOp>();
  const auto of_arm = [&](std::size_t i) {
    return inherited_bounds(build, rel->inputs[i], set.input_columns[i][index_of(set.columns, column)], column);
  };
  Vec<Bound> common = of_arm(0);
  for (std::size_t i = 1; set.kind == SetKind::union_all && !common.empty() && i < rel->inputs.size(); ++i) {
    const Vec<Bound> own = of_arm(i);
    std::erase_if(common, [&](const Bound& bound) { return !contains(own, bound); });
  }
  append(bounds, common);
}

// Adds the bounds that hold for `columns` of the relation.
void find_bounds(Builder& build, Rel rel, const ColumnSet& columns, Vec<Bound>& bounds) {
  if (!columns.intersects(rel->columns)) return;
  check_interrupts();
  Vec<Bound> own;
  if (const auto* scan = rel->try_as<Scan>()) add_bounds(own, scan->filter, columns_of(scan->attributes));
  if (const auto* filter = rel->try_as<Filter>()) add_bounds(own, filter->predicate, rel->columns);
  std::ranges::copy_if(own, std::back_inserter(bounds),
                       [&](const Bound& bound) { return columns.contains(bound.column); });

  if (const auto* project = rel->try_as<Project>()) {
    for (const auto& [column, value] : project->items) {
      if (columns.contains(column) && value->is(ScalarKind::column))
        append(bounds, inherited_bounds(build, rel->input(), value->column, column));
    }
  }
  if (const auto join = as_any_join(rel)) {
    if (join->kind != JoinKind::full) find_bounds(build, rel->left(), columns, bounds);
    if (join->kind == JoinKind::inner && rel->is<Join>()) find_bounds(build, rel->right(), columns, bounds);
  } else if (rel->is<SetOp>()) {
    for (const ColumnId column : columns & rel->columns) add_bounds_of_union(build, rel, column, bounds);
  } else if (rel->inputs.size() == 1 && !(rel->is<Barrier>() && rel->as<Barrier>().for_security)) {
    if (!rel->is<Aggregate>() || rel->as<Aggregate>().grouping_sets.empty())
      find_bounds(build, rel->input(), columns, bounds);
  }
}

class Inference {
 public:
  Inference(Builder& build, double longest_list) : build_(build), longest_list_(longest_list) {}

  // Adds the inferred filters throughout `rel`. `derived` are bounds that joins above have inferred for its columns,
  // and that the result must enforce.
  Rel infer(Rel rel, Vec<Bound> derived) {
    const auto join = as_any_join(rel);
    if (!join || join->kind == JoinKind::full) {
      Vec<ScalarRef> predicates;
      for (const Bound& bound : derived) predicates.push_back(bound.predicate);
      return build_.filter(predicates, map_inputs(build_, rel, [&](Rel input) { return infer(input, {}); }));
    }
    Vec<Bound> sides[2];
    Vec<ScalarRef> above;
    for (const Bound& bound : derived) {
      const bool on_left = rel->left()->columns.contains(bound.column);
      if (on_left || join->kind == JoinKind::inner) {
        sides[on_left ? 0 : 1].push_back(bound);
      } else {
        above.push_back(bound.predicate);
      }
    }
    // The left input is rewritten before the right, so that bounds inferred inside it can cross this join too.
    const bool both_ways = rel->is<Join>() && (join->kind == JoinKind::inner || join->kind == JoinKind::semi);
    if (both_ways) cross(join->on, rel->right(), sides[1], rel->left(), sides[0]);
    const Rel left = infer(rel->left(), sides[0]);
    cross(join->on, left, {}, rel->right(), sides[1]);
    return build_.filter(above, build_.with_inputs(rel, {left, infer(rel->right(), sides[1])}));
  }

 private:
  // Carries the bounds of input `from`, and those in `known`, across the equalities of `on`. Adds to `derived` the ones
  // that input `to` does not have yet.
  void cross(ScalarRef on, Rel from, Vec<Bound> known, Rel to, Vec<Bound>& derived) {
    find_bounds(build_, from, on->columns, known);
    std::erase_if(known, [&](const Bound& bound) { return bound.predicate->function->list_length > longest_list_; });
    if (known.empty()) return;
    Vec<Bound> present;
    find_bounds(build_, to, on->columns, present);
    for (const ScalarRef conjunct : conjuncts(on)) {
      const auto equality = column_equality(conjunct);
      if (!equality) continue;
      for (const Bound& bound : known) {
        const ColumnId other = bound.column == equality->left ? equality->right : equality->left;
        if (!conjunct->columns.contains(bound.column) || !to->columns.contains(other)) continue;
        // An equality is exempt from this test, as the stock planner also carries an equality into any subquery.
        if (!is_equality(bound) && !may_add_filter(build_, to, {other})) continue;
        const Bound moved{other, transfer(build_, bound, other)};
        if (moved.predicate != nullptr && !contains(present, moved) && !contains(derived, moved))
          derived.push_back(moved);
      }
    }
  }

  Builder& build_;
  double longest_list_;
};

struct InferPredicates final : Rule {
  Pattern pattern() const override { return match<Output>(any_input()); }
  void transform(Rel rel, RuleContext& context, Results& out) const override {
    out.add(Inference(context.build, context.promise().longest_inferred_list).infer(rel, {}));
  }
};

const Register<InferPredicates> infer_predicates_rule(
    {"InferPredicates", "predicate", RuleKind::rewrite,
     "Carries equalities, ranges and IN lists from one side of an equality join to the other."});

}  // namespace
}  // namespace optimizer
