#include "pg/live/groups.h"

extern "C" {
#include "utils/fmgrprotos.h"
#include "utils/numeric.h"
}

namespace pg::live {
namespace {

using Kind = State::Kind;

int64 count_in(NullableDatum state) { return state.isnull ? 0 : DatumGetInt64(state.value); }
void add_to_count(NullableDatum& state, int64 amount) { state = {Int64GetDatum(count_in(state) + amount), false}; }

bool keeps_lowest(Kind kind) { return kind == Kind::min || kind == Kind::least_scale; }

bool is_finite(Datum number) {
  return !numeric_is_nan(DatumGetNumeric(number)) && !numeric_is_inf(DatumGetNumeric(number));
}

[[noreturn]] void report_mismatch() { elog(ERROR, "the log of a live view removes a row that its ledger never had"); }

}  // namespace

Groups::Groups(ViewRun& run, Ledger& ledger)
    : model_(run.model()), ledger_(ledger), memory_(CurrentMemoryContext), groups_{Section::of_groups(run)} {
  for (std::size_t i = 0; i < model_.states.size(); ++i)
    tallies_.push_back(model_.states[i].kind == Kind::distinct_count ? ir::make<Table>(Table{Section::of_tally(run, i)})
                                                                     : nullptr);
  // A group shows the key of one of its rows, which may be the one that has left. For a `numeric`, its scales tell.
  has_inexact_key_ = std::ranges::any_of(model_.keys, [](const ir::Item& key) {
    return !key.value->type->equal_is_identical && getBaseType(key.value->type->id) != NUMERICOID;
  });
}

Group* Groups::find(Table& table, Values keys, int64 hash) const {
  const auto first = table.by_hash.find(hash);
  Group* group = first != table.by_hash.end() ? first->second : nullptr;
  while (group != nullptr && !table.section.type.are_same(group->values, keys, table.section.keys)) group = group->next;
  return group;
}

Group& Groups::find_or_load(Table& table, Values keys) {
  const Section& section = table.section;
  const int64 hash = section.type.hash(keys, section.keys);
  if (Group* known = find(table, keys, hash)) return *known;

  MemoryContext caller = MemoryContextSwitchTo(memory_);
  auto* group = table.all.emplace_back(ir::make<Group>(Group{{.section = section.number, .hash = hash}}));
  group->next = std::exchange(table.by_hash[hash], group);
  group->lost = new_array<NullableDatum>(model_.states.size());
  std::fill_n(group->lost, model_.states.size(), NullableDatum{0, true});
  const bool is_stored = model_.is_grouped() && ledger_.any_entry(section.number, hash, [&](const Edit& entry) {
    group->values = section.type.unpack(entry.packed);
    if (!section.type.are_same(group->values, keys, section.keys)) return false;
    group->edit = entry;
    return true;
  });
  if (!is_stored) {
    group->values = {new_array<NullableDatum>(section.type.size()), section.type.size()};
    for (std::size_t i = 0; i < section.type.size(); ++i)
      group->values[i] = i < section.keys ? section.type.copy(i, keys[i]) : NullableDatum{0, true};
  }
  MemoryContextSwitchTo(caller);
  return *group;
}

void Groups::add(Values row) {
  const int weight = DatumGetInt32(row.back().value);
  if (weight == 0) return;
  Group& group = find_or_load(groups_, row);
  group.gained_rows += weight;
  for (std::size_t state = 0; state < model_.states.size(); ++state) {
    const NullableDatum argument = row[model_.keys.size() + state];
    if (!argument.isnull) apply(group, state, argument.value, weight);
  }
}

void Groups::apply(Group& group, std::size_t state, Datum argument, int weight) {
  NullableDatum& value = state_of(group, state);
  switch (model_.states[state].kind) {
    case Kind::count: add_to_count(value, weight); break;
    case Kind::sum:
      if (model_.states[state].call->type->id == INT8OID) {
        add_to_count(value, weight * DatumGetInt64(argument));
      } else {
        const Datum before = value.isnull ? NumericGetDatum(int64_to_numeric(0)) : value.value;
        const Datum after = DirectFunctionCall2(weight > 0 ? numeric_add : numeric_sub, before, argument);
        if (!value.isnull) pfree(DatumGetPointer(before));
        value = kept(state, after);
      }
      break;
    case Kind::min:
    case Kind::max: return keep_extreme(weight > 0 ? value : group.lost[state], state, argument);
    case Kind::least_scale:
    case Kind::greatest_scale: keep_extreme(value, state, argument); break;
    case Kind::distinct_count: {
      const std::size_t keys = model_.keys.size();
      auto* tallied = new_array<NullableDatum>(keys + 1);
      *std::copy_n(group.values.begin(), keys, tallied) = {argument, false};
      Group& tally = find_or_load(*tallies_[state], {tallied, keys + 1});
      const bool was_present = count_in(tally.values.back()) > 0;
      add_to_count(tally.values.back(), weight);
      add_to_count(value, (count_in(tally.values.back()) > 0 ? 1 : 0) - (was_present ? 1 : 0));
      break;
    }
    case Kind::opaque: group.has_opaque_change = true;
  }
  if (weight < 0) group.lost[state].isnull = false;
}

NullableDatum Groups::kept(std::size_t state, Datum value) const {
  MemoryContext caller = MemoryContextSwitchTo(memory_);
  const NullableDatum copy = groups_.section.type.copy(model_.keys.size() + state, {value, false});
  MemoryContextSwitchTo(caller);
  return copy;
}

bool Groups::is_more_extreme(std::size_t state, Datum value, Datum other) const {
  const int order = groups_.section.type.compare(model_.keys.size() + state, value, other);
  return keeps_lowest(model_.states[state].kind) ? order < 0 : order > 0;
}

void Groups::keep_extreme(NullableDatum& extreme, std::size_t state, Datum argument) const {
  if (extreme.isnull || is_more_extreme(state, argument, extreme.value)) extreme = kept(state, argument);
}

// Also gives the states that have no arguments their value for no rows.
bool Groups::is_settled(Group& group) const {
  const int64 rows = count_in(state_of(group, 0));
  if (rows == 0 && !model_.keys.empty()) return true;
  bool is_known = !group.has_opaque_change && !(has_inexact_key_ && !group.lost[0].isnull);
  for (std::size_t i = 0; i < model_.states.size(); ++i) {
    const State& state = model_.states[i];
    NullableDatum& value = state_of(group, i);
    const NullableDatum lost = group.lost[i];
    if (state.kind == Kind::count || state.kind == Kind::distinct_count) {
      add_to_count(value, 0);
      if (count_in(value) < 0) report_mismatch();
    } else if (state.kind == Kind::opaque) {
      is_known &= ItemPointerIsValid(&group.edit.entry);
    } else if (count_in(state_of(group, state.count)) == 0) {
      value.isnull = true;
    } else if (!lost.isnull && value.isnull) {
      report_mismatch();
    } else if (!lost.isnull && state.kind == Kind::sum) {
      is_known &= state.call->type->id == INT8OID || is_finite(value.value);
    } else if (!lost.isnull && state.kind == Kind::least_scale) {
      is_known &= DatumGetInt32(value.value) == DatumGetInt32(state_of(group, i + 1).value);
    } else if (!lost.isnull && state.kind != Kind::greatest_scale) {
      is_known &= is_more_extreme(i, value.value, lost.value);
    }
  }
  return is_known;
}

Vec<Group*> Groups::unsettled() {
  Vec<Group*> found;
  for (Group* group : groups_.all) {
    if (model_.is_grouped() && !is_settled(*group)) found.push_back(group);
  }
  return found;
}

void Groups::settle(Values entry) {
  const Section& section = groups_.section;
  Group* group = find(groups_, entry, section.type.hash(entry, section.keys));
  if (group == nullptr) return;
  if (count_in(entry[section.keys]) != count_in(state_of(*group, 0))) report_mismatch();
  MemoryContext caller = MemoryContextSwitchTo(memory_);
  for (std::size_t i = 0; i < entry.size(); ++i) group->values[i] = section.type.copy(i, entry[i]);
  MemoryContextSwitchTo(caller);
}

// For a view without grouping, where each copy of a row has an entry.
void Groups::add_row_edits(const Group& group, Vec<Edit>& edits) {
  const RowType& type = groups_.section.type;
  int64 surplus = -group.gained_rows;
  for (; surplus < 0; ++surplus) {
    ir::check_interrupts();
    edits.push_back({.hash = group.edit.hash, .stays = true, .new_row = group.values});
  }
  const auto removes_last = [&](const Edit& entry) {
    if (!type.are_same(ledger_.view_row(entry.row), group.values, type.size())) return false;
    edits.push_back(entry);
    return --surplus == 0;
  };
  if (surplus > 0 && !ledger_.any_entry(0, group.edit.hash, removes_last)) report_mismatch();
}

Vec<Edit> Groups::edits(const RowMaker& maker, bool with_ledger) {
  Vec<Edit> all;
  const auto add_entries = [&](const Table& table) {
    for (Group* group : table.all) {
      ir::check_interrupts();
      const int64 rows = count_in(group->values[table.section.keys]);
      if (rows < 0) report_mismatch();
      Edit& edit = all.emplace_back(group->edit);
      edit.stays = rows > 0 || table.section.keys == 0;
      edit.packed = edit.stays && with_ledger ? table.section.type.pack(group->values) : 0;
      if (edit.stays && &table == &groups_) edit.new_row = maker.row_of(group->values);
    }
  };
  if (model_.is_grouped()) {
    add_entries(groups_);
  } else {
    for (const Group* group : groups_.all) add_row_edits(*group, all);
  }
  for (const Table* tally : tallies_) {
    if (tally != nullptr && with_ledger) add_entries(*tally);
  }
  return all;
}

}  // namespace pg::live
