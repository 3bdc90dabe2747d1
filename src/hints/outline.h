// An outline is the argument of the hint `Plan`: a whole physical plan, without its expressions and estimates.
//
//   Plan(Rule(SplitAggregate)
//        FinalSortedAggregate(Gather(#2 PartialSortedAggregate(HashJoin(ParallelSeqScan(a) IndexScan(b b_pkey))))))
//
// A node of the outline is part of what the search requires of a group. Only the steps that match the node can meet
// that requirement, and they require the node's inputs in turn. So the search costs little else than the outlined plan,
// and can afford to ignore every threshold.
#pragma once

#include "hints/hint.h"
#include "hints/scan_choice.h"

namespace optimizer::hints {

struct Outline {
  Term label;                      // The operator, as physical/labels.h names it.
  Span<Term> words{};              // The kind of a join that is not inner, or a leaf's table and its indexes.
  std::optional<double> number{};  // A Gather's workers, or which of the rule's operators this is if not the first.
  Vec<const Outline*> inputs{};
  Vec<const Outline*> subplans{};  // Each is an InitPlan or a SubPlan, with one input.

  std::optional<TableName> table{};  // Of a leaf.
  const ScanChoice* scan = nullptr;  // Of a table's scan.
  bool is_batch_scan = false;
  bool is_parallel_scan = false;

  // The AdaptiveJoin, BudgetedWalk or TrialWalk whose expected plan this node is. Its only input is the other plan.
  const Outline* adaptive = nullptr;

  Vec<const Outline*> leaves{};  // At or below it, with those of subplans.
  bool has_batches = false;      // At or below it.

  // What the search has done, from which a failure is explained.
  mutable bool was_sought = false;
  mutable bool was_found = false;

  bool is(std::string_view name) const { return label.is_keyword(name); }
  bool is_aggregate() const {
    constexpr std::string_view ending = "Aggregate";
    return label.word.size() >= ending.size() &&
           Term{.word = label.word.substr(label.word.size() - ending.size())}.is_keyword(ending);
  }
  // A projection may be missing from the plan, so that an outline survives a change of the select list.
  bool is_projection() const { return (is("Project") || is("BatchProject")) && inputs.size() == 1; }
  const Outline& below_projections() const { return is_projection() ? inputs[0]->below_projections() : *this; }
};

struct PlanOutline {
  const Outline* root = nullptr;
  Vec<std::string_view> rules{};  // The optional explorations that the plan derives from.
  const char* mistake = nullptr;
};

PlanOutline read_outline(Span<Term> arguments);

// The label of a scan by this method.
const char* scan_label(Methods method, bool intersects_bitmaps);

}  // namespace optimizer::hints
