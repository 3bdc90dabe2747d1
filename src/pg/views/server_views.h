// The views::ViewSource interface: offers the enabled views to the matcher during one run of the optimizer, and checks
// that each is fresh and safe to read.
#pragma once

#include "pg/catalog/statement.h"
#include "pg/views/eligibility.h"
#include "pg/views/registry.h"
#include "pg/views/view_plan.h"
#include "views/matcher.h"

namespace pg {

class ServerViews final : views::ViewSource {
 public:
  // The caller must have called try_lock_store, and must release `locks` when the run is over.
  ServerViews(Statement& statement, BorrowedLocks& locks)
      : statement_(statement), locks_(locks), matcher_(statement.build, *this) {}

  views::Matcher& matcher() { return matcher_; }

  // Returns the views that the emitted plan reads in place of tables, and makes the plan depend on those views' tables.
  // The plan's range table begins with `mentioned_entries` that are there only to be locked and checked.
  Vec<ViewUse> settle(PlannedStmt* plan, int mentioned_entries);

  // Returns the matcher's offer of this view that the final plan uses, or null. Call it after `settle`.
  const views::Matcher::Offer* accepted_offer(Oid view) const;

 private:
  Span<const views::EnabledView*> views_over(Oid table) override;
  ScalarRef constant(const views::EnabledView& view, std::size_t index) override;
  std::size_t tracked_tables(const views::EnabledView& view) override;
  const char* obstacle_at_a_glance(const views::EnabledView& view) override;
  const char* obstacle(const views::EnabledView& view) override;
  Rel definition(const views::EnabledView& view) override;
  Vec<ColumnId> new_columns(const views::EnabledView& view, Span<ir::Item> outputs) override;
  views::StoredRows rows(const views::EnabledView& view, Span<ColumnId> columns,
                         Span<views::AppliedPolicy> policies) override;

  bool is_accepted(const views::Matcher::Offer& offer) const;
  bool has_other_source(const ViewState& view, Span<RangeTblEntry*> scanned) const;

  struct Glance {
    const ViewState* state;
    bool is_fresh;
  };
  struct Usable {
    Oid id;
    ViewState state;  // As the snapshot sees it.
    bool has_policies =
        false;  // A policy is tested on its rows. An old row may have become hidden, so it must not lag.
  };

  Statement& statement_;
  BorrowedLocks& locks_;
  views::Matcher matcher_;
  // Cached, so that the candidates do not change during the run.
  ir::HashMap<Oid, Span<const views::EnabledView*>> by_table_;
  Vec<Glance> glances_;
  Vec<Usable> usable_;
  List* entries_ = NIL;
};

}  // namespace pg
