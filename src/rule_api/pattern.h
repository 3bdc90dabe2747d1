// The shape that a rule applies to.
#pragma once

#include <bitset>
#include <vector>

#include "ir/node.h"

namespace optimizer {

// Patterns are made once, when the library loads, and so live outside any arena.
struct Pattern {
  enum class Kind : std::uint8_t {
    op,          // One of `operators`, over `inputs`.
    leaf,        // Any one input, which the rule does not look into.
    multi_leaf,  // Any number of leaves, as the inputs of a UNION. It stands alone among its parent's inputs.
  };

  Kind kind = Kind::leaf;
  std::bitset<operator_kind_count> operators;
  std::vector<Pattern> inputs;

  // Tests the operator and the number of its inputs only.
  bool matches_operator(Rel rel) const;
  bool matches(Rel rel) const;
  const Pattern& input(std::size_t index) const;
};

inline Pattern any_input() { return {}; }
inline Pattern any_inputs() { return {.kind = Pattern::Kind::multi_leaf}; }

// Any one of `Ops`. With no input patterns, over any inputs.
template <class... Ops, class... Inputs>
Pattern match(Inputs... inputs) {
  Pattern pattern{Pattern::Kind::op, {}, {std::move(inputs)...}};
  (pattern.operators.set(kind_of<Ops>()), ...);
  if (pattern.inputs.empty()) pattern.inputs.push_back(any_inputs());
  return pattern;
}

inline Pattern any_operator() { return {Pattern::Kind::op, ~std::bitset<operator_kind_count>(), {any_inputs()}}; }
inline Pattern any_scan() { return match<Scan, Generate, Values, CteScan>(); }
inline Pattern multi_join() { return match<MultiJoin>(); }

}  // namespace optimizer
