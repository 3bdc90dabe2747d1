#include "pg/access/key_conditions.h"

#include "pg/access/scan_nodes.h"
#include "pg/catalog/policy_keys.h"

extern "C" {
#include "optimizer/pathnode.h"
}

namespace pg {
namespace {

constexpr double assumed_array_length = 10;  // As in the server's estimate_array_length and scalararraysel.

// The root of the InitPlan's query if it computes the array of a key condition, and otherwise null.
PlannerInfo* key_query(const PlannerInfo* root, const SubPlan* initplan) {
  auto* subroot = nth<PlannerInfo>(root->glob->subroots, initplan->plan_id - 1);
  return lists_policy_keys(subroot->parse) ? subroot : nullptr;
}

}  // namespace

bool is_key_condition(const PlannerInfo* root, Node* condition) {
  if (root->init_plans == NIL) return false;
  const Bitmapset* used = pull_paramids(as<Expr>(condition));
  for (const SubPlan* initplan : each<SubPlan>(root->init_plans)) {
    if (key_query(root, initplan) != nullptr && bms_is_member(linitial_int(initplan->setParam), used)) return true;
  }
  return false;
}

double key_count_factor(const PlannerInfo* root) {
  double keys = 0;
  double arrays = 0;
  for (const SubPlan* initplan : each<SubPlan>(root->init_plans)) {
    PlannerInfo* query = key_query(root, initplan);
    if (query == nullptr) continue;
    keys += fetch_upper_rel(query, UPPERREL_FINAL, nullptr)->cheapest_total_path->rows;
    arrays += 1;
  }
  return arrays == 0 ? 1 : keys / arrays / assumed_array_length;
}

void remove_key_filters(const PlannerInfo* root, Plan* scan) {
  const auto remove_from = [&](List*& conditions) {
    for (Node* condition : each<Node>(std::exchange(conditions, NIL))) {
      if (!is_key_condition(root, condition)) conditions = lappend(conditions, condition);
    }
  };
  visit_scan_nodes(scan, [&](Plan* node) {
    remove_from(node->qual);
    if (IsA(node, BitmapHeapScan)) remove_from(as<BitmapHeapScan>(node)->bitmapqualorig);
  });
}

}  // namespace pg
