// Derives the recheck of a write or a row lock.
//
// Under READ COMMITTED, a row that another transaction has updated meanwhile is tested again in its latest version. The
// stock planner's plans do that by running again, with each table cut down to the one row that it contributed
// (EvalPlanQual). Over single rows a plan is only a list of expressions, so we derive that list from the statement as
// it was written, and the plan that finds the rows never runs again. Rules may therefore copy, remove, group or batch a
// marked scan: they cannot change the recheck, and must only deliver the columns that it reads.
//
//   UPDATE t SET v = t.v + s.d FROM s WHERE t.k = s.k AND t.v < s.most
//
// has the conditions `latest.k = t.k` and `latest.v < s.most`, and the value `v := latest.v + s.d`.
#pragma once

#include "ir/builder.h"

namespace optimizer {

// What translation knows about a query block whose rows are rechecked, and its tree does not show.
struct RecheckedBlock {
  struct Target {
    Rel rows;  // The table's Scan, or a Project of its virtual columns over that.
    RowMark mark;
    Vec<ScalarRef> policies;
    std::optional<Item> whole_row;  // The column for the row as a whole, and its value over the other columns.
  };

  // The right input of a join that stands for `(a, b) = (SELECT ...)`, and the columns that are read of it.
  struct Assignment {
    Rel rows;
    Vec<ColumnId> columns;
  };

  Vec<Target> targets;
  Vec<Rel> held;  // Subqueries that the stock planner does not merge into the block. They keep their row.
  Vec<Assignment> assignments;
  Vec<ScalarRef> joined;  // The IN and EXISTS that the stock planner would turn into joins. They keep their match.
  bool is_merge = false;  // The target may be on the nullable side of the outermost join.
};

struct DerivedRecheck {
  Recheck recheck;
  // Conditions, over the original columns, that hold wherever a row of a target is present.
  Vec<ScalarRef> restrictions;
};

// `rows` is the block's tree as it was translated, and `wanted` are the columns whose new values are needed. Throws
// Unsupported if an outer join may set a locked row to null.
DerivedRecheck derive_recheck(Builder& build, const RecheckedBlock& block, Rel rows, const ColumnSet& wanted);

}  // namespace optimizer
