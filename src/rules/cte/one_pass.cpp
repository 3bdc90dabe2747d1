#include "rules/cte/one_pass.h"

#include <algorithm>

#include "ir/rewrite.h"
#include "join_graph/flatten.h"
#include "rules/aggregate/grouped_join.h"
#include "rules/aggregate/roll_up.h"
#include "rules/cte/alignment.h"

namespace optimizer {
namespace {

// An aggregate restated over its group's tables.
struct Candidate {
  Rel original;
  Vec<ScalarRef> keys;  // The carried columns too.
  Vec<ScalarRef> calls;
  Vec<ScalarRef> predicates;
};

struct Peers {
  Core core;
  Vec<Candidate> members;
};

Vec<ColumnId> grouped_columns(const Aggregate& aggregate) {
  Vec<ColumnId> columns = aggregate.keys;
  append(columns, aggregate.carried.list());
  return columns;
}

Candidate restate(Builder& build, Rel original, const GroupedJoin& parts, const Alignment& alignment) {
  Candidate candidate{original, {}, {}, alignment.predicates};
  for (const ColumnId key : grouped_columns(parts.aggregate))
    candidate.keys.push_back(substitute(build, substitute(build, build.column(key), parts.keys), alignment.renamed));
  for (const Item& call : parts.aggregate.calls)
    candidate.calls.push_back(substitute(build, call.value, alignment.renamed));
  return candidate;
}

bool differ_in_filters_only(const Core& core, const Candidate& a, const Candidate& b) {
  const auto is_filter = [&](ScalarRef predicate) {
    return !predicate->has(Features::has_subplan) &&
           std::ranges::any_of(core.tables, [&](Rel table) { return predicate->columns.is_subset_of(table->columns); });
  };
  const auto shares_the_rest = [&](const Candidate& one, const Candidate& other) {
    return std::ranges::all_of(one.predicates,
                               [&](ScalarRef p) { return contains(other.predicates, p) || is_filter(p); });
  };
  return a.keys == b.keys && shares_the_rest(a, b) && shares_the_rest(b, a);
}

void add_to_peers(Builder& build, Vec<Peers>& groups, Rel rel) {
  if (!rel->as<Aggregate>().is_plain() || rel->has(Features::fallible)) return;
  const auto parts = take_apart_grouped_join(build, rel);
  const auto core = parts ? core_of(build, unflatten(build, parts->join)) : std::nullopt;
  if (!core) return;
  for (const ColumnId key : grouped_columns(parts->aggregate)) {
    if (!build.type(key).equal_is_identical) return;
  }
  for (Peers& peers : groups) {
    const auto alignment = align(build, peers.core, *core);
    if (!alignment) continue;
    Candidate candidate = restate(build, rel, *parts, *alignment);
    if (differ_in_filters_only(peers.core, peers.members[0], candidate))
      return peers.members.push_back(std::move(candidate));
  }
  Core own;
  for (const Rel table : core->tables) own.tables.push_back(copy_tree(build, table).rel);
  if (const auto alignment = align(build, own, *core))
    groups.push_back({own, {restate(build, rel, *parts, *alignment)}});
}

OnePass merge(Builder& build, const Peers& peers) {
  const auto is_common = [&](ScalarRef predicate) {
    return std::ranges::all_of(peers.members,
                               [&](const Candidate& member) { return contains(member.predicates, predicate); });
  };
  Aggregate merged;
  Vec<Item> computed;
  for (const ScalarRef key : peers.members[0].keys) {
    const bool is_column = key->is(ScalarKind::column) && peers.core.columns().contains(key->column) &&
                           !contains(merged.keys, key->column);
    merged.keys.push_back(is_column ? key->column : computed.emplace_back(build.new_item(key, "key")).column);
  }

  OnePass pass;
  Vec<ScalarRef> filters;
  for (const Candidate& candidate : peers.members) {
    const ScalarRef filter =
        filters.emplace_back(build.all_of(split_conjuncts(build.all_of(candidate.predicates), is_common).rest));
    const auto result = [&](ScalarRef call) { return result_of(build, merged, restricted(build, call, filter)); };
    const auto& aggregate = candidate.original->as<Aggregate>();
    OnePass::Member& member = pass.members.emplace_back(OnePass::Member{candidate.original, {}, nullptr});
    for (const ColumnId key : grouped_columns(aggregate))
      member.columns.push_back({key, build.column(merged.keys[member.columns.size()])});
    for (std::size_t i = 0; i < candidate.calls.size(); ++i)
      member.columns.push_back({aggregate.calls[i].column, result(candidate.calls[i])});
    if (!merged.keys.empty() && !filter->is(ScalarKind::true_value))
      member.rows_in_group = result(build.builtin(Builtin::count_rows, {}));
  }
  Vec<ScalarRef> where = split_conjuncts(build.all_of(peers.members[0].predicates), is_common).chosen;
  where.push_back(build.any_of(filters));
  pass.merged = build.node(std::move(merged), {build.project(std::move(computed), peers.core.join(build, where))});
  return pass;
}

}  // namespace

Vec<OnePass> group_for_one_pass(Builder& build, Span<Rel> aggregates) {
  constexpr std::size_t most_aggregates = 100;  // Each is compared with every group so far.
  Vec<Peers> groups;
  Vec<OnePass> passes;
  if (aggregates.size() < 2) return passes;
  for (const Rel aggregate : aggregates.first(std::min(aggregates.size(), most_aggregates)))
    add_to_peers(build, groups, aggregate);
  for (const Peers& peers : groups) {
    if (peers.members.size() > 1) passes.push_back(merge(build, peers));
  }
  return passes;
}

}  // namespace optimizer
