//   Filter[x > 5 AND x < 3](R)  =>  no rows        Scan[x > 0 AND p]  =>  Scan[p]    under CHECK (x > 0) and NOT NULL
// The server's prover decides. A CHECK constraint admits a row if it is true or null. So it refutes a predicate only if
// the predicate makes it false, and implies a predicate only if it cannot be null. Refuted arms of an OR are dropped
// too, unless they may guard a fallible arm. So is a test that an equality implies, whose selectivity would otherwise
// be counted a second time.
#include <algorithm>

#include "algebra/prover.h"
#include "ir/predicate.h"
#include "ir/properties.h"
#include "ir/push_down.h"
#include "rule_api/registry.h"

namespace optimizer {
namespace {

constexpr std::size_t most_conjuncts = 32;  // Bounds the work: each conjunct is compared with all the others.

class Decider {
 public:
  Decider(Builder& build, Rel rel) : build_(build), prover_(build.catalog().prover()) {
    const auto* scan = rel->try_as<Scan>();
    if (scan == nullptr || !scan->table->has_binding_checks) return;
    checks_ = prover_.checks(build, *scan);
    const ColumnSet not_null = with_filter_replaced(build, *scan, build.boolean(true))->properties().not_null;
    for (const ScalarRef check : checks_) {
      if (is_never_null_test(check, not_null)) true_checks_.push_back(check);
    }
  }

  ScalarRef decide(ScalarRef predicate) const {
    Vec<ScalarRef> all = to_vec(conjuncts(predicate));
    if (violates_check(all)) return build_.boolean(false);
    for (ScalarRef& conjunct : all) {
      Vec<ScalarRef> others;
      for (const ScalarRef other : all) {
        // The prover compares each arm of one OR with each arm of another, and that for each pair of ORs.
        const bool is_quadratic =
            disjuncts(other).size() * disjuncts(conjunct).size() > most_conjuncts && other->is(ScalarKind::or_of);
        if (other != conjunct && !is_quadratic && other->columns.intersects(conjunct->columns)) others.push_back(other);
      }
      if ((!true_checks_.empty() && prover_.implies(true_checks_, conjunct)) ||
          follows_from_equality(conjunct, others)) {
        conjunct = build_.boolean(true);
      } else if (!others.empty() || (!checks_.empty() && conjunct->is(ScalarKind::or_of))) {
        conjunct = without_impossible_arms(conjunct, others);
      }
    }
    return build_.all_of(all);
  }

 private:
  // Like is_never_null(), but also recognises `x IN (constants)`, which is a common CHECK constraint.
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
  Vec<ScalarRef> checks_;       // The table's CHECK constraints, which are true or null for every row.
  Vec<ScalarRef> true_checks_;  // The constraints that cannot be null, and so are true for every row.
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
