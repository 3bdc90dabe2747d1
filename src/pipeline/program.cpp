#include "pipeline/program.h"

namespace optimizer {
namespace {

// The local rewrites. Each uncovers work for the others, so they fire as one group. At a vertex they are tried in
// this order.
hep::ProgramBuilder& add_local_rewrites(hep::ProgramBuilder& program) {
  return program.begin_group()
      .collection({"KeepGuards", "ExpandMultiJoin", "PropagateEmptyInput", "SimplifyPredicates", "FactorOutOfOr",
                   "MergeFilters"})
      // A subquery must be seen while it is still in a filter, before that becomes part of a join's condition.
      .collection({"CountToExists", "NotEqualAllToNotIn", "ValuesToDisjunction", "ExistsToApply",
                   "ValueSubqueryToApply", "SimplifyExistenceTest"})
      // Outer joins are simplified before push-down, because a filter can enter both sides of an inner join.
      .collection({"OuterToInnerJoin", "LeftToAntiJoin"})
      .collection({"PushFilterIntoJoin", "PushFilterDown", "PushFilterBelowLock", "PushFilterIntoScan",
                   "EquateThroughExpression", "PushJoinCondition"})
      // Pulling projections up makes joins adjacent, and puts a correlated filter directly below its Apply.
      .collection({"MergeProjects", "PullProjectAboveJoin", "PullProjectAboveLimit", "RemoveOneRowJoin", "ApplyToJoin",
                   "FlattenUnion"})
      .end_group();
}

hep::Program make_program() {
  hep::ProgramBuilder program;
  // Views merge into the outer query before any subquery becomes a join, so that a CASE in the outer query still guards
  // a subquery in a view's output.
  program.collection({"KeepGuards", "CountToExists", "MergeProjects", "PushFilterDown", "PullProjectAboveJoin",
                      "PullProjectAboveLimit", "DropImpliedEqualities"});
  // This must see the filter and the select list before either has lost its subqueries.
  program.rule("ReuseFilterSubquery");
  add_local_rewrites(program);

  // The scans now have their filters. These rules rewrite them as ranges, which the next step can carry across joins.
  program.collection({"ExposeColumn", "KeysetToRowComparison"});

  // Now that each predicate is as low as it goes, derive new ones. These rules cannot tell that they have already
  // fired, so each is limited to one firing.
  program.match_limit(1)
      .rule("DeriveFiltersFromOr")
      .rule("FilterFullJoinInputs")
      .rule("InferPredicates")
      .rule("InferNotNull")
      .rule("FilterRecursionStart")
      .match_limit(hep::no_match_limit);

  // Pruning columns can remove a projection or a join that blocked a rewrite, and a rewrite can allow more pruning, so
  // they repeat together. The rules that need keys come this late because most keys are only visible once the
  // equalities have reached their joins.
  hep::ProgramBuilder tidy;
  add_local_rewrites(tidy)
      .collection({"NormalizeSubqueries", "DecidePredicates", "HashNullSafeEquality", "SemiToInnerJoin",
                   "RemoveNeedlessDistinct", "RemoveNeedlessGrouping", "ReduceGroupingKeys"})
      .collection(
          {"PruneColumns", "RemoveRepeatingLeftJoin", "RemoveNeedlessSort", "RemoveSelfJoin", "RemoveForeignKeyJoin"})
      .rule("OneRowJoinToSubquery");
  program.subprogram(tidy.build()).rule("ComputeConstantOnce");

  // The converters, which collect joins into multi-joins, come last because no other rewrite looks inside a multi-join.
  return program.converters().build();
}

}  // namespace

const hep::Program& built_in_program() {
  static const hep::Program program = make_program();
  return program;
}

}  // namespace optimizer
