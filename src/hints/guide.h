// The hints of one planning run, and the answers that they give to the estimator, the operators and the enumerators.
// Start reading here.
//
// A hint never removes a plan or makes an unsound one. A step that goes against it is charged a penalty, so that some
// plan always exists. If the best plan still goes against a hint, that hint is withdrawn and the run starts again, so
// that its penalties distort nothing.
#pragma once

#include "base/function_ref.h"
#include "base/hash_map.h"
#include "base/settings.h"
#include "hints/outline.h"
#include "hints/sources.h"
#include "join_graph/join_graph.h"

namespace optimizer::hints {

// What the search adds to the cost of a step that goes against a hint. It outweighs a method that is switched off.
constexpr double penalty = 1e14;

// Which tables a relation reads. For each hint, it has the positions of those among the hint's tables, and
// `most_tables` if the relation reads any other.
using Coverage = Span<InputSet>;

// One way to run a join, as hints see it.
struct JoinCandidate {
  Coverage outer;
  Coverage inner;
  Methods method;
};

struct JoinAdvice {
  bool is_hinted = false;  // A hint speaks of this join, so every method is worth pricing.
  bool is_wanted = false;  // A hint asks for the method, which overrules the `enable_*` settings.
  bool is_defiant = false;
};

class Guide {
 public:
  Guide(const Builder& build, Span<Hint*> hints);

  // The hints in force.
  Span<Hint*> hints() const { return hints_; }
  bool has(Hint::Kind kind) const;
  bool binds() const;
  bool binds_joins() const { return binds_joins_; }
  // Its root is null without a `Plan` hint.
  const PlanOutline& outline() const { return outline_; }

  // Withdraws the hints that name a table which the statement does not read. Returns whether there were any.
  bool withdraw_strangers(Rel statement);

  // What the hints ask of the table's scans. Null if nothing. With an outline, that is only the number of workers.
  const ScanChoice* scan_choice(const Table& table);

  Coverage coverage(Rel rel);
  Coverage both(Coverage a, Coverage b) const;
  JoinAdvice advise(const JoinCandidate& join) const;
  // Calls `visit` for each hinted join that the candidate is, or rules out. It gets the hint's position in `hints()`,
  // the join's position in the hint, and whether the candidate complies.
  void judge(const JoinCandidate& join, FunctionRef<void(std::size_t, std::size_t, bool)> visit) const;

  // The sets of the graph's inputs that hints want joined before any other input joins them, the smallest first.
  Vec<InputSet> wanted_joins(const JoinGraph& graph);

  // The `Rows` hints for joins among these inputs, each with its set of them, the smallest first.
  Vec<std::pair<InputSet, Hint*>> row_corrections(Span<Rel> inputs);
  // The rows of a scan or a full join, as corrected by any `Rows` hint for it.
  double corrected_rows(Rel rel, double rows);

  // The sets of these inputs that an aggregate of the outline reads, with no other input.
  Vec<InputSet> outlined_aggregates(Span<Rel> inputs);
  // Whether the outline has an InitPlan that reads just the relation's tables.
  bool outlines_initplan_of(Rel rel);
  // Whether the outline reads each of the relation's tables more than once.
  bool outlines_copy_of(Rel rel);
  // Calls `visit` for each node of the outline, after those below it.
  void visit_outline(FunctionRef<void(const Outline&)> visit) const;

 private:
  std::optional<InputSet> inputs_of(Span<Rel> inputs, std::size_t hint, const HintedJoin& join);
  const ScanChoice* outlined_workers(const Table& table) const;

  const Builder& build_;
  Vec<Hint*> hints_;
  PlanOutline outline_;
  bool binds_joins_ = false;
  HashMap<Rel, Coverage> coverages_;
  HashMap<const Table*, const ScanChoice*> scan_choices_;
};

// The run's guide if it has hints for joins, or if it has an outline. Otherwise null.
inline Guide* guide_for_joins(const Settings& settings) {
  return settings.guide != nullptr && settings.guide->binds_joins() ? settings.guide : nullptr;
}
inline Guide* guide_with_outline(const Settings& settings) {
  return settings.guide != nullptr && settings.guide->outline().root != nullptr ? settings.guide : nullptr;
}

// The estimate that a `Rows` hint makes of `rows`. It counts as a use of the hint.
double apply_rows_hint(Hint& hint, double rows);

}  // namespace optimizer::hints
