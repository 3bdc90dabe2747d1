#include "pg/variants/custom_choice.h"

#include <bit>

#include "pg/support/timing.h"

extern "C" {
#include "access/table.h"
#include "catalog/partition.h"
#include "catalog/pg_class.h"
#include "partitioning/partdesc.h"
#include "utils/plancache.h"
}

namespace pg {
namespace {

constexpr double planning_operators_per_relation = 1000;
// A variant may cost and take this many times as much as a custom plan, as both are compared on other values.
constexpr double tolerated_factor = 2;

bool reads_partitions(const PlannedStmt* plan) {
  for (const RangeTblEntry* entry : each<RangeTblEntry>(plan->rtable)) {
    if (entry->relkind == RELKIND_PARTITIONED_TABLE) return true;
  }
  return false;
}

// Whether a condition of the query may bear on a key of a partitioned table. Only a plain join is known to have none.
bool may_prune(const Query* query) {
  if (query->hasSubLinks) return true;
  for (int index = 1; index <= list_length(query->rtable); ++index) {
    const RangeTblEntry* entry = rt_fetch(index, query->rtable);
    if (entry->rtekind != RTE_RELATION && entry->rtekind != RTE_JOIN) return true;
    if (entry->relkind != RELKIND_PARTITIONED_TABLE) continue;
    Bitmapset* tested = nullptr;
    pull_varattnos(as_node(list_make2(query->jointree, query->havingQual)), index, &tested);
    Relation table = table_open(entry->relid, NoLock);
    const PartitionDescData* partitions = RelationGetPartitionDesc(table, /*omit_detached=*/true);
    const bool has_further_keys = ir::contains(Span<bool>(partitions->is_leaf, partitions->nparts), false);
    const bool tests_key = has_partition_attrs(table, tested, nullptr);
    table_close(table, NoLock);
    if (has_further_keys || tests_key) return true;
  }
  return false;
}

}  // namespace

bool may_choose_custom_plans(int cursor_options) {
  return plan_cache_mode == PLAN_CACHE_MODE_AUTO && (cursor_options & CURSOR_OPT_GENERIC_PLAN) == 0;
}

// The plan cache locks every partition of a generic plan, and only the unpruned ones of a custom plan. A cursor that
// says neither SCROLL nor NO SCROLL scrolls if its generic plan can, which rules out the variants that cannot.
bool is_harmless_if_generic(const Query* query, const PlannedStmt* generic, int cursor_options) {
  return !(reads_partitions(generic) && may_prune(query)) &&
         (cursor_options & (CURSOR_OPT_PARALLEL_OK | CURSOR_OPT_SCROLL | CURSOR_OPT_NO_SCROLL)) != 0;
}

Cost cost_of_relations(const PlannedStmt* plan) {
  return planning_operators_per_relation * cpu_operator_cost * list_length(plan->rtable);
}

// The first, second, fourth, eighth... execution is planned in any case, so that a few odd values do not decide for
// good.
bool CustomChoice::wants_custom_plan() {
  return std::has_single_bit(++executions_) || !is_variant_admitted_ || is_variant_slow();
}

bool CustomChoice::is_variant_slow() const {
  return custom_ms_.count > 0 &&
         (variant_ms_.value - tolerated_factor * custom_ms_.value) * variant_ms_.count > negligible_wait_ms;
}

// One execution with unusual values can make a variant look slow, so it starts afresh now and then.
void CustomChoice::admit_variant() {
  is_variant_admitted_ = true;
  if (is_variant_slow() && std::has_single_bit(executions_)) variant_ms_ = {};
}

// The variant may have had to guess the LIMIT, so it is priced for the rows that the custom plan knows to be wanted.
void CustomChoice::compare(const PlannedStmt* custom, const PlannedStmt* variant, bool has_limit) {
  const Plan* top = variant->planTree;
  const double fraction = has_limit && top->plan_rows > 0 ? custom->planTree->plan_rows / top->plan_rows : 1;
  excess_cost_.add(std::lerp(top->startup_cost, top->total_cost, std::min(1.0, fraction)) -
                   tolerated_factor * (custom->planTree->total_cost + cost_of_relations(custom)));
  is_variant_admitted_ = excess_cost_.value <= 0;
}

}  // namespace pg
