#include "stats/join_estimate.h"

#include <algorithm>
#include <cmath>

#include "hints/guide.h"
#include "ir/predicate.h"
#include "ir/properties.h"
#include "ir/rewrite.h"
#include "stats/range_estimate.h"

namespace optimizer {
namespace {

// Whether the predicate is a hashable equality between expressions over two inputs, such as
// `lower(a.name) = lower(b.name)`.
bool is_computed_key(const JoinGraph& graph, const JoinGraph::Predicate& predicate) {
  if (predicate.inputs.empty()) return false;
  const InputSet others = predicate.inputs - InputSet::only(predicate.inputs.first());
  return others.is_single() && hash_key(predicate.scalar, graph.vertex(predicate.inputs.first()).rel->columns,
                                        graph.vertex(others.first()).rel->columns);
}

}  // namespace

JoinEstimate::JoinEstimate(const JoinGraph& graph, Estimator& estimator) : graph_(graph), estimator_(estimator) {
  for (std::size_t i = 0; i < graph.size(); ++i) {
    const JoinGraph::Vertex& vertex = graph.vertex(i);
    const bool inner = vertex.kind == JoinKind::inner;
    input_factors_.push_back(inner ? estimator.rows(vertex.rel) : dependent_factor(vertex, vertex.needs));
  }
  for (const JoinGraph::Predicate& predicate : graph.predicates()) {
    predicate_factors_.push_back(predicate_factor(predicate));
    if (is_computed_key(graph, predicate)) computed_keys_.push_back(predicate_factors_.size() - 1);
  }
  correct_range_joins();
  for (const JoinGraph::Equivalence& equivalence : graph.equivalences()) {
    EqualityEstimate& estimate = equivalences_.emplace_back(estimator);
    for (const auto& [column, input] : equivalence.members)
      estimate.add(input, graph.vertex(input).rel, estimator.builder().column(column));
  }
  if (equivalences_.size() + computed_keys_.size() > 1) {
    for (std::size_t i = 0; i < graph.size(); ++i) find_composite_keys(i);
  }
  if (estimator.guide() != nullptr) apply_row_hints();
}

// Turns each `Rows` hint into a factor, so that it also corrects the larger joins, in whatever order they are made.
void JoinEstimate::apply_row_hints() {
  for (const auto& [set, hint] : estimator_.guide()->row_corrections(graph_.inputs())) {
    const double estimate = rows(set);
    hinted_factors_.emplace_back(set, clamp_rows(hints::apply_rows_hint(*hint, estimate)) / estimate);
  }
}

// The output rows of a left, semi or anti join for each row of its left input. `needs` holds the inputs on the left.
double JoinEstimate::dependent_factor(const JoinGraph::Vertex& vertex, InputSet needs) {
  const Rel right = vertex.rel;
  double matches = estimator_.rows(right);
  // The fraction of left rows that have a match.
  double matched = vertex.lateral ? estimator_.costs().estimates.lateral_match_fraction : 1;
  for (const ScalarRef conjunct : conjuncts(vertex.on)) {
    const InputSet read = graph_.inputs_of(conjunct->columns) & needs;
    const Rel left = read.is_single() ? graph_.vertex(read.first()).rel : nullptr;
    if (const auto key = left == nullptr ? std::nullopt : hash_key(conjunct, left->columns, right->columns)) {
      EqualityEstimate equality(estimator_);
      equality.add(0, left, key->left);
      equality.add(1, right, key->right);
      matches *= equality.selectivity(InputSet::first_n(2));
      matched = std::min(matched, equality.matched_fraction());
    } else {
      matches *= estimator_.selectivity(conjunct, graph_.inputs());
    }
  }
  if (const auto range = find_range_condition(estimator_.builder(), conjuncts(vertex.on),
                                              vertex.on->columns - right->columns, right->columns))
    matches *= range_correction(estimator_, *range, vertex.on, graph_.inputs());
  matched = std::min(matched, matches);
  switch (vertex.kind) {
    case JoinKind::semi: return matched;
    // An anti join that is estimated to be empty often is not, and a plan made for one row can then be very slow.
    case JoinKind::anti: return std::max(1 - matched, estimator_.costs().estimates.least_unmatched);
    default: return matches_at_most_once(right, vertex.on) ? 1 : matches + 1 - matched;
  }
}

// The selectivity of a join predicate, less any part that the inputs' estimates already include.
double JoinEstimate::predicate_factor(const JoinGraph::Predicate& predicate) {
  double selectivity = estimator_.selectivity(predicate.scalar, graph_.inputs());
  if (!predicate.scalar->is(ScalarKind::or_of)) return selectivity;
  // The filters that were derived from an OR have already been counted in the scans.
  for (const std::size_t input : predicate.inputs) {
    const Rel rel = graph_.vertex(input).rel;
    if (!rel->is<Scan>()) continue;
    for (const ScalarRef implied : conjuncts(implied_filter(estimator_.builder(), predicate.scalar, rel->columns))) {
      if (contains(conjuncts(rel->as<Scan>().filter), implied)) {
        selectivity /= std::max(estimator_.selectivity(implied, {rel}), 1e-9);
      }
    }
  }
  return std::min(selectivity, 1.0);
}

// Corrects the factors of the predicates that limit one input's values from both sides by another's.
void JoinEstimate::correct_range_joins() {
  Builder& build = estimator_.builder();
  Vec<InputSet> pairs;
  for (std::size_t i = 0; i < predicate_factors_.size(); ++i) {
    const auto& [scalar, inputs] = graph_.predicates()[i];
    if (inputs.empty() || contains(pairs, inputs)) continue;
    const InputSet first = InputSet::only(inputs.first());
    const InputSet second = inputs - first;
    if (!second.is_single() || inequalities_of(build, scalar).empty()) continue;
    pairs.push_back(inputs);
    const Vec<ScalarRef> between = graph_.predicates_between(first, second);
    const Rel rels[] = {graph_.vertex(first.first()).rel, graph_.vertex(second.first()).rel};
    if (const auto range = find_range_condition(build, between, rels[0]->columns, rels[1]->columns))
      predicate_factors_[i] *= range_correction(estimator_, *range, build.all_of(between), rels);
  }
}

// Adds a CompositeKey for each earlier input that is joined to `input` on several columns.
void JoinEstimate::find_composite_keys(std::size_t input) {
  const Rel rel = graph_.vertex(input).rel;
  const Span<JoinGraph::Equivalence> classes = graph_.equivalences();
  const auto has_input = [&](const JoinGraph::Equivalence& c) { return c.inputs.contains(input); };
  if (computed_keys_.empty() && std::ranges::count_if(classes, has_input) < 2) return;

  for (const std::size_t partner : graph_.vertex(input).neighbours& InputSet::first_n(input)) {
    const InputSet pair = InputSet::only(input) | InputSet::only(partner);
    const Rel other = graph_.vertex(partner).rel;
    ColumnSet mine;
    ColumnSet theirs;
    double independent = 1;
    double strongest = 1;
    for (std::size_t c = 0; c < classes.size(); ++c) {
      if (!pair.is_subset_of(classes[c].inputs)) continue;
      for (const auto& member : classes[c].members) {
        if (pair.contains(member.input)) (member.input == input ? mine : theirs).add(member.column);
      }
      independent *= equality_factor(c, pair);
      strongest = std::min(strongest, equality_factor(c, pair));
    }
    for (const std::size_t key : computed_keys_) {
      const JoinGraph::Predicate& predicate = graph_.predicates()[key];
      if (predicate.inputs != pair) continue;
      mine |= predicate.scalar->columns & rel->columns;
      theirs |= predicate.scalar->columns & other->columns;
      independent *= predicate_factors_[key];
      strongest = std::min(strongest, predicate_factors_[key]);
    }
    if (mine.size() < 2) continue;
    const auto unfiltered = [&](Rel side) {
      return side->is<Scan>() ? estimator_.table_rows(side) : estimator_.rows(side);
    };
    // If the columns are a key of one side, that side holds all the combinations that can match.
    double combinations = std::max(unfiltered(rel), unfiltered(other));
    if (rel->properties().has_one_match(mine)) combinations = std::min(combinations, unfiltered(rel));
    if (other->properties().has_one_match(theirs)) combinations = std::min(combinations, unfiltered(other));
    // Extended statistics know how many combinations there really are.
    if (estimator_.rows(rel) == unfiltered(rel) && estimator_.rows(other) == unfiltered(other)) {
      combinations = std::min(combinations, std::max(estimator_.groups(rel, mine), estimator_.groups(other, theirs)));
    } else if (const auto stored = estimator_.stored_combinations(rel, mine)) {
      combinations = std::min(
          combinations, std::max(*stored, estimator_.stored_combinations(other, theirs).value_or(unfiltered(other))));
    } else if (const auto stored_there = estimator_.stored_combinations(other, theirs)) {
      combinations = std::min(combinations, std::max(*stored_there, unfiltered(rel)));
    }
    const double correction = std::min(1 / combinations, strongest) / independent;
    if (correction > 1) composite_keys_.push_back({input, partner, mine, correction});
  }
}

// The selectivity of one equivalence class among the inputs of `set`. Cached, as many sets have the same members.
double JoinEstimate::equality_factor(std::size_t equivalence, InputSet set) const {
  const InputSet present = graph_.equivalences()[equivalence].inputs & set;
  if (present.empty() || present.is_single()) return 1;
  const auto [known, is_new] = equality_factors_.try_emplace({equivalence, present});
  if (is_new) known->second = equivalences_[equivalence].selectivity(present);
  return known->second;
}

double JoinEstimate::rows(InputSet set) const {
  if (set.is_single()) return estimator_.rows(graph_.vertex(set.first()).rel);
  if (const auto supplied = estimator_.supplied_rows(graph_, set)) return clamp_rows(*supplied);
  // The product is kept as a mantissa and an exponent: the rows of a hundred tables overflow a double before the
  // selectivities are multiplied in.
  double product = 1;
  int exponent = 0;
  const auto multiply = [&](double factor) {
    product *= factor;
    if (product > 1e-100 && product < 1e100) return;
    int shift = 0;
    product = std::frexp(product, &shift);
    exponent += shift;
  };
  if (graph_.is_dependent(set)) {
    product = rows(InputSet::only(set.first()));
    for (const std::size_t input : set - InputSet::only(set.first()))
      product = clamp_rows(product * input_factors_[input]);
    return product;
  }
  for (const std::size_t input : set) multiply(input_factors_[input]);
  for (std::size_t i = 0; i < predicate_factors_.size(); ++i) {
    if (graph_.predicates()[i].inputs.is_subset_of(set)) multiply(predicate_factors_[i]);
  }
  for (std::size_t i = 0; i < equivalences_.size(); ++i) multiply(equality_factor(i, set));
  const CompositeKey* last = nullptr;
  for (const CompositeKey& key : composite_keys_) {
    if (!set.contains(key.input) || !set.contains(key.partner)) continue;
    // Correct each input's key once: three inputs that are joined on one composite key make two joins, not three.
    if (last == nullptr || last->input != key.input || last->columns != key.columns) multiply(key.correction);
    last = &key;
  }
  double estimate = clamp_rows(exponent == 0 ? product : std::ldexp(product, exponent));
  for (const auto& [hinted, factor] : hinted_factors_) {
    if (hinted.is_subset_of(set)) estimate = clamp_rows(estimate * factor);
  }
  return estimate;
}

}  // namespace optimizer
