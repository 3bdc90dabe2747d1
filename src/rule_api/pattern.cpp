#include "rule_api/pattern.h"

namespace optimizer {
namespace {

bool takes_any_inputs(const Pattern& pattern) { return pattern.inputs[0].kind == Pattern::Kind::multi_leaf; }

}  // namespace

const Pattern* Pattern::form_for(Rel rel) const {
  if (is_leaf()) return this;
  if (!operators.test(rel->op->kind())) return nullptr;
  if (kind == Kind::op) return takes_any_inputs(*this) || inputs.size() == rel->inputs.size() ? this : nullptr;
  for (const Pattern& alternative : inputs) {
    if (const Pattern* form = alternative.form_for(rel)) return form;
  }
  return nullptr;
}

bool Pattern::matches(Rel rel) const {
  const Pattern* form = form_for(rel);
  if (form == nullptr) return false;
  if (form->is_leaf() || takes_any_inputs(*form)) return true;
  for (std::size_t i = 0; i < form->inputs.size(); ++i) {
    if (!form->inputs[i].matches(rel->inputs[i])) return false;
  }
  return true;
}

void Binding::add(const Pattern& pattern, Rel rel) {
  if (pattern.is_leaf()) return leaves.push_back(rel);
  operators.push_back(rel);
  const Pattern& form = *pattern.form_for(rel);
  for (std::size_t i = 0; i < rel->inputs.size(); ++i) add(form.input(i), rel->inputs[i]);
}

const Pattern& Pattern::input(std::size_t index) const { return inputs[takes_any_inputs(*this) ? 0 : index]; }

}  // namespace optimizer
