// Physical plans: the search's result, and emission's input.
#pragma once

#include "ir/builder.h"
#include "physical/required.h"

namespace optimizer {

enum class Algorithm : std::uint8_t {
  direct,  // The operator has only one way to run.
  nested_loop,
  hash_join,
  right_hash_join,  // Builds on the left input, and probes with the right.
  merge_join,
  hash_aggregate,
  sorted_aggregate,
  // Enforcers, whose input is their own group under a weaker requirement.
  sort,
  incremental_sort,
  gather,
  gather_merge,
};
constexpr bool is_enforcer(Algorithm algorithm) { return algorithm >= Algorithm::sort; }

// What a nested loop keeps of its inner side from one outer row to the next.
enum class InnerCache : std::uint8_t { none, material, memoize };

// A way to read one table, which the server has planned.
struct AccessPath {
  Cost cost;
  bool disabled = false;
  bool parallel_safe = false;
};

struct InputUse {
  enum Mode : std::uint8_t {
    streamed,  // Read as fast as the step's own rows are.
    consumed,  // Read before the step returns its first row.
    repeated,  // Read from the start, `runs` times for all of the step's rows.
  };
  Required required;
  Mode mode = streamed;
  double runs = 1;
  double at_least = 0;  // What one run is taken to cost before it is planned, which may spare the search from that.

  // The factor on the input's cost, when `fraction` of the step's rows are read.
  double weight(double fraction) const {
    return mode == repeated ? std::max(std::min(1.0, runs), runs * fraction) : runs;
  }
};

// What a disabled step adds to a goal. As the stock planner's `disable_cost`, but kept out of the costs that decide on
// JIT.
constexpr double disabled_penalty = 1e10;

// One way to run one operator. Its own cost and its demands on its inputs are known before those are planned.
struct Step {
  Algorithm algorithm = Algorithm::direct;
  Cost cost;
  Vec<InputUse> inputs;
  bool disabled = false;  // By an `enable_*` setting.
  bool parallel_safe = true;
  bool parallel_aware = false;

  // What emission needs to know, by algorithm.
  const AccessPath* path = nullptr;
  InnerCache cache = InnerCache::none;
  bool inner_unique = false;
  bool spills = false;
  std::size_t presorted_keys = 0;
  double groups = 0;                // Entries of a hash table or a Memoize.
  Span<ScalarRef> merge_clauses{};  // In the order of the inputs' sort keys.
  Span<SortKey> merge_order{};      // Over the left columns.
};

struct PhysicalPlan {
  Step step;
  Rel rel;  // The operator, over inputs that stand for their groups.
  Span<const PhysicalPlan*> inputs;
  Required required;
  double rows = 1;  // Per process.
  Cost cost;        // Inputs included.
  double goal = 0;  // The one number that the search minimises: the cost as required, plus penalties.
  bool parallel_safe = true;

  const PhysicalPlan& input(std::size_t index = 0) const { return *inputs[index]; }
};

// The step's cost with its inputs' added.
Cost total_cost(const Step& step, Span<const PhysicalPlan*> inputs);

const char* name_of(Algorithm algorithm);
String to_text(const Builder& build, const PhysicalPlan& plan);

}  // namespace optimizer
