// What the partition-wise rules ask the server about partitioned tables. pg/access/ implements it.
#pragma once

#include "ir/node.h"

namespace optimizer {

// How the rows of a scan are divided. It describes the top level only: a partition may be partitioned in turn.
struct Partitioning {
  // The scan's columns that make up the partition key. Empty unless the scan has them all, and the key consists of
  // plain columns under their own equality and collation.
  Vec<ColumnId> key;
  std::size_t partitions;   // Those that remain after pruning.
  std::size_t descendants;  // The same, counting sub-partitions too.
};

// For each of several scans, the numbers of some of its partitions. Rows whose keys are equal are in the same slice.
using Slice = Vec<Vec<int>>;

class Partitions {
 public:
  // Null unless the scan reads a partitioned table, and its partitions may be read one by one in its place.
  virtual const Partitioning* partitioning(Rel scan) = 0;

  // Whether two scans with a key are partitioned by the same method and operator classes, so that their bounds can be
  // compared.
  virtual bool have_same_scheme(Rel a, Rel b) = 0;

  // Divides the remaining partitions of scans with the same scheme into as many slices as their bounds allow.
  virtual Vec<Slice> slices(Span<Rel> scans) = 0;

  // The scan restricted to one partition, with the same columns, filter, rights and row security.
  virtual Rel partition_scan(Rel scan, int partition) = 0;

 protected:
  ~Partitions() = default;
};

}  // namespace optimizer
