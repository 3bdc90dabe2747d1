// Hashes, compares, copies and packs rows of values whose types are known only at run time.
#pragma once

#include "pg/live/view_run.h"

extern "C" {
#include "utils/typcache.h"
}

namespace pg::live {

class RowType {
 public:
  // How two values are taken for the same: by their type's `=`, as a grouping does, or by their bytes.
  enum class Sameness : std::uint8_t { equality, image };

  RowType(const ir::Builder& build, Span<ColumnId> columns, Sameness sameness);

  std::size_t size() const { return columns_.size(); }

  // These two read the first `count` values, and take two nulls for the same.
  int64 hash(Values values, std::size_t count) const;
  bool are_same(Values a, Values b, std::size_t count) const;
  // Negative if `a` sorts before `b`, which are values of the column. Neither is null.
  int compare(std::size_t column, Datum a, Datum b) const;

  // Into the current memory context.
  NullableDatum copy(std::size_t column, NullableDatum value) const;
  Datum pack(Values values) const;
  std::span<NullableDatum> unpack(Datum packed) const;

 private:
  struct Column {
    TypeCacheEntry* type;
    Oid collation;
    bool is_compared_by_image;
  };

  Vec<Column> columns_;
};

}  // namespace pg::live
