//   Join[f(a) = g(b)](L, R)  =>  Join[x = y](Project[x := f(a)](L), Project[y := g(b)](R))
// Each key is computed for every row of its input, as a hash join would. A volatile one is left alone, and so is one
// that may fail, unless the join has no other equality by which to avoid comparing every pair. Why: a merge join needs
// columns, which an index on the expression may deliver in order; and a hash join computes its keys again for each
// match.
#include "ir/predicate.h"
#include "ir/rewrite.h"
#include "rule_api/registry.h"
#include "stats/estimator.h"

namespace optimizer {
namespace {

// The input of which `operand` reads columns, if it reads those of just one.
std::optional<std::size_t> side_of(Rel join, ScalarRef operand) {
  const bool reads_right = operand->columns.intersects(join->right()->columns);
  if (operand->columns.intersects(join->left()->columns) == reads_right) return std::nullopt;
  return reads_right ? 1 : 0;
}

bool is_computed(ScalarRef operand) {
  return operand->is(ScalarKind::relabel) ? is_computed(operand->args[0]) : !operand->is(ScalarKind::column);
}

bool is_hash_key(Rel join, ScalarRef conjunct) {
  return hash_key(conjunct, join->left()->columns, join->right()->columns).has_value();
}

// The equalities between the two inputs that have a computed operand, and may have it computed below the join.
Vec<ScalarRef> computed_equalities(Rel join) {
  const ScalarRef on = join->as<Join>().on;
  const bool has_other_key =
      std::ranges::any_of(conjuncts(on), [&](ScalarRef c) { return is_hash_key(join, c) || mergeable_equality(c); });
  return split_conjuncts(on,
                         [&](ScalarRef conjunct) {
                           if (!has_merge_order(conjunct) || conjunct->has(Features::is_volatile) ||
                               std::ranges::none_of(conjunct->args, is_computed))
                             return false;
                           const auto first = side_of(join, conjunct->args[0]);
                           const auto second = side_of(join, conjunct->args[1]);
                           return first && second && first != second &&
                                  (!conjunct->has(Features::fallible) || !has_other_key || is_hash_key(join, conjunct));
                         })
      .chosen;
}

// Whether an index on an expression may deliver the operand in order.
bool may_be_indexed(Rel input, ScalarRef operand) {
  const auto* scan = input->try_as<Scan>();
  return scan != nullptr && std::ranges::any_of(scan->attributes, [&](const Attribute& attribute) {
           return operand->columns.contains(attribute.column) &&
                  contains(scan->table->sorted_expressions, attribute.number);
         });
}

struct ComputeJoinKeys final : Rule {
  Pattern pattern() const override { return match<Join>(any_input(), any_input()); }

  bool check(Rel rel, RuleContext&) const override { return !computed_equalities(rel).empty(); }

  // A cheap key that can be hashed gains nothing, unless it comes from an index.
  bool is_promising(Rel rel, RuleContext& context) const override {
    return std::ranges::any_of(computed_equalities(rel), [&](ScalarRef equality) {
      const auto is_indexed = [&](ScalarRef operand) {
        return may_be_indexed(rel->inputs[*side_of(rel, operand)], operand);
      };
      const double recomputing = context.estimator.rows(rel) * equality->cost;
      return !context.settings.enabled.hash_join || !is_hash_key(rel, equality) ||
             std::ranges::any_of(equality->args, is_indexed) || recomputing >= context.promise().subquery_cost;
    });
  }

  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    const Vec<ScalarRef> chosen = computed_equalities(rel);
    Vec<Item> keys[2];
    Vec<ScalarRef> on = to_vec(conjuncts(rel->as<Join>().on));
    for (ScalarRef& conjunct : on) {
      if (!contains(chosen, conjunct)) continue;
      conjunct = map_args(build, conjunct, [&](ScalarRef operand) {
        if (!is_computed(operand)) return operand;
        const std::size_t side = *side_of(rel, operand);
        if (const auto* scan = rel->inputs[side]->try_as<Scan>()) {
          const auto known = std::ranges::find(scan->computed, operand, &Item::value);
          if (known != scan->computed.end()) return build.column(known->column);
        }
        return build.column(keys[side].emplace_back(build.new_item(operand, "key")).column);
      });
    }
    // The original join is the one to reorder, and to turn into a look-up.
    static const RuleMask settled = rules_named({"AssociateJoin", "ExchangeJoins", "JoinToIndexLoop"});
    out.add(build.node(Join{rel->as<Join>().kind, build.all_of(on)}, {build.project(std::move(keys[0]), rel->left()),
                                                                      build.project(std::move(keys[1]), rel->right())}),
            {.at_root = settled});
  }
};

const Register<ComputeJoinKeys> compute_join_keys_rule(
    {"ComputeJoinKeys", "join", RuleKind::exploration,
     "Computes a join's keys below it, so that they can be merged and are computed only once.", Need::essential});

}  // namespace
}  // namespace optimizer
