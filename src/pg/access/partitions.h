// The core's Partitions interface. It takes a table's partitions from the server's plan for the whole scan, which has
// pruned them and locked those that remain.
#pragma once

#include "algebra/partitions.h"
#include "pg/access/table_access.h"

namespace pg {

class ServerPartitions final : public ir::Partitions {
 public:
  ServerPartitions(Statement& statement, TableAccess& tables) : statement_(statement), tables_(tables) {}

  const ir::Partitioning* partitioning(Rel scan) override;
  bool have_same_scheme(Rel a, Rel b) override;
  Vec<ir::Slice> slices(Span<Rel> scans) override;
  Rel partition_scan(Rel scan, int partition) override;

 private:
  const ir::Partitioning* find_partitioning(const ir::Scan& scan);
  RelOptInfo* planned_table(const ir::Scan& scan);

  Statement& statement_;
  TableAccess& tables_;
  ir::HashMap<Rel, const ir::Partitioning*> partitionings_;
  ir::HashMap<std::pair<const ir::Table*, Oid>, const ServerTable*> partition_tables_;
};

}  // namespace pg
