// The Batch Scan node: a sequential scan of a heap table, and its filter.
//
// The heap's own scan reads each page, decides which of its tuples are visible, and takes the predicate locks. This
// node then takes the page's whole list of visible tuples, and keeps the page pinned while the batch points into it.
#include "pg/batch/heap_columns.h"
#include "pg/batch/node.h"
#include "pg/compat/storage.h"
#include "pg/support/tree_walk.h"

extern "C" {
#include "access/heapam.h"
#include "access/tableam.h"
#include "storage/bufmgr.h"
#include "utils/guc.h"
#include "utils/rel.h"
}

namespace pg::batch {
namespace {

// Few enough to stay in the processor's cache, and in the ring of buffers through which the server reads a large table.
constexpr int most_pages = 8;

// With fewer tuples on a page, most of its cache lines may never be read.
constexpr int fewest_prefetched_tuples = 16;

// The pages that one batch may keep pinned: a small part of this backend's share of the buffers.
int pages_per_batch(Relation table) {
  const int buffers = RelationUsesLocalBuffers(table) ? num_temp_buffers / 8 : NBuffers / MaxBackends;
  return std::clamp(buffers / 8, 1, most_pages);
}

struct FilteredKey {
  const Var* var;
  KeyFilter* filter;
};

// A small table, such as one of many partitions, gets short vectors.
int useful_batch_rows(Relation table) {
  constexpr int64 rows_per_page = 64;
  const int64 pages = table->rd_rel->relpages;
  return static_cast<int>(pages > 0 ? std::min<int64>(pages * rows_per_page, most_rows) : most_rows);
}

struct RightsChecker {
  bool operator()(Node* node) const {
    const auto check = [](Oid function, void*) noexcept { return require_right_to_call(function), false; };
    return node != nullptr && (check_functions_in_node(node, check, nullptr) || walk_children(node, *this));
  }
};

// A scan's compiled expressions, with their vectors.
struct ScanProgram {
  ScanProgram(Relation table, List* conditions, List* outputs, Workspace& workspace)
      : columns(RelationGetDescr(table), columns_read(as_node(list_make2(conditions, outputs))), workspace.capacity),
        conditions(compile_all(conditions, columns, workspace)),
        outputs(compile_all(outputs, columns, workspace)) {}

  HeapColumns columns;
  Formulas conditions;
  Formulas outputs;
};

class ScanNode final : public BatchNode {
 public:
  // The program lasts only while the table is being read, so that the scans of many partitions do not hold one each.
  // But the executor must know of a SubPlan from the start.
  ScanNode(CustomScanState* scan, int)
      : BatchNode(scan, useful_batch_rows(scan->ss.ss_currentRelation)),
        table_(scan->ss.ss_currentRelation),
        page_limit_(pages_per_batch(table_)) {
    RightsChecker{}(as_node(plan()->custom_exprs));
    if (contain_subplans(as_node(plan()->custom_exprs))) compile();
  }

  static ScanNode& of(CustomScanState* scan) { return *static_cast<ScanNode*>(as<NodeState>(scan)->node); }

  void join_parallel_scan(void* shared) {
    end();
    scan_ = as<HeapScanDescData>(table_beginscan_parallel(table_, static_cast<ParallelTableScanDesc>(shared)));
  }

  void end() override {
    release_pages();
    if (scan_ != nullptr) table_endscan(&std::exchange(scan_, nullptr)->rs_base);
  }
  void explain(List* ancestors, ExplainState* explain) const override {
    explain_conditions("Batch Filter", ancestors, explain);
    if (key_filters_ != NIL) explain_removed("Join Keys", &Instrumentation::nfiltered1, explain);
  }

 private:
  void compile() {
    program_ = create<ScanProgram>(table_, expressions(Part::conditions), expressions(Part::outputs), workspace);
  }

  std::optional<Selection> finish() {
    if (program_memory_ != nullptr) {
      MemoryContextDelete(std::exchange(program_memory_, nullptr));
      program_ = nullptr;
    }
    return std::nullopt;
  }

  std::optional<Selection> produce(int limit) override {
    release_pages();
    if (program_ == nullptr) {
      program_memory_ = AllocSetContextCreate(state->ss.ps.state->es_query_cxt, "batch scan", ALLOCSET_DEFAULT_SIZES);
      in_context(program_memory_, [&] { compile(); });
    }
    if (scan_ == nullptr)
      scan_ = as<HeapScanDescData>(table_beginscan(table_, state->ss.ps.state->es_snapshot, 0, nullptr));
    HeapTupleHeader* tuples = program_->columns.start_batch();
    int count = 0;
    while (count < limit && !has_read_all_) {
      if (next_tuple_ < page_tuples_) {
        count += take_tuples(tuples + count, limit - count);
      } else if (count == 0) {
        next_page();
      } else if (pinned_count_ + 1 < page_limit_) {
        IncrBufferRefCount(pinned_[pinned_count_++] = scan_->rs_cbuf);
        next_page();
      } else {
        break;
      }
    }
    return count == 0 ? finish()
                      : std::optional(keep_joinable(filter(program_->conditions, first_rows(count), passing_)));
  }

  Selection keep_joinable(Selection rows) {
    if (!has_foreign_filter_) return rows;
    const std::size_t before = rows.size();
    for (const FilteredKey* key : each<FilteredKey>(key_filters_)) {
      if (!rows.empty() && key->filter->should_test())
        rows = key->filter->keep_candidates(program_->columns.column(key->var, rows), rows, passing_);
    }
    InstrCountFiltered1(state, static_cast<double>(before - rows.size()));
    return rows;
  }

  // The joins start from the bottom up, so the filters are tested in the order of the joins.
  void take_key_filter(const Var* var, KeyFilter* filter, bool is_own) override {
    has_foreign_filter_ |= !is_own;
    key_filters_ = lappend(key_filters_, create<FilteredKey>(FilteredKey{var, filter}));
  }

  // Asks for the first tuple of the next page, and then marks that page's others as returned too.
  void next_page() {
    next_tuple_ = page_tuples_ = 0;
    has_read_all_ = heap_getnext(&scan_->rs_base, ForwardScanDirection) == nullptr;
    if (has_read_all_) return;
    if ((scan_->rs_base.rs_flags & SO_ALLOW_PAGEMODE) == 0) elog(ERROR, "a batch scan needs an MVCC snapshot");
    page_tuples_ = static_cast<int>(scan_->rs_ntuples);
    scan_->rs_cindex = scan_->rs_ntuples - 1;
    compat::count_returned_tuples(table_, page_tuples_ - 1);
    if (program_->columns.has_any() && page_tuples_ >= fewest_prefetched_tuples) prefetch_page();
  }

  int take_tuples(HeapTupleHeader* tuples, int room) {
    const int count = std::min(room, page_tuples_ - next_tuple_);
    const OffsetNumber* offsets = scan_->rs_vistuples + std::exchange(next_tuple_, next_tuple_ + count);
    Page page = BufferGetPage(scan_->rs_cbuf);
    for (int i = 0; i < count; ++i)
      tuples[i] = as<HeapTupleHeaderData>(PageGetItem(page, PageGetItemId(page, offsets[i])));
    return count;
  }

  // Brings the page's tuples into the processor's cache. Memory is fastest in ascending order, which is the reverse of
  // the tuples'. These are loads, as a processor drops most prefetch instructions of so long a burst.
  void prefetch_page() const {
    constexpr int cache_line_bytes = 64;
    const char* page = BufferGetPage(scan_->rs_cbuf);
    for (int offset = as<PageHeaderData>(page)->pd_upper; offset < BLCKSZ; offset += cache_line_bytes)
      static_cast<void>(*static_cast<const volatile char*>(page + offset));
  }

  void release_pages() {
    while (pinned_count_ > 0) ReleaseBuffer(pinned_[--pinned_count_]);
  }

  Vector output(int index, Selection rows) override { return program_->outputs[index]->evaluate(rows); }

  void restart() override {
    release_pages();
    if (scan_ != nullptr) table_rescan(&scan_->rs_base, nullptr);
    next_tuple_ = page_tuples_ = 0;
    has_read_all_ = false;
  }

  Relation table_;
  int page_limit_;
  ScanProgram* program_ = nullptr;
  MemoryContext program_memory_ = nullptr;  // Null for a program that is kept.
  List* key_filters_ = NIL;
  bool has_foreign_filter_ = false;  // One that is not from the join that reads this scan.
  HeapScanDesc scan_ = nullptr;
  int page_tuples_ = 0;
  int next_tuple_ = 0;
  bool has_read_all_ = false;
  Buffer pinned_[most_pages];  // The batch's pages before the one that the heap's scan is on.
  int pinned_count_ = 0;
  RowList passing_;
};

constexpr CustomExecMethods scan_execution = [] {
  CustomExecMethods methods = execution_of<ScanNode>("Batch Scan");
  methods.EstimateDSMCustomScan = [](CustomScanState* scan, ParallelContext*) {
    return table_parallelscan_estimate(scan->ss.ss_currentRelation, scan->ss.ps.state->es_snapshot);
  };
  methods.InitializeDSMCustomScan = [](CustomScanState* scan, ParallelContext*, void* shared) {
    table_parallelscan_initialize(scan->ss.ss_currentRelation, static_cast<ParallelTableScanDesc>(shared),
                                  scan->ss.ps.state->es_snapshot);
    ScanNode::of(scan).join_parallel_scan(shared);
  };
  methods.ReInitializeDSMCustomScan = [](CustomScanState* scan, ParallelContext*, void* shared) {
    table_parallelscan_reinitialize(scan->ss.ss_currentRelation, static_cast<ParallelTableScanDesc>(shared));
  };
  methods.InitializeWorkerCustomScan = [](CustomScanState* scan, shm_toc*, void* shared) {
    ScanNode::of(scan).join_parallel_scan(shared);
  };
  return methods;
}();

}  // namespace

const CustomScanMethods scan_methods{scan_execution.CustomName,
                                     [](CustomScan*) { return new_custom_state<NodeState>(scan_execution); }};

}  // namespace pg::batch
