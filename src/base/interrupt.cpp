#include "base/interrupt.h"

namespace optimizer {

const char* describe(Reason reason) {
  switch (reason) {
    case Reason::simple_statement: return "simple statement";
    case Reason::write: return "statement writes rows of a foreign table";
    case Reason::row_locks: return "statement locks rows beside foreign tables";
    case Reason::modifying_cte: return "data-modifying CTE";
    case Reason::updatable_cursor: return "cursor over one table";
    case Reason::foreign_pushdown: return "work that a foreign server can do";
    case Reason::partitionwise: return "partition-wise join or aggregate";
    case Reason::varying_tablesample: return "TABLESAMPLE with a subquery as its argument";
    case Reason::unusual_grouping: return "grouping by an equality that is not the type's own";
    case Reason::unknown_construct: return "unknown query construct";
    case Reason::too_deep: return "query is nested too deeply";
    case Reason::rewrite_budget: return "rewrite rules did not settle";
    case Reason::timeout: return "optimizer.timeout reached";
    case Reason::memory_limit: return "optimizer.memory_limit reached";
    case Reason::no_plan: return "no executable plan found";
    case Reason::other_hook: return "another planner hook";
    case Reason::current_of: return "WHERE CURRENT OF";
    case Reason::no_recheck: return "locked rows cannot be rechecked";
  }
  return "unknown reason";
}

}  // namespace optimizer
