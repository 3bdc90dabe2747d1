#include "ir/scalar.h"

namespace optimizer {

Comparison commuted(Comparison comparison) {
  switch (comparison) {
    case Comparison::less: return Comparison::greater;
    case Comparison::less_or_equal: return Comparison::greater_or_equal;
    case Comparison::greater_or_equal: return Comparison::less_or_equal;
    case Comparison::greater: return Comparison::less;
    default: return comparison;
  }
}

Span<ScalarRef> conjuncts(ScalarRef predicate) {
  if (predicate->is(ScalarKind::true_value)) return {};
  return predicate->is(ScalarKind::and_of) ? predicate->args : Span<ScalarRef>(&predicate->self, 1);
}

Span<ScalarRef> disjuncts(ScalarRef predicate) {
  return predicate->is(ScalarKind::or_of) ? predicate->args : Span<ScalarRef>(&predicate->self, 1);
}

std::optional<std::int64_t> integer_value(ScalarRef scalar) {
  return scalar != nullptr && scalar->is(ScalarKind::constant) ? scalar->function->integer : std::nullopt;
}

}  // namespace optimizer
