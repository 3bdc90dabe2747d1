//   Project[f((SELECT y FROM S))](R)  =>  Project[f(y)](LeftApply(R, S)),    and likewise in a Filter
// S must provably return at most one row, or its "more than one row" error would be lost. It must not sit under a CASE
// branch or an OR, which decide whether it runs at all. If it is fallible it must be an aggregate, as no later rewrite
// runs an aggregate's fallible expressions on further rows. Why: as a join it can be cached, run in parallel, moved,
// and unnested.
//
//   Project[f(s)](Filter[p(s)](R))  =>  Project[f(y)](Filter[p(y)](LeftApply(R, S))),    where s is (SELECT y FROM S)
// An ORM repeats a subquery wherever the query names it. Once the filter's copy is a join, every copy can read its
// value.
#include "base/interrupt.h"
#include "ir/properties.h"
#include "ir/rewrite.h"
#include "ir/same_tree.h"
#include "rule_api/registry.h"

namespace optimizer {
namespace {

// The first scalar subquery that is always evaluated, is correlated with `columns`, and meets the conditions at the top
// of this file. Null if there is none.
ScalarRef find_unguarded(ScalarRef scalar, const ColumnSet& columns) {
  if (!scalar->has(Features::has_subplan)) return nullptr;
  check_interrupts();
  if (scalar->is(ScalarKind::subquery)) {
    const bool suits = scalar->subquery_kind == SubqueryKind::value && scalar->columns.intersects(columns);
    const Properties& properties = scalar->subquery->properties();
    return suits && (scalar->has(Features::fallible) ? properties.is_one_row() : properties.max_rows <= 1) ? scalar
                                                                                                           : nullptr;
  }
  const std::size_t eager = scalar->function != nullptr ? scalar->function->eager_args : 1;
  for (std::size_t i = 0; i < std::min(eager, scalar->args.size()); ++i) {
    if (const ScalarRef found = find_unguarded(scalar->args[i], columns)) return found;
  }
  return nullptr;
}

// A copy of a scalar subquery that is to become a join input. with_column() replaces the subquery, and any copy of
// it, by that input's column.
class Lifted {
 public:
  Lifted(Builder& build, ScalarRef subquery)
      : build_(build), subquery_(subquery), output_(copy_subquery(build, subquery)->subquery) {}

  Rel joined_to(Rel input) const {
    const Rel right = output_->input();
    return build_.join(right->properties().is_one_row() ? JoinKind::inner : JoinKind::left, build_.boolean(true), input,
                       right);
  }

  ScalarRef with_column(ScalarRef scalar) const {
    if (!scalar->has(Features::has_subplan)) return scalar;
    if (!scalar->is(ScalarKind::subquery))
      return map_args(build_, scalar, [&](ScalarRef arg) { return with_column(arg); });
    const bool is_copy =
        scalar == subquery_ || (scalar->subquery_kind == SubqueryKind::value && scalar->type == subquery_->type &&
                                same_tree(build_, subquery_->subquery, scalar->subquery));
    return is_copy ? build_.column(output_->as<Output>().columns[0])
                   : map_args(build_, scalar, [&](ScalarRef arg) { return with_column(arg); });
  }

  Vec<Item> with_column(Vec<Item> items) const {
    for (Item& item : items) item.value = with_column(item.value);
    return items;
  }

  // The filter over the join. Its conjuncts that do not read the subquery go below.
  Rel filtered(ScalarRef predicate, Rel input) const {
    const Split split = split_conjuncts(predicate, [&](ScalarRef c) { return with_column(c) != c; });
    return build_.filter(with_column(build_.all_of(split.chosen)), joined_to(build_.filter(split.rest, input)));
  }

 private:
  Builder& build_;
  ScalarRef subquery_;
  Rel output_;
};

struct ValueSubqueryToApply final : Rule {
  Pattern pattern() const override { return match<Filter, Project>(any_input()); }
  bool check(Rel rel, RuleContext&) const override {
    return rel->op->features.has(Features::has_subplan) && !rel->op->features.has(Features::is_volatile);
  }
  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    const Rel input = rel->input();
    if (const auto* filter = rel->try_as<Filter>()) {
      const Span<ScalarRef> all = conjuncts(filter->predicate);
      for (auto conjunct = all.rbegin(); conjunct != all.rend(); ++conjunct) {
        const ScalarRef subquery = find_unguarded(*conjunct, input->columns);
        if (subquery != nullptr) return out.add(Lifted(build, subquery).filtered(filter->predicate, input));
      }
      return;
    }
    for (const ScalarRef value : rel->op->scalars) {
      const ScalarRef subquery = find_unguarded(value, input->columns);
      if (subquery == nullptr) continue;
      const Lifted lifted(build, subquery);
      return out.add(build.project(lifted.with_column(rel->as<Project>().items), lifted.joined_to(input)));
    }
  }
};

struct ReuseFilterSubquery final : Rule {
  Pattern pattern() const override { return match<Project>(match<Filter>(any_input())); }
  bool check(Rel rel, RuleContext&) const override {
    return rel->op->features.has(Features::has_subplan) && !rel->op->features.has(Features::is_volatile) &&
           !rel->input()->op->features.has(Features::is_volatile);
  }
  void transform(Rel rel, RuleContext& context, Results& out) const override {
    const ScalarRef predicate = rel->input()->as<Filter>().predicate;
    const Rel input = rel->input()->input();
    for (const ScalarRef conjunct : conjuncts(predicate)) {
      const ScalarRef subquery = find_unguarded(conjunct, input->columns);
      if (subquery == nullptr) continue;
      const Lifted lifted(context.build, subquery);
      Vec<Item> items = lifted.with_column(rel->as<Project>().items);
      if (items != rel->as<Project>().items)
        return out.add(context.build.project(std::move(items), lifted.filtered(predicate, input)));
    }
  }
};

const Register<ReuseFilterSubquery> reuse_filter_subquery_rule(
    {"ReuseFilterSubquery", "subquery", RuleKind::rewrite,
     "Runs a correlated subquery once where both the WHERE and the select list have it."});

const Register<ValueSubqueryToApply> value_subquery_to_apply_rule(
    {"ValueSubqueryToApply", "subquery", RuleKind::rewrite,
     "Turns a correlated subquery that returns at most one row into a join."});

}  // namespace
}  // namespace optimizer
