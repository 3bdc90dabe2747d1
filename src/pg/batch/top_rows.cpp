// The Batch Top Rows node, which stands below a Sort of which only the first rows are read. It keeps the best values of
// the first sort key in a heap, and drops each row whose key is worse than all of them.
#include <algorithm>

#include "pg/batch/input.h"

extern "C" {
#include "utils/datum.h"
#include "utils/sortsupport.h"
}

namespace pg::batch {
namespace {

class TopRowsNode final : public BatchNode {
 public:
  TopRowsNode(CustomScanState* scan, int flags)
      : BatchNode(scan),
        input_(&scan->ss.ps, plan()->scan.plan.lefttree, flags),
        key_(nth<Var>(expressions(Part::group_keys), 0)),
        type_(ValueType::of(as_node(key_))),
        bounds_(ExecInitExprList(expressions(Part::conditions), &scan->ss.ps)),
        keys_memory_(AllocSetContextCreate(CurrentMemoryContext, "batch top rows", ALLOCSET_SMALL_SIZES)) {
    scan->ss.ps.lefttree = input_.child();
    const auto settings = stored_settings<TopRowsSettings>(scan);
    order_.ssup_cxt = CurrentMemoryContext;
    order_.ssup_collation = key_->varcollid;
    order_.ssup_nulls_first = settings.nulls_first;
    PrepareSortSupportFromOrderingOp(settings.sort_operator, &order_);
  }

  void end() override { ExecEndNode(input_.child()); }
  void explain(List*, ExplainState* explain) const override {
    explain_removed("Sort Key", &Instrumentation::nfiltered2, explain);
  }

 private:
  std::optional<Selection> produce(int limit) override {
    if (!wanted_) start();
    const Selection rows = input_.next(limit);
    if (rows.empty()) return std::nullopt;
    if (*wanted_ == 0) return rows;
    const Vector keys = input_.column(key_, rows);
    const Selection kept = workspace.in_scratch([&] { return keep_best(keys, rows); });
    InstrCountFiltered2(state, static_cast<double>(rows.size() - kept.size()));
    return kept;
  }

  // Adds up the LIMIT and the OFFSET. Without a usable sum, every row passes.
  void start() {
    const auto most_kept_keys = static_cast<int64>(memory_limit() / sizeof(Datum));
    int64 sum = 0;
    for (ExprState* bound : each<ExprState>(bounds_)) {
      bool is_null = false;
      const int64 rows = DatumGetInt64(ExecEvalExprSwitchContext(bound, workspace.scratch, &is_null));
      sum += is_null || rows < 0 || rows > most_kept_keys ? most_kept_keys + 1 : rows;
    }
    wanted_ = sum <= most_kept_keys ? sum : 0;
    best_ = {static_cast<Datum*>(MemoryContextAlloc(keys_memory_, *wanted_ * sizeof(Datum))), 0};
  }

  Selection keep_best(Vector keys, Selection rows) {
    // A null key is never among `best_`. If nulls come first, all of them pass.
    const auto may_be_wanted = [&](int row) {
      return best_.size() < *wanted_ ||
             (keys.is_null(row) ? order_.ssup_nulls_first : compare(datum_of(keys, row), best_[0]) <= 0);
    };
    rows = passing_.keep_if(rows, may_be_wanted);
    // From the back, as the latest rows of a table are often the wanted ones. The others then change nothing.
    for (auto row = rows.rbegin(); row != rows.rend(); ++row) {
      if (!keys.is_null(*row)) offer(datum_of(keys, *row));
      if (!type_.by_value && MemoryContextMemAllocated(keys_memory_, false) > memory_limit()) {
        MemoryContextReset(keys_memory_);
        wanted_ = 0;
        return rows;
      }
    }
    return passing_.keep_if(rows, may_be_wanted);
  }

  void offer(Datum key) {
    const auto comes_first = [&](Datum a, Datum b) { return compare(a, b) < 0; };
    if (best_.size() == *wanted_) {
      if (!comes_first(key, best_[0])) return;
      std::ranges::pop_heap(best_, comes_first);
      if (!type_.by_value) pfree(DatumGetPointer(best_.back()));
    } else {
      best_ = {best_.data(), best_.size() + 1};
    }
    best_.back() = in_context(keys_memory_, [&] { return datumCopy(key, type_.by_value, type_.length); });
    std::ranges::push_heap(best_, comes_first);
  }

  int compare(Datum a, Datum b) {
    CHECK_FOR_INTERRUPTS();
    return ApplySortComparator(a, false, b, false, &order_);
  }

  static std::size_t memory_limit() { return std::size_t{1024} * work_mem; }

  Vector output(int index, Selection rows) override {
    return input_.column(as<Var>(nth<TargetEntry>(expressions(Part::outputs), index)->expr), rows);
  }
  void take_key_filter(const Var*, KeyFilter*, bool) override {}
  void restart() override {
    input_.rescan();
    MemoryContextReset(keys_memory_);
    wanted_.reset();
  }

  Input input_;
  const Var* key_;
  ValueType type_;
  List* bounds_;
  MemoryContext keys_memory_;
  SortSupportData order_{};
  std::optional<std::size_t>
      wanted_;             // Zero if unknown, or if the keys outgrow work_mem. Nothing before the first batch.
  std::span<Datum> best_;  // A heap with the worst key on top.
  RowList passing_;
};

constexpr CustomExecMethods top_rows_execution = execution_of<TopRowsNode>("Batch Top Rows");

}  // namespace

const CustomScanMethods top_rows_methods{top_rows_execution.CustomName,
                                         [](CustomScan*) { return new_custom_state<NodeState>(top_rows_execution); }};

}  // namespace pg::batch
