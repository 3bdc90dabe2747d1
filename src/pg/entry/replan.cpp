#include "pg/entry/replan.h"

#include "pg/catalog/constraint_reliance.h"
#include "pg/entry/hook.h"
#include "pg/support/attachment.h"

extern "C" {
#include "executor/executor.h"
}

namespace pg {

PlannedStmt* plan_again(PlannedStmt* statement, const QueryDesc* execution, int executor_flags) {
  const auto [query, options, is_custom, kept] = attached_request(statement);
  const bool newly_scrolls = (executor_flags & EXEC_FLAG_BACKWARD) != 0 && (options & CURSOR_OPT_SCROLL) == 0;
  if (kept != nullptr && !newly_scrolls) return kept;

  const Request request{deep_copy(query), options | (newly_scrolls ? CURSOR_OPT_SCROLL : 0),
                        is_custom ? execution->params : nullptr};
  PlannedStmt* other = plan_with_optimizer(request, execution->sourceText).plan;
  if (other == nullptr) other = plan_with_every_hook(request, execution->sourceText);

  // A transaction that writes to a table and then reads it is likely to recur, so a generic plan keeps its replacement.
  if (kept == nullptr && !is_custom && may_be_kept_with(statement, other)) keep_replacement(statement, other);
  return other;
}

}  // namespace pg
