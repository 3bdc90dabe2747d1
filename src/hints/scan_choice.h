// What hints ask of the scan of one table, and whether an access path does that.
#pragma once

#include "hints/methods.h"
#include "hints/syntax.h"

namespace optimizer::hints {

// The names by which an index goes: its own and, for a partition's index, those of its ancestors, the topmost last.
using IndexNames = Span<std::string_view>;

// How an access path reads one table, or one of its partitions.
struct Reading {
  std::string_view partition;  // Empty for a table without children.
  Methods method;
  Vec<IndexNames> indexes{};
  bool intersects_bitmaps = false;  // It makes a bitmap of each index, and ANDs them.
};

struct ScanChoice {
  Methods methods = any_method;
  Span<Term> indexes{};  // Those that may be used. Empty for any.
  Vec<Term> disabled_indexes{};
  bool intersects_bitmaps = false;  // The bitmaps of all of `indexes` are to be ANDed, in their order.
  // It comes from an outline, so every partition has to comply, and all of `indexes` have to be used.
  bool is_exact = false;
  Vec<std::pair<Term, const ScanChoice*>> partitions{};  // Those that have a choice of their own.

  int workers = -1;  // Negative to leave them to the server.
  bool forces_workers = false;

  const ScanChoice& for_partition(std::string_view name) const;
  bool may_use(IndexNames index) const;
  // Whether a path that reads the table's partitions in these ways complies. Unless the choice is exact, the partitions
  // that cannot comply are excused if another does.
  bool allows(Span<Reading> readings) const;
};

}  // namespace optimizer::hints
