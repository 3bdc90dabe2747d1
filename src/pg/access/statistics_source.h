// The relations whose statistics describe a scan: the table itself, or its partitions or child tables.
#pragma once

#include "pg/server.h"
#include "stats/statistics.h"

namespace pg {

struct StatisticsSource {
  PlannerInfo* root;
  RelOptInfo* rel;

  const RangeTblEntry* entry() const { return root->simple_rte_array[rel->relid]; }
  // Makes a Var of the scanned table refer to the same column of this relation.
  void adopt(const ir::Table& table, Var* column) const;
};

// A column's statistics, and the relation in which to estimate a condition on it.
struct DescribedColumn {
  ir::StoredStatistics stored;
  StatisticsSource source;
};

// The non-empty leaf partitions or child tables that remain after pruning.
Vec<StatisticsSource> remaining_children(PlannerInfo* root);

// Whether the condition comes from a row-security policy. It may have been merged with one of the query's own, so this
// is good for estimates but says nothing about which rows are visible.
inline bool is_from_policy(const PlannerInfo* root, const RestrictInfo* info) {
  return info->security_level < root->qual_security_level;
}

}  // namespace pg
