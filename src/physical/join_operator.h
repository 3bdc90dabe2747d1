// The base of the physical joins.
//
// A join prices itself from a JoinShape, which holds plain numbers. The memo makes one from a join's groups, and the
// join enumerators make one from two sets of inputs, for which no tree exists yet. So both use the same functions, and
// a new join algorithm takes part in choosing the join order without further work.
#pragma once

#include <array>

#include "base/function_ref.h"
#include "ir/predicate.h"
#include "physical/operator.h"

namespace optimizer {

struct RangeKeys;

// How a join's right input depends on its left.
enum class Correlation : std::uint8_t {
  none,
  lateral,  // It reads the left row, as the query is written, so only a nested loop can run the join.
  lookup,   // It is an index look-up: a rule has pushed the join's condition into it.
};

// The equalities of a merge join, and the order in which each input must come.
struct MergeKeys {
  Vec<ScalarRef> clauses;
  Vec<SortKey> left;
  Vec<SortKey> right;
  Vec<ScalarRef> residual;  // The other conjuncts of the condition.
  // For the left and the right input, the fraction of its rows that come before the other input's keys end.
  std::array<double, 2> overlap{1, 1};

  void estimate_overlap(Estimator& estimator, Rel left_input, Rel right_input);
};

// Finds the mergeable column equalities of `on`, and arranges them so that the result is in the order `wanted` if that
// is possible. `equal_to` gives the columns that equal a wanted one in the result.
MergeKeys find_merge_keys(
    ScalarRef on, const ColumnSet& left, const ColumnSet& right, Span<SortKey> wanted = {},
    FunctionRef<ColumnSet(ColumnId)> equal_to = [](ColumnId id) { return ColumnSet{id}; });

// The estimates for one input of a join. Rows are for one run, over all processes.
struct JoinSide {
  double rows = 1;
  double width = 0;
  double row_uncertainty = 1;  // See Stats.
  double max_rows = 1;         // A proven upper bound.
  int workers = 0;
  bool is_volatile = false;
  bool reads_outer_columns = false;
  bool is_scan = false;
  bool finds_matches_last = false;  // See range_keys.h.

  static JoinSide of(Rel rel, const Stats& stats);
};

// Describes one join under one requirement, for pricing. The numbers that are expensive to estimate are computed on
// demand.
class JoinShape {
 public:
  enum class Part : std::uint8_t {
    whole,       // The condition as it stands.
    left_keys,   // The left input's operands of the hashable equalities.
    right_keys,  // The right input's.
    residual,    // The conjuncts that cannot be hashed.
  };

  JoinShape(CostModel& model, const Required& required) : model(model), required(required) {}

  const CostParameters& costs() const { return model.settings.costs; }
  const EnabledMethods& enabled() const { return model.settings.enabled; }
  double processes() const { return model.processes(required); }
  // The part of `rows` that one process handles, if they are distributed like the join's own.
  double per_process(double rows) const { return model.rows_per_process(rows, required); }

  // The requirement restated for the left input, for a join that keeps that input's order. Nothing if the input lacks a
  // required sort key.
  virtual std::optional<Required> passed_to_left() = 0;
  // The price of evaluating a part of the condition, or some of its conjuncts, `calls` times.
  virtual Price evaluate(Part part, double calls) = 0;
  virtual Price evaluate(Span<ScalarRef> conjuncts, double calls) = 0;
  // The number of pairs of rows whose hash keys are equal. The join may return far fewer rows.
  virtual double key_matches() = 0;
  // Whether a hash key is an expression, and not a column as it is stored.
  virtual bool has_computed_key() = 0;
  // Whether each left row provably matches at most one right row.
  virtual bool is_right_unique() = 0;
  // The number of distinct parameter values that a correlated right input is run with. Nothing if they cannot be
  // hashed.
  virtual std::optional<double> distinct_parameters() = 0;
  // Whether a look-up reads the pages that the left row has just come from. See Estimator::finds_neighbours.
  virtual bool finds_neighbours() = 0;
  // The keys of a merge join that yields the required order, or null if there are none.
  virtual const MergeKeys* merge_keys() = 0;
  // Whether both inputs might come in the order of the merge keys without a sort.
  virtual bool may_come_sorted() = 0;
  // The inequalities that a range join can search by, or null if there are none.
  virtual const RangeKeys* range_keys() = 0;

  CostModel& model;
  const Required& required;
  JoinKind kind = JoinKind::inner;
  Correlation correlation = Correlation::none;
  const JoinSide* left = nullptr;
  const JoinSide* right = nullptr;
  double rows = 1;            // Of the result, over all processes.
  double hash_keys = 0;       // The number of hashable equalities in the condition.
  bool has_residual = false;  // Whether the condition has other conjuncts.

 protected:
  ~JoinShape() = default;
};

// Whether a nested loop may leave a run of its right input unfinished.
inline bool may_abandon_right(const JoinShape& join) { return join.required.may_stop() || !returns_right(join.kind); }

// A logical join's arguments, in the form that all its algorithms use.
struct JoinArguments {
  static const JoinArguments& of(Rel join);

  JoinKind kind;
  ScalarRef on;
  Correlation correlation;
  Vec<HashKey> keys;        // The hashable equalities, each with the left input's operand first.
  Vec<ScalarRef> residual;  // The other conjuncts.
};

using JoinInputs = std::array<InputUse, 2>;

// A join algorithm in one of its variants, such as a hash join that builds on the left.
class JoinOperator : public PhysicalOperator {
 public:
  // The join enumerators' instances have no arguments, as they are asked about shapes only.
  explicit JoinOperator(const JoinArguments* arguments = nullptr) : arguments_(arguments) {}

  // Whether this variant can run the join, with the required order and distribution.
  virtual bool delivers(JoinShape& join) const = 0;
  // What the variant requires of its inputs, and how it reads them. Asked only if it `delivers`.
  virtual JoinInputs requirements(JoinShape& join) const = 0;
  // The price of its own work for one process, without its inputs'.
  virtual Price cost(JoinShape& join) const = 0;
  // False if an `enable_*` setting has switched it off.
  virtual bool is_enabled(const JoinShape& join) const = 0;
  // Whether the variant has enough chance of winning to be priced. This is asked before `delivers`.
  virtual bool is_promising(JoinShape&) const { return true; }

  const JoinArguments& arguments() const { return *arguments_; }

  void add_steps(Costing& costing, Vec<Step>& out) const final;
  std::optional<double> cost_until_empty(const PhysicalPlan& plan, std::size_t input) const final;

 protected:
  ~JoinOperator() = default;

  // Calls `visit` with each variant of the operator. A variant lasts only for that call.
  virtual void visit_variants(FunctionRef<void(const JoinOperator&)> visit) const = 0;
  // A copy of this variant in the arena, with the arguments filled in that depend on the requirement.
  virtual const JoinOperator* specialise(JoinShape& join) const = 0;
  // The cost that the join incurs on its other input before it reads the first row of `input`.
  virtual double cost_before(const PhysicalPlan& plan, std::size_t input) const = 0;

 private:
  const JoinArguments* arguments_;
};

// The base of a join algorithm. `Self` has a member `variant`, and lists its values in `static constexpr variants[]`.
template <class Self>
class PhysicalJoin : public Listed<Self, JoinOperator> {
 public:
  using Listed<Self, JoinOperator>::Listed;

  // Makes the algorithm known to the join enumerators. Call this once, from the operator's file.
  static bool enlist() {
    static Self instances[std::size(Self::variants)];
    for (std::size_t i = 0; i < std::size(instances); ++i) {
      instances[i].variant = Self::variants[i];
      OperatorRegistry::global().add_join(&instances[i]);
    }
    return true;
  }

 protected:
  ~PhysicalJoin() = default;

  Self* copy() const { return make<Self>(static_cast<const Self&>(*this)); }
  const JoinOperator* specialise(JoinShape&) const override { return copy(); }

  void visit_variants(FunctionRef<void(const JoinOperator&)> visit) const final {
    Self other = static_cast<const Self&>(*this);
    for (const auto& variant : Self::variants) {
      other.variant = variant;
      visit(other);
    }
  }
};

}  // namespace optimizer
