#include "views/substitute.h"

#include <algorithm>

#include "algebra/calendar.h"
#include "ir/predicate.h"
#include "ir/properties.h"
#include "views/remainder.h"
#include "views/stored_aggregates.h"

namespace optimizer::views {
namespace {

// Builds the substitute under one alignment, by adding compensating operators to the view's scan. Each step returns
// false or null if the view lacks a column or an aggregate that the step needs.
class Compensator : MatchContext {
 public:
  Compensator(const MatchContext& context, const OfferedView& offered, const AlignedView& aligned, ScalarRef remainder)
      : MatchContext(context),
        offered_(offered),
        view_(offered.definition),
        aligned_(aligned),
        stored_(offered.source.new_columns(offered.view, view_.outputs)),
        columns_(build, aligned, view_.is_grouped(), stored_, compensations_),
        remainder_{aligned.tables, {}, {}, view_.is_grouped()},
        remainder_test_(remainder) {}

  std::variant<Substitute, Refusal> run() {
    if (!apply_policies()) return Refusal::policies;
    if (!filter_view() || !prepare_further_joins()) return Refusal::missing_column;
    Rel result = nullptr;
    if (!query.is_grouped()) {
      result = single_rows();
    } else if (!view_.is_grouped()) {
      result = group_rows();
    } else {
      result = has_same_groups() ? same_groups() : nullptr;
      if (result == nullptr && !aligned_.having.empty()) return Refusal::finished_groups;
      if (result == nullptr && !query.continues_above_grouping) result = roll_up();
    }
    if (result == nullptr) return refusal_;
    return Substitute{result, table_, compensations_};
  }

 private:
  // A policy is tested on the view's rows, if each of those has one value for every column that the policy reads. Not
  // so for the nullable side of a left join, where a hidden row turns into nulls instead of removing its partner.
  bool apply_policies() {
    for (const BlockMember& member : aligned_.tables) {
      const Table* table = member.scan->table;
      if (table->is_whole) continue;
      if (member.kind != JoinKind::inner) return false;
      compensations_.add(Compensations::policy);
      AppliedPolicy& policy = policies_.emplace_back(AppliedPolicy{table});
      for (const int number : table->policy_attributes) {
        const auto attribute = std::ranges::find(member.scan->attributes, number, &Attribute::number);
        if (attribute == member.scan->attributes.end()) return false;
        const ScalarRef value = build.column(attribute->column);
        const ScalarRef stored = columns_.row_value(value);
        if (stored == nullptr) return false;
        policy.numbers.push_back(static_cast<int>(index_of(stored_, stored->column)) + 1);
        if (contains(table->policy_constants, number)) fixed_by_policies_.push_back(premises.canonical(value));
      }
    }
    return true;
  }

  // Sorts the query's predicates into those that read further tables, those that the view already guarantees, and the
  // rest, which become filters on the view.
  bool filter_view() {
    ColumnSet others;
    for (const BlockMember& member : query.members) {
      if (contains(aligned_.paired, &member)) continue;
      further_.push_back(member);
      others |= member.columns();
    }
    for (const ColumnSet& never_null : aligned_.markers) {
      compensations_.add(Compensations::inner_join);
      filters_.push_back(columns_.marker(never_null));
    }
    for (const ScalarRef predicate : query.where) {
      (predicate->columns.intersects(others) ? further_where_ : remainder_.where).push_back(predicate);
      if (predicate->columns.intersects(others) || columns_.premises().imply(predicate)) continue;
      const ScalarRef filter = columns_.predicate(predicate);
      if (filter != nullptr)
        compensations_.add(narrows_range(predicate) ? Compensations::range : Compensations::filter);
      filters_.push_back(filter != nullptr ? filter : whole_buckets_within(predicate));
    }
    if (remainder_test_ != nullptr) add_remainder_part(remainder_test_, Compensations::union_with_tables);
    columns_.take_uses();
    return !contains(filters_, nullptr);
  }

  // For a bound on a time that the view has truncated: the test for the buckets that lie wholly within the bound. The
  // ragged end becomes a part of the remainder. Such a part tests the bucket itself, and must not be split again.
  ScalarRef whole_buckets_within(ScalarRef bound) {
    std::optional<BucketSplit> finest;
    for (const ScalarRef key : view_.is_grouped() ? aligned_.keys : aligned_.outputs) {
      const auto split = build.catalog().calendar().split(build, bound, key);
      if (!split) continue;
      if (std::ranges::any_of(query.where, [&](ScalarRef predicate) { return contains(predicate->args, key); }))
        return nullptr;
      if (contains(aligned_.outputs, key) && (!finest || split->width < finest->width)) finest = split;
    }
    if (!finest) return nullptr;
    add_remainder_part(finest->ragged, Compensations::ragged_ends);
    whole_buckets_.push_back(finest->whole);
    return columns_.predicate(finest->whole);
  }

  // Each part leaves out the ragged ends that earlier parts have.
  void add_remainder_part(ScalarRef test, Compensations::Bit compensation) {
    compensations_.add(compensation);
    remainder_.parts.push_back(build.all_of({test, build.all_of(whole_buckets_)}));
  }

  // Whether the predicate bounds a value that the view bounds too. This only decides which compensation is reported.
  bool narrows_range(ScalarRef predicate) const {
    const auto bound = as_bound(predicate);
    return bound && std::ranges::count(columns_.premises().bounds(), bound->subject, &Bound::subject) > 0;
  }

  // Restates the join conditions and lateral references of the further tables over the view's columns.
  bool prepare_further_joins() {
    ColumnSet read_laterally;
    for (BlockMember& member : further_) {
      compensations_.add(Compensations::further_join);
      Vec<ScalarRef> on = to_vec(conjuncts(member.on));
      if (!express_predicates(on)) return false;
      member.on = build.all_of(on);
      if (member.scan == nullptr) read_laterally |= member.rel->outer;
    }
    for (const ColumnId column : read_laterally& aligned_.covered) {
      lateral_.push_back({column, columns_.row_value(build.column(column))});
      if (lateral_.back().value == nullptr) return false;
    }
    return express_predicates(further_where_);
  }

  bool express_predicates(Vec<ScalarRef>& predicates) {
    for (ScalarRef& predicate : predicates) predicate = columns_.predicate(predicate);
    return !contains(predicates, nullptr);
  }

  // Restates the items over the view's columns. Leaves out those that a further table or a lateral reference already
  // defines. Empty if one cannot be restated.
  std::optional<Vec<Item>> express_items(Span<Item> items, FunctionRef<ScalarRef(ScalarRef)> express) const {
    Vec<Item> expressed;
    for (const auto& [column, value] : items) {
      if (std::ranges::count(lateral_, column, &Item::column) > 0) continue;
      const ScalarRef result = express(value);
      if (result == nullptr) return std::nullopt;
      if (result != build.column(column)) expressed.push_back({column, result});
    }
    return expressed;
  }

  // The filtered view, united with the remainder. Call this last: the remainder has to compute exactly the view's
  // columns that the other steps have used.
  Rel covered_rows(bool needs_nonempty_groups) {
    const StoredRows stored = offered_.source.rows(offered_.view, stored_, policies_);
    table_ = stored.table;
    const Rel rows = build.filter(filters_, stored.rel);
    if (remainder_.parts.empty()) return rows;
    const Vec<Item> uses = columns_.take_uses();
    // If only aggregates are used, the remainder has no grouping keys, and returns a row even for an empty input.
    const auto is_call = [](const Item& use) { return use.value->is(ScalarKind::aggregate); };
    if (needs_nonempty_groups && std::ranges::all_of(uses, is_call)) return nullptr;
    // The query may imply the view's join predicates only through further tables, which the remainder does not read, so
    // the remainder tests them itself.
    for (const ScalarRef predicate : aligned_.required) {
      if (contains(remainder_.where, predicate) || !premises.imply(predicate)) continue;
      // `x > 5` implies the view's `f(x) OR x > 5`, but the query must not run a function that it never called.
      if (predicate->has(Features::fallible)) return nullptr;
      remainder_.where.push_back(predicate);
    }
    return with_remainder(build, rows, uses, remainder_);
  }

  // The covered rows, joined with the further tables, under a projection of `items`.
  Rel joined_rows(Vec<Item> items, bool needs_nonempty_groups = false) {
    const Rel rows = covered_rows(needs_nonempty_groups);
    if (rows == nullptr) return nullptr;
    further_.insert(further_.begin(), {build.project(lateral_, rows), JoinKind::inner, build.boolean(true)});
    return build.project(std::move(items), join_members(build, further_, further_where_));
  }

  // Neither the query nor the view is grouped.
  Rel single_rows() {
    auto outputs = express_items(query.outputs, [&](ScalarRef value) { return columns_.row_value(value); });
    return outputs ? joined_rows(std::move(*outputs)) : nullptr;
  }

  std::optional<Vec<Item>> keys() {
    return express_items(query.keys, [&](ScalarRef value) { return columns_.key_value(value); });
  }

  // Only the query is grouped, so its Aggregate runs over the view's rows.
  Rel group_rows() {
    const Aggregate& original = query.aggregate;
    Aggregate aggregate{original.keys, original.carried, original.calls, original.grouping_sets};
    for (Item& call : aggregate.calls) {
      if (is_grouping_call(call.value)) continue;
      Vec<ScalarRef> args = to_vec(call.value->args);
      for (ScalarRef& arg : args) arg = columns_.row_value(arg);
      if (contains(args, nullptr)) return nullptr;
      call.value = build.with_args(call.value, args);
    }
    auto items = keys();
    const Rel rows = items ? joined_rows(std::move(*items)) : nullptr;
    return rows != nullptr ? build.node(std::move(aggregate), {rows}) : nullptr;
  }

  // Whether each group of the query is exactly one row of the view.
  bool has_same_groups() {
    if (!further_.empty() || remainder_test_ != nullptr || !query.aggregate.grouping_sets.empty()) return false;
    // An aggregate without keys returns its one row even for no input, so a filter must not remove the view's row.
    if (query.keys.empty() || aligned_.keys.empty())
      return query.keys.empty() && aligned_.keys.empty() && filters_.empty() && policies_.empty();
    // A ragged end has whole groups of the view, which the remainder can form only by keys that are exact.
    const auto is_exact = [](ScalarRef key) { return key->type->equal_is_identical; };
    if (!remainder_.parts.empty() && !(aligned_.having.empty() && std::ranges::all_of(aligned_.keys, is_exact)))
      return false;
    Vec<ScalarRef> own = fixed_by_policies_;
    for (const ColumnId column : equated_columns(build.all_of(query.where), aligned_.covered))
      own.push_back(premises.canonical(build.column(column)));
    for (const Item& key : query.keys) own.push_back(premises.canonical(key.value));
    const ColumnSet determined = query.grouping->input()->properties().closure(columns_of(query.keys));
    const auto is_determined = [&](ScalarRef key) {
      const auto is_finer = [&](ScalarRef bucket) {
        return build.catalog().calendar().from_bucket(build, key, bucket, bucket) != nullptr;
      };
      return contains(own, premises.canonical(key)) || premises.imply_constant(key) ||
             (key->is(ScalarKind::column) && determined.contains(key->column)) || std::ranges::any_of(own, is_finer);
    };
    return std::ranges::all_of(aligned_.keys, is_determined) && own_keys_are_coarser();
  }

  bool own_keys_are_coarser() {
    return std::ranges::all_of(query.keys, [&](const Item& key) {
      return columns_.key_value(key.value) != nullptr ||
             (remainder_.parts.empty() && contains(aligned_.keys, key.value));
    });
  }

  // Both have the same groups, so nothing is aggregated again.
  Rel same_groups() {
    const Premises own_having(build, query.having);
    if (!own_having.imply(build.all_of(aligned_.having))) return nullptr;
    Vec<ScalarRef> having = query.having;
    std::erase_if(having, [&](ScalarRef predicate) { return contains(aligned_.having, predicate); });
    for (ScalarRef& predicate : having) predicate = columns_.group_value(predicate);
    auto outputs = express_items(query.outputs, [&](ScalarRef value) { return columns_.group_value(value); });
    if (!outputs || contains(having, nullptr)) return nullptr;
    const Rel rows = covered_rows(/*needs_nonempty_groups=*/true);
    return rows != nullptr ? build.project(std::move(*outputs), build.filter(having, rows)) : nullptr;
  }

  // The view's groups are finer than the query's, and are aggregated again.
  Rel roll_up() {
    auto items = keys();
    if (!items) return nullptr;
    refusal_ = Refusal::missing_aggregate;
    compensations_.add(Compensations::roll_up);
    RollUp upper(build, query.aggregate);
    StoredAggregates stored(build, columns_, premises, compensations_);
    for (const Item& call : query.aggregate.calls) {
      if (!stored.add_to(upper, call)) return nullptr;
    }
    // A view without keys has one row even if its tables are empty, and that row must not pass for a group.
    const bool needs_nonempty_groups = !query.keys.empty() || stored.reads_keys();
    if (needs_nonempty_groups && aligned_.keys.empty()) return nullptr;
    const Rel rows = joined_rows(std::move(*items), needs_nonempty_groups);
    return rows != nullptr ? upper.over(rows) : nullptr;
  }

  const OfferedView& offered_;
  const Block& view_;
  const AlignedView& aligned_;
  Vec<ColumnId> stored_;
  Compensations compensations_;
  ViewColumns columns_;
  Refusal refusal_ = Refusal::missing_column;

  const Table* table_ = nullptr;
  Vec<AppliedPolicy> policies_;
  Vec<ScalarRef> fixed_by_policies_;
  Vec<ScalarRef> filters_;
  Vec<ScalarRef> whole_buckets_;  // The tests that leave out the ragged ends so far, over the query's columns.
  Remainder remainder_;
  ScalarRef remainder_test_;  // Selects the rows that the view's own WHERE has left out. Null if the query needs none.
  Vec<BlockMember> further_;  // The members of the query that the view does not cover.
  Vec<ScalarRef> further_where_;
  Vec<Item> lateral_;  // The covered columns that a further member reads laterally, over the view's columns.
};

std::variant<Substitute, Refusal> substitute_aligned(const MatchContext& context, const OfferedView& offered,
                                                     const Alignment& alignment) {
  const auto outcome = restate_view(context.build, offered.definition, context.query, context.premises, alignment);
  if (const auto* refusal = std::get_if<Refusal>(&outcome)) return *refusal;
  const auto& aligned = std::get<AlignedView>(outcome);
  Vec<ScalarRef> unproven = aligned.required;
  std::erase_if(unproven, [&](ScalarRef predicate) { return context.premises.imply(predicate); });
  const ScalarRef remainder = remainder_test(context.build, unproven, context.premises);
  if (!unproven.empty() && remainder == nullptr) return Refusal::missing_rows;
  return Compensator(context, offered, aligned, remainder).run();
}

}  // namespace

std::variant<Substitute, Refusal> substitute_view(const MatchContext& context, const OfferedView& offered) {
  const Block& view = offered.definition;
  if (view.is_grouped() && !context.query.is_grouped()) return Refusal::grouped;
  if (!view.is_grouped() && context.query.continues_above_grouping) return Refusal::other_tables;
  std::variant<Substitute, Refusal> best = Refusal::other_tables;
  align_common_tables(context.build, view, context.query, [&](const Alignment& alignment) {
    const auto outcome = substitute_aligned(context, offered, alignment);
    const auto* refusal = std::get_if<Refusal>(&outcome);
    if (refusal == nullptr || *refusal > std::get<Refusal>(best)) best = outcome;
    return refusal == nullptr;
  });
  return best;
}

}  // namespace optimizer::views
