#include "rule_api/pattern.h"

namespace optimizer {
namespace {

bool takes_any_inputs(const Pattern& pattern) { return pattern.inputs[0].kind == Pattern::Kind::multi_leaf; }

}  // namespace

bool Pattern::matches_operator(Rel rel) const {
  if (kind != Kind::op) return true;
  return operators.test(rel->op->kind()) && (takes_any_inputs(*this) || inputs.size() == rel->inputs.size());
}

bool Pattern::matches(Rel rel) const {
  if (!matches_operator(rel)) return false;
  if (kind != Kind::op || takes_any_inputs(*this)) return true;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (!inputs[i].matches(rel->inputs[i])) return false;
  }
  return true;
}

const Pattern& Pattern::input(std::size_t index) const { return inputs[takes_any_inputs(*this) ? 0 : index]; }

}  // namespace optimizer
