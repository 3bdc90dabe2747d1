#include "pg/views/server_views.h"

#include "pg/catalog/table.h"
#include "pg/compat/permissions.h"
#include "pg/control/settings.h"
#include "pg/views/definition.h"
#include "pg/views/freshness.h"
#include "pg/views/index_code.h"
#include "pg/views/refresh.h"

extern "C" {
#include "access/table.h"
#include "parser/parse_node.h"
#include "parser/parse_relation.h"
#include "storage/lmgr.h"
}

namespace pg {
namespace {

// Returns a query whose range table has only the view, and requires no privilege on it. The privileges on the
// statement's own tables are checked instead.
Query* query_over(Oid view) {
  ParseState* parser = make_parsestate(nullptr);
  Relation relation = table_open(view, NoLock);
  const ParseNamespaceItem* item =
      addRangeTableEntryForRelation(parser, relation, AccessShareLock, nullptr, false, true);
  table_close(relation, NoLock);
  Query* query = makeNode(Query);
  query->rtable = parser->p_rtable;
  compat::require_no_permissions(query, parser, item);
  return query;
}

// Whether an enclosing command has the table open. That command may be validating a foreign key, so it must not be
// given stale rows.
bool is_in_use(Oid table) {
  Relation relation = table_open(table, NoLock);
  const bool in_use = relation->rd_refcnt > 1;
  table_close(relation, NoLock);
  return in_use;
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

std::size_t ServerViews::tracked_tables(const views::EnabledView& view) {
  return state_of(view).sources.relations.size();
}

// The cheap test for staleness, which reads only the change log and does not lock the view. One write makes all views
// of a table stale, so views over the same tables share one read of the log where their stamps allow it.
const char* ServerViews::obstacle_at_a_glance(const views::EnabledView& view) {
  const ViewState& state = state_of(view);
  if (view.id == view_refreshed_from_views()) return "it is being refreshed";
  if (is_within_max_staleness(state)) return nullptr;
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
  bool may_lag = !statement_.writes;
  for (const auto& table : view.signature.tables()) {
    if (!locks_.try_lock(table.id)) return "another transaction has locked one of its tables";
    may_lag &= !is_in_use(table.id);
  }
  const std::optional<ViewState> seen = find_state(view.id, GetActiveSnapshot());
  if (!seen) return never_refreshed;
  if (const char* reason = why_stale(*seen, GetActiveSnapshot(), may_lag)) return reason;
  usable_.push_back({&state_of(view), {view.id, static_cast<std::uint32_t>(seen->fingerprint), may_lag}});
  return why_indexes_are_unsafe(state_of(view));
}

Rel ServerViews::definition(const views::EnabledView& view) {
  Query* query = find_definition(view.id, GetActiveSnapshot());
  return query != nullptr ? translate_definition(statement_, query) : nullptr;
}

Rel ServerViews::new_scan(const views::EnabledView& view, Span<ir::Item> outputs) {
  ir::Builder& build = statement_.build;
  const ServerTable* table = make_table(statement_, query_over(view.id), 1);
  ir::Scan scan{table, {}, {}, build.boolean(true)};
  for (const ir::Item& output : outputs) {
    const auto number = static_cast<AttrNumber>(scan.attributes.size() + 1);
    const ir::Column column{output.value->type, strVal(list_nth(table->entry->eref->colnames, number - 1)),
                            table->alias, get_attavgwidth(view.id, number)};
    scan.attributes.push_back({build.new_column(column), number});
  }
  scan.output = ir::columns_of(scan.attributes);
  return build.node(std::move(scan));
}

Vec<ViewUse> ServerViews::settle(PlannedStmt* plan) {
  entries_ = plan->rtable;
  Vec<ViewUse> uses;
  for (const auto& [state, use] : usable_) {
    if (accepted_offer(use.view) == nullptr) continue;
    uses.push_back(use);
    // Make the plan depend on all the view's tables. The match may rely on a key of a table that only the view joins.
    for (const auto& table : state->signature.tables()) plan->relationOids = lappend_oid(plan->relationOids, table.id);
  }
  return uses;
}

const views::Matcher::Offer* ServerViews::accepted_offer(Oid view) const {
  for (const views::Matcher::Offer& offer : matcher_.offers()) {
    for (const RangeTblEntry* entry : each<RangeTblEntry>(entries_)) {
      if (offer.view->id == view && entry->eref == server_table(offer.table).entry->eref) return &offer;
    }
  }
  return nullptr;
}

}  // namespace pg
