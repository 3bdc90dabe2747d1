#include "pg/views/server_views.h"

#include "pg/catalog/table.h"
#include "pg/support/effects.h"
#include "pg/views/definition.h"
#include "pg/views/freshness.h"
#include "pg/views/index_code.h"
#include "pg/views/refresh.h"
#include "pg/views/view_rows.h"

extern "C" {
#include "access/transam.h"
#include "catalog/pg_proc.h"
#include "utils/fmgroids.h"
}

namespace pg {
namespace {

// The built-in functions that run a query are volatile, and so rule out views, except for these.
bool may_read_tables(Oid function) {
  if (function >= FirstNormalObjectId) return func_volatile(function) != PROVOLATILE_IMMUTABLE;
  return ir::contains(Span<Oid>{F_TABLE_TO_XML, F_TABLE_TO_XML_AND_XMLSCHEMA, F_SCHEMA_TO_XML,
                                F_SCHEMA_TO_XML_AND_XMLSCHEMA, F_DATABASE_TO_XML, F_DATABASE_TO_XML_AND_XMLSCHEMA},
                      function);
}

// A barrier view decides what its reader may see, as a policy does, so it must not decide by old rows.
bool reads_barrier_view(const Query* block) {
  for (const RangeTblEntry* entry : each<RangeTblEntry>(block->rtable)) {
    if (entry->security_barrier) return true;
  }
  return false;
}

}  // namespace

Span<const views::EnabledView*> ServerViews::views_over(Oid table) {
  if (const auto known = by_table_.find(table); known != by_table_.end()) return known->second;
  return by_table_[table] = enabled_views_over(table);
}

ScalarRef ServerViews::constant(const views::EnabledView& view, std::size_t index) {
  // Copy the node, because it may become part of the plan, which outlives the registry's memory.
  Node* node = deep_copy(nth<Node>(state_of(view).constants, static_cast<int>(index)));
  return statement_.catalog.to_scalar(statement_.build, node);
}

// A live view has one log for all its partitions, each of which only has its lock tested.
std::size_t ServerViews::tracked_tables(const views::EnabledView& view) {
  constexpr std::size_t lock_tests_per_check = 32;
  const std::size_t relations = state_of(view).sources.relations.size();
  return state_of(view).is_live() ? view.signature.tables().size() + relations / lock_tests_per_check : relations;
}

// The cheap test for staleness, which reads only the change log and does not lock the view. One write makes all views
// of a table stale, so views over the same tables share one read of the log where their stamps allow it.
const char* ServerViews::obstacle_at_a_glance(const views::EnabledView& view) {
  const ViewState& state = state_of(view);
  if (view.id == view_refreshed_from_views()) return "it is being refreshed";
  if (state.is_live() || is_within_max_staleness(state)) return nullptr;
  auto glance = std::ranges::find_if(glances_, [&](const Glance& known) {
    return known.state->sources.relations == state.sources.relations &&
           (known.state->stamps == state.stamps || known.is_fresh);
  });
  if (glance == glances_.end())
    glance = glances_.insert(glance, {&state, sees_only(state.stamps, state.sources.relations, GetActiveSnapshot())});
  return glance->is_fresh && glance->state->stamps == state.stamps ? nullptr : tables_written;
}

// The complete test of whether the view can be read now, which also locks it. The query did not name the view, so it
// gives up instead of waiting for a lock, such as that of a REFRESH.
const char* ServerViews::obstacle(const views::EnabledView& view) {
  if (!locks_.try_lock_with_indexes(view.id)) return "another transaction has locked it";
  for (const auto& table : view.signature.tables()) {
    if (!locks_.try_lock(table.id)) return "another transaction has locked one of its tables";
  }
  const std::optional<ViewState> seen = find_state(view.id, GetActiveSnapshot());
  if (!seen) return never_refreshed;
  if (seen->is_live() && !try_lock_live_store(locks_)) return "another transaction has locked its log";
  if (const char* reason = why_stale(*seen, GetActiveSnapshot(), !statement_.writes)) return reason;
  usable_.push_back({view.id, *seen});
  return why_indexes_are_unsafe(state_of(view));
}

Rel ServerViews::definition(const views::EnabledView& view) {
  Query* query = find_definition(view.id, GetActiveSnapshot());
  return query != nullptr ? translate_definition(statement_, query) : nullptr;
}

Vec<ColumnId> ServerViews::new_columns(const views::EnabledView& view, Span<ir::Item> outputs) {
  return new_view_columns(statement_.build, view.id, outputs);
}

views::StoredRows ServerViews::rows(const views::EnabledView& view, Span<ColumnId> columns,
                                    Span<views::AppliedPolicy> policies) {
  Usable& usable = *std::ranges::find(usable_, view.id, &Usable::id);
  usable.has_policies |= !policies.empty();
  return read_view(statement_, usable.state, columns, policies);
}

// Whether the statement may see the view's tables other than through the view: by a scan, through another view, or in a
// user's function. It would then mix two states of one table, if the view were stale.
bool ServerViews::has_other_source(const ViewState& view, Span<RangeTblEntry*> scanned) const {
  const auto is_source = [&](Oid relation) { return ir::contains(view.sources.relations, relation); };
  const auto shares_table = [&](const Usable& other) {
    return other.id != view.id && accepted_offer(other.id) != nullptr &&
           std::ranges::any_of(other.state.sources.relations, is_source);
  };
  return std::ranges::any_of(statement_.blocks, [](const Query* block) { return calls_any(block, may_read_tables); }) ||
         std::ranges::any_of(scanned, is_source, &RangeTblEntry::relid) || std::ranges::any_of(usable_, shares_table);
}

Vec<ViewUse> ServerViews::settle(PlannedStmt* plan, int mentioned_entries) {
  entries_ = plan->rtable;
  Vec<RangeTblEntry*> scanned;
  for (int i = mentioned_entries; i < list_length(entries_); ++i) scanned.push_back(nth<RangeTblEntry>(entries_, i));
  Vec<ViewUse> uses;
  for (const auto& [id, state, has_policies] : usable_) {
    if (accepted_offer(id) == nullptr) continue;
    const bool may_lag = state.has_max_staleness() && !has_policies && !statement_.writes &&
                         std::ranges::none_of(statement_.blocks, reads_barrier_view) &&
                         !has_other_source(state, scanned);
    const bool has_remainder =
        std::ranges::any_of(matcher_.offers(), [&, view = id](const views::Matcher::Offer& offer) {
          return offer.view->id == view && (offer.compensations.bits & views::Compensations::union_with_tables) != 0 &&
                 is_accepted(offer);
        });
    uses.push_back({id, static_cast<std::uint32_t>(state.fingerprint), state.is_live(), may_lag, has_remainder});
    // Make the plan depend on all the view's tables. The match may rely on a key of a table that only the view joins.
    for (const auto& table : state.signature.tables()) plan->relationOids = lappend_oid(plan->relationOids, table.id);
  }
  return uses;
}

const views::Matcher::Offer* ServerViews::accepted_offer(Oid view) const {
  for (const views::Matcher::Offer& offer : matcher_.offers()) {
    if (offer.view->id == view && is_accepted(offer)) return &offer;
  }
  return nullptr;
}

bool ServerViews::is_accepted(const views::Matcher::Offer& offer) const {
  for (const RangeTblEntry* entry : each<RangeTblEntry>(entries_)) {
    if (entry->eref == server_table(offer.table).entry->eref) return true;
  }
  return false;
}

}  // namespace pg
