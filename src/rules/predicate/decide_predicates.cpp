//   Filter[x > 5 AND x < 3](R)  =>  no rows        Scan[x > 0 AND p]  =>  Scan[p]    under CHECK (x > 0) and NOT NULL
// The server's prover decides. A constraint lets a row in if it is true or null, so it refutes a predicate only if that
// makes it false, and implies one only if it cannot be null. The arms of an OR that are ruled out go too, unless they
// may guard a fallible one. So does a test that an equality implies, which would otherwise be estimated a second time.
#include <algorithm>

#include "algebra/prover.h"
#include "ir/predicate.h"
#include "ir/properties.h"
#include "ir/push_down.h"
#include "rule_api/registry.h"

namespace optimizer {
namespace {

constexpr std::size_t most_conjuncts = 32;  // Each is tried against the others.

class Decider {
 public:
  Decider(Builder& build, Rel rel) : build_(build), prover_(build.catalog().prover()) {
    const auto* scan = rel->try_as<Scan>();
    if (scan == nullptr || !scan->table->has_binding_checks) return;
    checks_ = prover_.checks(build, *scan);
    const ColumnSet not_null = with_filter_replaced(build, *scan, build.boolean(true))->properties().not_null;
    for (const ScalarRef check : checks_) {
      if (is_never_null_test(check, not_null)) truths_.push_back(check);
    }
  }

  ScalarRef decide(ScalarRef predicate) const {
    Vec<ScalarRef> all = to_vec(conjuncts(predicate));
    if (violates_check(all)) return build_.boolean(false);
    for (ScalarRef& conjunct : all) {
      Vec<ScalarRef> others;
      for (const ScalarRef other : all) {
        if (other != conjunct && other->columns.intersects(conjunct->columns)) others.push_back(other);
      }
      if ((!truths_.empty() && prover_.implies(truths_, conjunct)) || follows_from_equality(conjunct, others)) {
        conjunct = build_.boolean(true);
      } else if (!others.empty() || (!checks_.empty() && conjunct->is(ScalarKind::or_of))) {
        conjunct = without_impossible_arms(conjunct, others);
      }
    }
    return build_.all_of(all);
  }

 private:
  // An IN list of constants is the usual constraint.
  bool is_never_null_test(ScalarRef check, const ColumnSet& not_null) const {
    if (check->function == nullptr || !check->function->in_list) return is_never_null(check, not_null);
    return is_never_null(check->args[0], not_null) && prover_.lists_no_null(check);
  }

  bool follows_from_equality(ScalarRef conjunct, Span<ScalarRef> others) const {
    if (conjunct->function == nullptr || conjunct->columns.size() != 1) return false;
    const Comparison comparison = conjunct->function->comparison;
    if (!conjunct->function->in_list && (comparison == Comparison::other || comparison == Comparison::equal))
      return false;
    return std::ranges::any_of(others, [&](ScalarRef other) {
      return !equated_columns(other, conjunct->columns).empty() && prover_.implies({other}, conjunct);
    });
  }

  bool violates_check(Span<ScalarRef> premises) const {
    return std::ranges::any_of(checks_, [&](ScalarRef check) { return prover_.violates(premises, check); });
  }

  ScalarRef without_impossible_arms(ScalarRef conjunct, Span<ScalarRef> others) const {
    if (conjunct->has(Features::fallible) || conjunct->args.size() > most_conjuncts) return conjunct;
    Vec<ScalarRef> arms = to_vec(disjuncts(conjunct));
    std::erase_if(arms, [&](ScalarRef arm) { return violates_check({arm}) || prover_.excludes(others, arm); });
    return build_.any_of(arms);
  }

  Builder& build_;
  Prover& prover_;
  Vec<ScalarRef> checks_;
  Vec<ScalarRef> truths_;
};

ScalarRef predicate_of(Rel rel) { return rel->is<Scan>() ? rel->as<Scan>().filter : rel->as<Filter>().predicate; }

struct DecidePredicates final : Rule {
  Pattern pattern() const override { return match<Scan, Filter>(); }

  bool check(Rel rel, RuleContext&) const override {
    const std::size_t count = conjuncts(predicate_of(rel)).size();
    const bool has_checks = rel->is<Scan>() && rel->as<Scan>().table->has_binding_checks;
    return count > (has_checks ? 0 : 1) && count <= most_conjuncts && !rel->op->features.has(Features::is_volatile);
  }

  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    const ScalarRef decided = Decider(build, rel).decide(predicate_of(rel));
    out.add(rel->is<Scan>() ? with_filter_replaced(build, rel->as<Scan>(), decided)
                            : build.filter(decided, rel->input()));
  }
};

const Register<DecidePredicates> decide_predicates_rule(
    {"DecidePredicates", "predicate", RuleKind::rewrite,
     "Finds filters that contradict each other or a CHECK constraint, and those "
     "that a constraint or an equality implies."});

}  // namespace
}  // namespace optimizer
