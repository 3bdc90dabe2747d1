#include "cascades/binder.h"

#include <algorithm>

namespace optimizer::cascades {

Binder::Binder(Builder& build, const Pattern& pattern, Expression* expression, const RuleEntry* rule)
    : build_(&build), rule_(rule), pattern_(&pattern), candidates_{expression} {}

Binder::Binder(const Binder& parent, const Pattern& pattern, Group* group)
    : build_(parent.build_), rule_(parent.rule_), pattern_(&pattern) {
  if (pattern.is_leaf()) {
    representative_ = group->representative;
  } else {
    candidates_ = group->logical;
  }
}

Rel Binder::next() {
  if (pattern_->is_leaf()) return tried_++ == 0 ? representative_ : nullptr;
  bool found = tried_ > 0 && next_combination();
  while (!found && tried_ < candidates_.size()) found = start(candidates_[tried_++]);
  if (!found) return nullptr;
  return build_->with_inputs(candidates_[tried_ - 1]->rel, bound_);
}

RuleMask Binder::suppressed() const {
  if (pattern_->is_leaf()) return {};
  RuleMask rules = candidates_[tried_ - 1]->suppressed;
  for (const Binder& input : inputs_) rules |= input.suppressed();
  return rules;
}

RuleMask Binder::derived_by() const {
  if (pattern_->is_leaf()) return {};
  RuleMask rules = candidates_[tried_ - 1]->derived_by;
  for (const Binder& input : inputs_) rules |= input.derived_by();
  return rules;
}

bool Binder::start(Expression* expression) {
  inputs_.clear();
  const Pattern* form = pattern_->form_for(expression->rel);
  if (form == nullptr || expression->is_duplicate || (rule_ != nullptr && expression->suppressed.test(rule_->index)))
    return false;
  bound_ = to_vec(expression->rel->inputs);
  // Most patterns have only leaves below their root, and the expression's inputs are already the representatives.
  if (std::ranges::all_of(form->inputs, &Pattern::is_leaf)) return true;
  for (std::size_t i = 0; i < bound_.size(); ++i) {
    inputs_.push_back(Binder(*this, form->input(i), expression->input(i)));
    bound_[i] = inputs_[i].next();
    if (bound_[i] == nullptr) {
      inputs_.clear();
      return false;
    }
  }
  return true;
}

bool Binder::next_combination() {
  for (std::size_t i = inputs_.size(); i-- > 0;) {
    bound_[i] = inputs_[i].next();
    if (bound_[i] == nullptr) continue;
    for (std::size_t later = i + 1; later < inputs_.size(); ++later) {
      inputs_[later].tried_ = 0;
      bound_[later] = inputs_[later].next();
      if (bound_[later] == nullptr) return false;  // A merge has made its earlier match a duplicate.
    }
    return true;
  }
  return false;
}

}  // namespace optimizer::cascades
