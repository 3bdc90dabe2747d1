#include "join_order/join_links.h"

#include <algorithm>

#include "ir/properties.h"
#include "ir/ranges.h"

namespace optimizer {

Link Link::commuted() const {
  Link swapped = *this;
  std::swap(swapped.left_keys_cost, swapped.right_keys_cost);
  return swapped;
}

JoinLinks::JoinLinks(const JoinGraph& graph, const JoinEstimate& estimate, Estimator& estimator)
    : graph_(graph),
      estimate_(estimate),
      estimator_(estimator),
      key_selectivities_(graph.size()),
      bound_inputs_(graph.size()) {
  for (const Rel input : graph.inputs()) all_columns_ |= input->columns;
  for (const std::size_t input : graph.all())
    own_links_.push_back(link_of(graph.vertex(input).on, graph.vertex(input).rel->columns));
  for (const JoinGraph::Equivalence& equivalence : graph.equivalences())
    equality_costs_.push_back(
        estimator.builder().equate(equivalence.members[0].column, equivalence.members[1].column)->cost);
  for (const auto& [scalar, inputs] : graph.predicates()) {
    Operands& operands = operands_.emplace_back();
    if (scalar->is(ScalarKind::comparison) && scalar->function->hashable)
      operands = {graph.inputs_of(scalar->args[0]->columns), graph.inputs_of(scalar->args[1]->columns)};
  }
}

// Summarises a condition for a join whose right side has the columns `right`.
Link JoinLinks::link_of(ScalarRef on, const ColumnSet& right) const {
  Link link{.whole_cost = on->cost};
  for (const ScalarRef conjunct : conjuncts(on)) {
    if (const auto key = hash_key(conjunct, all_columns_ - right, right)) {
      link.keys += 1;
      link.left_keys_cost += key->left->cost;
      link.right_keys_cost += key->right->cost;
    } else {
      link.has_residual = true;
      link.residual_cost += conjunct->cost;
      link.inequalities += inequalities_of(estimator_.builder(), conjunct).size();
    }
  }
  return link;
}

Link JoinLinks::between(InputSet left, InputSet right) const {
  if (graph_.vertex(right.first()).kind != JoinKind::inner && graph_.is_dependent(right))
    return own_links_[right.first()];
  Link link;
  for (std::size_t i = 0; i < equality_costs_.size(); ++i) {
    const InputSet inputs = graph_.equivalences()[i].inputs;
    if (!inputs.intersects(left) || !inputs.intersects(right)) continue;
    link.keys += 1;
    link.whole_cost += equality_costs_[i];
  }
  for (std::size_t i = 0; i < operands_.size(); ++i) {
    const auto& [scalar, inputs] = graph_.predicates()[i];
    if (!inputs.intersects(left) || !inputs.intersects(right) || !inputs.is_subset_of(left | right)) continue;
    link.whole_cost += scalar->cost;
    const auto [first, second] = operands_[i];
    const bool is_left_first = first.is_subset_of(left) && second.is_subset_of(right);
    if (!first.empty() && !second.empty() &&
        (is_left_first || (first.is_subset_of(right) && second.is_subset_of(left)))) {
      link.keys += 1;
      link.left_keys_cost += scalar->args[is_left_first ? 0 : 1]->cost;
      link.right_keys_cost += scalar->args[is_left_first ? 1 : 0]->cost;
    } else {
      link.has_residual = true;
      link.residual_cost += scalar->cost;
      link.residual_selectivity *= estimate_.predicate_selectivity(i);
      link.inequalities += inequalities_of(estimator_.builder(), scalar).size();
    }
  }
  return link;
}

ScalarRef JoinLinks::condition(InputSet left, InputSet right) const {
  for (const InputSet side : {right, left}) {
    const JoinGraph::Vertex& vertex = graph_.vertex(side.first());
    if (vertex.kind != JoinKind::inner && graph_.is_dependent(side)) return vertex.on;
  }
  return estimator_.builder().all_of(graph_.predicates_between(left, right));
}

double JoinLinks::key_selectivity(std::size_t input) {
  if (key_selectivities_[input]) return *key_selectivities_[input];
  const JoinGraph::Vertex& vertex = graph_.vertex(input);
  double selectivity = 1;
  for (const ScalarRef conjunct : conjuncts(vertex.on)) {
    const auto key = hash_key(conjunct, all_columns_ - vertex.rel->columns, vertex.rel->columns);
    if (!key) continue;
    const Rel left = graph_.vertex(graph_.inputs_of(key->left->columns).first()).rel;
    selectivity *= equality_selectivity(estimator_, left, key->left, vertex.rel, key->right);
  }
  return key_selectivities_[input].emplace(selectivity);
}

// A bit mask of the input's edges that `left` binds. Left sets with the same mask use the same BoundInput. Past 64
// edges the bits wrap around, which can make a cost inexact but not a plan wrong.
std::uint64_t JoinLinks::bound_edges(InputSet left, std::size_t input) const {
  if (graph_.vertex(input).kind != JoinKind::inner) return 0;
  if (graph_.is_dependent(left)) return std::rotl(std::uint64_t{1}, 32 + static_cast<int>(left.first()));
  std::uint64_t edges = 0;
  int edge = 0;
  for (const JoinGraph::Equivalence& equivalence : graph_.equivalences()) {
    if (equivalence.inputs.contains(input))
      edges |= std::rotl<std::uint64_t>(equivalence.inputs.intersects(left), edge++);
  }
  for (const JoinGraph::Predicate& predicate : graph_.predicates()) {
    if (predicate.inputs.contains(input))
      edges |= std::rotl<std::uint64_t>(predicate.inputs.is_subset_of(left | InputSet::only(input)), edge++);
  }
  return edges;
}

BoundInput& JoinLinks::bind(InputSet left, std::size_t input) {
  const std::uint64_t edges = bound_edges(left, input);
  Vec<BoundInput*>& known = bound_inputs_[input];
  if (const auto found = std::ranges::find(known, edges, &BoundInput::edges); found != known.end()) return **found;

  const JoinGraph::Vertex& vertex = graph_.vertex(input);
  const ScalarRef on = condition(left, InputSet::only(input));
  BoundInput& bound = *known.emplace_back(make<BoundInput>(edges, on, matches_at_most_once(vertex.rel, on)));
  Lookup lookup{vertex.rel, on};
  if (!vertex.lateral)
    lookup = estimator_.repays_replanning(vertex.rel) ? make_lookup(estimator_.builder(), vertex.rel, on) : Lookup();
  bound.correlated = lookup.rel;
  if (lookup.rel != nullptr) describe_correlated(bound, lookup.residual, left);
  return bound;
}

// Fills in the members of `bound` that describe its correlated form.
void JoinLinks::describe_correlated(BoundInput& bound, ScalarRef residual, InputSet left) {
  const Rel rel = bound.correlated;
  bound.side = JoinSide::of(rel, estimator_.stats(rel));
  bound.residual = link_of(residual, rel->columns);
  for (const ColumnId column : rel->outer) {
    const InputSet supplier = graph_.inputs_of({column}) & left;
    if (supplier.empty()) continue;  // It comes from an enclosing query.
    bound.can_hash_parameters &= estimator_.builder().type(column).hashable;
    bound.finds_neighbours |= estimator_.finds_neighbours(graph_.vertex(supplier.first()).rel, rel);

    const JoinGraph::Equivalence::Member own{column, supplier.first()};
    Span<JoinGraph::Equivalence::Member> equivalents(&own, 1);
    for (const JoinGraph::Equivalence& equivalence : graph_.equivalences()) {
      if (std::ranges::count(equivalence.members, column, &JoinGraph::Equivalence::Member::column) > 0)
        equivalents = equivalence.members;
    }
    Vec<BoundInput::Source>& sources = bound.parameters.emplace_back();
    for (const auto& [equivalent, input] : equivalents)
      sources.push_back({input, estimator_.column(graph_.vertex(input).rel, equivalent).distinct});
  }
}

}  // namespace optimizer
