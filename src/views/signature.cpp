#include "views/signature.h"

#include <algorithm>

#include "algebra/aggregate_call.h"
#include "algebra/prover.h"
#include "base/interrupt.h"
#include "ir/predicate.h"

namespace optimizer::views {
namespace {

bool is_subset(const Tokens& part, const Tokens& whole) { return (part & ~whole).none(); }

std::uint16_t column_token(ObjectId table, int attribute) {
  constexpr std::size_t spacing = 131;  // Keeps the columns of tables with neighbouring ids apart.
  return (table * spacing + attribute) % Tokens().size();
}

Tokens column_tokens(Span<BlockMember> members, const ColumnSet& columns) {
  Tokens tokens;
  for (const BlockMember& member : members) {
    if (member.scan == nullptr) continue;
    for (const auto& [column, number] : member.scan->attributes) {
      if (columns.contains(column)) tokens.set(column_token(member.scan->table->id, number));
    }
  }
  return tokens;
}

Tokens constant_tokens(Builder& build, ScalarRef scalar) {
  check_interrupts();
  Tokens tokens;
  if (scalar->is(ScalarKind::constant)) tokens.set(build.catalog().prover().digest(scalar) % tokens.size());
  for (const ScalarRef arg : scalar->args) tokens |= constant_tokens(build, arg);
  return tokens;
}

// The columns that a block reads outside aggregate calls.
ColumnSet plain_columns(const Block& block) {
  ColumnSet columns;
  for (const ScalarRef predicate : block.where) columns |= predicate->columns;
  for (const BlockMember& member : block.members) columns |= member.on->columns;
  for (const Item& output : block.outputs) {
    if (!has_aggregate(output.value)) columns |= output.value->columns;
  }
  return columns;
}

// The columns that are arguments of a function, outside aggregate calls.
ColumnSet columns_in_calls(ScalarRef scalar) {
  check_interrupts();
  if (scalar->is(ScalarKind::aggregate)) return {};
  ColumnSet columns = scalar->is(ScalarKind::call) && !scalar->function->in_list && !has_aggregate(scalar)
                          ? scalar->columns
                          : ColumnSet();
  for (const ScalarRef arg : scalar->args) columns |= columns_in_calls(arg);
  return columns;
}

std::size_t mentions(const Signature& view, ObjectId table) {
  return std::ranges::count(view.tables(), table, &Signature::TableEntry::id);
}

}  // namespace

const char* unmatchable_part(const Block& view) {
  if (view.is_grouped() && !view.aggregate.grouping_sets.empty()) return "it has grouping sets";
  if (view.members.size() > Signature::most_tables) return "it joins more than 16 tables";
  for (const BlockMember& member : view.members) {
    if (const auto* scan = member.rel->try_as<Scan>(); scan != nullptr && !scan->table->is_whole)
      return "it reads a table with ONLY or TABLESAMPLE";
    if (member.scan == nullptr) return "it does more than filter, join and group tables";
    for (const Attribute& attribute : member.scan->attributes) {
      if (attribute.number <= 0) return "it reads a system column or a whole row";
    }
  }
  return nullptr;
}

Signature sign(Builder& build, const Block& view, Vec<ScalarRef>& constants) {
  Signature signature{.is_grouped = view.is_grouped(), .is_finished = !view.having.empty()};
  for (const BlockMember& member : view.members)
    signature.table_entries[signature.table_count++] = {member.scan->table->id, member.kind == JoinKind::left};
  signature.plain = column_tokens(view.members, plain_columns(view));
  for (const Item& output : view.outputs) {
    signature.computed |= column_tokens(view.members, columns_in_calls(output.value));
    signature.aggregated |= constant_tokens(build, output.value) | column_tokens(view.members, output.value->columns);
    signature.is_finished |= !output.value->is(ScalarKind::aggregate) && has_aggregate(output.value);
  }
  for (const ScalarRef predicate : conjuncts(build.all_of(view.where))) {
    signature.computed |= column_tokens(view.members, columns_in_calls(predicate));
    const auto bound = as_bound(predicate);
    if (!bound) {
      // An OR, an IS NOT NULL or a `<>` can be implied by predicates that do not mention its constants.
      if (!predicate->is(ScalarKind::or_of) && !predicate->is(ScalarKind::is_not_null) &&
          (predicate->function == nullptr || !predicate->function->is_inequality))
        signature.demanded |= constant_tokens(build, predicate);
    } else if (signature.bound_count < Signature::most_bounds && !predicate->columns.empty()) {
      const Tokens column = column_tokens(view.members, {predicate->columns.first()});
      Signature::BoundEntry entry{0, bound->column.has_value(), bound->range};
      while (!column.test(entry.column)) ++entry.column;
      constants.push_back(std::exchange(entry.range.constant, nullptr));
      signature.bound_entries[signature.bound_count++] = entry;
      signature.demanded |= constant_tokens(build, bound->subject);
    }
  }
  return signature;
}

bool computes_from(const Signature& view, ObjectId table, int attribute) {
  return view.computed.test(column_token(table, attribute));
}

SignatureFilter::SignatureFilter(Builder& build, const Block& query, const Premises& premises)
    : build_(build), is_grouped_(query.is_grouped()) {
  ColumnSet aggregated;
  for (const Item& call : query.aggregate.calls) {
    const Measure measure = as_measure(build, call.value);
    // `count(x)` may be computed from `count(*)`, so the view need not store its argument.
    if (measure.argument == nullptr || measure.name == AggregateName::count) continue;
    aggregated |= measure.argument->columns;
    arguments_.push_back(
        {column_tokens(query.members, measure.argument->columns), constant_tokens(build, measure.argument)});
  }
  const ColumnSet plain = plain_columns(query);
  for (const BlockMember& member : query.members) {
    if (member.scan == nullptr) continue;
    needs_.push_back({member.scan->table->id, column_tokens({member}, plain), column_tokens({member}, aggregated)});
    trusts_a_key_ |= std::ranges::any_of(member.scan->table->foreign_keys, &ForeignKey::is_trusted);
  }
  for (const ScalarRef predicate : query.where) tested_ |= constant_tokens(build, predicate);
  for (const Bound& bound : premises.bounds()) {
    ColumnSet columns;
    for (const ColumnId column : bound.subject->columns) columns |= premises.equivalents(column);
    bounds_.push_back({column_tokens(query.members, columns), bound.range});
  }
}

std::size_t SignatureFilter::mentions(ObjectId table) const { return std::ranges::count(needs_, table, &Needs::table); }

RuleSet SignatureFilter::rule_set(const Signature& view) const {
  for (const Signature::TableEntry& table : view.tables()) {
    if (views::mentions(view, table.id) > mentions(table.id)) return RuleSet::extra_tables;
  }
  return view.table_count == 1 ? RuleSet::one_table : RuleSet::several_tables;
}

SignatureFilter::Result SignatureFilter::test(const Signature& view,
                                              FunctionRef<ScalarRef(std::size_t)> constant) const {
  if (const auto refusal = test_tables(view)) return {refusal};
  if (!is_subset(view.demanded, tested_)) return {Refusal::missing_rows};
  Result result{test_columns(view)};
  for (std::size_t i = 0; !result.refusal && i < view.bound_count; ++i) {
    auto [column, on_column, range] = view.bound_entries[i];
    range.constant = constant(i);
    if (confines(column, range)) continue;
    if (!on_column || !range.is_open() || confines(column, range.complement())) return {Refusal::missing_rows};
    result.is_partial = true;
  }
  return result;
}

std::optional<Refusal> SignatureFilter::test_tables(const Signature& view) const {
  for (const Signature::TableEntry& table : view.tables()) {
    if (!table.is_left && !trusts_a_key_ && mentions(table.id) == 0) return Refusal::lossy_join;
  }
  if (view.is_grouped && !is_grouped_) return Refusal::grouped;
  return std::nullopt;
}

std::optional<Refusal> SignatureFilter::test_columns(const Signature& view) const {
  const Tokens all = view.plain | view.aggregated;
  Tokens covered;
  for (const Needs& needs : needs_) {
    // If the query mentions the table more often than the view, it is not yet known which mention the view covers.
    if (views::mentions(view, needs.table) < mentions(needs.table)) continue;
    if (!is_subset(needs.plain, view.plain)) return Refusal::missing_column;
    covered |= needs.aggregated;
  }
  if (!is_subset(covered, all)) return view.is_grouped ? Refusal::missing_aggregate : Refusal::missing_column;
  for (const Argument& argument : arguments_) {
    const bool must_be_stored = view.is_grouped && !is_subset(argument.columns & covered, view.plain);
    if (must_be_stored && !is_subset(argument.constants, view.aggregated)) return Refusal::missing_aggregate;
  }
  return std::nullopt;
}

// Whether the query bounds the column with this token to within the range.
bool SignatureFilter::confines(std::size_t column, const Range& range) const {
  return std::ranges::any_of(bounds_, [&](const TokenBound& bound) {
    return bound.columns.test(column) && is_within(build_, bound.range, range);
  });
}

}  // namespace optimizer::views
