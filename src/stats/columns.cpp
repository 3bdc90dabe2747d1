// Estimates the statistics of each operator's columns, and the number of groups that they form.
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
    const Rel plain = without_outer_references(self.build_, rel);
    const StoredStatistics stored = self.statistics_.column(plain->as<Scan>(), *attribute);
    ColumnStats stats{stored.distinct, stored.distinct, stored.null_fraction, rel, scan.table, attribute->number};
    stats.is_stored_in_order = stored.is_stored_in_order;
    if (!scan.filter->columns.contains(id) || plain == rel) stats.scan = plain;
    if (scan.filter->is(ScalarKind::true_value)) return stats;

    // Conjuncts on the column itself shrink its domain. The others remove rows at random, and so only some values.
    double rows = std::max(stored.rows, self.rows(rel));
    const ColumnSet others = columns_of(scan.attributes) - ColumnSet{id};
    const Split own = split_conjuncts(
        scan.filter, [&](ScalarRef c) { return c->columns.contains(id) && !c->columns.intersects(others); });
    if (!own.chosen.empty()) {
      const ScalarRef predicate = self.build_.all_of(own.chosen);
      double kept = self.rows(rel) / rows;
      if (!own.rest.empty()) kept = std::max(kept, own_selectivity(*attribute, predicate));
      stats.domain = equated_columns(predicate, {id}).empty() ? std::max(1.0, stats.domain * kept) : 1;
      if (rejects_nulls(predicate, {id})) stats.null_fraction = 0;
      rows = std::max(1.0, rows * kept);
    }
    stats.distinct = surviving_values(stats.domain, rows, self.rows(rel) / rows);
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
  ColumnStats operator()(const Limit&) const { return regrouped(); }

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
      stats.scan = nullptr;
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
  if (const auto stored = stored_combinations(input, {scalar})) {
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

// The number of distinct combinations of the expressions, from extended statistics or an index on an expression.
// Nothing unless all their columns come from one table.
std::optional<double> Estimator::stored_combinations(Rel rel, Span<ScalarRef> values) {
  const Table* table = nullptr;
  Vec<Attribute> attributes;
  for (const ScalarRef value : values) {
    if (value->has(Features::has_subquery) || !value->columns.is_subset_of(rel->columns)) return std::nullopt;
    for (const ColumnId id : value->columns) {
      const ColumnStats stats = column(rel, id);
      if (stats.table == nullptr || (table != nullptr && stats.table != table)) return std::nullopt;
      table = stats.table;
      attributes.push_back({id, stats.attribute});
    }
  }
  return table == nullptr ? std::nullopt : statistics_.combinations(*table, values, attributes);
}

double Estimator::groups(Rel rel, const ColumnSet& keys) {
  if (keys.empty()) return 1;
  const Properties& properties = rel->properties();
  if (properties.is_key(keys)) return rows(rel);
  ColumnSet independent = keys;
  for (const ColumnId key : keys) {
    if (properties.closure(independent - ColumnSet{key}).contains(key)) independent = independent - ColumnSet{key};
  }

  // The keys that one operator produces, with the product and the largest of their distinct counts.
  struct Source {
    Rel rel;
    double product;
    double largest;
    Vec<ScalarRef> keys;
    double dependent_combinations = 1;  // The combinations of other sources' keys that a row of this one determines.
  };
  Vec<Source> sources;
  for (const ColumnId key : independent) {
    ColumnStats stats = column(rel, key);
    for (const ColumnId equivalent : properties.equivalents(key) & rel->columns) {
      stats.distinct = std::min(stats.distinct, column(rel, equivalent).distinct);
    }
    auto source = std::ranges::find(sources, stats.source, &Source::rel);
    if (source == sources.end()) source = sources.insert(source, {stats.source, 1, 1});
    source->product = clamp_rows(source->product * stats.distinct);
    source->largest = std::max(source->largest, stats.distinct);
    source->keys.push_back(build_.column(key));
  }
  // A row of a table determines the columns of the rows that it references. Keys among those columns are therefore
  // counted with the table's own, and bounded by its rows.
  for (Source& source : sources) {
    if (sources.size() < 2 || !source.rel->is<Scan>() || source.keys.empty()) continue;
    const ColumnSet determined = properties.closure(columns_of(source.rel->as<Scan>().attributes));
    const auto is_determined = [&](ScalarRef key) { return determined.contains(key->column); };
    for (Source& other : sources) {
      if (&other == &source || other.keys.empty() || !std::ranges::all_of(other.keys, is_determined)) continue;
      source.dependent_combinations *= std::min(other.product, rows(other.rel)) * other.dependent_combinations;
      other.keys.clear();
    }
  }
  std::erase_if(sources, [](const Source& source) { return source.keys.empty(); });

  double combinations = 1;
  for (const Source& source : sources) {
    const auto stored = source.keys.size() > 1 ? stored_combinations(rel, source.keys) : std::nullopt;
    const double possible =
        std::min(std::min(source.product, stored.value_or(INFINITY)) * source.dependent_combinations, rows(source.rel));
    combinations = clamp_rows(combinations * std::max(source.largest, possible));
  }
  // Rows fall at random into the combinations of several sources' keys, so some combinations stay empty.
  if (sources.size() > 1) combinations *= -std::expm1(-rows(rel) / combinations);
  return clamp_rows(std::min(combinations, rows(rel)));
}

}  // namespace optimizer
