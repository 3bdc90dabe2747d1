#include "pg/live/catch_up.h"

#include "pg/debug/experiments.h"
#include "pg/live/folder.h"
#include "pg/live/pending.h"
#include "pg/support/local_setting.h"
#include "pg/support/rights.h"
#include "pg/support/time_limit.h"
#include "pg/views/row_log.h"
#include "pg/views/unaltered.h"
#include "pg/views/view_rows.h"

extern "C" {
#include "access/table.h"
#include "access/xact.h"
#include "tcop/tcopprot.h"
}

namespace pg::live {
namespace {

constexpr const char* too_costly = "applying its backlog would take longer than reading the tables";

TupleDesc columns_of_view(Oid view) {
  Relation relation = table_open(view, NoLock);
  const TupleDesc columns = CreateTupleDescCopy(RelationGetDescr(relation));
  table_close(relation, NoLock);
  return columns;
}

TupleDesc address_column() {
  const TupleDesc column = CreateTemplateTupleDesc(1);
  TupleDescInitEntry(column, 1, "ctid", TIDOID, -1, 0);
  return column;
}

// Whatever the view's functions raise or report may tell of rows that the reader must not see, so none of it is sent.
bool succeeds_in_private(TimeLimit& limit, FunctionRef<void()> work) {
  const CommandDest client = std::exchange(whereToSendOutput, DestNone);
  ErrorData* error = run_and_roll_back([&] { limit.run(work); });
  if (whereToSendOutput == DestNone) whereToSendOutput = client;
  if (error != nullptr && limit.is_others_cancel(error)) ReThrowError(error);
  if (error != nullptr && error->sqlerrcode == ERRCODE_INTERNAL_ERROR)
    ereport(LOG_SERVER_ONLY, (errmsg("the pending changes of a live view could not be applied: %s", error->message)));
  return error == nullptr;
}

}  // namespace

const char* catch_up(Oid view, Snapshot snapshot, double budget, QueryEnvironment* environment) {
  // These never spill, because their files would belong to the subtransaction. `optimizer.memory_limit` bounds them.
  const NamedRows outdated(outdated_rows_name(view), address_column(), MAX_KILOBYTES);
  const NamedRows recent(recent_rows_name(view), columns_of_view(view), MAX_KILOBYTES);
  outdated.offer_to(environment);
  recent.offer_to(environment);
  const ir::CostParameters::Effort& effort = chosen_cost_parameters().effort;
  const double affordable = std::min(budget / effort.pending_change_cost, double{PG_INT32_MAX});
  const int64 backlog = count_backlog(view, snapshot, static_cast<int64>(affordable) + 1);
  if (backlog == 0) return nullptr;
  request_folding();
  if (static_cast<double>(backlog) > affordable) return too_costly;
  if (IsInParallelMode()) return "it has a backlog, and an enclosing statement runs in parallel";

  const ViewState state = *find_state(view, snapshot);
  const char* reason = too_costly;
  // The budget is spent by estimates, which a skewed join can exceed by any factor.
  TimeLimit limit(CLOCK_THREAD_CPUTIME_ID,
                  (budget + effort.cold_pending_cost) * effort.pending_overrun_factor / effort.cost_per_ms);
  const bool succeeds = succeeds_in_private(limit, [&] {
    PushActiveSnapshot(snapshot);
    set_locally("lock_timeout", "1ms");
    as_owner_of(state, [&] {
      Ledger ledger(view, /*writes=*/false);
      const auto pending = find_edits(state, ledger, budget, /*with_ledger=*/false);
      for (const Edit& edit : pending ? Span<Edit>(pending->edits) : Span<Edit>()) {
        if (edit.new_row) recent.add(*edit.new_row);
        if (!ItemPointerIsValid(&edit.row)) continue;
        ledger.view_row(edit.row);  // Raises an error if a REFRESH that no event trigger saw has moved the row.
        outdated.add({NullableDatum{PointerGetDatum(&edit.row), false}});
      }
      ledger.close();
      if (pending) reason = nullptr;
    });
    PopActiveSnapshot();
  });
  if (limit.has_expired()) return too_costly;
  if (const char* alteration = why_altered(state)) return alteration;  // A partition may have been attached meanwhile.
  return succeeds ? reason : "its pending changes could not be applied: fold_view tells why";
}

}  // namespace pg::live
