// The server headers that every file of this layer needs, and helpers for using the server's nodes and lists from C++.
//
// The server and the IR both have a Node, a Scan, a Join and more, and the server's macros refer to its own. So this
// layer lives outside namespace `optimizer`: an unqualified name is the server's, and the IR's names take `ir::`.
#pragma once

// The server redefines `snprintf` and other library functions as macros, so every standard or Boost header that the
// core uses must be included before the server's headers.
#include <algorithm>
#include <bitset>
#include <chrono>
#include <cmath>
#include <optional>

#include "base/function_ref.h"
#include "base/hash_map.h"
#include "base/interrupt.h"
#include "ir/builder.h"

extern "C" {
#include "postgres.h"
// The other server headers must follow postgres.h.
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "nodes/pathnodes.h"
#include "nodes/plannodes.h"
#include "optimizer/clauses.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/paramassign.h"
#include "optimizer/planmain.h"
#include "optimizer/planner.h"
#include "parser/parsetree.h"
#include "utils/lsyscache.h"
}

namespace pg {

namespace ir = optimizer;
using ir::ColumnId;
using ir::ColumnSet;
using ir::Features;
using ir::FunctionRef;
using ir::Reason;
using ir::Rel;
using ir::ScalarKind;
using ir::ScalarRef;
using ir::SortKey;
using ir::Span;
using ir::Unsupported;
using ir::Vec;

template <class T>
Node* as_node(T* node) {
  return reinterpret_cast<Node*>(const_cast<std::remove_const_t<T>*>(node));
}

// Casts between node types, without a check. The server's nodes inherit by embedding the base struct as their first
// member, which C++ does not see as inheritance.
template <class T, class From>
T* as(From* node) {
  return reinterpret_cast<T*>(as_node(node));
}

// Copies a node and everything below it.
template <class T>
T* deep_copy(const T* node) {
  return static_cast<T*>(copyObjectImpl(node));
}

// Copies one struct into the current memory context. The copy shares whatever the struct points to.
template <class T>
T* flat_copy(const T* node) {
  return static_cast<T*>(memcpy(palloc(sizeof(T)), node, sizeof(T)));
}

// Allocates a zero-filled array in the current memory context.
template <class T>
T* new_array(std::size_t count) {
  return static_cast<T*>(palloc0(sizeof(T) * count));  // NOLINT(bugprone-sizeof-expression): T may be a pointer.
}

// Iterates over a List of pointers: `for (TargetEntry* entry : each<TargetEntry>(list))`. The list must not grow during
// the loop.
template <class T>
struct each {
  struct Iterator {
    const ListCell* cell;
    T* operator*() const { return static_cast<T*>(cell->ptr_value); }
    void operator++() { ++cell; }
    bool operator==(const Iterator&) const = default;
  };
  explicit each(const List* items) : list(items) {}
  Iterator begin() const { return {list == NIL ? nullptr : list->elements}; }
  Iterator end() const { return {list == NIL ? nullptr : list->elements + list->length}; }
  const List* list;
};

template <class T>
T* nth(const List* list, int index) {
  return static_cast<T*>(list_nth(list, index));
}

}  // namespace pg
