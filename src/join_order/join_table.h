// The best known way to join each set of a graph's inputs: the table of dynamic programming, which the enumerators
// fill.
//
// Each candidate is priced by the physical join operators, exactly as in the memo. But the table keeps only numbers and
// each winner's two halves, and only the winning trees go into the memo.
#pragma once

#include <cmath>

#include "base/hash_map.h"
#include "hints/guide.h"
#include "join_order/join_of_sets.h"

namespace optimizer {

class JoinTable {
 public:
  // The requirements for which the table keeps a best plan of each set.
  enum Mode : std::uint8_t {
    single,      // All rows in the leader, perhaps from a Gather.
    replicated,  // All rows in each worker.
    partial,     // Part of the rows in each worker.
    streaming,   // The requirement of the last `plan_stream`: a sort order, or only the first rows.
  };

  JoinTable(const JoinGraph& graph, CostModel& model, Subplanner& subplanner);

  const JoinGraph& graph() const { return graph_; }
  bool has(InputSet set) const { return entries_.contains(set); }
  double rows(InputSet set) const { return entries_.at(set)->side.rows; }
  double estimate(InputSet set) const { return estimate_.rows(set); }  // Like `rows`, for any set.

  // The best plan's cost, with risk and penalties. Infinite if the set has no plan in that mode.
  double cost(InputSet set, Mode mode = single) const { return entries_.at(set)->best[mode].cost; }
  // The best plan's tree. A set that has no plan in the mode gets the tree of `single`.
  Rel tree(InputSet set, Mode mode = single);
  const Required& required(Mode mode) const { return required_[mode]; }

  // Prices the join of two sets that are in the table, each legal way round, and keeps any better plan for their union.
  // Returns false if neither way is legal.
  bool combine(InputSet a, InputSet b);

  // Sets the requirement of the `streaming` mode, whose order is over the columns of `multi_join`, and plans every set
  // in the table for it. Later calls of `combine` plan that mode too. Returns the inputs that can be leftmost in such a
  // plan.
  InputSet plan_stream(Rel multi_join, const Required& required);

  // Whether an index could find the input's rows for each row of `outer`.
  bool can_look_up(InputSet outer, std::size_t input) { return links_.bind(outer, input).correlated != nullptr; }

 private:
  struct Entry;
  // One input of a chosen join: a set, and which of its plans is used.
  struct Half {
    const Entry* entry = nullptr;
    Mode mode = single;
  };
  // The cheapest join found so far for one set in one mode.
  struct Choice {
    double cost = INFINITY;
    Half left{};
    Half right{};
    // The cost of the same plan if it returns batches. For a single input, that of its best plan, once it is known.
    mutable std::optional<double> cost_in_batches{};
  };
  struct Entry {
    InputSet set;
    JoinSide side;
    Rel rel = nullptr;  // Only for a single input.
    Choice best[streaming + 1]{};
    hints::Coverage coverage{};  // Only under hints for joins.
  };
  // A legal join of two entries, with `right` on the right.
  struct Pair {
    Entry* joined;
    const Entry* left;
    const Entry* right;
  };

  Entry* plan_input(std::size_t input, Rel rel);
  Entry& entry_for(const Entry& left, const Entry& right);
  JoinKind kind_of_join(const Entry& right) const;
  void consider(const Pair& pair, bool only_stream);
  void consider_distinct_keys(const Pair& pair, const Link& link, bool only_stream);
  void price(const Pair& pair, JoinOfSets& join, bool is_commuted, bool only_stream);
  void price_in_mode(const Pair& pair, JoinOfSets& join, bool is_commuted, Mode mode);
  Mode mode_for(const Required& required) const;
  double cost_in_batches(const Entry& entry, Mode mode);
  double input_lower_bound(const Entry& entry, const Required& required);
  double input_cost(const Entry& entry, const Required& required);
  double correlated_cost(BoundInput& bound, const Required& required);
  double plan_cost(Rel rel, const Required& required);
  Rel tree(Half half);

  const JoinGraph& graph_;
  CostModel& model_;
  Subplanner& subplanner_;
  hints::Guide* guide_;  // Null unless there are hints for joins.
  JoinEstimate estimate_;
  JoinLinks links_;
  Required required_[streaming + 1];
  bool is_parallel_ = false;
  bool is_streaming_ = false;
  HashMap<InputSet, Entry*> entries_;
  Vec<Pair> pairs_;  // The joins that `plan_stream` prices again, each after those that form its halves.
  // The distinct join keys of a semi join's right side. An inner join with them can replace the semi join.
  struct DistinctKeys {
    Rel rel = nullptr;  // Null if the condition has more than equalities.
    const Entry* entry = nullptr;
  };
  Vec<DistinctKeys> distinct_keys_;  // By input.
};

}  // namespace optimizer
