#include "algebra/hidden_conditions.h"

#include "algebra/case_analysis.h"
#include "algebra/column_ranges.h"
#include "base/interrupt.h"
#include "ir/rewrite.h"

namespace optimizer {
namespace {

bool searches_indexed_array(const Scan& scan, ScalarRef test) {
  return test->is(ScalarKind::call) && test->function->in_list && scan.may_search_by(test->args[1]) &&
         !test->args[0]->columns.intersects(columns_of(scan.attributes));
}

}  // namespace

// Tests of one expression are split together, so that both ends of a BETWEEN reach each arm.
ScalarRef with_cases(Builder& build, const Scan& scan, ScalarRef filter, OwnTests own) {
  check_interrupts();
  if (!scan.may_search_by(filter)) return filter;
  if (filter->is(ScalarKind::or_of))
    return map_args(build, filter, [&](ScalarRef arm) { return with_cases(build, scan, arm, own); });
  const Span<ScalarRef> tests = conjuncts(filter);
  Vec<ScalarRef> conditionals;
  for (const ScalarRef test : tests)
    conditionals.push_back(scan.may_search_by(test) ? find_conditional(build, scan, test) : nullptr);

  Vec<ScalarRef> result;
  Vec<ScalarRef> replaced;
  for (std::size_t i = 0; i < tests.size(); ++i) {
    if (conditionals[i] != nullptr && index_of(conditionals, conditionals[i]) == i) {
      Vec<ScalarRef> together;
      for (std::size_t j = i; j < tests.size(); ++j) {
        if (conditionals[j] == conditionals[i]) together.push_back(tests[j]);
      }
      if (const ScalarRef cases = searchable_cases(build, scan, together)) {
        result.push_back(cases);
        if (own == OwnTests::dropped) append(replaced, together);
      }
    }
    if (contains(replaced, tests[i])) continue;
    result.push_back(tests[i]->is(ScalarKind::or_of) ? with_cases(build, scan, tests[i], own) : tests[i]);
  }
  return build.all_of(result);
}

ScalarRef with_ranges(Builder& build, const Scan& scan, ScalarRef filter, OwnTests own) {
  return map_tests(build, filter, [&](ScalarRef predicate) {
    const auto test = as_test_of_row(scan, predicate);
    const auto found = test ? range_of_column(build, scan, *test, Preimage::Precision::tight) : std::nullopt;
    if (!found) return predicate;
    return found->is_exact || own == OwnTests::dropped ? found->range : build.all_of({found->range, predicate});
  });
}

ScalarRef with_containments(Builder& build, const Scan& scan, ScalarRef filter, OwnTests own) {
  return map_tests(build, filter, [&](ScalarRef test) {
    if (!searches_indexed_array(scan, test)) return test;
    Prover& prover = build.catalog().prover();
    const ScalarRef containment = prover.as_containment(build, test);
    if (containment == nullptr) return test;
    const ScalarRef array = containment->args[0];
    if (array->is(ScalarKind::call) && !prover.is_index_key(build, scan, array)) return test;
    return own == OwnTests::dropped ? containment : build.all_of({containment, test});
  });
}

ScalarRef implied_index_conditions(Builder& build, const Scan& scan) {
  ScalarRef filter = scan.filter;
  if (filter->has(Features::is_volatile)) return filter;
  for (const auto restate : {with_cases, with_ranges, with_containments})
    filter = restate(build, scan, filter, OwnTests::dropped);
  return filter;
}

}  // namespace optimizer
