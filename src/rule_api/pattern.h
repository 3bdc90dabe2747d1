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
    either,      // One of the patterns in `inputs`, which differ in their root operators.
  };

  Kind kind = Kind::leaf;
  std::bitset<operator_kind_count> operators;
  std::vector<Pattern> inputs;

  bool is_leaf() const { return kind == Kind::leaf || kind == Kind::multi_leaf; }

  // The pattern itself, or that one of its alternatives, which fits the tree's root operator and its number of inputs.
  // Null if none does.
  const Pattern* form_for(Rel rel) const;
  // Whether the whole pattern fits the tree.
  bool matches(Rel rel) const;
  // The pattern for one input of an `op`.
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

template <class... Patterns>
Pattern either(Patterns... alternatives) {
  return {Pattern::Kind::either, (alternatives.operators | ...), {std::move(alternatives)...}};
}

// The pattern, with or without an operator `Op` on top.
template <class Op>
Pattern maybe(const Pattern& below) {
  return either(below, match<Op>(below));
}

// The parts of a tree that matches the pattern: the operators that the pattern names, and the inputs below them.
struct Binding {
  Binding(const Pattern& pattern, Rel match) { add(pattern, match); }

  Vec<Rel> operators;  // From the top down.
  Vec<Rel> leaves;     // From left to right.

 private:
  void add(const Pattern& pattern, Rel rel);
};

inline Pattern any_operator() { return {Pattern::Kind::op, ~std::bitset<operator_kind_count>(), {any_inputs()}}; }
inline Pattern any_scan() { return match<Scan, Generate, Values, CteScan>(); }
inline Pattern multi_join() { return match<MultiJoin>(); }

}  // namespace optimizer
