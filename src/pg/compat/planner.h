// Version differences in the stock planner's functions and data structures.
#pragma once

#include "pg/compat/version.h"

extern "C" {
#include "optimizer/subselect.h"
}

namespace pg::compat {

// Since 17, the stock planner folds `x IS NULL` and `x IS NOT NULL` to a constant if x has a NOT NULL constraint.
constexpr bool planner_folds_null_tests = PG_VERSION_NUM >= 170000;

// Since 17, postgres_fdw can send a semi join to the foreign server.
constexpr bool pushes_down_semi_joins = PG_VERSION_NUM >= 170000;

// Runs the stock planner on a subquery, up to its paths. subquery_planner has an argument for set operations since 17.
inline PlannerInfo* plan_subquery(PlannerGlobal* glob, Query* query, PlannerInfo* parent, double fraction) {
#if PG_VERSION_NUM >= 170000
  return subquery_planner(glob, query, parent, false, fraction, nullptr);
#else
  return subquery_planner(glob, query, parent, false, fraction);
#endif
}

// Appends a subplan to the parallel lists of `glob`. Ours have no PlannerInfo. Since 17 one list holds each subplan's
// Path, and ours get an empty one.
inline void append_subplan(PlannerGlobal* glob, Plan* plan) {
  glob->subplans = lappend(glob->subplans, plan);
  glob->subroots = lappend(glob->subroots, nullptr);
#if PG_VERSION_NUM >= 170000
  glob->subpaths = lappend(glob->subpaths, makeNode(Path));
#endif
}

// Whether the stock planner turns `x IN (VALUES ...)` into a comparison with an array, as it may since 18.
inline bool becomes_in_list([[maybe_unused]] PlannerInfo* root, [[maybe_unused]] SubLink* link) {
#if PG_VERSION_NUM >= 180000
  return convert_VALUES_to_ANY(root, link->testexpr, as<Query>(link->subselect)) != nullptr;
#else
  return false;
#endif
}

// Whether the path uses a method that an `enable_*` setting has turned off. Since 18 a path counts such nodes. Earlier
// versions add `disable_cost` to its costs.
inline bool is_disabled(const Path* path) {
#if PG_VERSION_NUM >= 180000
  return path->disabled_nodes > 0;
#else
  return path->total_cost >= disable_cost;
#endif
}

// Removes from a path's cost the multiples of `disable_cost` that versions before 18 add.
inline double without_disable_cost(double cost) {
#if PG_VERSION_NUM >= 180000
  return cost;
#else
  return std::fmod(cost, disable_cost);
#endif
}

}  // namespace pg::compat
