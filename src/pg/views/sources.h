// Finds the sources of a view, which are the relations, functions and other objects that its rows depend on, and
// computes a fingerprint of their catalog rows.
//
// Attaching a partition, replacing a function or disabling a trigger for a while changes a view's result without an
// entry in the change log. Instead of intercepting such DDL, a view counts as stale unless the fingerprint is still the
// one that its refresh saw.
#pragma once

#include "pg/support/rows.h"

namespace pg {

// A catalog object, other than a relation or a function, that a view's answers depend on.
struct CatalogObject {
  enum class Kind : Oid { type, attributes, labels, search_configuration, search_dictionaries, constraints };

  Kind kind;
  // The Oid of the type, of a composite type's relation, of the text search configuration, or of the table that has the
  // constraints. Zero stands for all objects of the kind.
  Oid id;

  bool operator==(const CatalogObject&) const = default;
};

struct Sources {
  // The tables and plain views that the view reads, the tables' descendants, and all ancestors of those. Ancestors
  // count because a statement fires the statement triggers of only the table that it names.
  Span<Oid> relations;
  Span<Oid> functions;  // The user-defined functions that the view calls, and those that their bodies appear to call.
  Span<CatalogObject> objects;
  Oid live_view = InvalidOid;  // The view itself if it is live, and so relies on triggers of its own.
};

// Finds the view's relations and functions through the catalogs, without locking them. Leaves `objects` empty.
// `functions` are further functions to start the search from.
Sources find_sources(Oid view, const List* functions = NIL);

// Returns a hash of the sources' catalog rows, as the snapshot sees them.
// It leaves out that `new_child` has a parent.
std::uint64_t fingerprint(const Sources& sources, Snapshot snapshot, Oid new_child = InvalidOid);

// Returns why changes to the relation cannot be tracked, or null if they can.
const char* why_untrackable(Oid relation);

// Returns a message if the view reads a plain view, and its owner lacks the TRIGGER privilege on one of the tables.
// Otherwise returns null. Replacing the plain view could bring in tables whose privileges were not checked when the
// view was enabled.
const char* why_beyond_owner(Oid view, const Sources& sources);

bool is_table(Oid relation);
Oid owner_of(Oid relation);

}  // namespace pg
