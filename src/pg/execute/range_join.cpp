#include "pg/execute/range_join.h"

#include "pg/compat/explain.h"
#include "pg/execute/range_spill.h"

extern "C" {
#include "utils/ruleutils.h"
}

namespace pg {
namespace {

// The node's state. It is zeroed, and never constructed.
class RangeJoinState {
 public:
  void begin(EState* estate, int flags);
  TupleTableSlot* next();
  void rescan();
  void end();
  void explain(List* ancestors, ExplainState* explain);

 private:
  // Each step returns a row of the result or null, and may move on to another.
  enum class Step : std::uint8_t { start, next_probe, next_match, unmatched_build_row, lone_build_row, done };
  TupleTableSlot* start();
  TupleTableSlot* next_probe();
  TupleTableSlot* next_match();
  TupleTableSlot* unmatched_build_row();
  TupleTableSlot* lone_build_row();

  void build();
  void begin_probe(TupleTableSlot* row, bool has_match);
  TupleTableSlot* end_probe();
  void end_part();
  bool passes(const RangeIndex::Entry& entry);
  TupleTableSlot* result(TupleTableSlot* probe, TupleTableSlot* built);

  PlanState& node() { return scan_.ss.ps; }
  bool keeps_unmatched(bool of_left) const {
    return settings_.kind == ir::JoinKind::full ||
           (of_left && (settings_.kind == ir::JoinKind::left || settings_.kind == ir::JoinKind::anti));
  }
  bool keeps_unmatched_probes() const { return keeps_unmatched(!settings_.builds_left); }
  bool keeps_unmatched_builds() const { return keeps_unmatched(settings_.builds_left); }

  CustomScanState scan_;
  RangeJoinSettings settings_;
  RangeOrder starts_;
  RangeOrder reaches_;
  RangeKeyReader probe_keys_;
  RangeKeyReader build_keys_;
  ExprState* hash_clauses_;
  ExprState* range_clauses_;
  ExprState* residual_;
  TupleTableSlot* build_row_;
  TupleTableSlot* deferred_row_;
  TupleTableSlot* null_probe_;
  TupleTableSlot* null_build_;

  RangeIndex index_;
  RangeSpill spill_;
  bool is_built_;
  int most_parts_;  // Over all runs, for EXPLAIN ANALYZE.

  Step step_;
  TupleTableSlot* probe_;
  RangeKey probe_key_;
  bool probe_has_match_;
  int position_;  // The next entry of the index to look at.
};

void RangeJoinState::begin(EState* estate, int flags) {
  PlanState& self = node();
  settings_ = stored_settings<RangeJoinSettings>(&scan_);
  flags &= ~(EXEC_FLAG_REWIND | EXEC_FLAG_BACKWARD | EXEC_FLAG_MARK);
  self.lefttree = ExecInitNode(self.plan->lefttree, estate, flags);
  self.righttree = ExecInitNode(self.plan->righttree, estate, flags);
  // Expressions see both the children's slots and ours, so they may not count on one kind.
  self.outeropsset = self.inneropsset = true;
  self.outeropsfixed = self.inneropsfixed = false;
  deferred_row_ = ExecInitExtraTupleSlot(estate, ExecGetResultType(self.lefttree), &TTSOpsMinimalTuple);
  build_row_ = ExecInitExtraTupleSlot(estate, ExecGetResultType(self.righttree), &TTSOpsMinimalTuple);
  null_probe_ = ExecInitNullTupleSlot(estate, ExecGetResultType(self.lefttree), &TTSOpsVirtual);
  null_build_ = ExecInitNullTupleSlot(estate, ExecGetResultType(self.righttree), &TTSOpsVirtual);

  const auto expressions = RangeJoinExpressions::of(&scan_);
  hash_clauses_ = ExecInitQual(expressions.hash_clauses, &self);
  range_clauses_ = ExecInitQual(expressions.range_clauses, &self);
  residual_ = ExecInitQual(expressions.residual, &self);
  starts_.init(settings_.starts, nth<Node>(expressions.ends, 2), nth<Node>(expressions.ends, 1));
  reaches_.init(settings_.reaches, nth<Node>(expressions.ends, 0), nth<Node>(expressions.ends, 3));
  probe_keys_.init(&scan_, /*is_build=*/false, &reaches_, &starts_);
  build_keys_.init(&scan_, /*is_build=*/true, &starts_, &reaches_);
  index_.init(&starts_, &reaches_);
  spill_.init(&index_, &build_keys_, build_row_, &starts_, &reaches_);
}

TupleTableSlot* RangeJoinState::next() {
  TupleTableSlot* row = nullptr;
  while (row == nullptr) {
    CHECK_FOR_INTERRUPTS();
    ResetExprContext(node().ps_ExprContext);
    switch (step_) {
      case Step::start: row = start(); break;
      case Step::next_probe: row = next_probe(); break;
      case Step::next_match: row = next_match(); break;
      case Step::unmatched_build_row: row = unmatched_build_row(); break;
      case Step::lone_build_row: row = lone_build_row(); break;
      case Step::done: return nullptr;
    }
  }
  return row;
}

// No key is computed unless both inputs have a row, as a nested loop would not test its condition either.
TupleTableSlot* RangeJoinState::start() {
  TupleTableSlot* first = ExecProcNode(node().lefttree);
  if (!TupIsNull(first)) {
    if (!is_built_) build();
    begin_probe(first, /*has_match=*/false);
  } else if (is_built_) {
    end_part();
  } else {
    step_ = keeps_unmatched_builds() ? Step::lone_build_row : Step::done;
  }
  return nullptr;
}

void RangeJoinState::build() {
  PlanState* input = node().righttree;
  for (TupleTableSlot* row = ExecProcNode(input); !TupIsNull(row); row = ExecProcNode(input)) {
    const RangeKey key = build_keys_.read(row);
    if (key.hash == RangeKey::unmatchable && !keeps_unmatched_builds()) continue;
    if (index_.is_full()) spill_.take_from_index();
    index_.add(key, row);
  }
  spill_.is_in_use() ? spill_.finish() : index_.finish();
  most_parts_ = std::max({most_parts_, spill_.part_count(), 1});
  is_built_ = true;
}

TupleTableSlot* RangeJoinState::next_probe() {
  if (!spill_.is_in_use() && index_.is_all_retired() && !keeps_unmatched_probes()) {
    step_ = Step::done;
    return nullptr;
  }
  bool has_match = false;
  TupleTableSlot* row = spill_.is_at_first_part()                         ? ExecProcNode(node().lefttree)
                        : spill_.read_deferred(deferred_row_, &has_match) ? deferred_row_
                                                                          : nullptr;
  TupIsNull(row) ? end_part() : begin_probe(row, has_match);
  return nullptr;
}

void RangeJoinState::begin_probe(TupleTableSlot* row, bool has_match) {
  probe_ = row;
  probe_has_match_ = has_match;
  position_ = RangeIndex::none;
  step_ = Step::next_match;
  if (index_.entries().empty()) return;
  probe_key_ = probe_keys_.read(row);
  MemoryContext caller = MemoryContextSwitchTo(node().ps_ExprContext->ecxt_per_tuple_memory);
  position_ = index_.last_candidate(probe_key_);
  MemoryContextSwitchTo(caller);
}

TupleTableSlot* RangeJoinState::next_match() {
  MemoryContext caller = MemoryContextSwitchTo(node().ps_ExprContext->ecxt_per_tuple_memory);
  const int found = index_.previous_match(probe_key_, position_);
  MemoryContextSwitchTo(caller);
  if (found == RangeIndex::none) return end_probe();

  position_ = found - 1;
  RangeIndex::Entry& entry = index_.entries()[found];
  if (!passes(entry)) return nullptr;
  entry.has_match = probe_has_match_ = true;
  // One match decides a left row of a semi or anti join.
  if (!ir::returns_right(settings_.kind)) {
    if (settings_.builds_left) index_.retire(found);
    if (!settings_.builds_left) step_ = Step::next_probe;
  }
  return settings_.kind == ir::JoinKind::anti ? nullptr : result(probe_, build_row_);
}

// Tests what the search has not. If an end has failed, its conjunct now raises the error, unless another guards it.
bool RangeJoinState::passes(const RangeIndex::Entry& entry) {
  ExprContext* context = node().ps_ExprContext;
  context->ecxt_outertuple = probe_;
  context->ecxt_innertuple = ExecStoreMinimalTuple(entry.row, build_row_, /*shouldFree=*/false);
  const bool is_decided = !entry.key.has_failed && !probe_key_.has_failed;
  if (ExecQual(hash_clauses_, context) && ExecQual(residual_, context) &&
      (is_decided || ExecQual(range_clauses_, context)))
    return true;
  InstrCountFiltered1(&node(), 1);
  return false;
}

TupleTableSlot* RangeJoinState::end_probe() {
  step_ = Step::next_probe;
  if (spill_.is_in_use() && spill_.defer(probe_key_, probe_, probe_has_match_)) return nullptr;
  return keeps_unmatched_probes() && !probe_has_match_ ? result(probe_, null_build_) : nullptr;
}

void RangeJoinState::end_part() {
  position_ = keeps_unmatched_builds() ? static_cast<int>(index_.entries().size()) - 1 : RangeIndex::none;
  step_ = Step::unmatched_build_row;
}

TupleTableSlot* RangeJoinState::unmatched_build_row() {
  if (position_ == RangeIndex::none) {
    step_ = spill_.load_next_part() ? Step::next_probe : Step::done;
    return nullptr;
  }
  const RangeIndex::Entry& entry = index_.entries()[position_--];
  if (entry.has_match) return nullptr;
  return result(null_probe_, ExecStoreMinimalTuple(entry.row, build_row_, /*shouldFree=*/false));
}

// Passes on a build row when there are no probe rows at all.
TupleTableSlot* RangeJoinState::lone_build_row() {
  TupleTableSlot* row = ExecProcNode(node().righttree);
  if (!TupIsNull(row)) return result(null_probe_, row);
  step_ = Step::done;
  return nullptr;
}

TupleTableSlot* RangeJoinState::result(TupleTableSlot* probe, TupleTableSlot* built) {
  PlanState& self = node();
  // The server makes no projection for an empty target list.
  if (self.ps_ProjInfo == nullptr) return ExecStoreVirtualTuple(ExecClearTuple(self.ps_ResultTupleSlot));
  self.ps_ExprContext->ecxt_outertuple = probe;
  self.ps_ExprContext->ecxt_innertuple = built;
  return ExecProject(self.ps_ProjInfo);
}

// A child whose Params have changed is rescanned when it is next run.
void RangeJoinState::rescan() {
  PlanState& self = node();
  const bool keys_have_changed = settings_.keys_read_params && self.chgParam != nullptr;
  if (!is_built_ || spill_.is_in_use() || self.righttree->chgParam != nullptr || keys_have_changed) {
    ExecClearTuple(build_row_);
    spill_.clear();
    index_.clear();
    is_built_ = false;
    if (self.righttree->chgParam == nullptr) ExecReScan(self.righttree);
  } else if (settings_.builds_left || keeps_unmatched_builds()) {
    index_.forget_matches();
  }
  if (self.lefttree->chgParam == nullptr) ExecReScan(self.lefttree);
  step_ = Step::start;
}

void RangeJoinState::end() {
  spill_.clear();
  index_.clear();
  ExecEndNode(node().lefttree);
  ExecEndNode(node().righttree);
}

void RangeJoinState::explain(List* ancestors, ExplainState* explain) {
  // By JoinKind, for a join that builds on the right and for one that builds on the left.
  static const char* const kinds[][2] = {
      {"Inner", "Inner"}, {"Left", "Right"}, {"Full", "Full"}, {"Semi", "Right Semi"}, {"Anti", "Right Anti"}};
  ExplainPropertyText("Join Type", kinds[static_cast<int>(settings_.kind)][settings_.builds_left], explain);
  List* context = set_deparse_context_plan(explain->deparse_cxt, node().plan, ancestors);
  const auto show = [&](const char* label, List* conjuncts) {
    if (conjuncts == NIL) return;
    Node* all = as_node(make_ands_explicit(conjuncts));
    ExplainPropertyText(label, deparse_expression(all, context, /*forceprefix=*/true, /*showimplicit=*/false), explain);
  };
  const auto expressions = RangeJoinExpressions::of(&scan_);
  show("Hash Cond", expressions.hash_clauses);
  show("Range Cond", expressions.range_clauses);
  show("Join Filter", expressions.residual);
  const Instrumentation* counts = node().instrument;
  if (!explain->analyze || counts == nullptr || counts->nloops == 0) return;
  if (expressions.residual != NIL)
    ExplainPropertyFloat("Rows Removed by Join Filter", nullptr, counts->nfiltered1 / counts->nloops, 0, explain);
  ExplainPropertyInteger("Parts", nullptr, most_parts_, explain);
}

const CustomExecMethods range_join_execution{
    .CustomName = "Range Join",
    .BeginCustomScan = [](CustomScanState* node, EState* estate,
                          int flags) { as<RangeJoinState>(node)->begin(estate, flags); },
    .ExecCustomScan = [](CustomScanState* node) { return as<RangeJoinState>(node)->next(); },
    .EndCustomScan = [](CustomScanState* node) { as<RangeJoinState>(node)->end(); },
    .ReScanCustomScan = [](CustomScanState* node) { as<RangeJoinState>(node)->rescan(); },
    .ExplainCustomScan = [](CustomScanState* node, List* ancestors,
                            ExplainState* explain) { as<RangeJoinState>(node)->explain(ancestors, explain); },
};

}  // namespace

const CustomScanMethods range_join_methods{
    "Range Join", [](CustomScan*) { return new_custom_state<RangeJoinState>(range_join_execution); }};

}  // namespace pg
