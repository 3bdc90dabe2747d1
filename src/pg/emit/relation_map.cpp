#include "pg/emit/relation_map.h"

#include "pg/support/attachment.h"

namespace pg {

void attach_relations(PlannedStmt* statement, Span<NodeRelation> relations) {
  attach(statement, Attachment::relations, list_make1(pack_node(relations)));
}

Span<NodeRelation> attached_relations(const PlannedStmt* statement) {
  const List* nodes = attached(statement, Attachment::relations);
  return nodes == NIL ? Span<NodeRelation>() : unpack<NodeRelation>(nth<Const>(nodes, 0)->constvalue);
}

}  // namespace pg
