#include "pg/live/pending.h"

#include "pg/debug/experiments.h"
#include "pg/live/groups.h"
#include "pg/live/queries.h"
#include "pg/views/named_rows.h"
#include "pg/views/row_log.h"

extern "C" {
#include "access/detoast.h"
#include "utils/memutils.h"
}

namespace pg::live {
namespace {

// One query computes this many unsettled groups, with an index condition for each.
constexpr std::size_t groups_per_query = 8;

class EditFinder {
 public:
  EditFinder(const ViewState& view, Ledger& ledger, double budget)
      : view_(view),
        definition_(find_definition(view.id, GetActiveSnapshot())),
        run_(*ir::make<ViewRun>(definition_)),
        groups_(run_, ledger),
        budget_(budget) {}

  std::optional<PendingEdits> find(bool with_ledger) {
    const std::uint64_t layout = run_.model().layout(run_.build());
    const auto last = find_last_fold(view_.id, GetActiveSnapshot());
    if (!last || last->layout != layout)
      elog(ERROR, "the ledger of a live view has another layout than its definition");
    if (!apply_changes() || !settle(groups_.unsettled())) return std::nullopt;
    const RowMaker maker(run_);
    return PendingEdits{groups_.edits(maker, with_ledger), layout};
  }

 private:
  bool affords(double cost) { return (budget_ -= cost) >= 0; }

  // Adds one side of a change to the weighted rows of its member, and returns its size in bytes.
  static double add_weighted(const NamedRows& log, Datum packed, int weight) {
    const std::span<NullableDatum> values = unpack_values(packed);
    if (std::ssize(values) + 1 != log.columns->natts) elog(ERROR, "the log of a live view has another layout");
    auto* row = new_array<NullableDatum>(values.size() + 1);
    *std::ranges::copy(values, row).out = {Int32GetDatum(weight), false};
    log.add({row, values.size() + 1});
    double bytes = 0;
    for (int i = 0; i < std::ssize(values); ++i) {
      if (!row[i].isnull && TupleDescAttr(log.columns, i)->attlen == -1)
        bytes += static_cast<double>(toast_raw_datum_size(row[i].value));
    }
    return bytes;
  }

  // Sorts the log into one set of weighted rows for each member, and returns their sizes.
  Vec<double> read_log(const Vec<NamedRows>& logs) {
    Vec<double> sizes(logs.size());
    MemoryContext memory = AllocSetContextCreate(CurrentMemoryContext, "live view change", ALLOCSET_DEFAULT_SIZES);
    each_change(view_.id, GetActiveSnapshot(), [&](const Change& change) {
      // A partition that was detached before the last rebuild may have been written to until it lost its trigger.
      if (!ir::contains(view_.sources.relations, change.relation)) return true;
      MemoryContext caller = MemoryContextSwitchTo(memory);
      double bytes = 0;
      for (const auto& [packed, weight] : {std::pair(change.removed, -1), std::pair(change.added, 1)}) {
        if (packed == 0) continue;
        bytes += add_weighted(logs.at(change.member), packed, weight);
        ++sizes[change.member];
      }
      MemoryContextSwitchTo(caller);
      MemoryContextReset(memory);
      return affords(effort_.pending_change_cost * bytes / effort_.pending_change_bytes);
    });
    return sizes;
  }

  bool apply_changes() {
    Vec<NamedRows> logs;
    QueryEnvironment* environment = create_queryEnv();
    for (const ir::BlockMember& member : run_.model().block.members) {
      const TupleDesc columns = describe_columns(run_.build(), weighted_columns(run_.statement(), member));
      logs.emplace_back(changes_name(logs.size()), columns, work_mem).offer_to(environment);
    }
    const Vec<double> sizes = read_log(logs);
    const double scans = delta_query_size(run_.model(), sizes);
    if (scans > 0 && affords(scans * effort_.pending_scan_cost) &&
        affords(run_.plan(delta_query(run_.statement(), run_.model(), sizes)))) {
      // One change to a dimension may reach far more rows than the plan expects.
      run_.run(
          [&](Values row) {
            groups_.add(row);
            ir::check_interrupts();
            return affords(effort_.pending_change_cost);
          },
          environment);
    }
    for (const NamedRows& log : logs) tuplestore_end(log.rows);
    return budget_ >= 0;
  }

  // A condition that the rows of these groups pass, and as few others as one list of values for each key allows.
  static ScalarRef restriction_to(ViewRun& run, Span<Group*> groups) {
    ir::Builder& build = run.build();
    Vec<ScalarRef> tests;
    for (std::size_t i = 0; i < run.model().keys.size() && !groups.empty(); ++i) {
      const ScalarRef key = run.model().keys[i].value;
      const ir::Type& type = *key->type;
      Vec<ScalarRef> arms;
      for (const Group* group : groups) {
        const auto [value, is_null] = group->values[i];
        Const* constant = makeConst(type.id, type.modifier, type.collation, get_typlen(type.id), value, is_null,
                                    get_typbyval(type.id));
        arms.push_back(is_null ? build.is_null(key)
                               : build.catalog().compare(build, ir::Comparison::equal, key,
                                                         run.statement().catalog.to_scalar(build, as_node(constant))));
      }
      if (!ir::contains(arms, nullptr)) tests.push_back(build.any_of(arms));
    }
    return build.all_of(tests);
  }

  struct Recount {
    ViewRun* run;
    double cost;
  };

  // Plans a query for these groups, or for all if there are none.
  Recount plan_recount(Span<Group*> groups) const {
    auto* run = ir::make<ViewRun>(definition_);
    return {run, run->plan(states_query(run->statement(), run->model(), restriction_to(*run, groups)))};
  }

  bool run_recount(const Recount& recount) {
    if (!affords(recount.cost)) return false;
    recount.run->run([&](Values entry) {
      groups_.settle(entry);
      return true;
    });
    return true;
  }

  bool settle(Span<Group*> groups) {
    for (std::size_t done = 0; done < groups.size(); done += groups_per_query) {
      if (!affords(static_cast<double>(run_.model().block.members.size()) * effort_.pending_scan_cost)) return false;
      const Recount some = plan_recount(Span<Group*>(&groups[done], std::min(groups_per_query, groups.size() - done)));
      if (done == 0 && groups.size() > groups_per_query) {
        const double queries = std::ceil(static_cast<double>(groups.size()) / groups_per_query);
        const Recount all = plan_recount({});
        if (all.cost < queries * (some.cost + effort_.free_pending_cost)) return run_recount(all);
      }
      if (!run_recount(some)) return false;
    }
    return true;
  }

  const ViewState& view_;
  Query* definition_;
  ViewRun& run_;
  Groups groups_;
  double budget_;
  const ir::CostParameters::Effort& effort_ = chosen_cost_parameters().effort;
};

}  // namespace

std::optional<PendingEdits> find_edits(const ViewState& view, Ledger& ledger, double budget, bool with_ledger) {
  return EditFinder(view, ledger, budget).find(with_ledger);
}

}  // namespace pg::live
