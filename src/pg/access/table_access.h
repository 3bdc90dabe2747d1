// The core's AccessPaths and Statistics interfaces. The stock planner plans and estimates each scan of a single table,
// which covers every index method, partitions, row security, and foreign and custom scans.
//
// Each scan is wrapped in a query of its own, with outer columns as Params, and is planned once for each sort order
// that the search asks for.
#pragma once

#include "base/cost_parameters.h"
#include "hints/guide.h"
#include "pg/access/compared_values.h"
#include "pg/access/statistics_source.h"
#include "pg/access/stock_plan.h"
#include "pg/catalog/table.h"
#include "physical/access_paths.h"
#include "stats/statistics.h"

extern "C" {
#include "access/htup.h"
}

namespace pg {

// An outer column of a parameterized scan, and the Param through which the scan reads it.
struct ParamUse {
  ColumnId column;
  Param* param;
};

// The stock planner's paths for one scan in one sort order. `layout` lists the columns of their target list.
struct PlannedScan {
  const ir::Scan* scan;
  Span<SortKey> order;
  const ir::hints::ScanChoice* choice;  // What hints ask of the paths, or null.
  Vec<ColumnId> layout;
  Vec<ParamUse> params;
  StockPlan* stock;
  Vec<Path*> serial_paths;
  Vec<Path*> partial_paths;
  std::optional<Path*> sequential_paths[2];  // The serial and the partial one. See `sequential_path`.
  bool may_run_in_worker;                    // As far as its policies' subqueries are concerned.
  PlannedScan* by_implied_conditions;        // See `planned_by_implied_conditions`.
  std::optional<ir::ScanEstimate> estimate;
  std::optional<ir::Sample> sample;
  Span<HeapTuple> sampled_tuples;  // One for each row of `sample`.
};

// A chosen path, identified by its position in the serial or the partial paths of a PlannedScan.
struct ServerPath : ir::AccessPath {
  PlannedScan* planned;
  bool partial;
  std::optional<std::size_t> index;  // Nothing for the sequential path.
};

class TableAccess final : public ir::AccessPaths, public ir::Statistics {
 public:
  TableAccess(Statement& statement, const ir::Settings& settings)
      : statement_(statement), costs_(settings.costs), guide_(settings.guide) {}

  const ir::AccessPath* best_path(const ir::Scan& scan, const ir::Required& required) override;
  const ir::AccessPath* batch_path(const ir::Scan& scan, const ir::Required& required) override;
  Vec<ir::hints::Reading> readings(const ir::AccessPath& chosen) override;

  double time_spent() const override { return time_spent_; }

  // The Statistics interface, defined in the files that README.md lists.
  ir::ScanEstimate estimate(const ir::Scan& scan) override;
  ir::StoredStatistics column(const ir::Scan& scan, const ir::Attribute& attribute) override;
  const ir::Frequencies* frequencies(const ir::Scan& scan, const ir::Attribute& attribute) override;
  double selectivity(const ir::Table& table, ScalarRef predicate, Span<ir::Attribute> attributes) override;
  std::optional<double> combinations(const ir::Table& table, Span<ScalarRef> values,
                                     Span<ir::Attribute> attributes) override;
  Span<ir::StoredDependency> dependencies(const ir::Table& table) override;
  Span<ir::FixedColumn> fixed_columns(const ir::Scan& scan) override;
  ir::ReferencedTable referenced_table(Oid table) override;
  ir::Sample sample(const ir::Scan& scan) override;
  Span<double> sampled_positions(const ir::Scan& scan, const ir::Attribute& attribute) override;
  Span<ir::LookupResult> look_up_keys(const ir::Scan& scan, const ir::Attribute& key, const ir::Type& type,
                                      Span<ir::Value> values) override;

  struct Finished {
    Plan* plan;
    const PlannedScan& planned;
  };
  // Turns a path that `best_path` returned into executor nodes.
  Finished finish(const ir::AccessPath& chosen);

  // The server's state after planning the scan, in which the table is relation 1.
  PlannerInfo* root_of(const ir::Scan& scan) { return planned(scan, {}).stock->root(); }

 private:
  PlannedScan& planned(const ir::Scan& scan, Span<SortKey> order, const ir::hints::ScanChoice* choice = nullptr);
  PlannedScan& planned_in_any_null_order(const ir::Scan& scan, Span<SortKey> order,
                                         const ir::hints::ScanChoice* choice);
  PlannedScan& planned_by_implied_conditions(PlannedScan& original);
  ir::ScanEstimate estimate_as_written(PlannedScan& found);
  PlannedScan* plan(const ir::Scan& scan, Span<SortKey> order, const ir::hints::ScanChoice* choice);
  PlannerInfo* statistics_root(const ir::Table& table);
  double policy_key_factor(const ir::Scan& scan);
  DescribedColumn describe(const ir::Scan& scan, int attribute, const ir::Type& type);
  const ir::Frequencies* stored_frequencies(const ir::Scan& scan, const ir::Attribute& attribute);
  const ir::Frequencies* frequencies_in(const StatisticsSource& source, const ir::Table& table,
                                        const ir::Attribute& attribute);
  std::optional<double> possible_values(const ir::Table& table, ScalarRef value, Span<ir::Attribute> attributes);
  double correction_for_ranges(const ir::Scan& scan, Path* path);

  // What hints ask of the scan, which may be null. Nothing if the outline that is required is not a scan of this table.
  std::optional<const ir::hints::ScanChoice*> choice_for(const ir::Scan& scan, const ir::Required& required);
  // Marks the path if it goes against the hints. Returns false if an outline rules it out.
  bool judge(ServerPath& path, const ir::Required& required);
  // The workers of the paths that hints allow. Nothing if there are no hints for the table.
  std::optional<int> hinted_workers(const ir::Scan& scan);

  Statement& statement_;
  const ir::CostParameters& costs_;
  ir::hints::Guide* guide_;
  double time_spent_ = 0;
  ir::HashMap<const ir::Scan*, Vec<PlannedScan*>> planned_;
  ir::HashMap<std::tuple<Oid, int, bool>, const ir::Frequencies*> frequencies_;  // Keyed by table, attribute and `inh`.
  // Keyed by table, attribute and, if the table has children that the filter may prune, the scan.
  ir::HashMap<std::tuple<Oid, int, const ir::Scan*>, DescribedColumn> columns_;
  ir::HashMap<const ir::Table*, Span<ir::StoredDependency>> dependencies_;
  // Rows that have been read, which a policy may yet hide: the samples of tables without children, and what an index
  // has for a value of a type.
  ir::HashMap<Oid, Span<HeapTuple>> samples_;
  ir::HashMap<std::tuple<Oid, Oid, Datum>, HeapTuple> looked_up_;
  ComparedValues values_;
};

// Fills in the serial and partial paths of a scan that the server has just planned. Defined in scan_paths.cpp.
void collect_paths(PlannedScan& planned);

// Returns the cost of a path under a requirement that the server did not know of, such as the number of loops or
// workers. Defined in scan_paths.cpp.
ir::AccessPath price_path(const PlannedScan& planned, Path* path, const ir::Required& required,
                          const ir::CostParameters& costs);

// The path that reads a heap table from start to end, even if the server has a cheaper one. Null if there is none.
// Defined in batch_paths.cpp.
Path* sequential_path(PlannedScan& planned, bool partial);

// A Var for a column of the scanned table, which is relation 1 of the scan's query.
Var* make_table_var(int attribute, const ir::Type& type);
// Gives a query an ORDER BY. `layout` lists the columns of its target list.
void add_sort_clause(const ir::Builder& build, Query* query, Span<ColumnId> layout, Span<SortKey> order);
Oid sort_operator(const ir::Builder& build, const SortKey& key);
Oid equality_operator(const ir::Builder& build, const SortKey& key);

}  // namespace pg
