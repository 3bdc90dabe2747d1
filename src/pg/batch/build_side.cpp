#include "pg/batch/build_side.h"

namespace pg::batch {

BuildSide::BuildSide(PlanState* join, int flags, const List* hash_clauses, const List* vars, double probe_rows,
                     bool keeps_null_keys)
    : input(join, join->plan->righttree, flags),
      workspace_(join),
      probe_rows_(probe_rows),
      keeps_null_keys_(keeps_null_keys),
      key_values_(new_span<Formula*>(list_length(hash_clauses))),
      keys_(new_span<HashKey*>(key_values_.size())),
      column_of_key_(new_span<int>(keys_.size())),
      column_of_attribute_(new_span<int>(list_length(join->plan->righttree->targetlist))),
      entries_(new_array<Entry>(workspace_.capacity)) {
  const auto types = new_span<ValueType>(2 * keys_.size() + list_length(vars));
  std::ranges::fill(types, ValueType());
  std::ranges::fill(column_of_attribute_, -1);
  auto columns = static_cast<int>(keys_.size());
  for (int k = 0; k < list_length(hash_clauses); ++k) {
    const auto* clause = nth<OpExpr>(hash_clauses, k);
    Node* value = nth<Node>(clause->args, 1);
    key_values_[k] = create<Formula>(value, input, workspace_);
    keys_[k] = create<HashKey>(clause->opno, clause->inputcollid, 1, workspace_);
    column_of_key_[k] = keys_[k]->is_word() ? k : columns++;
    if (!keys_[k]->is_word()) types[column_of_key_[k]] = ValueType::of(value).as_datums();
    if (IsA(value, Var)) column_of_attribute_[as<Var>(value)->varattno - 1] = column_of_key_[k];
  }
  for (Var* var : each<Var>(vars)) {
    if (column_of(var) >= 0) continue;
    types[columns] = ValueType::of(var->vartype);
    column_of_attribute_[var->varattno - 1] = columns++;
    payload_ = lappend(payload_, var);
  }
  stored_ = {types.first(columns), new_span<Vector>(columns)};
}

const Vectors& BuildSide::own_vectors() {
  if (own_.types.empty()) own_ = stored_.with_storage(workspace_.capacity, workspace_.node->state->es_query_cxt);
  return own_;
}

// Reads a batch into `stored_`.
Selection BuildSide::next_batch(SpillFile* file) {
  CHECK_FOR_INTERRUPTS();
  const int limit = workspace_.start_batch(workspace_.capacity);
  if (file != nullptr) {
    std::ranges::copy(own_vectors().columns, stored_.columns.begin());
    return file->read(stored_, limit, workspace_);
  }
  const Selection batch = input.next(limit);
  if (batch.empty()) return batch;
  for (std::size_t k = 0; k < keys_.size(); ++k) {
    const KeyColumn key = keys_[k]->prepare(key_values_[k]->evaluate(batch), batch);
    stored_.columns[k] = key.fingerprints;
    if (!keys_[k]->is_word()) stored_.columns[column_of_key_[k]] = key.values;
  }
  for (const Var* var : each<Var>(payload_)) stored_.columns[column_of(var)] = input.column(var, batch);
  return batch;
}

void BuildSide::insert(Selection batch) {
  for (const RowIndex row : batch) entries_[row] = rows->add();
  for (std::size_t i = 0; i < stored_.columns.size(); ++i)
    stored_.types[i].store(stored_.columns[i], batch, *rows, static_cast<int>(i), entries_, memory.context);
}

bool BuildSide::has_null_key(const Vectors& from, int row) const {
  return std::ranges::any_of(from.columns.first(keys_.size()), [=](Vector key) { return key.is_null(row); });
}

// The rows with a null key may go anywhere, and are spread evenly.
void BuildSide::write_out(const Vectors& from, Selection batch, Spill& spill) {
  HashCode hashes[most_rows];
  for (const RowIndex row : batch) {
    hashes[row] = has_null_key(from, row) ? ++null_keys_written_ : 0;
    for (const Vector key : from.columns.first(keys_.size()))
      hashes[row] = add_to_hash(hashes[row], key.values[row], key.tags[row]);
  }
  spill.write(0, from, hashes, batch);
}

void BuildSide::spill_table(Spill& spill) {
  const Vectors& out = own_vectors();
  for (std::uint32_t first = 0; first < rows->size(); first += workspace_.capacity) {
    CHECK_FOR_INTERRUPTS();
    const Selection batch = first_rows(std::min<std::uint32_t>(workspace_.capacity, rows->size() - first));
    for (const RowIndex row : batch) entries_[row] = (*rows)[first + row];
    for (std::size_t i = 0; i < out.columns.size(); ++i)
      rows->gather(static_cast<int>(i), entries_, batch, out.columns[i]);
    write_out(out, batch, spill);
  }
  discard();
}

void BuildSide::discard() {
  memory.reset();
  rows = nullptr;
  index = nullptr;
}

bool BuildSide::load(Spill& spill) {
  discard();
  rows = in_context(memory.context, [&] {
    return create<RowStore>(memory, static_cast<int>(stored_.columns.size()), 0, memory.chunk_bytes());
  });
  const auto needed_bytes = [&] { return memory.used() + rows->size() * JoinIndex::bytes_per_row; };
  Spill::Partition* partition = spill.current();
  SpillFile* file = partition == nullptr ? nullptr : &partition->files[0];
  for (Selection batch = next_batch(file); !batch.empty(); batch = next_batch(file)) {
    RowList kept;
    if (!keeps_null_keys_) batch = kept.keep_if(batch, [&](int row) { return !has_null_key(stored_, row); });
    if (rows == nullptr) {
      write_out(stored_, batch, spill);
      continue;
    }
    insert(batch);
    if (needed_bytes() > memory.limit && (partition == nullptr || partition->may_split)) spill_table(spill);
  }
  if (rows == nullptr) return false;

  // Setting up a word of the bitmap takes about as long as hashing a probe row would. Very many would not stay in the
  // cache.
  constexpr double most_free_words = 1 << 17;
  const std::size_t room = (memory.limit - std::min(memory.limit, needed_bytes())) / JoinIndex::bytes_per_free_word;
  const double free_words = partition != nullptr ? 0 : std::min(probe_rows_ / 4, most_free_words);
  const JoinIndex::Options options{static_cast<int>(keys_.size()), keys_.size() == 1 && keys_[0]->is_word(),
                                   std::min(room, static_cast<std::size_t>(free_words))};
  const auto poll = [] { CHECK_FOR_INTERRUPTS(); };
  index = in_context(memory.context, [&] { return create<JoinIndex>(memory, *rows, options, poll); });
  null_row = rows->make_null_row();
  return true;
}

}  // namespace pg::batch
