//   Op[... EXISTS S(x) ...](R)  =>  Op[... n IS NOT NULL ...](LeftJoin[x == x'](R, Aggregate[n := count(*) by x'](S)))
// IN and ANY become an EXISTS of the rows that pass their test. Without such a row, they are null if the test is null
// for some row. ALL is NOT ANY of the negated test. A scalar subquery's value is a carried column of its group, and a
// second row raises the usual error when that value is read. S now runs even for rows whose CASE or OR would have
// skipped it, so it must be infallible.
#include "cost/formulas.h"
#include "ir/fields.h"
#include "ir/guards.h"
#include "ir/predicate.h"
#include "ir/properties.h"
#include "ir/rewrite.h"
#include "rule_api/registry.h"
#include "rules/subquery/unnester.h"
#include "stats/estimator.h"

namespace optimizer {
namespace {

// Replaces the subqueries in an operator's expressions by columns of left joins, which it adds to the operator's input.
class Marker {
 public:
  Marker(RuleContext& context, Rel input) : context_(context), build_(context.build), input_(input), joined_(input) {}

  Rel joined() const { return joined_; }

  // The scalar with its subqueries replaced where possible. `null_is_false` says that its reader, such as a filter,
  // treats null and false alike.
  ScalarRef convert(ScalarRef scalar, bool null_is_false) {
    if (!scalar->has(Features::has_subplan)) return scalar;
    if (scalar->is(ScalarKind::subquery)) {
      const Rel before = joined_;
      const ScalarRef marked = is_candidate(scalar) ? mark(copy_subquery(build_, scalar), null_is_false) : nullptr;
      if (marked == nullptr) joined_ = before;
      return marked != nullptr ? marked : scalar;
    }
    return map_args(build_, scalar, [&](ScalarRef arg) {
      if (is_guarded_branch(scalar, arg)) return arg;
      const bool is_branch = scalar->function != nullptr && index_of(scalar->args, arg) >= eager_args(scalar);
      if (is_branch &&
          !context_.is_wanted(context_.estimator.rows(input_) >= context_.promise().rows_for_guarded_subquery))
        return arg;
      return convert(arg, null_is_false && (scalar->is(ScalarKind::and_of) || scalar->is(ScalarKind::or_of)));
    });
  }

 private:
  bool is_candidate(ScalarRef scalar) const {
    const Rel output = scalar->subquery;
    if (output->has(Features::fallible) || (!scalar->args.empty() && scalar->args[0]->has(Features::fallible)))
      return false;
    if (output->outer.intersects(input_->columns))
      return reads_stored_rows(output) && (context_.tries_unpromising || is_worth_unnesting(context_, input_, output));
    const Stats& stats = context_.estimator.stats(output);
    return !scalar->args.empty() &&
           context_.is_wanted(!Formulas(context_.settings.costs).hash_table_fits({stats.rows, stats.width}));
  }

  // Adds the join for one subquery, and returns the expression that replaces the subquery. Null if it cannot be
  // unnested.
  ScalarRef mark(ScalarRef scalar, bool null_is_false) {
    const Rel rows = scalar->subquery->input();
    switch (scalar->subquery_kind) {
      case SubqueryKind::exists: return exists(rows);
      case SubqueryKind::value: return value(rows, scalar->subquery->as<Output>().columns[0]);
      case SubqueryKind::any: return any(rows, scalar->args[0], null_is_false);
      case SubqueryKind::all: {
        const ScalarRef counterexample = any(rows, build_.negate(scalar->args[0]), /*null_is_false=*/false);
        return counterexample == nullptr ? nullptr : build_.negate(counterexample);
      }
      default: return nullptr;
    }
  }

  ScalarRef exists(Rel rows) {
    const ScalarRef count = join_groups(rows, {});
    return count == nullptr ? nullptr : build_.is_not_null(count);
  }

  ScalarRef any(Rel rows, ScalarRef test, bool null_is_false) {
    const ScalarRef found = exists(build_.filter(test, rows));
    if (found == nullptr || null_is_false ||
        is_never_null(test, input_->properties().not_null | rows->properties().not_null))
      return found;
    const ScalarRef unknown = exists(copy_tree(build_, build_.filter(build_.is_null(test), rows)).rel);
    // Two copies of a subquery with a LIMIT might disagree.
    if (unknown == nullptr || rows->has(Features::unrepeatable)) return nullptr;
    return build_.any_of({found, build_.all_of({unknown, build_.null(found->type)})});
  }

  ScalarRef value(Rel rows, ColumnId column) {
    const ScalarRef count = join_groups(rows, {column});
    if (count == nullptr) return nullptr;
    return rows->properties().max_rows <= 1 ? build_.column(column) : only_value(build_, column, count->column);
  }

  // Unnests `rows`, groups them by the outer values, and left-joins the groups to `joined_`. Returns the column that
  // counts an outer row's matches, and is NULL in a row without any. Returns a null pointer if unnesting fails.
  ScalarRef join_groups(Rel rows, const ColumnSet& carried) {
    auto unnested = unnest_subquery(build_, input_, rows, Domain::all_keys);
    if (!unnested && !input_->has(Features::unrepeatable))
      unnested = unnest_subquery(build_, input_, rows, Domain::wanted_keys);
    if (!unnested) return nullptr;
    const Item count = build_.new_item(build_.builtin(Builtin::count_rows, {}), "matches");
    unnested->rel = unnested->grouped(build_, {{}, carried, {count}});
    const ScalarRef own_group = unnested->matches(build_, input_, unnested->outer);
    if (own_group == nullptr) return nullptr;
    joined_ = build_.join(JoinKind::left, own_group, joined_, context_.normalizer.normalize(unnested->rel));
    return build_.column(count.column);
  }

  RuleContext& context_;
  Builder& build_;
  Rel input_;
  Rel joined_;
};

struct SubqueryToMarkJoin final : Rule {
  Pattern pattern() const override { return match<Filter, Project, Aggregate, Join>(); }

  bool check(Rel rel, RuleContext&) const override {
    if (!rel->op->features.has(Features::has_subplan) || rel->has(Features::is_volatile)) return false;
    // Comparing the ids picks one of the join's two commuted forms, as both would give the same result.
    if (rel->is<Join>()) return rel->as<Join>().kind == JoinKind::inner && rel->left()->id < rel->right()->id;
    // An aggregate or a projection may count on the order of its rows.
    return !rel->input()->is<Sort>() && !(rel->is<Aggregate>() && rel->op->features.has(Features::unrepeatable));
  }

  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    if (const auto* join = rel->try_as<Join>()) {
      const Split on = split_conjuncts(join->on, [](ScalarRef c) { return c->has(Features::has_subplan); });
      rel = build.filter(on.chosen, build.join(JoinKind::inner, build.all_of(on.rest), rel->left(), rel->right()));
    }
    Marker marker(context, rel->input());
    OperatorData op = map_scalars(rel->op->data, [&](ScalarRef s) { return marker.convert(s, rel->is<Filter>()); });
    if (marker.joined() != rel->input()) out.add(build.node(std::move(op), {marker.joined()}));
  }
};

const Register<SubqueryToMarkJoin> subquery_to_mark_join_rule(
    {"SubqueryToMarkJoin", "subquery", RuleKind::exploration,
     "Answers a subquery under OR or CASE, or in the select list, from one left join."});

}  // namespace
}  // namespace optimizer
