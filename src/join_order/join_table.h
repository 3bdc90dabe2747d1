// The best known way to join each set of a graph's inputs, which the enumerators fill in.
//
// Its costs are physical: hash joins either way round, index loops, and parallel or ordered plans beside serial ones.
// It keeps flat numbers rather than plans, and only the winning trees go into the memo, which settles the details.
#pragma once

#include <cmath>

#include "base/hash_map.h"
#include "cost/formulas.h"
#include "join_order/lookup.h"
#include "physical/cost_model.h"
#include "stats/join_estimate.h"

namespace optimizer {

class JoinTable {
 public:
  JoinTable(const JoinGraph& graph, Estimator& estimator, Subplanner& subplanner, const Settings& settings);

  const JoinGraph& graph() const { return graph_; }
  bool has(InputSet set) const { return entries_.contains(set); }
  double rows(InputSet set) const { return entries_.at(set)->rows; }
  double cost(InputSet set) const { return entries_.at(set)->best[serial].cost; }
  double estimate(InputSet set) const { return estimate_.rows(set); }  // For a set that need not be in the table.

  // From now on, also keeps the best plans that give the multi-join's rows as its hint asks: in order, or the first of
  // them soon. Returns the inputs that such a plan can start from.
  InputSet want_stream(Rel multi_join);

  // Considers joining two sets that are in the table, each way round that is legal. False if neither is.
  bool combine(InputSet a, InputSet b);

  // Whether an index could find the input's rows for each row of `outer`.
  bool can_look_up(InputSet outer, std::size_t input) { return probe_for(outer, input) != nullptr; }

  // The best tree for one process, and the best parallel and streaming ones if they are others and may pay.
  Vec<Rel> trees(InputSet set);

 private:
  enum Mode : std::uint8_t { serial, parallel, streaming };
  struct Entry;
  struct Choice {
    double cost = INFINITY;
    const Entry* left = nullptr;
    const Entry* right = nullptr;
    Mode left_mode = serial;
    Mode right_mode = serial;
  };
  struct Entry {
    InputSet set;
    double rows = 1;
    double width = 0;
    double row_uncertainty = 1;
    bool is_one_row = false;  // At most, and provably.
    Choice best[3];
  };
  struct Link {
    double keys = 0;         // Hashable equalities.
    double filter_cost = 0;  // Of the other predicates, per pair of rows.
  };
  struct Probe {
    std::uint64_t edges;
    Rel rel;  // Null if no index helps.
    double distinct_keys;
    bool finds_neighbours;
    Vec<std::pair<float, double>> cost_by_loops;
  };

  Entry& entry_for(InputSet set, double width);
  Link link_between(InputSet left, InputSet right) const;
  void consider(Entry& joined, const Entry& left, const Entry& right, const Link& link);
  void consider_hash_join(Entry& joined, const Entry& probe, const Entry& build, const Link& link, bool swapped);
  void consider_plain_loop(Entry& joined, const Entry& outer, const Entry& inner, const Link& link);
  void consider_index_loop(Entry& joined, const Entry& outer, const Entry& inner, bool swapped);
  Probe* probe_for(InputSet outer, std::size_t input);
  double probe_cost(Probe& probe, double loops, bool first_row_only);
  double processes(Mode mode) const { return mode == parallel ? processes_ : 1; }
  // The rows of the entry that one process handles.
  double rows(const Entry& entry, Mode mode) const {
    return entry.rows * (mode == streaming ? fraction_ : 1) / processes(mode);
  }
  Rel tree(const Entry& entry, Mode mode);

  const JoinGraph& graph_;
  Estimator& estimator_;
  Subplanner& subplanner_;
  const Settings& settings_;
  Formulas formulas_;
  JoinEstimate estimate_;
  double processes_ = 1;
  double fraction_ = 1;  // Of a stream, that will be read.
  bool stream_is_ordered_ = false;
  HashMap<InputSet, Entry*> entries_;
  Vec<Vec<Probe*>> probes_;                            // By input.
  Vec<Link> own_links_;                                // By input: a dependent vertex's condition.
  Vec<std::pair<InputSet, InputSet>> hashable_sides_;  // By predicate; empty if it is no hashable equality.
};

}  // namespace optimizer
