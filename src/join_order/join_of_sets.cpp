#include "join_order/join_of_sets.h"

#include <algorithm>

#include "physical/range_keys.h"

namespace optimizer {

JoinOfSets::JoinOfSets(CostModel& model, const JoinGraph& graph, JoinLinks& links, InputSet left_set,
                       InputSet right_set, const Link& link, BoundInput* bound)
    : JoinShape(model, requirement),
      bound(bound),
      graph_(graph),
      links_(links),
      left_set_(left_set),
      right_set_(right_set),
      link_(link) {
  hash_keys = link.keys;
  has_residual = link.has_residual;
}

// The subqueries in a condition are left out: they are planned only for the trees that reach the memo.
Price JoinOfSets::evaluate(Part part, double calls) {
  const double costs[] = {link_.whole_cost, link_.left_keys_cost, link_.right_keys_cost, link_.residual_cost};
  return streaming(calls * costs[static_cast<int>(part)]);
}

Price JoinOfSets::evaluate(Span<ScalarRef> conjuncts, double calls) {
  Price price;
  for (const ScalarRef conjunct : conjuncts) price += streaming(calls * conjunct->cost);
  return price;
}

double JoinOfSets::key_matches() {
  const double pairs = left->rows * right->rows;
  if (kind != JoinKind::inner) return pairs * links_.key_selectivity(right_set_.first());
  return link_.residual_selectivity > 0 ? std::min(pairs, rows / link_.residual_selectivity) : pairs;
}

bool JoinOfSets::is_right_unique() {
  return right_set_.is_single() && links_.bind(left_set_, right_set_.first()).is_unique;
}

std::optional<double> JoinOfSets::distinct_parameters() {
  if (distinct_parameters_ || !bound->can_hash_parameters) return distinct_parameters_;
  double combinations = 1;
  for (const Vec<BoundInput::Source>& sources : bound->parameters) {
    double fewest = left->rows;
    for (const auto& [input, distinct] : sources) {
      if (!left_set_.contains(input)) continue;
      const double input_rows = model.estimator.rows(graph_.vertex(input).rel);
      fewest = std::min(fewest, surviving_values(distinct, input_rows, left->rows / input_rows));
    }
    combinations *= fewest;
  }
  return distinct_parameters_ = std::min(combinations, left->rows);
}

// The JoinTable does not track interesting orders, apart from the streaming plan's. So it considers a merge join only
// where no order is required.
const MergeKeys* JoinOfSets::merge_keys() {
  if (!required.order.empty()) return nullptr;
  if (merge_keys_ != nullptr) return merge_keys_;
  const auto columns_of = [&](InputSet set) {
    ColumnSet columns;
    for (const std::size_t input : set) columns |= graph_.vertex(input).rel->columns;
    return columns;
  };
  const ScalarRef on = links_.condition(left_set_, right_set_);
  auto* keys = make<MergeKeys>(find_merge_keys(on, columns_of(left_set_), columns_of(right_set_)));
  if (left_set_.is_single() && right_set_.is_single())
    keys->estimate_overlap(model.estimator, graph_.vertex(left_set_.first()).rel,
                           graph_.vertex(right_set_.first()).rel);
  return merge_keys_ = keys;
}

bool JoinOfSets::may_come_sorted() {
  const MergeKeys* keys = left_set_.is_single() && right_set_.is_single() ? merge_keys() : nullptr;
  return keys != nullptr && !keys->clauses.empty() &&
         model.may_come_sorted(graph_.vertex(left_set_.first()).rel, keys->left[0].column) &&
         model.may_come_sorted(graph_.vertex(right_set_.first()).rel, keys->right[0].column);
}

const RangeKeys* JoinOfSets::range_keys() {
  if (link_.inequalities < 2) return nullptr;
  if (range_keys_) return *range_keys_;
  const auto inputs_of = [&](InputSet set) {
    Vec<Rel> inputs;
    for (const std::size_t input : set) inputs.push_back(graph_.vertex(input).rel);
    return inputs;
  };
  return range_keys_.emplace(
      find_range_keys(model, links_.condition(left_set_, right_set_), inputs_of(left_set_), inputs_of(right_set_)));
}

}  // namespace optimizer
