// Finds tenant columns: those whose value is determined by a table's identifiers.
//
// In a multi-tenant schema each project belongs to one tenant, and so do all the rows that refer to it. Three estimates
// go wrong if the filter on the tenant is taken to be independent of the identifiers:
//
//   tenant_id = 1 AND project_id = 5              has all the rows of `project_id = 5`
//   tenant_id = 1 AND project_id = outer.id       has all the rows of one project
//   i.tenant_id = 1 AND p.tenant_id = 1           drops no row of `i` from the join on `i.project_id = p.id`
//
// The evidence comes from policies, keys, foreign keys, indexes and extended statistics. Column names play no part.
#pragma once

#include "base/hash_map.h"
#include "ir/node.h"
#include "stats/statistics.h"

namespace optimizer {

// How an identifier column depends on a column that the scan fixes.
struct Ownership {
  const FixedColumn* tenant;
  // How many tenants use each value: one if identifiers are global, and more if each tenant numbers its own rows.
  double tenants_per_value = 1;
  // Whether the schema marks the column as a tenant's. Values that come from other tables are then the tenant's too.
  bool is_declared = true;

  // The fraction of the identifier's values that occur in the tenant's rows.
  double value_fraction() const { return std::min(1.0, tenant->selectivity * tenants_per_value); }
  // The fraction of the rows with one of those values that are the tenant's.
  double row_fraction() const { return std::max(tenant->selectivity, 1 / tenants_per_value); }
};

// Every `scan` argument must be a Scan that reads no outer column.
class Tenants {
 public:
  Tenants(Statistics& statistics, const CostParameters& costs) : statistics_(statistics), costs_(costs) {}

  Span<FixedColumn> fixed_columns(Rel scan);
  // Null if the scan does not fix this attribute.
  const FixedColumn* fixed(Rel scan, int attribute);

  // Whether the scan's filter and policies together fix all the columns of a unique key to one value each.
  bool fixes_key(Rel scan);

  // The fixed column that the attribute determines, if there is one. Of several, the one that leaves the fewest values.
  std::optional<Ownership> owner(Rel scan, int attribute);

  // Whether the first column looks like an identifier and the second like its tenant, by their types and indexes.
  bool may_determine(Rel scan, const FixedColumn& identifier, const FixedColumn& tenant) const;

  // The tenant columns of two scans that are joined on these attributes, if both are filtered for the same tenant and
  // the attributes identify something of that tenant's. Otherwise both are null.
  std::pair<const FixedColumn*, const FixedColumn*> shared(Rel a, int a_attribute, Rel b, int b_attribute);

  // How many values of the attribute the whole tenant has, whatever else the scan filters by. Nothing unless it is a
  // key within the tenant.
  std::optional<double> key_values(Rel scan, int attribute, const FixedColumn& tenant) const;

  // The table that a foreign key refers to.
  const ReferencedTable& parent(const ForeignKey& key);

 private:
  StoredStatistics stored(const Scan& scan, int attribute);
  bool is_tenant(const Table& table, const FixedColumn& column);
  bool is_identifier(const Scan& scan, int attribute, const FixedColumn& tenant);
  bool is_same_tenant(const Table& a, const FixedColumn& in_a, const Table& b, const FixedColumn& in_b);
  std::optional<Ownership> ownership(const Scan& scan, int attribute, const FixedColumn& tenant);

  Statistics& statistics_;
  const CostParameters& costs_;
  Vec<std::optional<Span<FixedColumn>>> fixed_;  // By node id.
  HashMap<ObjectId, const ReferencedTable*> parents_;
};

}  // namespace optimizer
