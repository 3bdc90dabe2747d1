#include "pg/support/effects.h"

#include "pg/support/only_source.h"
#include "pg/support/tree_walk.h"

namespace pg {
namespace {

struct RowLockFinder {
  bool operator()(Node* node) const {
    if (node == nullptr) return false;
    if (!IsA(node, Query)) return walk_children(node, *this);
    return as<Query>(node)->rowMarks != NIL || walk_query(as<Query>(node), *this);
  }
};

}  // namespace

bool locks_rows(const Query* query) { return RowLockFinder{}(as_node(query)); }

bool is_read_or_plain_insert(const Query* query) {
  if (query->hasModifyingCTE || locks_rows(query)) return false;
  if (query->commandType != CMD_INSERT) return query->commandType == CMD_SELECT;
  const RangeTblEntry* source = only_source(query);
  return query->onConflict == nullptr && query->returningList == NIL && source != nullptr &&
         source->rtekind == RTE_SUBQUERY;
}

}  // namespace pg
