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
      .collection(
          {"CountToExists", "NotEqualAllToNotIn", "ExistsToApply", "ValueSubqueryToApply", "SimplifyExistenceTest"})
      // A filter passes more of an inner join than of an outer one.
      .collection({"OuterToInnerJoin", "LeftToAntiJoin"})
      .collection({"PushFilterIntoJoin", "PushFilterDown", "PushFilterIntoScan", "PushJoinCondition"})
      // With projections out of the way, joins are neighbours, and a correlated filter is within reach of its Apply.
      .collection({"MergeProjects", "PullProjectAboveJoin", "PullProjectAboveLimit", "RemoveOneRowJoin", "ApplyToJoin",
                   "FlattenUnion"})
      .end_group();
}

hep::Program make_program() {
  hep::ProgramBuilder program;
  // Views merge into their readers before any subquery becomes a join, so that a reader's CASE still guards it.
  program.collection({"KeepGuards", "CountToExists", "MergeProjects", "PushFilterDown", "PullProjectAboveJoin",
                      "PullProjectAboveLimit", "DropImpliedEqualities"});
  add_local_rewrites(program);

  // The scans now have their filters. A range that comes to light here can cross a join in the next step.
  program.collection({"ExposeColumn", "KeysetToRowComparison"});

  // Now that each predicate is as low as it goes, derive new ones. These rules cannot see that they have fired.
  program.match_limit(1).rule("DeriveFiltersFromOr").rule("InferPredicates").match_limit(hep::no_match_limit);

  // Pruning can remove a projection or a join that stood in a rewrite's way, and the other way round. The rules that
  // ask for keys come this late because most keys are only visible once the equalities have reached their joins.
  hep::ProgramBuilder tidy;
  add_local_rewrites(tidy)
      .collection({"NormalizeSubqueries", "DecidePredicates", "HashNullSafeEquality", "SemiToInnerJoin",
                   "RemoveNeedlessDistinct", "RemoveNeedlessGrouping", "ReduceGroupingKeys"})
      .collection({"PruneColumns", "RemoveNeedlessSort", "RemoveSelfJoin", "RemoveForeignKeyJoin"})
      .rule("OneRowJoinToSubquery");
  program.subprogram(tidy.build());

  // Late, because no other rewrite looks inside a multi-join.
  return program.converters().build();
}

}  // namespace

const hep::Program& built_in_program() {
  static const hep::Program program = make_program();
  return program;
}

}  // namespace optimizer
