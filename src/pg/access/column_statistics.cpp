// The members of TableAccess (table_access.h) that read a column's statistics from pg_statistic. For a partitioned
// table they can combine the statistics of the partitions that remain after pruning.
#include "ir/rewrite.h"
#include "pg/access/row_test.h"
#include "pg/access/table_access.h"
#include "pg/catalog/foreign_keys.h"

extern "C" {
#include "access/htup_details.h"
#include "catalog/pg_class.h"
#include "catalog/pg_statistic.h"
#include "optimizer/pathnode.h"
#include "utils/selfuncs.h"
#include "utils/syscache.h"
}

namespace pg {
namespace {

// Whether the column's values are strongly correlated with the table's physical order.
bool is_stored_in_order(HeapTuple statistics, const ir::CostParameters::Columns& parameters) {
  AttStatsSlot slot;
  return get_attstatsslot(&slot, statistics, STATISTIC_KIND_CORRELATION, InvalidOid, ATTSTATSSLOT_NUMBERS) &&
         std::abs(slot.numbers[0]) > parameters.ordered_correlation;
}

// Looks up the statistics of the table's attribute in the source. The caller must call ReleaseVariableStats.
VariableStatData examine(const StatisticsSource& source, const ir::Table& table, int attribute, const ir::Type& type) {
  Var* var = make_table_var(attribute, type);
  source.adopt(table, var);
  VariableStatData data;
  examine_variable(source.root, as_node(var), 0, &data);
  return data;
}

// Returns the column's distinct count and null fraction. If it has never been analyzed, returns the server's default
// guess when `may_guess` is set, and otherwise nothing.
std::optional<ir::StoredStatistics> read_column(const StatisticsSource& source, const ir::Table& table, int attribute,
                                                const ir::Type& type, const ir::CostParameters::Columns& parameters,
                                                bool may_guess) {
  VariableStatData data = examine(source, table, attribute, type);
  bool is_default = false;
  ir::StoredStatistics stored{get_variable_numdistinct(&data, &is_default), 0, source.rel->tuples};
  const bool analyzed = HeapTupleIsValid(data.statsTuple);
  if (analyzed) {
    const float nulls = as<FormData_pg_statistic>(GETSTRUCT(data.statsTuple))->stanullfrac;
    if (nulls >= 1) stored.distinct = 1;  // ANALYZE stores no count for a column that is always null.
    stored.null_fraction = std::min(nulls, 0.9999F);
    stored.is_stored_in_order = is_stored_in_order(data.statsTuple, parameters);
  }
  ReleaseVariableStats(data);
  return analyzed || may_guess ? std::optional(stored) : std::nullopt;
}

// Combines the statistics of partitions. Returns nothing if none of those read has been analyzed. Most columns have the
// same values in every partition, so the largest distinct count is taken. The counts are added for the partition key,
// and for a column that is nearly unique within each partition.
std::optional<ir::StoredStatistics> merge(Span<StatisticsSource> children, const ServerTable& table, int attribute,
                                          const ir::Type& type, const ir::CostParameters::Columns& parameters) {
  ir::StoredStatistics merged{0, 0, 0};
  double rows_read = 0;
  double sum_of_distinct = 0;
  const auto stride = std::size_t(double(children.size()) / std::max(1.0, parameters.most_partitions_read)) + 1;
  for (std::size_t i = 0; i < children.size(); ++i) {
    merged.rows += children[i].rel->tuples;
    const auto stored = i % stride == 0
                            ? read_column(children[i], table, attribute, type, parameters, /*may_guess=*/false)
                            : std::nullopt;
    if (!stored) continue;
    rows_read += stored->rows;
    sum_of_distinct += stored->distinct;
    merged.distinct = std::max(merged.distinct, stored->distinct);
    merged.null_fraction += stored->null_fraction * stored->rows;
  }
  if (rows_read == 0) return std::nullopt;
  merged.null_fraction /= rows_read;
  if (ir::contains(table.partition_key, attribute) || sum_of_distinct > parameters.nearly_unique_fraction * rows_read)
    merged.distinct = sum_of_distinct * merged.rows / rows_read;
  return merged;
}

ir::Frequencies* read_frequencies(HeapTuple statistics, const ir::Type& type) {
  const Positions position(type);
  if (!position.exist()) return nullptr;
  auto* found = ir::make<ir::Frequencies>(&type, position.is_ordered());
  found->rest = 1 - as<FormData_pg_statistic>(GETSTRUCT(statistics))->stanullfrac;
  AttStatsSlot slot;  // Never freed, because the values that are kept may point into it.
  if (get_attstatsslot(&slot, statistics, STATISTIC_KIND_MCV, InvalidOid, ATTSTATSSLOT_VALUES | ATTSTATSSLOT_NUMBERS)) {
    found->common.reserve(slot.nvalues);
    for (int i = 0; i < std::min(slot.nvalues, slot.nnumbers); ++i) {
      found->common.push_back({{position(slot.values[i]), slot.values[i]}, slot.numbers[i]});
      found->rest = std::max(0.0, found->rest - slot.numbers[i]);
    }
    std::ranges::sort(found->common, {}, [](const ir::Frequencies::Common& c) { return c.value.position; });
  }
  if (get_attstatsslot(&slot, statistics, STATISTIC_KIND_HISTOGRAM, InvalidOid, ATTSTATSSLOT_VALUES)) {
    found->bounds.reserve(slot.nvalues);
    for (int i = 0; i < slot.nvalues; ++i) found->bounds.push_back({position(slot.values[i]), slot.values[i]});
  }
  return found;
}

// Returns the distribution of a column among the rows that pass `predicate`, by testing its common values and histogram
// bounds.
const ir::Frequencies* narrow(Statement& statement, const ir::Frequencies& whole, ScalarRef predicate,
                              ColumnId column) {
  const RowTest test(statement, predicate, {{column, 1}});
  TupleDesc layout = CreateTemplateTupleDesc(1);
  TupleDescInitEntry(layout, 1, "value", whole.type->id, whole.type->modifier, 0);
  TupleTableSlot* row = MakeSingleTupleTableSlot(layout, &TTSOpsVirtual);
  const auto rejects = [&](Datum value, bool is_null) {
    ExecClearTuple(row);
    row->tts_values[0] = value;
    row->tts_isnull[0] = is_null;
    return !test.passes(ExecStoreVirtualTuple(row));
  };
  double nulls = 1 - whole.rest;
  for (const auto& common : whole.common) nulls -= common.frequency;

  auto* kept = ir::make<ir::Frequencies>(whole);
  std::erase_if(kept->common, [&](const auto& common) { return rejects(common.value.datum, /*is_null=*/false); });
  std::erase_if(kept->bounds, [&](const ir::Value& bound) { return rejects(bound.datum, /*is_null=*/false); });
  if (!whole.bounds.empty()) kept->rest *= (double(kept->bounds.size()) + 0.5) / (double(whole.bounds.size()) + 0.5);
  kept->rescale(rejects(0, /*is_null=*/true) ? 0 : std::max(nulls, 0.0));
  return kept;
}

}  // namespace

DescribedColumn TableAccess::describe(const ir::Scan& scan, int attribute, const ir::Type& type) {
  const ServerTable& table = server_table(scan.table);
  const std::tuple key(table.id, attribute, table.entry->inh ? &scan : nullptr);
  if (const auto known = columns_.find(key); known != columns_.end()) return known->second;
  PlannerInfo* root = statistics_root(table);
  const StatisticsSource whole{root, find_base_rel(root, 1)};
  const auto read_whole = [&](bool may_guess) {
    return read_column(whole, table, attribute, type, costs_.columns, may_guess);
  };
  std::optional<ir::StoredStatistics> stored;
  StatisticsSource source = whole;
  // Use the partitions' statistics if pruning has removed most rows, or if the parent has none: autovacuum never
  // analyzes a partitioned table itself.
  if (table.entry->inh && attribute > 0) {
    const Vec<StatisticsSource> children = remaining_children(planned(scan, {}).stock->root());
    double remaining = 0;
    for (const StatisticsSource& child : children) remaining += child.rel->tuples;
    if (remaining >= costs_.columns.pruned_fraction * whole.rel->tuples) stored = read_whole(/*may_guess=*/false);
    if (!stored) {
      stored = merge(children, table, attribute, type, costs_.columns);
      if (stored) source = std::ranges::max(children, {}, [](const auto& child) { return child.rel->tuples; });
    }
  }
  if (!stored) stored = read_whole(/*may_guess=*/true);
  stored->has_key_type = ir::contains(Span<Oid>{INT4OID, INT8OID, UUIDOID}, server_type(&type).operand);
  return columns_[key] = {*stored, source};
}

ir::StoredStatistics TableAccess::column(const ir::Scan& scan, const ir::Attribute& attribute) {
  return describe(scan, attribute.number, statement_.build.type(attribute.column)).stored;
}

ir::ReferencedTable TableAccess::referenced_table(Oid table) { return read_referenced_table(table); }

// A column's distribution before any filter: that of the table or, if pruning leaves one partition, of that partition.
// Null if there are no statistics that the user may see.
const ir::Frequencies* TableAccess::stored_frequencies(const ir::Scan& scan, const ir::Attribute& attribute) {
  PlannerInfo* root = statistics_root(*scan.table);
  StatisticsSource source{root, find_base_rel(root, 1)};
  if (server_table(scan.table).entry->inh) {
    const Vec<StatisticsSource> children = remaining_children(planned(scan, {}).stock->root());
    if (children.size() == 1) source = children[0];
  }
  return frequencies_in(source, *scan.table, attribute);
}

const ir::Frequencies* TableAccess::frequencies_in(const StatisticsSource& source, const ir::Table& table,
                                                   const ir::Attribute& attribute) {
  const ir::Type& type = statement_.build.type(attribute.column);
  VariableStatData data = examine(source, table, attribute.number, type);
  const ir::Frequencies* found = nullptr;
  if (HeapTupleIsValid(data.statsTuple) && data.acl_ok) {
    const std::tuple key(source.entry()->relid, int{as<Var>(data.var)->varattno}, source.entry()->inh);
    if (!frequencies_.contains(key)) frequencies_[key] = read_frequencies(data.statsTuple, type);
    found = frequencies_[key];
  }
  ReleaseVariableStats(data);
  return found;
}

const ir::Frequencies* TableAccess::frequencies(const ir::Scan& scan, const ir::Attribute& attribute) {
  const ir::Frequencies* whole = attribute.number > 0 ? stored_frequencies(scan, attribute) : nullptr;
  if (whole == nullptr || !scan.filter->columns.contains(attribute.column)) return whole;
  const ScalarRef own = statement_.build.all_of(
      ir::split_conjuncts(scan.filter, [&](ScalarRef c) { return c->columns == ColumnSet{attribute.column}; }).chosen);
  if (own->is(ScalarKind::true_value)) return whole;
  if (!is_safe_to_test(own, {attribute}, costs_) || estimate(scan).is_expensive_to_plan(costs_)) return nullptr;
  return narrow(statement_, *whole, own, attribute.column);
}

}  // namespace pg
