// The change of a join follows from its being linear in each table (Blakeley, Larson and Tompa, "Efficiently Updating
// Materialized Views", 1986). With ΔA for the changes of A, and A for its present rows:
//
//   Δ(A ⋈ B) = ΔA ⋈ B  +  (A - ΔA) ⋈ ΔB
//
// Rows carry weights, which a join multiplies, so `A - ΔA` is a UNION ALL in which the changes have their signs
// reversed. A left join is linear in its preserved side. For its nullable side it also has a row of nulls to add or
// remove, where the number of a row's matches has become zero or has ceased to be.
#include "pg/live/queries.h"

#include "ir/rewrite.h"
#include "pg/catalog/calculator.h"
#include "pg/views/named_rows.h"

extern "C" {
#include "utils/fmgroids.h"
}

namespace pg::live {
namespace {

using ir::BlockMember;
using ir::JoinKind;

// Which rows of a member take part in one term of the sum.
enum class Part : std::uint8_t { present, past, changes, changed_nulls };

// A relation with the columns of a member, and the weight of each of its rows.
struct Weighted {
  Rel rel;
  ScalarRef weight;
};

class DeltaBuilder {
 public:
  DeltaBuilder(Statement& statement, const Model& model, Span<double> changes)
      : statement_(statement),
        build_(statement.build),
        calculator_(statement.catalog, build_),
        model_(model),
        changes_(changes) {
    // An inner join commutes with a left join that it does not read, and the block tests its predicates afterwards.
    for (const JoinKind kind : {JoinKind::inner, JoinKind::left}) {
      for (const BlockMember& member : model.block.members) {
        if (member.kind == kind) order_.push_back(&member);
      }
    }
  }

  Rel finish() {
    Vec<ir::Item> values;
    for (const ir::Item& key : model_.keys) values.push_back(key);
    for (const State& state : model_.states) values.push_back(build_.new_item(state.argument, "argument"));
    values.push_back(build_.new_item(number(1), "weight"));
    Vec<ColumnId> columns;
    Vec<ColumnId> results;
    for (const ir::Item& value : values) results.push_back(build_.new_column_like(columns.emplace_back(value.column)));

    ir::UnionBuilder sum(build_, results);
    for (const BlockMember* changed : order_) {
      for (const Part part : {Part::changes, Part::changed_nulls}) {
        if (!has_changes(*changed) || (part == Part::changed_nulls && changed->kind != JoinKind::left)) continue;
        const Weighted rows = term(*changed, part);
        values.back().value = rows.weight;
        sum.add_copy(build_.project(values, rows.rel), columns);
      }
    }
    return build_.node(ir::Output{results}, {sum.finish()});
  }

 private:
  std::size_t position(const BlockMember& member) const { return &member - model_.block.members.data(); }
  bool has_changes(const BlockMember& member) const { return changes_[position(member)] > 0; }
  ScalarRef number(int value) const { return calculator_.constant(INT4OID, Int32GetDatum(value)); }
  ScalarRef always() const { return build_.boolean(true); }

  // The members before the changed one are as they were, and those after it as they are.
  Weighted term(const BlockMember& changed, Part part) {
    Weighted rows{build_.one_row(), number(1)};
    bool is_before = true;
    for (const BlockMember* member : order_) {
      is_before &= member != &changed;
      const Part own = member == &changed ? part : is_before && has_changes(*member) ? Part::past : Part::present;
      const Weighted joined = join(rows.rel, *member, own);
      rows = {joined.rel,
              joined.weight == number(1) ? rows.weight : calculator_.call(F_INT4MUL, {rows.weight, joined.weight})};
    }
    return {build_.filter(model_.block.where, rows.rel), rows.weight};
  }

  Weighted join(Rel left, const BlockMember& member, Part part) {
    if (part == Part::present) return {build_.join(member.kind, member.on, left, member.input(build_)), number(1)};
    if (part == Part::changes) {
      const Weighted changes = changes_of(member);
      return {build_.join(JoinKind::inner, member.on, left, changes.rel), changes.weight};
    }
    if (part == Part::past) {
      const Weighted past = past_matches(member);
      return {build_.join(JoinKind::inner, always(), left, past.rel), past.weight};
    }
    const ir::Copy changes = ir::copy_tree(build_, changes_of(member).rel);
    const Rel touched =
        build_.join(JoinKind::semi, ir::substitute(build_, member.on, changes.renamed), left, changes.rel);
    const Matches matches = count_matches(touched, member);
    return {with_nulls(member, matches.rel),
            calculator_.call(F_INT4MI, {calculator_.choose(matches.are_none, number(1), number(0)),
                                        calculator_.choose(matches.were_none, number(1), number(0))})};
  }

  Weighted changes_of(const BlockMember& member) {
    const Vec<ColumnId> columns = weighted_columns(statement_, member);
    const std::size_t i = position(member);
    return {scan_named_rows(statement_, changes_name(i), "changes", columns, changes_[i]),
            build_.column(columns.back())};
  }

  // The rows that the member had before its changes. For a left join, those that matched the row to their left, or the
  // row of nulls if none did.
  Weighted past_matches(const BlockMember& member) {
    const Vec<ColumnId> columns = weighted_columns(statement_, member);
    const ColumnId weight = columns.back();
    ir::UnionBuilder past(build_, columns);
    const auto add = [&](Rel rows, ScalarRef value) {
      past.add_copy(build_.project({{weight, value}}, rows), columns);
    };
    const Weighted changes = changes_of(member);
    add(build_.filter(member.on, member.input(build_)), number(1));
    add(build_.filter(member.on, changes.rel), calculator_.call(F_INT4UM, {changes.weight}));
    if (member.kind == JoinKind::left) {
      const Matches matches = count_matches(build_.one_row(), member);
      add(with_nulls(member, build_.filter(matches.were_none, matches.rel)), number(1));
    }
    return {past.finish(), build_.column(weight)};
  }

  struct Matches {
    Rel rel;
    ScalarRef are_none;
    ScalarRef were_none;
  };

  // Tells for each row of `left` whether it has a match in the member, and whether it had one before the changes. It
  // had if it has more matches than there are changes, so counting stops there.
  Matches count_matches(Rel left, const BlockMember& member) {
    const auto total = [&](Rel rows, ScalarRef call) {
      const ir::Item result = build_.new_item(call, "matches");
      const ir::Copy copy = ir::copy_tree(build_, build_.node(ir::Aggregate{.calls = {result}}, {rows}));
      left = build_.join(JoinKind::inner, always(), left, copy.rel);
      return build_.column(copy.of(result.column));
    };
    const Weighted changes = changes_of(member);
    const ScalarRef enough = build_.bigint(static_cast<int64>(changes_[position(member)]) + 1);
    const Rel counted = build_.node(ir::Limit{.count = enough}, {build_.filter(member.on, member.input(build_))});
    const ScalarRef present = total(counted, build_.builtin(ir::Builtin::count_rows, {}));
    const ScalarRef gained =
        total(build_.filter(member.on, changes.rel), build_.builtin(ir::Builtin::sum, {changes.weight}));
    return {left, calculator_.compare(present, ir::Comparison::equal, build_.bigint(0)),
            calculator_.compare(present, ir::Comparison::equal,
                                build_.builtin(ir::Builtin::coalesce, {gained, build_.bigint(0)}))};
  }

  Rel with_nulls(const BlockMember& member, Rel rows) {
    Vec<ir::Item> nulls;
    for (const ColumnId column : member.columns()) nulls.push_back({column, build_.null(&build_.type(column))});
    return build_.project(std::move(nulls), rows);
  }

  Statement& statement_;
  ir::Builder& build_;
  Calculator calculator_;
  const Model& model_;
  Span<double> changes_;
  Vec<const BlockMember*> order_;
};

Rel joined_rows(ir::Builder& build, const Model& model, ScalarRef restriction) {
  return build.project(model.keys,
                       build.filter(restriction, ir::join_members(build, model.block.members, model.block.where)));
}

Rel grouped(ir::Builder& build, ir::Aggregate aggregate, Rel rows) {
  Vec<ColumnId> columns = aggregate.keys;
  for (const ir::Item& call : aggregate.calls) columns.push_back(call.column);
  return build.node(ir::Output{columns}, {build.node(std::move(aggregate), {rows})});
}

ir::Aggregate by_keys(const Model& model) {
  ir::Aggregate aggregate;
  for (const ir::Item& key : model.keys) aggregate.keys.push_back(key.column);
  return aggregate;
}

}  // namespace

Vec<ColumnId> weighted_columns(Statement& statement, const BlockMember& member) {
  Vec<ColumnId> columns;
  for (const ir::Attribute& attribute : member.scan->attributes) columns.push_back(attribute.column);
  columns.push_back(statement.build.new_column({statement.catalog.type(INT4OID), "weight"}));
  return columns;
}

Rel delta_query(Statement& statement, const Model& model, Span<double> changes) {
  return DeltaBuilder(statement, model, changes).finish();
}

// The past rows of a left join's member are four correlated scans, each of which the search tries to unnest.
double delta_query_size(const Model& model, Span<double> changes) {
  constexpr double scans_for_past_left_join = 12;
  double size = 0;
  auto scans_per_term = static_cast<double>(changes.size());
  for (std::size_t i = 0; i < changes.size(); ++i) {
    if (changes[i] == 0) continue;
    const bool is_left = model.block.members[i].kind == JoinKind::left;
    size += (is_left ? 2 : 1) * scans_per_term;
    scans_per_term += is_left ? scans_for_past_left_join : 1;
  }
  return size;
}

Rel states_query(Statement& statement, const Model& model, ScalarRef restriction) {
  ir::Builder& build = statement.build;
  const Rel rows = joined_rows(build, model, restriction);
  if (!model.is_grouped()) return build.node(ir::Output{model.columns()}, {rows});
  ir::Aggregate aggregate = by_keys(model);
  for (const State& state : model.states) aggregate.calls.push_back({state.column, state.call});
  return grouped(build, std::move(aggregate), rows);
}

Rel tally_query(Statement& statement, const Model& model, const State& state) {
  ir::Builder& build = statement.build;
  const ir::Item value = build.new_item(state.argument, "value");
  ir::Aggregate aggregate = by_keys(model);
  aggregate.keys.push_back(value.column);
  aggregate.calls.push_back(build.new_item(build.builtin(ir::Builtin::count_rows, {}), "rows"));
  const Rel rows = build.project({value}, joined_rows(build, model, build.boolean(true)));
  return grouped(build, std::move(aggregate), build.filter(build.is_not_null(build.column(value.column)), rows));
}

}  // namespace pg::live
