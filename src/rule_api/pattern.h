// Patterns: the shapes of tree that rules apply to.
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
    multi_leaf,  // Any number of leaves, such as a UNION's inputs. It must be its parent's only input pattern.
    either,      // One of the patterns in `inputs`, which differ in their root operators.
  };

  Kind kind = Kind::leaf;
  std::bitset<operator_kind_count> operators;
  std::vector<Pattern> inputs;

  bool is_leaf() const { return kind == Kind::leaf || kind == Kind::multi_leaf; }

  // Matches only the root of the tree, by its operator and its number of inputs. Returns this pattern or, for an
  // `either`, the alternative that fits. Null if none fits.
  const Pattern* form_for(Rel rel) const;
  // Whether the whole pattern fits the tree.
  bool matches(Rel rel) const;
  // The pattern for one input of an `op`.
  const Pattern& input(std::size_t index) const;
};

inline Pattern any_input() { return {}; }
inline Pattern any_inputs() { return {.kind = Pattern::Kind::multi_leaf}; }

// A pattern for any one of the operators `Ops` over the given inputs. With no input patterns, any inputs match.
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
