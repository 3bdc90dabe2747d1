// The Batch Aggregate node: groups its input in a hash table, or takes it as one group if there are no keys.
//
// When the table is full, a partial aggregate returns its groups and starts afresh. Any other goes on with the groups
// that it has, and spills the rows of new ones, to be grouped later.
#include "batch/group_table.h"
#include "pg/batch/accumulators.h"
#include "pg/batch/hash_key.h"
#include "pg/batch/input.h"

namespace pg::batch {
namespace {

class AggregateNode final : public BatchNode {
 public:
  AggregateNode(CustomScanState* scan, int flags)
      : BatchNode(scan),
        split_(stored_settings<AggregateSettings>(scan).split),
        input_(&scan->ss.ps, plan()->scan.plan.lefttree, flags),
        input_workspace_(&scan->ss.ps),
        spill_(memory_.limit),
        keys_(new_span<GroupKey>(list_length(expressions(Part::group_keys)))),
        key_columns_(new_span<KeyColumn>(keys_.size())),
        outputs_(new_span<Output>(list_length(expressions(Part::outputs)))),
        columns_(static_cast<int>(keys_.size())) {
    scan->ss.ps.lefttree = input_.child();
    for (std::size_t k = 0; k < keys_.size(); ++k) add_key(static_cast<int>(k));
    for (const TargetEntry* entry : each<TargetEntry>(expressions(Part::outputs))) {
      outputs_[entry->resno - 1].vector = new_vector(workspace.capacity);
      if (!IsA(entry->expr, Aggref)) add_column(outputs_[entry->resno - 1], as_node(entry->expr));
    }
    words_ = columns_;
    for (const TargetEntry* entry : each<TargetEntry>(expressions(Part::outputs))) {
      if (IsA(entry->expr, Aggref)) add_call(outputs_[entry->resno - 1], as<Aggref>(entry->expr));
    }
  }

  void end() override {
    spill_.clear();
    ExecEndNode(input_.child());
  }

  void explain(List* ancestors, ExplainState* explain) const override {
    if (split_ != AGGSPLIT_SIMPLE)
      ExplainPropertyText("Partial Mode", DO_AGGSPLIT_COMBINE(split_) ? "Finalize" : "Partial", explain);
    explain_list("Group Key", Part::group_keys, ancestors, explain);
    if (!keys_.empty()) explain_table(memory_, spill_.partitions_made(), explain);
  }

 private:
  struct GroupKey {
    const Var* var;
    HashKey* key;
    int column;  // Of a group's entry, for the key's value.
    ValueType type;
  };
  struct Output {
    Vector vector;
    // For a column of the input: where a group's entry holds it. Unless it is a key, also its value and type.
    int column;
    Formula* carried;
    ValueType type;
    // For an aggregate call.
    Accumulator* accumulator;
    Formulas filter;
    Formulas arguments;
    std::span<Vector> argument_values;
  };

  void add_key(int index) {
    const auto* var = nth<Var>(expressions(Part::group_keys), index);
    const Oid equality = list_nth_oid(nth<List>(plan()->custom_private, 1), index);
    auto* key = create<HashKey>(equality, var->varcollid, 1, input_workspace_);
    keys_[index] = {var, key, key->is_word() ? index : columns_++, ValueType::of(var->vartype).as_datums()};
  }

  void add_column(Output& output, Node* value) {
    const auto key = std::ranges::find_if(keys_, [&](const GroupKey& key) { return equal(key.var, value); });
    output.column = key != keys_.end() ? key->column : columns_++;
    if (key != keys_.end()) return;
    output.carried = create<Formula>(value, input_, input_workspace_);
    output.type = ValueType::of(value);
  }

  void add_call(Output& output, const Aggref* call) {
    output.accumulator = make_accumulator(call, words_, memory_.context, input_workspace_);
    output.filter = compile_all(make_ands_implicit(call->aggfilter), input_, input_workspace_);
    output.arguments = compile_all(call->args, input_, input_workspace_);
    output.argument_values = new_span<Vector>(output.arguments.size());
  }

  std::optional<Selection> produce(int limit) override {
    if (groups_ == nullptr || next_group_ == groups_->size()) {
      if (has_read_input_) {
        Spill::Partition* partition = spill_.advance();
        if (partition == nullptr) return std::nullopt;
        input_.read_from(&partition->files[0]);
      }
      fill_table();
    }
    const Selection rows = first_rows(std::min<std::uint32_t>(limit, groups_->size() - next_group_));
    for (const RowIndex row : rows) entries_[row] = (*groups_)[next_group_++];
    return rows;
  }

  void fill_table() {
    memory_.reset();
    ++tables_filled_;
    groups_ = in_context(memory_.context, [&] {
      return create<RowStore>(memory_, columns_, words_ - columns_, keys_.empty() ? 0 : memory_.chunk_bytes());
    });
    GroupTable table(memory_, *groups_);
    next_group_ = 0;
    if (keys_.empty()) std::ranges::fill(entries_, groups_->add());
    bool is_full = false;
    has_read_input_ = false;
    while (!(is_full && DO_AGGSPLIT_SKIPFINAL(split_))) {
      CHECK_FOR_INTERRUPTS();
      const Selection rows = input_.next(input_workspace_.start_batch(input_workspace_.capacity));
      has_read_input_ = rows.empty();
      if (has_read_input_) return;
      // All columns are made first, as the calls' filters choose different rows.
      const Vectors& columns = input_.all_columns(rows);
      accumulate(keys_.empty() ? rows : find_groups(table, columns, rows, /*may_add=*/!is_full));
      is_full |= !keys_.empty() && memory_.used() + table.growth_bytes(input_workspace_.capacity) > memory_.limit;
    }
  }

  // Sets `entries_` to the rows' groups. Returns the rows that have one, and spills the others.
  Selection find_groups(GroupTable& table, const Vectors& columns, Selection rows, bool may_add) {
    for (std::size_t k = 0; k < keys_.size(); ++k) {
      key_columns_[k] = keys_[k].key->prepare(columns.columns[keys_[k].var->varattno - 1], rows);
      key_columns_[k].value_column = keys_[k].column;
    }
    hash_keys(key_columns_, rows, hashes_);
    table.find(key_columns_, hashes_, rows, may_add, entries_, unknown_);
    if (unknown_.empty()) return rows;
    if (!may_add) {
      has_spilled_ = true;
      spill_.write(0, columns, hashes_, unknown_);
      return grouped_.keep_if(rows, [&](int row) { return entries_[row] != nullptr; });
    }
    const auto store = [&](const ValueType& type, Vector values, int column) {
      type.store(values, unknown_, *groups_, column, entries_, memory_.context);
    };
    for (std::size_t k = 0; k < keys_.size(); ++k) {
      if (!keys_[k].key->is_word()) store(keys_[k].type, key_columns_[k].values, keys_[k].column);
    }
    for (const Output& output : outputs_) {
      if (output.carried != nullptr) store(output.type, output.carried->evaluate(unknown_), output.column);
    }
    return rows;
  }

  void accumulate(Selection rows) {
    RowList passing;
    for (const Output& output : outputs_) {
      const Selection chosen = output.accumulator == nullptr ? Selection() : keep_passing(output.filter, rows, passing);
      if (chosen.empty()) continue;
      const std::span<Vector> values = output.argument_values;
      for (std::size_t i = 0; i < values.size(); ++i) values[i] = output.arguments[i]->evaluate(chosen);
      output.accumulator->add({values.data(), values.size()}, chosen, entries_);
    }
  }

  Vector output(int index, Selection rows) override {
    const Output& output = outputs_[index];
    if (output.accumulator != nullptr) {
      output.accumulator->finish(entries_, rows, output.vector, workspace);
    } else {
      groups_->gather(output.column, entries_, rows, output.vector);
    }
    return output.vector;
  }

  // A key filter need not see every row. It would leave groups with only some of theirs, on which a HAVING could fail.
  void take_key_filter(const Var*, KeyFilter*, bool) override {}

  // Keeps the groups if the table has them all, and nothing that went into it has changed.
  void restart() override {
    next_group_ = 0;
    if (tables_filled_ == 1 && has_read_input_ && !has_spilled_ && !input_.has_changed() &&
        !has_changed(expressions(Part::outputs)))
      return;
    spill_.clear();
    input_.rescan();
    groups_ = nullptr;
    tables_filled_ = 0;
    has_read_input_ = has_spilled_ = false;
  }

  AggSplit split_;
  Input input_;
  Workspace input_workspace_;
  TableMemory memory_;
  Spill spill_;
  std::span<GroupKey> keys_;
  std::span<KeyColumn> key_columns_;
  std::span<Output> outputs_;
  // A group's entry has this many columns: fingerprints, keys and carried columns. The calls' states follow.
  int columns_;
  int words_ = 0;

  RowStore* groups_ = nullptr;
  std::uint32_t next_group_ = 0;  // To return.
  bool has_read_input_ = false;   // The child's rows, or those of the current partition.
  bool has_spilled_ = false;
  int64 tables_filled_ = 0;
  RowList unknown_;
  RowList grouped_;
  HashCode hashes_[most_rows];
  Entry entries_[most_rows];
};

constexpr CustomExecMethods aggregate_execution = execution_of<AggregateNode>("Batch Aggregate");

}  // namespace

const CustomScanMethods aggregate_methods{aggregate_execution.CustomName,
                                          [](CustomScan*) { return new_custom_state<NodeState>(aggregate_execution); }};

}  // namespace pg::batch
