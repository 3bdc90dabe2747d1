// Lets a plan read rows that are computed just before it starts. They reach the executor as a trigger's transition
// table does: as a tuplestore with a name in the query's environment.
#pragma once

#include "pg/catalog/statement.h"

extern "C" {
#include "utils/queryenvironment.h"
#include "utils/tuplestore.h"
}

namespace pg {

struct NamedRows {
  const char* name;
  TupleDesc columns;
  Tuplestorestate* rows;

  // Makes an empty set in the current memory context. It spills to a file beyond `kilobytes`.
  NamedRows(const char* name, TupleDesc columns, int kilobytes);
  void add(Span<NullableDatum> values) const;
  void offer_to(QueryEnvironment* environment) const;
};

// Returns a scan of the rows called `name`, which defines `columns` in their order. `policies` are conditions on
// relation 1, and are tested one after the other before any other predicate that could leak.
Rel scan_named_rows(Statement& statement, const char* name, const char* alias, Span<ColumnId> columns, double rows,
                    const List* policies = NIL);

// Returns the condition that the `ctid` of relation 1 is none of the addresses called `name`.
Node* is_at_none_of(const char* name, double addresses);

TupleDesc describe_columns(const ir::Builder& build, Span<ColumnId> columns);

}  // namespace pg
