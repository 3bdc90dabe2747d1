#include "pg/support/attachment.h"

extern "C" {
#include "utils/syscache.h"
}

namespace pg {
namespace {

// Returns the statement's attachments, one list for each kind, or NIL. They are the `values_lists` of a final
// RTE_RESULT entry, a field that the server never sets for that kind of entry.
List* attachments_of(const PlannedStmt* statement) {
  if (statement->rtable == NIL) return NIL;
  const auto* last = static_cast<const RangeTblEntry*>(llast(statement->rtable));
  return last->rtekind == RTE_RESULT ? last->values_lists : NIL;
}

bool has_item(const List* items, const PlanInvalItem* wanted) {
  for (const PlanInvalItem* item : each<PlanInvalItem>(items)) {
    if (item->cacheId == wanted->cacheId && item->hashValue == wanted->hashValue) return true;
  }
  return false;
}

}  // namespace

void attach(PlannedStmt* statement, Attachment kind, List* nodes) {
  if (attachments_of(statement) == NIL) {
    RangeTblEntry* entry = makeNode(RangeTblEntry);
    entry->rtekind = RTE_RESULT;
    entry->eref = makeAlias("optimizer", NIL);
    entry->values_lists = list_make5(NIL, NIL, NIL, NIL, NIL);
    statement->rtable = lappend(statement->rtable, entry);
  }
  lfirst(list_nth_cell(attachments_of(statement), static_cast<int>(kind))) = nodes;
}

List* attached(const PlannedStmt* statement, Attachment kind) {
  const List* all = attachments_of(statement);
  return all == NIL ? NIL : nth<List>(all, static_cast<int>(kind));
}

bool may_be_kept_with(const PlannedStmt* statement, const PlannedStmt* other) {
  for (const PlanInvalItem* item : each<PlanInvalItem>(other->invalItems)) {
    if (item->cacheId == TYPEOID && !has_item(statement->invalItems, item)) return false;
  }
  return other->transientPlan <= statement->transientPlan && other->dependsOnRole <= statement->dependsOnRole &&
         list_difference_oid(other->relationOids, statement->relationOids) == NIL;
}

}  // namespace pg
