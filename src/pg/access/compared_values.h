// The values that a statement's filters and policies compare columns with: constants, parameters and stable
// expressions. A policy brings the same expression to every scan, so each is evaluated and numbered once.
#pragma once

#include "pg/server.h"

namespace pg {

class ComparedValues {
 public:
  // What the server's estimators make of an expression without columns: a Const, if it can be evaluated while planning.
  // That may raise an error, so ask only about an expression that those estimators have evaluated already.
  Node* estimate(PlannerInfo* root, Node* value);

  // A word with one bit set, which is the same for equal expressions and for equal integers of any width. Zero once the
  // statement has used up the bits. Evaluates nothing.
  std::uint64_t bit(Node* value);

 private:
  static constexpr std::size_t capacity = 64;  // The bits of a word. It also keeps the linear searches short.

  Vec<std::pair<Node*, Node*>> estimates_;
  Vec<Node*> numbered_;
};

}  // namespace pg
