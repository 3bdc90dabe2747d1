#include "pg/hints/aliases.h"

#include "pg/support/tree_walk.h"

namespace pg {
namespace {

// Calls `visit` for each range-table entry of a query and of those within it, with the list of the queries that hold
// the entry, the innermost first.
struct EntryWalker {
  FunctionRef<void(const RangeTblEntry*, const List*)> visit;
  List* levels = NIL;

  bool operator()(Node* node) const {
    if (node == nullptr) return false;
    if (IsA(node, Query))
      return walk_query(as<Query>(node), EntryWalker{visit, lcons(node, list_copy(levels))}, QTW_EXAMINE_RTES_BEFORE);
    if (!IsA(node, RangeTblEntry)) return walk_children(node, *this);
    visit(as<RangeTblEntry>(node), levels);
    return false;
  }
};

// The query behind a view, a subquery or a CTE. Null for any other entry.
Node* definition_of(const RangeTblEntry* entry, const List* levels) {
  if (entry->rtekind == RTE_SUBQUERY) return as_node(entry->subquery);
  if (entry->rtekind != RTE_CTE || static_cast<int>(entry->ctelevelsup) >= list_length(levels)) return nullptr;
  for (const auto* cte : each<CommonTableExpr>(nth<Query>(levels, static_cast<int>(entry->ctelevelsup))->cteList)) {
    if (strcmp(cte->ctename, entry->ctename) == 0) return cte->ctequery;
  }
  return nullptr;
}

}  // namespace

bool look_up_alias(const Query* query, ir::hints::TableName& name) {
  bool is_found = false;
  List* members = NIL;
  const auto add_member = [&](const RangeTblEntry* entry, const List*) {
    members = lappend(members, entry->eref->aliasname);
  };
  const auto look = [&](const RangeTblEntry* entry, const List* levels) {
    if (!name.alias.names(entry->eref->aliasname)) return;
    is_found = true;
    EntryWalker{add_member}(definition_of(entry, levels));
  };
  EntryWalker{look}(as_node(query));
  auto* aliases = new_array<std::string_view>(list_length(members));
  for (int i = 0; i < list_length(members); ++i) aliases[i] = pstrdup(nth<char>(members, i));
  name.members = Span<std::string_view>(aliases, static_cast<std::size_t>(list_length(members)));
  return is_found;
}

}  // namespace pg
