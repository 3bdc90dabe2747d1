#include "physical/operator.h"

#include <algorithm>
#include <cstring>

#include "ir/print.h"
#include "physical/join_operator.h"

// No implementation rule names an enforcer, so the enforcers are linked in from here.
#include "physical/operators/full_sort.h"
#include "physical/operators/gather.h"
#include "physical/operators/gather_merge.h"
#include "physical/operators/incremental_sort.h"

namespace optimizer {

String labelled(std::string_view label, const Builder& build, const PhysicalPlan& plan) {
  return String(label) + (label.empty() ? "" : ": ") + to_text(build, *plan.rel->op);
}

String with_order(const char* name, const Builder& build, Span<SortKey> order) {
  return order.empty() ? name : name + (" " + to_text(build, order));
}

OperatorRegistry& OperatorRegistry::global() {
  static OperatorRegistry registry;
  return registry;
}

void OperatorRegistry::add_enforcer(const PhysicalOperator* enforcer, int rank) {
  const auto position = std::ranges::upper_bound(enforcer_ranks_, rank) - enforcer_ranks_.begin();
  enforcer_ranks_.insert(enforcer_ranks_.begin() + position, rank);
  enforcers.insert(enforcers.begin() + position, enforcer);
}

void OperatorRegistry::add_join(const JoinOperator* variant) {
  const auto type_name = [](const JoinOperator* join) { return std::string_view(typeid(*join).name()); };
  joins.insert(std::ranges::upper_bound(joins, type_name(variant), {}, type_name), variant);
}

}  // namespace optimizer
