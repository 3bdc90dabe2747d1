// The core's QueryBlock interface. The stock planner gets a block inside a query that says how it is read:
//
//   SELECT outputs FROM (block) WHERE filter ORDER BY order LIMIT count OFFSET offset
//
// It then merges the two, or pushes the filter down, exactly as far as it would in the user's own statement.
#pragma once

#include "ir/query_block.h"
#include "pg/access/table_access.h"

namespace pg {

class StockBlock final : public ir::QueryBlock {
 public:
  // Copies the query, which may read columns of enclosing blocks, but not their aggregates or CTEs.
  StockBlock(Statement& statement, const Query* query);

  // The block's references to enclosing blocks, with `varlevelsup` counted from the block itself. The arguments of its
  // Generate are their values, in this order.
  const List* outer_references() const { return outer_references_; }

  ir::BlockEstimate estimate(const ir::Generate& generate, const ir::BlockRequest& request) override;
  bool is_computed(int attribute) const override;

  struct Finished {
    Plan* plan;
    Span<ColumnId> layout;
    Span<ParamUse> params;
  };
  // Returns executor nodes that compute the `needed` outputs and the sort keys, and no others.
  Finished finish(const ir::Generate& generate, const ir::BlockRequest& request, const ColumnSet& needed);

 private:
  struct Planned {
    const ir::Generate* generate;
    ir::BlockRequest request;
    Vec<ColumnId> layout;
    Vec<ParamUse> params;
    StockPlan* stock;
    Path* path;
  };

  Planned& planned(const ir::Generate& generate, const ir::BlockRequest& request);
  Planned* plan(const ir::Generate& generate, const ir::BlockRequest& request, const ColumnSet& outputs);

  Statement& statement_;
  List* outer_references_ = NIL;
  Query* query_;  // With a placeholder for each outer reference.
  Vec<Planned*> planned_;
};

}  // namespace pg
