#include "pg/catalog/shell.h"

#include "pg/compat/json_nodes.h"
#include "pg/support/tree_walk.h"

namespace pg {
namespace {

// Whether the node is only a part of its parent's structure, like a WHEN clause, and cannot be evaluated on its own.
// Such a node stays in the parent's shell.
bool is_structural(const Node* node) {
  switch (nodeTag(node)) {
    case T_List:
    case T_CaseWhen:
    case T_TargetEntry:
    case T_SortGroupClause:
    case T_RangeTblFunction: return true;
    default: return compat::is_json_option(node) || compat::is_json_clause(node);
  }
}

struct Cutter {
  List** children;
  Node* operator()(Node* node) const {
    if (node == nullptr) return nullptr;
    if (is_structural(node)) return map_children(node, *this);
    *children = lappend(*children, node);
    return make_slot(list_length(*children) - 1);
  }
};

struct Filler {
  Span<Node*> children;
  Node* operator()(Node* node) const {
    if (node == nullptr) return nullptr;
    return IsA(node, Var) ? children[as<Var>(node)->vartypmod] : map_children(node, *this);
  }
};

}  // namespace

// A slot is a Var of relation 0, which no real Var has. The index is stored in `vartypmod`, because the 16-bit
// attribute number would be too small for a long list.
Node* make_slot(int index) { return as_node(makeVar(0, 0, InvalidOid, index, InvalidOid, 0)); }

Node* cut_children(Node* node, List** children) { return map_children(node, Cutter{children}); }

Node* fill_slots(Node* shell, Span<Node*> children) { return map_children(shell, Filler{children}); }

}  // namespace pg
