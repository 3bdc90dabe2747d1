// Temporary files for the rows that a hash table has no room for, partitioned by hash as in a Grace hash join
// (Kitsuregawa, Tanaka and Moto-oka, 1983). A partition that is still too large is partitioned again.
#pragma once

#include "batch/keys.h"
#include "pg/batch/workspace.h"

extern "C" {
#include "storage/buffile.h"
}

namespace pg::batch {

// Columns of a batch that are written or read together.
struct Vectors {
  std::span<ValueType> types;
  std::span<Vector> columns;

  // Vectors of the same types with storage of their own.
  Vectors with_storage(int rows, MemoryContext memory) const;
};

class SpillFile {
 public:
  void write(const Vectors& from, int row);
  // Reads up to `limit` rows, with what they point to in the workspace. Returns none at the end of the file.
  Selection read(const Vectors& into, int limit, Workspace& workspace);
  void close();

  int64 rows() const { return rows_; }

 private:
  BufFile* file_ = nullptr;
  int64 rows_ = 0;
  int64 rows_read_ = 0;
};

class Spill {
 public:
  // A file for each input of the operator. The first has the rows that go into the hash table.
  struct Partition {
    SpillFile files[2];
    int depth = 0;
    bool may_split = true;  // False if the last split left all its rows together, as when they have one key.
  };

  explicit Spill(std::size_t memory_limit);

  // The partition that is being processed, or null while the operator reads its own inputs.
  Partition* current() const { return current_; }
  int64 partitions_made() const { return partitions_made_; }

  // Adds rows to the partitions into which the current one, or the operator's input, is split.
  void write(int file, const Vectors& from, const HashCode* hashes, Selection rows);
  // Ends the current partition and any split of it, and returns the next. Null if none is left.
  Partition* advance();
  void clear();

 private:
  void queue_parts();

  MemoryContext memory_;
  std::size_t fan_out_;
  Partition* current_ = nullptr;
  std::span<Partition*> parts_;
  List* waiting_ = NIL;
  int64 partitions_made_ = 0;
};

}  // namespace pg::batch
