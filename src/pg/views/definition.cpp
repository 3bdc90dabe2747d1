#include "pg/views/definition.h"

#include "pg/translate/translate.h"

extern "C" {
#include "access/table.h"
#include "access/transam.h"
#include "catalog/pg_proc.h"
#include "rewrite/prs2lock.h"
#include "rewrite/rewriteHandler.h"
#include "utils/guc.h"
#include "utils/regproc.h"
#include "utils/rel.h"
}

namespace pg {
namespace {

// Folding runs the owner's functions, which must not get the rights of whoever reads or refreshes. If `use` raises an
// error, the abort restores the user and the settings.
void with_definition(Oid view, FunctionRef<void(Query*)> use) {
  Relation relation = table_open(view, NoLock);
  const Oid owner = relation->rd_rel->relowner;
  Query* query = deep_copy(nth<Query>(relation->rd_rules->rules[0]->actions, 0));
  table_close(relation, NoLock);

  Oid user = InvalidOid;
  int context = 0;
  GetUserIdAndSecContext(&user, &context);
  SetUserIdAndSecContext(owner, context | SECURITY_RESTRICTED_OPERATION);
  const int settings_level = NewGUCNestLevel();
  const auto restore = [&] {
    AtEOXact_GUC(false, settings_level);
    SetUserIdAndSecContext(user, context);
  };
  try {
    AcquireRewriteLocks(query, true, false);
    use(nth<Query>(QueryRewrite(query), 0));
  } catch (...) {
    restore();
    throw;
  }
  restore();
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

bool reads_catalog(const Query* query) {
  for (const RangeTblEntry* entry : each<RangeTblEntry>(query->rtable)) {
    if (entry->rtekind == RTE_RELATION && entry->relid < FirstNormalObjectId) return true;
  }
  return false;
}

struct MutableCallFinder {
  Oid* function;  // Stays invalid for the likes of CURRENT_DATE.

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

// Folding shows default arguments, and the immutable casts inside `text || integer`.
const char* why_mutable(Query* top) {
  Oid function = InvalidOid;
  const auto is_mutable = [&](Node* part) {
    return part != nullptr && !IsA(part, Query) && MutableCallFinder{&function}(eval_const_expressions(nullptr, part));
  };
  if (!any_query(top, [&](Query* query) { return walk_query(query, is_mutable); })) return nullptr;
  if (!OidIsValid(function)) return "it calls a function that is not immutable";
  return psprintf("it calls %s, which is not immutable", format_procedure(function));
}

// The plan never reads what the definition names, and a reader must not fail for the owner's lack of a right.
bool waive_permissions(Query* query) {
#if PG_VERSION_NUM >= 160000
  for (auto* entry : each<RTEPermissionInfo>(query->rteperminfos)) entry->requiredPerms = 0;
#else
  for (auto* entry : each<RangeTblEntry>(query->rtable)) entry->requiredPerms = 0;
#endif
  return false;
}

}  // namespace

const char* why_unrepeatable(Oid view) {
  const char* reason = nullptr;
  with_definition(view, [&](Query* query) {
    reason = any_query(query, reads_catalog) ? "it reads a system catalog" : why_mutable(query);
  });
  return reason;
}

Rel translate_definition(Statement& statement, Oid view) {
  Rel definition = nullptr;
  const std::optional<Reason> stock_block = statement.stock_block;
  const std::size_t queries = statement.queries.size();
  try {
    with_definition(view, [&](Query* query) {
      any_query(query, waive_permissions);
      definition = translate(statement, query);
    });
  } catch (const Unsupported& unsupported) {
    if (unsupported.reason == Reason::memory_limit) throw;
  }
  statement.stock_block = stock_block;
  statement.queries.resize(queries);
  return definition;
}

}  // namespace pg
