#include "pg/live/rebuild.h"

#include "pg/live/ledger.h"
#include "pg/live/queries.h"
#include "pg/views/named_rows.h"
#include "pg/views/row_log.h"
#include "pg/views/unaltered.h"

extern "C" {
#include "access/xact.h"
#include "utils/memutils.h"
}

namespace pg::live {
namespace {

// The rows that the view has, by a hash of their bytes. Each can be claimed once.
class PresentRows {
 public:
  PresentRows(Ledger& ledger, const RowType& type)
      : ledger_(ledger),
        type_(type),
        memory_(AllocSetContextCreate(CurrentMemoryContext, "live view rows", ALLOCSET_DEFAULT_SIZES)) {
    std::size_t capacity = 1024;
    rows_ = static_cast<Present*>(MemoryContextAlloc(memory_, capacity * sizeof(Present)));
    ledger.each_view_row([&](ItemPointerData address, Values values) {
      if (size_ == capacity) rows_ = static_cast<Present*>(repalloc_huge(rows_, (capacity *= 2) * sizeof(Present)));
      rows_[size_++] = {type.hash(values, type.size()), address};
    });
    std::sort(rows_, rows_ + size_, [](const Present& a, const Present& b) { return a.hash < b.hash; });
  }

  // Returns the address of an unclaimed row with these values, or an invalid one. Among the rows of one hash, the
  // claimed ones come first.
  ItemPointerData claim(Values values) {
    const auto hash = type_.hash(values, type_.size());
    Present* const end = rows_ + size_;
    Present* const unclaimed = std::partition_point(
        rows_, end, [&](const Present& row) { return row.hash < hash || (row.hash == hash && row.is_claimed); });
    for (Present* row = unclaimed; row != end && row->hash == hash; ++row) {
      if (!type_.are_same(ledger_.view_row(row->address), values, type_.size())) continue;
      std::swap(*row, *unclaimed);
      unclaimed->is_claimed = true;
      return unclaimed->address;
    }
    return {};
  }

  void remove_unclaimed() const {
    for (const Present& row : std::span(rows_, size_)) {
      CHECK_FOR_INTERRUPTS();
      if (!row.is_claimed) ledger_.remove_row(row.address);
    }
    MemoryContextDelete(memory_);
  }

 private:
  struct Present {
    int64 hash;
    ItemPointerData address;
    bool is_claimed = false;
  };

  Ledger& ledger_;
  const RowType& type_;
  MemoryContext memory_;
  Present* rows_;
  std::size_t size_ = 0;
};

Edit new_entry(const Section& section, Values values, bool has_values = true) {
  return {.section = section.number,
          .hash = section.type.hash(values, section.keys),
          .stays = true,
          .packed = has_values ? section.type.pack(values) : 0};
}

void each_spooled(const NamedRows& spool, FunctionRef<void(Values)> visit) {
  TupleTableSlot* slot = MakeSingleTupleTableSlot(spool.columns, &TTSOpsMinimalTuple);
  Vec<NullableDatum> values(spool.columns->natts);
  MemoryContext memory = AllocSetContextCreate(CurrentMemoryContext, "live view row", ALLOCSET_DEFAULT_SIZES);
  while (tuplestore_gettupleslot(spool.rows, true, false, slot)) {
    CHECK_FOR_INTERRUPTS();
    read_slot(slot, values);
    MemoryContext caller = MemoryContextSwitchTo(memory);
    visit(values);
    MemoryContextSwitchTo(caller);
    MemoryContextReset(memory);
  }
  ExecDropSingleTupleTableSlot(slot);
  tuplestore_end(spool.rows);
}

// The rows that the view lacks are added after the wrong ones are gone, because a unique index may not allow both.
void rebuild_groups(ViewRun& run, Ledger& ledger) {
  const Section section = Section::of_groups(run);
  const bool is_grouped = run.model().is_grouped();
  const RowMaker maker(run);
  PresentRows present(ledger, maker.type());
  const NamedRows missing("missing", describe_columns(run.build(), run.model().columns()), work_mem);
  run.plan(states_query(run.statement(), run.model(), run.build().boolean(true)));
  run.run([&](Values values) {
    Edit entry = new_entry(section, values, is_grouped);
    const std::optional<Values> row = maker.row_of(values);
    if (row) entry.row = present.claim(*row);
    row && !ItemPointerIsValid(&entry.row) ? missing.add(values) : ledger.add_entry(entry);
    return true;
  });
  present.remove_unclaimed();
  each_spooled(missing, [&](Values values) {
    Edit entry = new_entry(section, values, is_grouped);
    entry.new_row = maker.row_of(values);
    ledger.apply(entry);
  });
}

void rebuild_tally(ViewRun& run, std::size_t state, const Ledger& ledger) {
  const Section section = Section::of_tally(run, state);
  run.plan(tally_query(run.statement(), run.model(), run.model().states[state]));
  run.run([&](Values values) {
    ledger.add_entry(new_entry(section, values));
    return true;
  });
}

}  // namespace

void rebuild(const ViewState& view, Query* definition) {
  as_owner_of(view, [&] {
    Ledger ledger(view.id, /*writes=*/true);
    ledger.remove_all_entries();
    ViewRun& run = *ir::make<ViewRun>(definition);
    rebuild_groups(run, ledger);
    for (std::size_t i = 0; i < run.model().states.size(); ++i) {
      if (run.model().states[i].kind == State::Kind::distinct_count)
        rebuild_tally(*ir::make<ViewRun>(definition), i, ledger);
    }
    ledger.close();
    record_fold(view.id, GetActiveSnapshot(), run.model().layout(run.build()), /*reopens=*/true);
  });
}

void close_log_if_altered(const ViewState& view) {
  CommandCounterIncrement();
  if (why_altered(view) != nullptr) close_log(view.id, "its tables or functions have been altered");
}

}  // namespace pg::live
