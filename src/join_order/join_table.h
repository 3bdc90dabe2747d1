// The best known way to join each set of a graph's inputs: the table of dynamic programming, which the enumerators
// fill.
//
// Each candidate is priced by the physical join operators, exactly as in the memo. But the table keeps only numbers and
// each winner's two halves, and only the winning trees go into the memo.
#pragma once

#include <cmath>

#include "base/hash_map.h"
#include "join_order/join_of_sets.h"

namespace optimizer {

class JoinTable {
 public:
  // The requirements for which the table keeps a best plan of each set.
  enum Mode : std::uint8_t {
    single,      // All rows in the leader, perhaps from a Gather.
    replicated,  // All rows in each worker.
    partial,     // Part of the rows in each worker.
    streaming,   // The requirement of the last `plan_stream`: an order, or the first rows soon.
  };

  JoinTable(const JoinGraph& graph, CostModel& model, Subplanner& subplanner);

  const JoinGraph& graph() const { return graph_; }
  bool has(InputSet set) const { return entries_.contains(set); }
  double rows(InputSet set) const { return entries_.at(set)->side.rows; }
  double estimate(InputSet set) const { return estimate_.rows(set); }  // For a set that need not be in the table.

  // The best plan's cost, with risk and penalties. Infinite if the set has no plan in that mode.
  double cost(InputSet set, Mode mode = single) const { return entries_.at(set)->best[mode].cost; }
  // The best plan's tree. A set that has no plan in the mode gets the tree of `single`.
  Rel tree(InputSet set, Mode mode = single);
  const Required& required(Mode mode) const { return required_[mode]; }

  // Considers joining two sets that are in the table, each way round that is legal. False if neither is.
  bool combine(InputSet a, InputSet b);

  // Plans all the sets that are in the table for another requirement on the whole join, whose rows are those of
  // `multi_join`. Later calls of `combine` do so too. Returns the inputs from which such a plan can start.
  InputSet plan_stream(Rel multi_join, const Required& required);

  // Whether an index could find the input's rows for each row of `outer`.
  bool can_look_up(InputSet outer, std::size_t input) { return links_.bind(outer, input).correlated != nullptr; }

 private:
  struct Entry;
  struct Half {
    const Entry* entry = nullptr;
    Mode mode = single;
  };
  struct Choice {
    double cost = INFINITY;
    Half left{};
    Half right{};
  };
  struct Entry {
    InputSet set;
    JoinSide side;
    Rel rel = nullptr;  // Only for a single input.
    Choice best[streaming + 1]{};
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
  double input_cost(const Entry& entry, const Required& required);
  double correlated_cost(BoundInput& bound, const Required& required);
  double plan_cost(Rel rel, const Required& required);
  Rel tree(Half half);

  const JoinGraph& graph_;
  CostModel& model_;
  Subplanner& subplanner_;
  JoinEstimate estimate_;
  JoinLinks links_;
  Required required_[streaming + 1];
  bool is_parallel_ = false;
  bool is_streaming_ = false;
  HashMap<InputSet, Entry*> entries_;
  Vec<Pair> pairs_;  // Those that were combined before any stream, each after those of its halves.
  // For the right side of a semi join: its distinct keys, which an inner join can use instead. By input.
  struct DistinctKeys {
    Rel rel = nullptr;  // Null if the condition has more than equalities.
    const Entry* entry = nullptr;
  };
  Vec<DistinctKeys> distinct_keys_;
};

}  // namespace optimizer
