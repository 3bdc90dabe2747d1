// Iterates over the ways in which a pattern matches a memo expression.
//
// The last input varies fastest. A leaf binds once, to its group's representative.
#pragma once

#include "cascades/memo.h"

namespace optimizer::cascades {

class Binder {
 public:
  Binder(Builder& build, const Pattern& pattern, Expression* expression);

  // The next binding as a tree, or null when there are no more.
  Rel next();

 private:
  Binder(Builder& build, const Pattern& pattern, Group* group);
  bool next_combination();
  bool start(Expression* expression);

  Builder* build_;
  const Pattern* pattern_;
  Rel representative_ = nullptr;
  Vec<Expression*> candidates_;  // Fixed at the start, as the rule that is being applied adds to the memo.
  std::size_t tried_ = 0;
  Vec<Binder> inputs_;
  Vec<Rel> bound_;
};

}  // namespace optimizer::cascades
