#include "cascades/outlined_steps.h"

#include <algorithm>

#include "physical/labels.h"

namespace optimizer::cascades {
namespace {

std::size_t count_subqueries(const Step& step) {
  Vec<ScalarRef> distinct;
  for (const SubqueryPlan* planned : step.subqueries) {
    if (!contains(distinct, planned->subquery)) distinct.push_back(planned->subquery);
  }
  return distinct.size();
}

bool is_step_of(const Builder& build, const hints::Outline& node, const String& label,
                const PhysicalExpression* expression, const Step& step) {
  if (node.inputs.size() != step.inputs.size() || node.subplans.size() != count_subqueries(step)) return false;
  if (expression == nullptr) return node.is(label);
  const Rel logical = expression->covered[0];
  // The access path of a scan has been chosen by the node.
  if (logical->is<Scan>()) return node.scan != nullptr && node.is_batch_scan == step.op->can_return_batches();
  if (!node.is(label) || node.number.value_or(1) != static_cast<double>(expression->ordinal)) return false;
  if (logical->inputs.empty()) return node.table && hints::Source::of(build, logical).is_exactly(*node.table);
  return !as_any_join(logical) ||
         (node.words.empty() ? kind_word(logical).empty() : node.words[0].is_keyword(kind_word(logical)));
}

// Whether a join of two copies of the same table has them the other way round than the node does.
bool swaps_copies(const Builder& build, const hints::Outline& node, Rel join) {
  const Vec<hints::Source> right = hints::sources_of(build, join->right());
  for (const hints::Source& source : hints::sources_of(build, join->left())) {
    const auto copy = std::ranges::find_if(right, [&](const hints::Source& other) { return other.is_copy_of(source); });
    if (copy == right.end()) continue;
    const auto rank_in = [&](const hints::Outline* input) {
      const auto is_same = [&](const hints::Outline* leaf) { return source.is_exactly(*leaf->table); };
      const auto leaf = std::ranges::find_if(input->leaves, is_same);
      return leaf == input->leaves.end() ? 0 : (*leaf)->table->copy;
    };
    return (source.first_column < copy->first_column) != (rank_in(node.inputs[0]) < rank_in(node.inputs[1]));
  }
  return false;
}

void require(Required& required, const hints::Outline& node) { required = required.outlined(node); }

bool follow_outline(const Builder& build, const hints::Outline& node, const PhysicalExpression* expression,
                    Step& step) {
  if (step.misses_outline) return false;
  const Rel logical = expression != nullptr ? expression->covered[0] : nullptr;
  const String label = label_of(*step.op, logical);
  if (!label.empty() && is_step_of(build, node, label, expression, step)) {
    for (std::size_t i = 0; i < step.inputs.size(); ++i) require(step.inputs[i].required, *node.inputs[i]);
    if (node.is("Gather") || node.is("GatherMerge")) step.inputs[0].required.workers = static_cast<int>(*node.number);
    if (logical != nullptr && as_any_join(logical)) step.disabled = swaps_copies(build, node, logical);
    return true;
  }
  // A projection that only one of the two has is passed over, at a penalty.
  if (label.empty() || (logical != nullptr && logical->is<Project>())) {
    require(step.inputs[0].required, node);
    step.defies_hint = !label.empty();
    return true;
  }
  step.defies_hint = true;
  return node.is_projection() && follow_outline(build, *node.inputs[0], expression, step);
}

}  // namespace

void keep_outlined_steps(const Builder& build, const hints::Outline& node, const PhysicalExpression* expression,
                         Vec<Step>& steps) {
  node.was_sought = true;
  for (Step& step : steps) step.misses_outline = !follow_outline(build, node, expression, step);
  std::erase_if(steps, [](const Step& step) { return step.misses_outline; });
}

}  // namespace optimizer::cascades
