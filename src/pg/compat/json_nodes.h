// The SQL/JSON expression nodes. 16 added the constructors and IS JSON, and 17 the query functions. On a server that
// lacks a kind of node, the function for it matches nothing.
#pragma once

#include "pg/compat/version.h"

namespace pg::compat {

// Whether the node is a JsonFormat or a JsonReturning (since 16). Both hold options, and no expression.
inline bool is_json_option([[maybe_unused]] const Node* node) {
#if PG_VERSION_NUM >= 160000
  return IsA(node, JsonFormat) || IsA(node, JsonReturning);
#else
  return false;
#endif
}

// Whether the node is a JsonValueExpr (since 16) or a JsonBehavior (since 17). Both wrap an expression as a clause of
// their parent node.
inline bool is_json_clause([[maybe_unused]] const Node* node) {
#if PG_VERSION_NUM >= 170000
  return IsA(node, JsonValueExpr) || IsA(node, JsonBehavior);
#elif PG_VERSION_NUM >= 160000
  return IsA(node, JsonValueExpr);
#else
  return false;
#endif
}

// Whether the node is an IS JSON test (since 16).
inline bool is_json_predicate([[maybe_unused]] const Node* node) {
#if PG_VERSION_NUM >= 160000
  return IsA(node, JsonIsPredicate);
#else
  return false;
#endif
}

// The parts of a JsonConstructorExpr (since 16), such as JSON_OBJECT or JSON_ARRAYAGG.
struct JsonConstructor {
  List* args;
  Node* aggregate;  // The underlying aggregate or window call. Null unless the constructor is an aggregate.
  Node* coercion;   // The cast to the RETURNING type, over a CaseTestExpr. Null if none is needed.
};

inline std::optional<JsonConstructor> as_json_constructor([[maybe_unused]] const Node* node) {
#if PG_VERSION_NUM >= 160000
  if (IsA(node, JsonConstructorExpr)) {
    const auto* constructor = as<JsonConstructorExpr>(node);
    return JsonConstructor{constructor->args, as_node(constructor->func), as_node(constructor->coercion)};
  }
#endif
  return std::nullopt;
}

// The parts of a JsonExpr (since 17): JSON_VALUE, JSON_QUERY or JSON_EXISTS.
struct JsonQuery {
  Node* path;
  List* passing_values;
};

inline std::optional<JsonQuery> as_json_query([[maybe_unused]] const Node* node) {
#if PG_VERSION_NUM >= 170000
  if (IsA(node, JsonExpr)) return JsonQuery{as<JsonExpr>(node)->path_spec, as<JsonExpr>(node)->passing_values};
#endif
  return std::nullopt;
}

}  // namespace pg::compat
