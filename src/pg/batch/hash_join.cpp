// The Batch Hash Join node, for every kind of join.
//
// Where a probe row needs at most one match, the join only narrows the probe batch's selection, and adds the build
// side's columns to it. A chain of such joins thus probes in one pass, and the scan below them reads its other columns
// only for the rows that survive. Otherwise the join makes batches of the matching pairs.
#include "pg/batch/build_side.h"

namespace pg::batch {
namespace {

List* vars_of_side(const List* vars, int side) {
  List* chosen = NIL;
  for (Var* var : each<Var>(vars)) chosen = var->varno == side ? lappend(chosen, var) : chosen;
  return chosen;
}

// The rows of one side that a join returns by themselves, beside any pairs.
enum class Alone : std::uint8_t { none, matched, unmatched };

Alone returned_alone(ir::JoinKind kind, bool is_left) {
  if (kind == ir::JoinKind::inner || (!is_left && kind != ir::JoinKind::full)) return Alone::none;
  return kind == ir::JoinKind::semi ? Alone::matched : Alone::unmatched;
}

class HashJoinNode final : public BatchNode, Columns {
 public:
  HashJoinNode(CustomScanState* scan, int flags)
      : BatchNode(scan),
        settings_(stored_settings<HashJoinSettings>(scan)),
        probe_alone_(returned_alone(settings_.kind, !settings_.builds_left)),
        build_alone_(returned_alone(settings_.kind, settings_.builds_left)),
        vars_(columns_read(as_node(list_make2(expressions(Part::outputs), expressions(Part::conditions))))),
        probe_(&scan->ss.ps, plan()->scan.plan.lefttree, flags),
        build_(&scan->ss.ps, flags, expressions(Part::hash_clauses), vars_of_side(vars_, INNER_VAR),
               settings_.probe_rows, build_alone_ == Alone::unmatched),
        spill_(build_.memory.limit),
        key_workspace_(&scan->ss.ps),
        key_values_(new_span<Formula*>(list_length(expressions(Part::hash_clauses)))),
        keys_(new_span<HashKey*>(key_values_.size())),
        key_columns_(new_span<KeyColumn>(keys_.size())),
        conditions_(compile_all(expressions(Part::conditions), *this, workspace)),
        outputs_(compile_all(expressions(Part::outputs), *this, workspace)),
        gathered_{new_span<Vector>(list_length(plan()->scan.plan.lefttree->targetlist)),
                  new_span<Vector>(list_length(plan()->scan.plan.righttree->targetlist))} {
    scan->ss.ps.lefttree = probe_.child();
    scan->ss.ps.righttree = build_.input.child();
    for (std::size_t k = 0; k < keys_.size(); ++k) {
      const auto* clause = nth<OpExpr>(expressions(Part::hash_clauses), static_cast<int>(k));
      key_values_[k] = create<Formula>(nth<Node>(clause->args, 0), probe_, key_workspace_);
      keys_[k] = create<HashKey>(clause->opno, clause->inputcollid, 0, key_workspace_);
      build_keys_ = lappend(build_keys_, lsecond(clause->args));
    }
    const auto* key = nth<Var>(nth<OpExpr>(expressions(Part::hash_clauses), 0)->args, 0);
    if (keys_.size() == 1 && keys_[0]->is_word() && IsA(key, Var) && probe_alone_ != Alone::unmatched)
      probe_.offer_key_filter(key, &key_filter_, /*is_own=*/true);
  }

  void end() override {
    spill_.clear();
    ExecEndNode(probe_.child());
    ExecEndNode(build_.input.child());
  }

  void explain(List* ancestors, ExplainState* explain) const override {
    constexpr const char* kinds[2][5] = {{"Inner", "Left", "Full", "Semi", "Anti"},
                                         {"Inner", "Right", "Full", "Right Semi", "Right Anti"}};
    if (settings_.kind != ir::JoinKind::inner || explain->format != EXPLAIN_FORMAT_TEXT)
      ExplainPropertyText("Join Type", kinds[settings_.builds_left][static_cast<int>(settings_.kind)], explain);
    explain_list("Hash Cond", Part::hash_clauses, ancestors, explain);
    explain_conditions("Join Filter", ancestors, explain);
    explain_table(build_.memory, spill_.partitions_made(), explain);
  }

 private:
  enum class Phase : std::uint8_t { start, load, probe, pairs, build_rows, next_partition };
  // What the rows of the current batch are.
  enum class Rows : std::uint8_t {
    probe_rows,  // Those of the probe batch.
    pairs,       // Row i has the probe row `sources_[i]`.
    build_rows,  // They have no probe row.
  };

  std::optional<Selection> produce(int limit) override {
    switch (phase_) {
      case Phase::start: return start(limit);
      case Phase::load: return load();
      case Phase::probe: return probe(limit);
      case Phase::pairs: return next_pairs(limit);
      case Phase::build_rows: return next_build_rows(limit);
      case Phase::next_partition: break;
    }
    Spill::Partition* partition = spill_.advance();
    if (partition == nullptr) return std::nullopt;
    probe_.read_from(&partition->files[1]);
    return go_to(Phase::load);
  }

  Selection go_to(Phase phase) {
    phase_ = phase;
    return {};
  }

  std::optional<Selection> start(int limit) {
    if (build_.index != nullptr) return go_to(Phase::probe);
    if (settings_.probes_first && build_alone_ != Alone::unmatched) {
      early_batch_ = next_probe_batch(limit);
      if (early_batch_.empty()) return std::nullopt;
    }
    return go_to(Phase::load);
  }

  Selection load() {
    if (build_.load(spill_)) {
      if (!has_spilled_) key_filter_.use(build_.index);
      const bool matches_nothing = build_.rows->size() == 0 && probe_alone_ != Alone::unmatched;
      return go_to(matches_nothing ? Phase::next_partition : Phase::probe);
    }
    has_spilled_ = true;
    for (Selection rows; !(rows = next_probe_batch(workspace.capacity)).empty();) {
      hash_keys(key_columns_, rows, cursors_.codes);
      spill_.write(1, probe_.all_columns(rows), cursors_.codes, rows);
    }
    return go_to(Phase::next_partition);
  }

  // Reads a batch of the probe side, and computes its keys.
  Selection next_probe_batch(int limit) {
    if (!early_batch_.empty()) return std::exchange(early_batch_, {});
    CHECK_FOR_INTERRUPTS();
    const Selection rows = probe_.next(key_workspace_.start_batch(limit));
    for (std::size_t k = 0; k < keys_.size() && !rows.empty(); ++k) {
      key_columns_[k] = keys_[k]->prepare(key_values_[k]->evaluate(rows), rows);
      key_columns_[k].value_column = build_.column_of_key(static_cast<int>(k));
    }
    return rows;
  }

  Selection probe(int limit) {
    probe_rows_ = next_probe_batch(limit);
    next_build_row_ = 0;
    if (probe_rows_.empty()) return go_to(build_alone_ != Alone::none ? Phase::build_rows : Phase::next_partition);
    searching_ = build_.index->start(key_columns_, probe_rows_, cursors_, candidates_);
    if (settings_.builds_left && !ir::returns_right(settings_.kind) && conditions_.empty()) {
      build_.index->mark_matches(key_columns_, searching_, cursors_);
      return {};
    }
    if (probe_alone_ != Alone::unmatched) probe_rows_ = searching_;
    for (const RowIndex row : probe_rows_) is_matched_[row] = false;
    const bool needs_one_match = settings_.is_build_unique || build_.index->is_unique() ||
                                 (!ir::returns_right(settings_.kind) && !settings_.builds_left);
    return needs_one_match ? first_matches() : go_to(Phase::pairs);
  }

  // Finds the first match of each probe row. Each round tests one more candidate for each row that has none yet.
  Selection first_matches() {
    rows_are_ = Rows::probe_rows;
    Selection matched = build_.index->next_matches(key_columns_, searching_, cursors_, entries_, passing_);
    if (conditions_.empty()) {
      if (settings_.kind == ir::JoinKind::inner) return matched;
      note_matches(matched);
    } else {
      is_testing_ = true;
      RowList passed;
      while (!matched.empty()) {
        CHECK_FOR_INTERRUPTS();
        workspace.start_batch(workspace.capacity);
        note_matches(filter(conditions_, matched, passed));
        matched = passing_.keep_if(matched, [&](int row) { return !is_matched_[row]; });
        matched = build_.index->next_matches(key_columns_, matched, cursors_, entries_, passing_);
      }
      is_testing_ = false;
    }
    if (!ir::returns_right(settings_.kind))
      return settings_.builds_left ? Selection() : probe_rows_with(probe_alone_ == Alone::matched);
    if (probe_alone_ == Alone::none) return probe_rows_with(/*has_match=*/true);
    unmatched_probe_rows();
    return probe_rows_;
  }

  Selection next_pairs(int limit) {
    if (searching_.empty()) {
      go_to(Phase::probe);
      return probe_alone_ == Alone::unmatched ? unmatched_probe_rows() : Selection();
    }
    rows_are_ = Rows::pairs;
    const int count = build_.index->next_pairs(key_columns_, searching_, cursors_, limit, sources_, entries_);
    const Selection pairs = filter(conditions_, first_rows(count), passing_);
    if (settings_.kind != ir::JoinKind::inner) note_matches(pairs);
    return ir::returns_right(settings_.kind) ? pairs : Selection();
  }

  void note_matches(Selection rows) {
    for (const RowIndex row : rows) is_matched_[rows_are_ == Rows::pairs ? sources_[row] : row] = true;
    if (build_alone_ == Alone::none) return;
    for (const RowIndex row : rows) build_.rows->mark(entries_[row]) = 1;
  }

  Selection probe_rows_with(bool has_match) {
    rows_are_ = Rows::probe_rows;
    return passing_.keep_if(probe_rows_, [&](int row) { return is_matched_[row] == has_match; });
  }

  // The probe rows without a match, joined to nulls.
  Selection unmatched_probe_rows() {
    const Selection rows = probe_rows_with(/*has_match=*/false);
    for (const RowIndex row : rows) entries_[row] = build_.null_row;
    return rows;
  }

  Selection next_build_rows(int limit) {
    const RowStore& stored = *build_.rows;
    if (next_build_row_ == stored.size()) return go_to(Phase::next_partition);
    rows_are_ = Rows::build_rows;
    return passing_.keep_if(first_rows(std::min<std::uint32_t>(limit, stored.size() - next_build_row_)), [&](int row) {
      entries_[row] = stored[next_build_row_++];
      return (stored.mark(entries_[row]) != 0) == (build_alone_ == Alone::matched);
    });
  }

  Vector column(const Var* var, Selection rows) override {
    const bool is_built = var->varno == INNER_VAR;
    // A probe row that fails one test may be wanted again, so a test has its columns made for all of them.
    if (!is_built && rows_are_ == Rows::probe_rows) return probe_.column(var, is_testing_ ? probe_rows_ : rows);
    Vector& out = gathered_[is_built][var->varattno - 1];
    if (out.values == nullptr) out = new_vector(workspace.capacity, state->ss.ps.state->es_query_cxt);
    if (is_built) {
      build_.rows->gather(build_.column_of(var), entries_, rows, out);
    } else if (rows_are_ == Rows::pairs) {
      gather(probe_.column(var, probe_rows_), sources_, rows, out);
    } else {
      fill(0, null_tag, rows, out);
    }
    return out;
  }

  Vector output(int index, Selection rows) override { return outputs_[index]->evaluate(rows); }

  void take_key_filter(const Var* var, KeyFilter* filter, bool) override {
    if (var->varno == OUTER_VAR && build_alone_ == Alone::none) probe_.offer_key_filter(var, filter, /*is_own=*/false);
  }

  // Keeps the table if it still holds the whole build side, unmarked, and nothing that went into it has changed.
  void restart() override {
    const bool is_stale = build_.input.has_changed() || has_changed(build_keys_);
    if (is_stale || has_spilled_ || build_alone_ != Alone::none || build_.index == nullptr) {
      key_filter_.use(nullptr);
      build_.discard();
      build_.input.rescan();
    }
    spill_.clear();
    probe_.rescan();
    has_spilled_ = false;
    early_batch_ = {};
    phase_ = Phase::start;
  }

  const HashJoinSettings settings_;
  const Alone probe_alone_;
  const Alone build_alone_;
  List* vars_;  // Those of the outputs and the residual condition.
  Input probe_;
  BuildSide build_;
  Spill spill_;
  Workspace key_workspace_;  // For one probe batch, which may last for several batches of pairs.
  Formulas key_values_;
  std::span<HashKey*> keys_;
  std::span<KeyColumn> key_columns_;
  Formulas conditions_;
  Formulas outputs_;
  std::span<Vector> gathered_[2];  // For the columns of the probe side, and of the build side.
  KeyFilter key_filter_;
  List* build_keys_ = NIL;

  Phase phase_ = Phase::start;
  Rows rows_are_ = Rows::probe_rows;
  bool has_spilled_ = false;
  bool is_testing_ = false;
  Selection early_batch_;  // A probe batch that was read before the table was built.
  Selection probe_rows_;   // The rows of the probe batch that the join may yet return.
  Selection searching_;    // Those whose search has not ended.
  std::uint32_t next_build_row_ = 0;
  RowList candidates_;
  RowList passing_;
  ProbeCursors cursors_;
  bool is_matched_[most_rows];
  RowIndex sources_[most_rows];
  Entry entries_[most_rows];
};

constexpr CustomExecMethods hash_join_execution = execution_of<HashJoinNode>("Batch Hash Join");

}  // namespace

const CustomScanMethods hash_join_methods{hash_join_execution.CustomName,
                                          [](CustomScan*) { return new_custom_state<NodeState>(hash_join_execution); }};

}  // namespace pg::batch
