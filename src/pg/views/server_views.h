// The enabled views, as one run of the optimizer sees them.
#pragma once

#include "pg/catalog/statement.h"
#include "pg/views/eligibility.h"
#include "pg/views/registry.h"
#include "pg/views/view_plan.h"
#include "views/matcher.h"

namespace pg {

class ServerViews final : views::ViewSource {
 public:
  // The store must be locked. The caller releases `locks` once the run is over.
  ServerViews(Statement& statement, BorrowedLocks& locks)
      : statement_(statement), locks_(locks), matcher_(statement.build, *this) {}

  views::Matcher& matcher() { return matcher_; }

  // Call once the plan is emitted. Returns the views that it reads in place of tables.
  Vec<ViewUse> settle(PlannedStmt* plan);

  // After that: the offer of this view that is in the plan, or null.
  const views::Matcher::Offer* accepted_offer(Oid view) const;

 private:
  Span<const views::EnabledView*> views_over(Oid table) override;
  ScalarRef constant(const views::EnabledView& view, std::size_t index) override;
  const char* obstacle_at_a_glance(const views::EnabledView& view) override;
  const char* obstacle(const views::EnabledView& view) override;
  Rel definition(const views::EnabledView& view) override;
  Rel new_scan(const views::EnabledView& view, Span<ir::Item> outputs) override;

  struct Glance {
    const ViewState* state;
    bool is_fresh;
  };
  struct Usable {
    const ViewState* state;
    ViewUse use;
  };

  Statement& statement_;
  BorrowedLocks& locks_;
  views::Matcher matcher_;
  ir::HashMap<Oid, Span<const views::EnabledView*>> by_table_;  // Fixed for the run.
  Vec<Glance> glances_;
  Vec<Usable> usable_;
  List* entries_ = NIL;
};

}  // namespace pg
