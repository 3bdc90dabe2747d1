#include "cascades/binder.h"

#include <algorithm>

namespace optimizer::cascades {

Binder::Binder(Builder& build, const Pattern& pattern, Expression* expression)
    : build_(&build), pattern_(&pattern), candidates_{expression} {}

Binder::Binder(Builder& build, const Pattern& pattern, Group* group) : build_(&build), pattern_(&pattern) {
  if (pattern.kind == Pattern::Kind::op) {
    candidates_ = group->logical;
  } else {
    representative_ = group->representative;
  }
}

Rel Binder::next() {
  if (pattern_->kind != Pattern::Kind::op) return tried_++ == 0 ? representative_ : nullptr;
  bool found = tried_ > 0 && next_combination();
  while (!found && tried_ < candidates_.size()) found = start(candidates_[tried_++]);
  if (!found) return nullptr;
  return build_->with_inputs(candidates_[tried_ - 1]->rel, bound_);
}

bool Binder::start(Expression* expression) {
  inputs_.clear();
  if (expression->retired || !pattern_->matches_operator(expression->rel)) return false;
  bound_ = to_vec(expression->rel->inputs);
  // Most patterns have only leaves below their root, which the expression already stands over.
  if (std::ranges::none_of(pattern_->inputs, [](const Pattern& p) { return p.kind == Pattern::Kind::op; })) return true;
  for (std::size_t i = 0; i < bound_.size(); ++i) {
    inputs_.push_back(Binder(*build_, pattern_->input(i), expression->input(i)));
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
      if (bound_[later] == nullptr) return false;  // A merge has retired what it matched.
    }
    return true;
  }
  return false;
}

}  // namespace optimizer::cascades
