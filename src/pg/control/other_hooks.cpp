#include "pg/control/other_hooks.h"

#include "pg/control/libraries.h"
#include "pg/support/tree_walk.h"

extern "C" {
#include "access/transam.h"
#include "catalog/dependency.h"
#include "catalog/pg_class.h"
#include "catalog/pg_inherits.h"
#include "catalog/pg_proc.h"
#include "commands/extension.h"
#include "utils/guc.h"
#include "utils/plancache.h"
#include "utils/syscache.h"
#include "utils/varlena.h"
}

namespace pg {
namespace {

char* compatible_hooks = nullptr;
char* unused_value = nullptr;
planner_hook_type first_hook = nullptr;  // Ours, if none was installed before it.

bool check_compatible_hooks(char** value, void**, GucSource) {
  List* names = NIL;
  if (SplitDirectoriesString(pstrdup(*value), ',', &names)) return true;
  GUC_check_errdetail("The list is malformed.");
  GUC_check_errhint("Separate the names of libraries with commas, as optimizer.incompatible_hooks shows them.");
  return false;
}

void assign_compatible_hooks(const char* value, void*) {
  if (compatible_hooks != nullptr && strcmp(value, compatible_hooks) != 0) ResetPlanCache();
}

// Searching the libraries takes each connection half a millisecond, which is spared while ours is the only hook.
List* incompatible_libraries() {
  if (planner_hook == first_hook) return NIL;
  const List* loaded = libraries_with_planner_hook();
  List* compatible = NIL;
  if (loaded != NIL) SplitDirectoriesString(pstrdup(compatible_hooks), ',', &compatible);
  List* others = NIL;
  for (char* library : each<char>(loaded)) {
    bool is_listed = false;
    for (const char* name : each<char>(compatible)) is_listed |= strcmp(name, library) == 0;
    if (!is_listed) others = lappend(others, library);
  }
  return others;
}

// Finds the statements that TimescaleDB's hook may change. An unknown hook could change any statement. TimescaleDB's,
// according to its source, changes only writes, calls of its own functions, and reads of hypertables and chunks, which
// are inheritance parents and children.
class TimescaleTest {
 public:
  static bool applies_to(const List* libraries) {
    return list_length(libraries) == 1 && std::string_view(nth<char>(libraries, 0)).starts_with("timescaledb-");
  }

  // Whether TimescaleDB may manage the relation. The Oid need not be a relation's at all, because a plan lists every
  // constant of type oid among the relations it depends on.
  bool has_relation(Oid relation) const {
    if (!SearchSysCacheExists1(RELOID, ObjectIdGetDatum(relation))) return false;
    return has_subclass(relation) || has_superclass(relation) || is_member(RelationRelationId, relation);
  }

  bool operator()(Node* node) const {
    if (node == nullptr) return false;
    if (IsA(node, RangeTblEntry))
      return as<RangeTblEntry>(node)->rtekind == RTE_RELATION && has_relation(as<RangeTblEntry>(node)->relid);
    if (IsA(node, Query))
      return as<Query>(node)->commandType != CMD_SELECT || walk_query(as<Query>(node), *this, QTW_EXAMINE_RTES_BEFORE);
    const auto is_own = [](Oid function, void* test) noexcept {
      return static_cast<const TimescaleTest*>(test)->is_member(ProcedureRelationId, function);
    };
    return check_functions_in_node(node, is_own, const_cast<TimescaleTest*>(this)) || walk_children(node, *this);
  }

 private:
  bool is_member(Oid catalog, Oid object) const {
    return object >= FirstNormalObjectId && OidIsValid(extension_) &&
           getExtensionOfObject(catalog, object) == extension_;
  }

  Oid extension_ = get_extension_oid("timescaledb", true);
};

}  // namespace

void define_hook_settings() {
  DefineCustomStringVariable("optimizer.compatible_hooks",
                             "Libraries with a planner hook beside which the optimizer may plan.", nullptr,
                             &compatible_hooks, "pg_stat_statements", PGC_SUSET, GUC_LIST_INPUT, check_compatible_hooks,
                             assign_compatible_hooks, nullptr);
  DefineCustomStringVariable("optimizer.incompatible_hooks",
                             "Shows the loaded libraries for whose planner hooks the optimizer steps aside.", nullptr,
                             &unused_value, "", PGC_INTERNAL, GUC_NOT_IN_SAMPLE | GUC_DISALLOW_IN_FILE, nullptr,
                             nullptr, incompatible_hooks);
}

planner_hook_type install_planner_hook(planner_hook_type own) {
  if (planner_hook == nullptr) first_hook = own;
  return std::exchange(planner_hook, own);
}

const char* incompatible_hooks() {
  const char* text = "";
  for (const char* library : each<char>(incompatible_libraries()))
    text = psprintf("%s%s%s", text, text[0] == '\0' ? "" : ", ", library);
  return text;
}

bool concerns_other_hook(const Query* query) {
  const List* libraries = incompatible_libraries();
  return TimescaleTest::applies_to(libraries) ? TimescaleTest()(as_node(query)) : libraries != NIL;
}

bool concerns_other_hook(const PlannedStmt* plan) {
  const List* libraries = incompatible_libraries();
  if (!TimescaleTest::applies_to(libraries)) return libraries != NIL;
  const TimescaleTest test;
  for (int i = 0; i < list_length(plan->relationOids); ++i) {
    if (test.has_relation(list_nth_oid(plan->relationOids, i))) return true;
  }
  return false;
}

}  // namespace pg
