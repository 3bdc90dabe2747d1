#include "pg/access/statistics_source.h"

extern "C" {
#include "optimizer/pathnode.h"
}

namespace pg {

void StatisticsSource::adopt(const ir::Table& table, Var* column) const {
  column->varno = static_cast<int>(rel->relid);
  if (entry()->relid != table.id && column->varattno > 0)
    column->varattno = get_attnum(entry()->relid, get_attname(table.id, column->varattno, false));
}

Vec<StatisticsSource> remaining_children(PlannerInfo* root) {
  Vec<StatisticsSource> children;
  for (int i = 2; i < root->simple_rel_array_size; ++i) {
    RelOptInfo* rel = root->simple_rel_array[i];
    if (rel == nullptr || rel->reloptkind != RELOPT_OTHER_MEMBER_REL || rel->rtekind != RTE_RELATION) continue;
    if (!root->simple_rte_array[i]->inh && rel->tuples > 0 && !IS_DUMMY_REL(rel)) children.push_back({root, rel});
  }
  return children;
}

}  // namespace pg
