#include "pg/views/definition.h"

#include "pg/compat/guc.h"
#include "pg/support/rights.h"
#include "pg/support/tree_walk.h"
#include "pg/translate/translate.h"

extern "C" {
#include "access/table.h"
#include "access/transam.h"
#include "catalog/pg_proc.h"
#include "rewrite/prs2lock.h"
#include "rewrite/rewriteHandler.h"
#include "utils/regproc.h"
#include "utils/rel.h"
}

namespace pg {
namespace {

// Switches to the view's owner, and returns its query after rewriting. The restrictions are those of the server's
// REFRESH. Before 17, REFRESH keeps the search path of its caller, who is then the owner or a member of that role.
Query* rewritten_as_owner(Oid view) {
  Relation relation = table_open(view, NoLock);
  Query* query = deep_copy(nth<Query>(relation->rd_rules->rules[0]->actions, 0));
  become(relation->rd_rel->relowner);
  table_close(relation, NoLock);
  compat::use_maintenance_search_path();
  AcquireRewriteLocks(query, true, false);
  return nth<Query>(QueryRewrite(query), 0);
}

template <class Visit>
struct QueryVisitor {
  Visit visit;
  bool operator()(Node* node) const {
    if (node == nullptr) return false;
    if (!IsA(node, Query)) return walk_children(node, *this);
    return visit(as<Query>(node)) || walk_query(as<Query>(node), *this);
  }
};

template <class Visit>
bool any_query(Query* top, Visit visit) {
  return QueryVisitor<Visit>{visit}(as_node(top));
}

bool any_entry(Query* top, bool (*test)(const RangeTblEntry&)) {
  return any_query(top, [&](const Query* query) {
    for (const RangeTblEntry* entry : each<RangeTblEntry>(query->rtable)) {
      if (test(*entry)) return true;
    }
    return false;
  });
}

bool is_catalog(const RangeTblEntry& entry) {
  return entry.rtekind == RTE_RELATION && entry.relid < FirstNormalObjectId;
}

struct MutableCallFinder {
  // Receives a function that is not immutable. Stays invalid for a node without one, such as CURRENT_DATE.
  Oid* function;

  static bool is_mutable(Oid id, void* found) noexcept {
    if (func_volatile(id) == PROVOLATILE_IMMUTABLE) return false;
    *static_cast<Oid*>(found) = id;
    return true;
  }
  bool operator()(Node* node) const {
    if (node == nullptr || IsA(node, Query) || !contain_mutable_functions(node)) return false;
    check_functions_in_node(node, is_mutable, function);
    walk_children(node, *this);
    return true;
  }
};

// Constant-folds the expressions of one query block in place, but not its subqueries. Returns false, so that any_query
// goes on to the next block.
bool fold_block(Query* query) {
  const auto fold = [](Node* part) {
    return part == nullptr || IsA(part, Query) ? part : eval_const_expressions(nullptr, part);
  };
  query_tree_mutator(query, (callback_for<compat::MutatorCallback, decltype(fold)>()),
                     const_cast<void*>(static_cast<const void*>(&fold)), QTW_DONT_COPY_QUERY);
  return false;
}

// Returns a message if the query calls a function that is not immutable, and otherwise null. The query must be folded
// first, which expands default arguments and reveals the immutable cast inside `text || integer`.
const char* why_mutable(Query* top) {
  Oid function = InvalidOid;
  if (!any_query(top, [&](Query* query) { return walk_query(query, MutableCallFinder{&function}); })) return nullptr;
  if (!OidIsValid(function)) return "it calls a function that is not immutable";
  return psprintf("it calls %s, which is not immutable", format_procedure(function));
}

}  // namespace

Definition read_definition(Oid view) {
  MemoryContext caller = CurrentMemoryContext;
  Definition definition;
  const char* error = why_fails([&] {
    MemoryContextSwitchTo(caller);
    Query* query = rewritten_as_owner(view);
    definition.query = query;
    if (reads_under_policy(query)) return;  // The policies would pass for parts of the view's own query.
    any_query(query, fold_block);
    definition.refusal = any_entry(query, is_catalog) ? "it reads a system catalog" : why_mutable(query);
    definition.dependencies = find_dependencies(query);
  });
  if (error == nullptr) return definition;
  return {.dependencies = {.unprovable = psprintf("its query cannot be read: %s", error)}};
}

bool reads_under_policy(Query* query) {
  return any_entry(query, [](const RangeTblEntry& entry) { return entry.securityQuals != NIL; });
}

bool leaves_out_children(Query* query) {
  return any_entry(query, [](const RangeTblEntry& entry) {
    return entry.rtekind == RTE_RELATION && entry.relkind == RELKIND_RELATION && !entry.inh;
  });
}

Rel translate_definition(Statement& statement, Query* query) {
  try {
    return translate_folded(statement, query);
  } catch (const Unsupported& unsupported) {
    if (unsupported.reason == Reason::memory_limit) throw;
    return nullptr;
  }
}

}  // namespace pg
