#include "views/lattice.h"

#include <algorithm>
#include <cmath>

#include "algebra/aggregate_call.h"
#include "algebra/alignment.h"
#include "algebra/calendar.h"
#include "algebra/premises.h"
#include "base/interrupt.h"
#include "ir/rewrite.h"

namespace optimizer::views {
namespace {

// When demands are guessed, a column is not expected to be a grouping key if it has more distinct values, or more
// bytes, than these limits. The second is for columns that are also summed.
constexpr double most_values = 2000;
constexpr double most_values_of_a_measure = 32;
constexpr double widest_attribute = 40;
// A table's attribute weights are divided by their total, but at least by this, the total of about ten columns.
// Otherwise the only usable column of a table would get all of that table's weight.
constexpr double least_table_weight = 2;
// Only this many attributes, the likeliest, are combined in threes, which keeps the triples below 42,000.
constexpr std::size_t most_in_triples = 64;

bool is_in_a_key(const Table& table, int attribute) {
  return std::ranges::any_of(table.unique_keys, [&](const Vec<int>& key) { return contains(key, attribute); }) ||
         std::ranges::any_of(table.foreign_keys,
                             [&](const ForeignKey& key) { return contains(key.attributes, attribute); });
}

}  // namespace

Lattice::Lattice(Builder& build, Star star) : build_(build), star_(std::move(star)) {
  for (const BlockMember& table : star_) columns_ |= table.columns();
  for (const BlockMember& dimension : Span<BlockMember>(star_).subspan(1))
    add_attribute(has_row(build, dimension), markers_);
  measures_.push_back(build.builtin(Builtin::count_rows, {}));
}

bool Lattice::add_query(Rel tree) {
  check_interrupts();
  bool added = tree->is<Aggregate>() && !tree->has(Features::is_volatile) &&
               add_block(gather_block(build_, tree, Reach::all_operators));
  for (const Rel input : tree->inputs) added |= add_query(input);
  for (const ScalarRef scalar : tree->op->scalars)
    visit_subqueries(scalar, [&](ScalarRef found) { added |= add_query(found->subquery); });
  return added;
}

bool Lattice::add_block(const Block& query) {
  Vec<ScalarRef> predicates = query.where;
  for (const BlockMember& member : query.members) append(predicates, conjuncts(member.on));
  const Vec<Item> renaming = renaming_to_star(query, predicates);
  if (std::ranges::count(query.members, star_[0].scan->table->id,
                         [](const BlockMember& m) { return m.scan != nullptr ? m.scan->table->id : 0; }) == 0)
    return false;

  Demand demand;
  Vec<ScalarRef> measures;
  bool fits = true;
  Vec<ScalarRef> keys;
  for (const Item& key : query.keys) keys.push_back(substitute(build_, key.value, renaming));
  for (const ScalarRef predicate : predicates) {
    if (const ScalarRef bucket = bucket_for_bound(predicate, keys)) {
      fits &= add_attribute(bucket, demand.attributes);
      continue;
    }
    const auto bound = as_bound(predicate);
    for (const ColumnId column : bound ? ColumnSet() : predicate->columns& columns_)
      fits &= add_attribute(build_.column(column), demand.attributes);
    if (bound) fits &= add_attribute(bound->subject, demand.attributes);
  }
  for (const ScalarRef key : keys) fits &= add_attribute(key, demand.attributes);
  for (const Item& call : query.aggregate.calls)
    fits &= add_call(substitute(build_, call.value, renaming), demand.attributes, measures);
  if (!fits) return false;
  for (const ScalarRef measure : measures) {
    if (!contains(measures_, measure)) measures_.push_back(measure);
  }
  demands_.push_back(demand);
  return true;
}

// Maps the query's columns to the star's, for each table that the query joins as the star does. Also restates
// `predicates` over the star's columns, and removes the star's own join conditions from them.
Vec<Item> Lattice::renaming_to_star(const Block& query, Vec<ScalarRef>& predicates) const {
  Vec<Item> renaming;
  Vec<const BlockMember*> paired;
  for (const BlockMember& table : star_) {
    for (const BlockMember& member : query.members) {
      if (member.scan == nullptr || member.scan->table->id != table.scan->table->id || contains(paired, &member))
        continue;
      Vec<Item> extended = renaming;
      add_renaming(build_, member.scan->attributes, table.scan->attributes, extended);
      Vec<ScalarRef> restated = predicates;
      for (ScalarRef& predicate : restated) predicate = substitute(build_, predicate, extended);
      if (!Premises(build_, restated).imply(table.on)) continue;
      const Premises joined(build_, to_vec(conjuncts(table.on)));
      std::erase_if(restated, [&](ScalarRef predicate) { return joined.imply(predicate); });
      predicates = std::move(restated);
      renaming = std::move(extended);
      paired.push_back(&member);
      break;
    }
  }
  return renaming;
}

// The truncation by which a tile answers a bound on a time: in the zone of a key that reads the same time, if any does.
ScalarRef Lattice::bucket_for_bound(ScalarRef predicate, Span<ScalarRef> keys) const {
  Calendar& calendar = build_.catalog().calendar();
  const ScalarRef time = calendar.bounded_time(predicate);
  if (time == nullptr) return nullptr;
  for (const ScalarRef key : keys) {
    const ScalarRef bucket = calendar.bucket_for(build_, key);
    if (bucket != nullptr && calendar.split(build_, predicate, bucket)) return bucket;
  }
  return calendar.bucket_for(build_, time);
}

// Adds the attribute for a value to `set`. An expression that a tile cannot store adds a truncated time or its columns
// instead, from which it is computed. Returns false if a column cannot be grouped by, or there are too many attributes.
bool Lattice::add_attribute(ScalarRef value, AttributeSet& set) {
  while (value->is(ScalarKind::relabel)) value = value->args[0];
  if (!value->columns.intersects(columns_)) return true;
  if (!value->type->is_safe_to_sort() || value->has(Features::is_mutable) || !value->columns.is_subset_of(columns_)) {
    Calendar& calendar = build_.catalog().calendar();
    const ScalarRef bucket = calendar.bucket_for(build_, value);
    if (bucket != nullptr && bucket != value && calendar.from_bucket(build_, value, bucket, bucket) != nullptr)
      return add_attribute(bucket, set);
    bool added = !value->is(ScalarKind::column);
    for (const ColumnId column : value->columns& columns_) added = added && add_attribute(build_.column(column), set);
    return added;
  }
  const std::size_t position = index_of(attributes_, value);
  if (position == set.size()) return false;
  if (position == attributes_.size()) attributes_.push_back(value);
  set.set(position);
  return true;
}

// Adds the measures and attributes from which the call can be rolled up. Returns false if a tile cannot supply them.
bool Lattice::add_call(ScalarRef call, AttributeSet& set, Vec<ScalarRef>& measures) {
  const auto add = [&](ScalarRef value) { return add_attribute(value, set); };
  const Measure measure = as_measure(build_, call);
  if (is_grouping_call(call)) return true;
  if (measure.name == AggregateName::other) return ignores_duplicates(call) && std::ranges::all_of(call->args, add);
  const ScalarRef argument = measure.argument;
  if (argument == nullptr) return add(measure.filter);
  if (argument->has(Features::is_mutable) || !argument->columns.is_subset_of(columns_))
    return add(argument) && add(measure.filter);
  if (measure.name == AggregateName::avg) {
    measures.push_back(build_.builtin(Builtin::sum, {argument}));
    measures.push_back(build_.builtin(Builtin::count, {argument}));
  } else {
    measures.push_back(build_.call(build_.catalog().without_filter(call->function), {argument}));
  }
  return add(measure.filter);
}

void Lattice::add_columns(Span<ColumnId> numeric) {
  ColumnSet joined;
  for (const BlockMember& table : star_) joined |= table.on->columns;
  const Scan& fact = *star_[0].scan;
  for (const auto& [column, number] : fact.attributes) {
    if (!contains(numeric, column) || joined.contains(column) || is_in_a_key(*fact.table, number)) continue;
    summed_.add(column);
    measures_.push_back(build_.builtin(Builtin::sum, {build_.column(column)}));
    if (!contains(fact.table->not_null, number))
      measures_.push_back(build_.builtin(Builtin::count, {build_.column(column)}));
  }
  AttributeSet all;
  for (const ColumnId column : columns_) add_attribute(build_.column(column), all);
}

Vec<double> Lattice::attribute_weights(const Sample& sample) const {
  GroupCounter counter(sample);
  Vec<double> weights(attributes_.size());
  for (const BlockMember& table : star_) {
    Vec<std::size_t> own;
    double total = 0;
    for (std::size_t i = 0; i < attributes_.size(); ++i) {
      if (markers_.test(i) || !attributes_[i]->columns.intersects(table.columns())) continue;
      const double values = counter.groups_with(AttributeSet().set(i));
      const double limit = attributes_[i]->columns.intersects(summed_) ? most_values_of_a_measure : most_values;
      if (values < 2 || values > limit || sample.widths[i] > widest_attribute) continue;
      // The weight peaks at a few dozen distinct values.
      total += weights[own.emplace_back(i)] = std::log2(values - 0.9) / (10 + values / 4);
    }
    for (const std::size_t i : own) weights[i] /= std::max(total, least_table_weight);
  }
  return weights;
}

void Lattice::guess_demands(const Sample& sample) {
  const Vec<double> weights = attribute_weights(sample);
  Vec<std::size_t> ranked;
  for (std::size_t i = 0; i < weights.size(); ++i) {
    if (weights[i] > 0)
      ranked.insert(std::ranges::upper_bound(ranked, -weights[i], {}, [&](std::size_t k) { return -weights[k]; }), i);
  }
  const auto extend = [&](const Demand& demand, std::size_t rank) {
    return demands_.emplace_back(
        Demand{AttributeSet(demand.attributes).set(ranked[rank]), demand.weight * weights[ranked[rank]] / 2});
  };
  const Demand grand_total = demands_.emplace_back(Demand{{}, 1});
  for (std::size_t a = 0; a < ranked.size(); ++a) {
    const Demand single = extend(grand_total, a);
    for (std::size_t b = 0; b < a; ++b) {
      const Demand pair = extend(single, b);
      for (std::size_t c = 0; a < most_in_triples && c < b; ++c) extend(pair, c);
    }
  }
}

}  // namespace optimizer::views
