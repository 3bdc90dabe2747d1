// Version differences in what a table can have: constraints, generated columns and indexes.
#pragma once

#include "pg/compat/version.h"

extern "C" {
#include "catalog/pg_constraint.h"
#include "rewrite/rewriteHandler.h"
#include "utils/rel.h"
}

namespace pg::compat {

// Since 18, a NOT NULL constraint can be added as NOT VALID and validated later.
constexpr bool not_null_may_be_unvalidated = PG_VERSION_NUM >= 180000;

// Since 18, a generated column can be virtual: it is computed when read, and is not stored.
constexpr bool supports_virtual_columns = PG_VERSION_NUM >= 180000;

// Since 18, a B-tree scan can use a condition on the second key column without one on the first (skip scan).
constexpr bool supports_skip_scan = PG_VERSION_NUM >= 180000;

// Whether the column has a validated NOT NULL constraint. `index` counts from zero.
inline bool is_not_null(Relation relation, int index) {
#if PG_VERSION_NUM >= 180000
  return TupleDescCompactAttr(RelationGetDescr(relation), index)->attnullability == ATTNULLABLE_VALID;
#else
  return TupleDescAttr(RelationGetDescr(relation), index)->attnotnull;
#endif
}

// Whether a foreign key is enforced and compares all its columns by equality. Since 18 it can be NOT ENFORCED, or
// match a PERIOD by containment.
inline bool enforces_equality([[maybe_unused]] const FormData_pg_constraint* foreign_key) {
#if PG_VERSION_NUM >= 180000
  return foreign_key->conenforced && !foreign_key->conperiod;
#else
  return true;
#endif
}

// Whether the relation has a virtual generated column. Always false before 18.
inline bool has_virtual_columns([[maybe_unused]] Relation relation) {
#if PG_VERSION_NUM >= 180000
  return RelationGetDescr(relation)->constr != nullptr && RelationGetDescr(relation)->constr->has_generated_virtual;
#else
  return false;
#endif
}

// Returns the expression of a virtual generated column, with Vars of relation 1. Returns null for any other column,
// and always before 18. `attribute` counts from one.
inline Node* virtual_column_expression([[maybe_unused]] Relation relation, [[maybe_unused]] int attribute) {
#if PG_VERSION_NUM >= 180000
  if (TupleDescAttr(RelationGetDescr(relation), attribute - 1)->attgenerated == ATTRIBUTE_GENERATED_VIRTUAL)
    return build_generation_expression(relation, attribute);
#endif
  return nullptr;
}

}  // namespace pg::compat
