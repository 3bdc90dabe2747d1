// Estimates the statistics of each operator's columns.
#include <algorithm>
#include <cmath>

#include "base/interrupt.h"
#include "ir/predicate.h"
#include "ir/properties.h"
#include "ir/rewrite.h"
#include "stats/estimator.h"

namespace optimizer {
namespace {

template <class Range>
auto* find_column_in(const Range& items, ColumnId column) {
  const auto found = std::ranges::find(items, column, &Range::value_type::column);
  return found == items.end() ? nullptr : &*found;
}

ColumnStats with_distinct(double distinct, Rel source) {
  return {.distinct = distinct, .domain = distinct, .source = source};
}

}  // namespace

struct Estimator::ColumnOf {
  Estimator& self;
  Rel rel;
  ColumnId id;

  // The estimates for a column that this operator produces.
  ColumnStats made_here(double distinct) const { return with_distinct(distinct, rel); }
  ColumnStats made_here() const { return made_here(self.costs().estimates.unknown_distinct); }

  // These operators keep the estimates of an input's column. A column that they produce is assumed to be unique.
  ColumnStats operator()(
      const OneOf<Generate, Values, With, ProjectSet, Narrow, Sort, RecursiveUnion, Output> auto&) const {
    for (const Rel input : rel->inputs) {
      if (input->columns.contains(id)) return self.column(input, id);
    }
    return made_here(self.rows(rel));
  }

  // The selectivity of a scan's conjuncts on one column. The server's estimate of the scan usually includes it.
  double own_selectivity(const Attribute& attribute, ScalarRef predicate) const {
    const Span<FilterPart> parts = self.stored_estimate(rel).parts;
    const auto known = std::ranges::find(parts, attribute.number, &FilterPart::attribute);
    if (known != parts.end() && !predicate->columns.intersects(rel->outer)) return known->selectivity;
    return self.statistics_.selectivity(*rel->as<Scan>().table, predicate, {attribute});
  }

  ColumnStats operator()(const Scan& scan) const {
    const Attribute* attribute = find_column_in(scan.attributes, id);
    if (attribute == nullptr) return made_here(self.rows(rel));
    const Rel plain = self.uncorrelated(rel);
    const StoredStatistics stored = self.statistics_.column(plain->as<Scan>(), *attribute);
    ColumnStats stats{stored.distinct, stored.distinct, stored.null_fraction, rel, scan.table, attribute->number};
    stats.origin = rel;
    stats.definition = self.build_.column(id);
    stats.is_stored_in_order = stored.is_stored_in_order;
    if (!scan.filter->columns.contains(id) || plain == rel) stats.scan = plain;
    if (scan.filter->is(ScalarKind::true_value) && scan.table->is_whole) return stats;

    // Conjuncts on the column itself shrink its domain. The others remove rows at random, and so only some values.
    double rows = std::max(stored.rows, self.rows(rel));
    const ColumnSet others = columns_of(scan.attributes) - ColumnSet{id};
    const Split own = split_conjuncts(
        scan.filter, [&](ScalarRef c) { return c->columns.contains(id) && !c->columns.intersects(others); });
    Tenants& tenants = self.scans_.tenants();
    const FixedColumn* fixed = tenants.fixed(plain, attribute->number);
    if (fixed != nullptr && fixed->by_policy && own.chosen.empty()) {
      stats.domain = fixed->is_one_value ? 1 : std::max(1.0, stats.domain * fixed->selectivity);
      rows = std::max(1.0, rows * fixed->selectivity);
    } else if (!own.chosen.empty()) {
      const ScalarRef predicate = self.build_.all_of(own.chosen);
      double kept = self.rows(rel) / rows;
      if (!own.rest.empty() || !scan.table->is_whole) kept = std::max(kept, own_selectivity(*attribute, predicate));
      stats.domain = equated_columns(predicate, {id}).empty() ? std::max(1.0, stats.domain * kept) : 1;
      if (rejects_nulls(predicate, {id})) stats.null_fraction = 0;
      rows = std::max(1.0, rows * kept);
    }
    // A filter on a tenant does not remove rows at random: it keeps all the rows of some identifiers.
    double values = stats.domain;
    if (const auto owner = fixed == nullptr ? tenants.owner(plain, attribute->number) : std::nullopt) {
      values = std::max(1.0, values * owner->value_fraction());
      rows = std::max(1.0, rows * owner->tenant->selectivity);
    }
    stats.distinct = surviving_values(values, rows, self.rows(rel) / rows);
    return stats;
  }

  ColumnStats operator()(const CteScan& scan) const {
    const CteSource* source = self.source_of(scan.cte, scan.recursive);
    if (source == nullptr) return made_here();
    const auto stored =
        std::ranges::find(source->attributes, find_column_in(scan.attributes, id)->number, &Attribute::number);
    if (stored == source->attributes.end()) return made_here();
    ColumnStats stats = self.column(source->rel, stored->column);
    stats.source = rel;
    return stats;
  }

  ColumnStats operator()(const Filter& filter) const {
    ColumnStats stats = self.column(rel->input(), id);
    const double rows = self.rows(rel->input());
    stats.distinct = surviving_values(stats.distinct, rows, self.rows(rel) / rows);
    if (filter.predicate->columns.contains(id)) stats.is_regrouped = true;
    if (equated_columns(filter.predicate, rel->columns).contains(id)) {
      stats.distinct = stats.domain = 1;
      stats.scan = nullptr;
    }
    if (rejects_nulls(filter.predicate, {id})) stats.null_fraction = 0;
    return stats;
  }

  ColumnStats operator()(const Project& project) const {
    const Item* item = find_column_in(project.items, id);
    return item == nullptr ? self.column(rel->input(), id) : self.expression(rel->input(), item->value);
  }

  ColumnStats regrouped() const {
    ColumnStats stats = self.column(rel->input(), id);
    stats.is_regrouped = true;
    return stats;
  }
  ColumnStats operator()(const DistinctOn&) const { return regrouped(); }
  ColumnStats operator()(const OneOf<Limit, Lock> auto&) const { return regrouped(); }
  ColumnStats operator()(const Modify&) const { return made_here(); }

  // A rank has as many values as a partition has rows.
  ColumnStats operator()(const Window& window) const {
    const Item* call = find_column_in(window.calls, id);
    if (call == nullptr) return self.column(rel->input(), id);
    const bool ranks = call->value->function->rank != Rank::none;
    return made_here(self.rows(rel) / (ranks ? self.groups(rel->input(), columns_of(window.partition)) : 1));
  }

  ColumnStats operator()(const Aggregate& aggregate) const {
    const Item* call = find_column_in(aggregate.calls, id);
    if (call == nullptr) return regrouped();
    const bool counts = call->value->function->aggregate.on_no_rows == AggregateProperties::OnNoRows::zero;
    return counts ? made_here() : made_here(self.rows(rel));
  }

  ColumnStats operator()(const Barrier& barrier) const {
    ColumnStats stats = self.column(rel->input(), id);
    if (barrier.for_security) {
      stats.table = nullptr;
      stats.scan = stats.origin = nullptr;
      stats.definition = nullptr;
    }
    return stats;
  }

  ColumnStats operator()(const SetOp& set) const {
    // Arms over similar tables are assumed to have mostly the same values, but each constant arm adds one of its own.
    ColumnStats stats = made_here(0);
    double literals = 0;
    const std::size_t position = index_of(set.columns, id);
    for (std::size_t i = 0; i < rel->inputs.size(); ++i) {
      const ColumnStats arm = self.column(rel->inputs[i], set.input_columns[i][position]);
      if (arm.domain <= 1) literals += 1;
      stats.distinct = std::max({stats.distinct, arm.distinct, literals});
      stats.domain = std::max({stats.domain, arm.domain, literals});
      stats.null_fraction += arm.null_fraction / static_cast<double>(rel->inputs.size());
    }
    return stats;
  }

  // The estimates for a column above a join, which loses values as the join drops rows of the column's input.
  ColumnStats joined() const {
    const Rel input =
        *std::ranges::find_if(rel->inputs, [&](Rel candidate) { return candidate->columns.contains(id); });
    ColumnStats stats = self.column(input, id);
    stats.is_regrouped |= rel->op->reads.contains(id);
    if (input->outer.intersects(rel->columns)) stats.distinct = stats.domain = std::max(stats.domain, self.rows(rel));
    stats.distinct = surviving_values(stats.distinct, self.rows(input), self.rows(rel) / self.rows(input));
    for (std::size_t i = 1; i < rel->inputs.size(); ++i) {
      const JoinMember member = rel->is<MultiJoin>() ? rel->as<MultiJoin>().members[i] : *as_any_join(rel);
      if (member.kind == JoinKind::semi)
        stats.distinct = std::min(stats.distinct, values_among(rel->inputs[i], member.on));
    }
    return stats;
  }

  // The most distinct values that the column can have after a semi join with `right`: those of the column that it is
  // equated with. Infinite if there is none.
  double values_among(Rel right, ScalarRef on) const {
    for (const ScalarRef conjunct : conjuncts(on)) {
      const ColumnSet partner = conjunct->columns & right->columns;
      if (conjunct->columns.contains(id) && !partner.empty() && column_equality(conjunct))
        return self.column(right, partner.first()).distinct;
    }
    return INFINITY;
  }
  ColumnStats operator()(const OneOf<Join, Apply, IndexApply, MultiJoin> auto&) const { return joined(); }
};

ColumnStats Estimator::column(Rel rel, ColumnId column) {
  for (const auto& [id, stats] : slot(columns_, rel->id)) {
    if (id == column) return stats;
  }
  check_interrupts();
  ColumnStats stats = std::visit(ColumnOf{*this, rel, column}, rel->op->data);
  stats.distinct = std::clamp(stats.distinct, 1.0, rows(rel));
  stats.domain = std::max(stats.domain, stats.distinct);
  slot(columns_, rel->id).emplace_back(column, stats);
  return stats;
}

bool Estimator::finds_neighbours(Rel outer, Rel lookup) {
  const auto* scan = lookup->try_as<Scan>();
  if (scan == nullptr) return false;
  return std::ranges::any_of(conjuncts(scan->filter), [&](ScalarRef conjunct) {
    auto equality = column_equality(conjunct);
    if (!equality) return false;
    if (!outer->columns.contains(equality->left)) std::swap(equality->left, equality->right);
    const Attribute* sought = find_column_in(scan->attributes, equality->right);
    if (sought == nullptr || !outer->columns.contains(equality->left)) return false;
    const ColumnStats given = column(outer, equality->left);
    return given.is_stored_in_order && !given.is_regrouped && given.table != nullptr &&
           given.table->id == scan->table->id && given.attribute == sought->number;
  });
}

ColumnStats Estimator::expression(Rel input, ScalarRef scalar) {
  if (const auto stats = find_column({input}, scalar)) return *stats;
  if (scalar->has(Features::is_volatile)) return with_distinct(rows(input), input);
  // A function has at most as many values as its arguments.
  ColumnStats stats = with_distinct(1, input);
  for (const ColumnId id : scalar->columns & input->columns) {
    const ColumnStats argument = column(input, id);
    stats.distinct = std::min(stats.distinct * argument.distinct, rows(input));
    stats.domain = std::max({stats.domain, argument.domain, stats.distinct});
    stats.source = argument.source;
  }
  if (scalar->is(ScalarKind::subquery) && scalar->subquery_kind == SubqueryKind::value) {
    const ColumnStats returned = column(scalar->subquery, scalar->subquery->columns.first());
    // A table column's domain bounds the results of all runs of the subquery. Other estimates hold for one run only.
    if (returned.table != nullptr && returned.domain > 1) {
      stats.domain = std::min(stats.domain, returned.domain);
      stats.distinct = std::min(stats.distinct, stats.domain);
    }
  }
  find_definition(input, scalar, stats);
  const Scan* origin = stats.origin == nullptr ? nullptr : &stats.origin->as<Scan>();
  if (const auto stored = origin == nullptr
                              ? std::nullopt
                              : statistics_.combinations(*origin->table, {stats.definition}, origin->attributes)) {
    stats.domain = *stored;
    stats.distinct = std::min(stats.distinct, *stored);
  }
  const Type* boolean = build_.boolean(true)->type;
  // A boolean has two values, and a CASE that picks among constants has at most one for each branch.
  const auto is_test_or_constant = [&](ScalarRef arg) { return arg->type == boolean || arg->is_literal(); };
  if (scalar->type == boolean ||
      (scalar->is(ScalarKind::call) && std::ranges::all_of(scalar->args, is_test_or_constant))) {
    const double values = scalar->type == boolean ? 2 : std::floor(double(scalar->args.size()) / 2) + 1;
    stats.distinct = stats.domain = std::min(stats.distinct, values);
  }
  return stats;
}

// Fills in the origin and the definition of an expression, if all its columns come from one scan.
void Estimator::find_definition(Rel input, ScalarRef scalar, ColumnStats& stats) {
  if (scalar->has(Features::has_subquery | Features::returns_set) || !scalar->columns.is_subset_of(input->columns))
    return;
  Rel origin = nullptr;
  Vec<Item> renamed;
  for (const ColumnId id : scalar->columns) {
    const ColumnStats argument = column(input, id);
    if (argument.origin == nullptr || argument.source != stats.source) return;
    if (origin != nullptr && argument.origin != origin) return;
    origin = argument.origin;
    if (argument.definition != build_.column(id)) renamed.push_back({id, argument.definition});
  }
  if (origin == nullptr) return;
  stats.origin = origin;
  stats.definition = renamed.empty() ? scalar : substitute(build_, scalar, renamed);
}

}  // namespace optimizer
