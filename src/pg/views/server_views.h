// The enabled views, as one run of the optimizer sees them.
#pragma once

#include "pg/views/registry.h"
#include "pg/views/server_algebra.h"
#include "views/matcher.h"

namespace pg {

// A view that a plan reads, and on what terms.
struct ViewUse {
  Oid view;
  bool may_lag;
};

// Why this statement may read no view at all, or null.
const char* why_views_are_off();

class ServerViews final : views::ViewSource {
 public:
  explicit ServerViews(Statement& statement)
      : statement_(statement), algebra_(statement), matcher_(statement.build, algebra_, *this) {}

  views::Matcher& matcher() { return matcher_; }

  // Call once the plan is emitted, with the range-table entries that it has added. Unlocks the other views.
  Vec<ViewUse> settle(List* entries);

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
  struct Locked {
    const ViewState* state;
    bool may_lag;
  };

  Statement& statement_;
  ServerAlgebra algebra_;
  views::Matcher matcher_;
  ir::HashMap<Oid, Span<const views::EnabledView*>> by_table_;  // Fixed for the run.
  Vec<Glance> glances_;
  Vec<Locked> locked_;
  List* entries_ = NIL;
};

}  // namespace pg
