// Iterates over the ways in which a pattern matches a memo expression.
//
// The last input varies fastest. A leaf binds once, to its group's representative.
#pragma once

#include "cascades/memo.h"

namespace optimizer::cascades {

class Binder {
 public:
  // Binds `pattern` with `expression` at its root. Expressions that suppress `rule` are skipped.
  Binder(Builder& build, const Pattern& pattern, Expression* expression, const RuleEntry* rule = nullptr);

  // The next binding as a tree, or null when there are no more.
  Rel next();

  // The rules that any expression of the last binding suppresses.
  RuleMask suppressed() const;
  // The explorations that led to the expressions of the last binding.
  RuleMask derived_by() const;

 private:
  Binder(const Binder& parent, const Pattern& pattern, Group* group);
  bool next_combination();
  bool start(Expression* expression);

  Builder* build_;
  const RuleEntry* rule_;
  const Pattern* pattern_;
  Rel representative_ = nullptr;
  Vec<Expression*> candidates_;  // A snapshot, because the rule that is being applied adds to the memo.
  std::size_t tried_ = 0;
  Vec<Binder> inputs_;
  Vec<Rel> bound_;
};

}  // namespace optimizer::cascades
