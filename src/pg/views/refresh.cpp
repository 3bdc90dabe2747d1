#include "pg/views/refresh.h"

#include "pg/boundary/error_boundary.h"
#include "pg/catalog/statement.h"
#include "pg/views/definition.h"
#include "pg/views/enabled.h"
#include "pg/views/triggers.h"
#include "views/matcher.h"

extern "C" {
#include "access/relation.h"
#include "access/xact.h"
#include "executor/spi.h"
#include "storage/bufmgr.h"
#include "storage/lmgr.h"
#include "utils/builtins.h"
#include "utils/rls.h"
#include "utils/timestamp.h"
}

namespace pg {
namespace {

Oid refreshed_from_views = InvalidOid;
std::size_t exemptions_at_start = 0;

// A hash of which of the view's tables have policies that bind its owner, or the owner of a plain view that it reads.
// ALTER ROLE can change that during a refresh, and takes no lock that would make it wait.
std::size_t policy_exemptions(Oid view, const Sources& sources) {
  std::size_t digest = 0;
  const auto add = [&](Oid role) {
    for (const Oid table : sources.relations) {
      if (OidIsValid(role) && check_enable_rls(table, role, true) == RLS_ENABLED) boost::hash_combine(digest, table);
    }
  };
  add(owner_of(view));
  for (const Oid relation : sources.relations) {
    if (get_rel_relkind(relation) == RELKIND_VIEW) add(owner_of(relation));
  }
  return digest;
}

const char* why_untracked(const ViewState& state) {
  if (!OidIsValid(state.file)) return "it has been refreshed WITH NO DATA";
  if (const char* reason = why_beyond_owner(state.id, state.sources)) return reason;
  for (const Oid relation : state.sources.relations) {
    if (const char* reason = why_untrackable(relation)) return reason;
    if (!is_table(relation)) continue;
    if (const char* reason = state.is_live() ? nullptr : why_unwatched(relation)) return reason;
    if (is_being_written(relation)) return "it was refreshed from within a statement that writes to its tables";
  }
  return nullptr;
}

// Adds the tables' constraints to the objects. Plans rely on them, and a stale view may have rows that break a new one.
Span<CatalogObject> with_constraints(Span<CatalogObject> objects, Span<Oid> tables) {
  auto* all = new_array<CatalogObject>(objects.size() + tables.size());
  std::ranges::transform(tables, std::ranges::copy(objects, all).out, [](Oid table) {
    return CatalogObject{CatalogObject::Kind::constraints, table};
  });
  return {all, objects.size() + tables.size()};
}

// Reads the view's definition, and adds its dependencies to `state`. Returns the folded query, or null after setting
// `state.untracked` if the view cannot be tracked.
Query* add_definition(ViewState& state) {
  const auto [query, refusal, dependencies] = read_definition(state.id);
  state.untracked = refusal != nullptr ? refusal : dependencies.unprovable;
  if (state.untracked == nullptr &&
      (reads_under_policy(query) || policy_exemptions(state.id, state.sources) != exemptions_at_start))
    state.untracked = refreshed_under_policy;
  if (state.untracked != nullptr) return nullptr;
  const Sources all = find_sources(state.id, dependencies.functions);
  state.sources = {all.relations, all.functions, dependencies.objects, state.sources.live_view};
  if (state.has_max_staleness()) state.sources.objects = with_constraints(dependencies.objects, all.relations);
  state.settings = dependencies.settings;
  // Test again, because the functions that folding has revealed may depend on further tables.
  state.untracked = why_untracked(state);
  return state.untracked == nullptr ? query : nullptr;
}

// Computes the signature by which queries are matched with the view, or sets `state.unmatchable` to why it has none.
void add_signature(ViewState& state, Query* query) {
  state.unmatchable = "it does more than filter, join and group tables";
  run_in_error_boundary([&] {
    auto& statement = *ir::make<Statement>(makeNode(PlannerGlobal));
    const Rel definition = translate_definition(statement, query);
    if (definition == nullptr) return;
    const ir::Block block = views::definition_block(statement.build, definition);
    if (const char* part = views::unmatchable_part(block)) {
      state.unmatchable = part;
      return;
    }
    Vec<ScalarRef> constants;
    state.signature = views::sign(statement.build, block, constants);
    for (const ScalarRef constant : constants) state.constants = lappend(state.constants, shell_of(constant->function));
    state.unmatchable = nullptr;
  });
}

void run_on(const char* command, Oid view) {
  const char* name = quote_qualified_identifier(get_namespace_name(get_rel_namespace(view)), get_rel_name(view));
  SPI_connect();
  SPI_execute(psprintf("%s %s", command, name), false, 0);
  SPI_finish();
}

}  // namespace

void begin_refresh(Oid view) { exemptions_at_start = policy_exemptions(view, find_sources(view)); }

std::optional<Refresh> describe_refresh(Oid view) {
  ViewState state{{view}};
  // Use a time that is no later than the moment when the refresh took its snapshot.
  state.refreshed_at =
      IsolationUsesXactSnapshot() ? GetCurrentTransactionStartTimestamp() : GetCurrentStatementStartTimestamp();
  const bool is_enabled = any_row(store().enabled_views, {view}, SnapshotSelf, [&](const Row& row) {
    state.usable_until = DatumGetTimestampTz(DirectFunctionCall2(
        timestamptz_pl_interval, TimestampTzGetDatum(state.refreshed_at), row[max_staleness_column]));
    return true;
  });
  if (!is_enabled) return std::nullopt;

  Relation relation = relation_open(view, NoLock);
  const bool was_refreshed = CheckRelationLockedByMe(relation, ExclusiveLock, true);
  state.bytes = static_cast<double>(RelationGetNumberOfBlocks(relation)) * BLCKSZ;
  relation_close(relation, NoLock);
  if (!was_refreshed) return std::nullopt;

  state.sources = find_sources(view);
  if (is_live(view, SnapshotSelf)) {
    state.sources.live_view = view;
    state.usable_until = state.refreshed_at;
  }
  with_latest_snapshot([&](Snapshot latest) { state.file = populated_file(view, latest); });
  state.untracked = why_untracked(state);
  Query* definition = state.untracked == nullptr ? add_definition(state) : nullptr;
  state.fingerprint = fingerprint(state.sources, GetActiveSnapshot());
  if (!state.is_live()) state.stamps = record_stamps(state.sources.relations, GetActiveSnapshot());
  with_latest_snapshot([&](Snapshot latest) {
    if (state.untracked == nullptr && fingerprint(state.sources, latest) != state.fingerprint)
      state.untracked = "its tables or functions were altered after the snapshot of its refresh";
  });
  if (state.untracked == nullptr) add_signature(state, definition);
  return Refresh{state, state.untracked == nullptr && state.unmatchable == nullptr ? definition : nullptr};
}

void record_refresh(const Refresh& refresh) {
  write_state(refresh.state, refresh.definition);
  // REFRESH resets the view's row count in pg_class, and without ANALYZE the server would assume thousands of rows.
  run_on("ANALYZE", refresh.state.id);
}

void refresh_view(Oid view, bool from_views) {
  const Oid outer = std::exchange(refreshed_from_views, from_views ? view : InvalidOid);
  PG_TRY();
  { run_on("REFRESH MATERIALIZED VIEW", view); }
  PG_FINALLY();
  { refreshed_from_views = outer; }
  PG_END_TRY();
}

Oid view_refreshed_from_views() { return refreshed_from_views; }

}  // namespace pg
