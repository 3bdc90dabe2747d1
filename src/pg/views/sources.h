// All that a view's rows follow from, and a fingerprint of its entries in the catalogs.
//
// Attaching a partition, replacing a function or disabling a trigger for a while changes the answer without a stamp.
// No DDL is intercepted: a view is stale unless the fingerprint is still the one that its refresh saw.
#pragma once

#include "pg/support/rows.h"

namespace pg {

// Something else in the catalogs that an expression's value follows from.
struct CatalogObject {
  enum class Kind : Oid { type, attributes, labels, search_configuration, search_dictionaries };

  Kind kind;
  Oid id;  // Of the type, of the composite type's relation, or of the configuration. Zero for all of that kind.

  bool operator==(const CatalogObject&) const = default;
};

struct Sources {
  // The tables and plain views that it reads, the tables' descendants, and all ancestors of those: a statement fires
  // the triggers of only the table that it names.
  Span<Oid> relations;
  Span<Oid> functions;  // Users' own, and the ones that those seem to call.
  Span<CatalogObject> objects;
};

// Takes no lock on any of them, and finds no `objects`. `functions` are further ones to start from.
Sources find_sources(Oid view, const List* functions = NIL);

std::uint64_t fingerprint(const Sources& sources, Snapshot snapshot);

// Why changes to the relation cannot be tracked, or null.
const char* why_untrackable(Oid relation);

// Replacing a plain view could bring in tables that nobody was asked about. So a view that reads one is tracked only
// while its owner may put triggers on them all. Null if it may.
const char* why_beyond_owner(Oid view, const Sources& sources);

bool is_table(Oid relation);
Oid owner_of(Oid relation);

}  // namespace pg
