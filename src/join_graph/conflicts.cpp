#include "join_graph/conflicts.h"

#include "ir/predicate.h"

namespace optimizer {
namespace {

bool is_outer(JoinMember join) { return join.kind == JoinKind::left || join.kind == JoinKind::full; }

// Whether the join's condition neither matches nor fails on a row in which an outer join has set `padded` to null. The
// join sees such rows in only one of the two orders. `ON b.x = c.x OR b.x IS NULL` would match them.
bool ignores_padding(JoinMember join, const ColumnSet& padded) {
  return rejects_nulls(join.on, padded) && !join.on->has(Features::fallible);
}

bool are_movable(JoinMember first, JoinMember second) {
  return !first.on->has(Features::is_volatile) && !second.on->has(Features::is_volatile);
}

}  // namespace

bool may_associate(JoinMember first, JoinMember second, const ColumnSet& b) {
  if (!are_movable(first, second)) return false;
  if (second.kind == JoinKind::full)
    return first.kind == JoinKind::full && ignores_padding(first, b) && ignores_padding(second, b);
  return first.kind == JoinKind::inner ||
         (is_outer(first) && second.kind == JoinKind::left && ignores_padding(second, b));
}

bool may_exchange(JoinMember first, JoinMember second, const ColumnSet& a) {
  const auto may_pass = [&](JoinMember join, JoinMember other) {
    return other.kind != JoinKind::full || (is_outer(join) && ignores_padding(join, a));
  };
  return are_movable(first, second) && may_pass(first, second) && may_pass(second, first);
}

}  // namespace optimizer
