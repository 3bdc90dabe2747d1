#include "rules/cte/one_pass.h"

#include <algorithm>

#include "algebra/aggregate_call.h"
#include "algebra/alignment.h"
#include "ir/predicate.h"
#include "ir/rewrite.h"

namespace optimizer {
namespace {

// An aggregate, with its expressions restated over the columns of Peers::tables.
struct Candidate {
  Rel original;
  Vec<ScalarRef> keys;  // The grouping keys, followed by the carried columns.
  Vec<ScalarRef> calls;
  Vec<ScalarRef> predicates;
};

// A set of aggregates that can be merged.
struct Peers {
  Block tables;  // A copy of the first member's tables, with every attribute that any member reads.
  Vec<Candidate> members;
};

Vec<ColumnId> grouped_columns(const Aggregate& aggregate) {
  Vec<ColumnId> columns = aggregate.keys;
  append(columns, aggregate.carried.list());
  return columns;
}

// Orders the sides of a column equality, so that `a = b` and `b = a` compare as the same predicate.
ScalarRef with_sides_in_order(Builder& build, ScalarRef predicate) {
  const auto equality = column_equality(predicate);
  const ScalarRef ordered = equality ? build.equate(equality->left, equality->right) : nullptr;
  return ordered != nullptr ? ordered : predicate;
}

Candidate restate(Builder& build, const Block& block, const Alignment& alignment) {
  Candidate candidate{block.grouping};
  for (const ColumnId key : grouped_columns(block.aggregate))
    candidate.keys.push_back(alignment.restate(build, std::ranges::find(block.keys, key, &Item::column)->value));
  for (const Item& call : block.aggregate.calls) candidate.calls.push_back(alignment.restate(build, call.value));
  for (const ScalarRef predicate : block.where)
    candidate.predicates.push_back(with_sides_in_order(build, alignment.restate(build, predicate)));
  return candidate;
}

bool differ_in_filters_only(Span<BlockMember> tables, const Candidate& a, const Candidate& b) {
  const auto is_filter = [&](ScalarRef predicate) {
    return !predicate->has(Features::has_subplan) && std::ranges::any_of(tables, [&](const BlockMember& table) {
      return predicate->columns.is_subset_of(table.columns());
    });
  };
  const auto adds_only_filters = [&](const Candidate& one, const Candidate& other) {
    return std::ranges::all_of(one.predicates,
                               [&](ScalarRef p) { return contains(other.predicates, p) || is_filter(p); });
  };
  return a.keys == b.keys && adds_only_filters(a, b) && adds_only_filters(b, a);
}

// Adds the block's aggregate to `peers` if it has the same tables and keys, and differs only in single-table filters.
bool try_to_add(Builder& build, Peers& peers, const Block& block) {
  const auto alignment = align_all_tables(build, block, peers.tables, [&](const Alignment& aligned) {
    Candidate candidate = restate(build, block, aligned);
    if (!peers.members.empty() && !differ_in_filters_only(aligned.members, peers.members[0], candidate)) return false;
    peers.members.push_back(std::move(candidate));
    return true;
  });
  if (alignment) peers.tables.members = alignment->members;
  return alignment.has_value();
}

void add_to_peers(Builder& build, Vec<Peers>& groups, Rel rel) {
  if (!rel->as<Aggregate>().is_plain() || rel->has(Features::fallible)) return;
  const Block block = gather_block(build, rel, Reach::inner_joins);
  const auto is_exact = [&](const Item& key) { return build.type(key.column).equal_is_identical; };
  if (!joins_only_tables(block) || !std::ranges::all_of(block.keys, is_exact)) return;
  for (Peers& peers : groups) {
    if (try_to_add(build, peers, block)) return;
  }
  const Rel copy = copy_tree(build, join_members(build, block.members, {})).rel;
  try_to_add(build, groups.emplace_back(Peers{gather_block(build, copy, Reach::inner_joins)}), block);
}

OnePass merge(Builder& build, const Peers& peers) {
  const auto is_common = [&](ScalarRef predicate) {
    return std::ranges::all_of(peers.members,
                               [&](const Candidate& member) { return contains(member.predicates, predicate); });
  };
  const Rel all_rows = join_members(build, peers.tables.members, {});
  Aggregate merged;
  Vec<Item> computed;
  for (const ScalarRef key : peers.members[0].keys) {
    const bool is_column =
        key->is(ScalarKind::column) && all_rows->columns.contains(key->column) && !contains(merged.keys, key->column);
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
  // The predicates are not conjoined first: a FALSE among one member's would absorb those that the others need.
  Vec<ScalarRef> where;
  std::ranges::copy_if(peers.members[0].predicates, std::back_inserter(where), is_common);
  where.push_back(build.any_of(filters));
  pass.merged = build.node(std::move(merged), {build.project(std::move(computed), build.filter(where, all_rows))});
  return pass;
}

}  // namespace

Vec<OnePass> group_for_one_pass(Builder& build, Span<Rel> aggregates) {
  constexpr std::size_t most_aggregates = 100;  // Each is compared with every set of peers so far.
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
