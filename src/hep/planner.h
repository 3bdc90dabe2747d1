// The heuristic planner: runs a program of rules over a graph, and replaces each match by the rule's result. After
// Calcite's HepPlanner.
#pragma once

#include "hep/graph.h"
#include "hep/program.h"

namespace optimizer::hep {

struct Options {
  Shape shape = Shape::dag;
  RuleMask disabled;
  Tracer* tracer = nullptr;
  std::size_t budget = 0;  // The most firings allowed. Zero chooses a number from the size of the tree.
};

struct Outcome {
  Rel tree;                       // Valid even if the budget ran out.
  Vec<const RuleEntry*> cycling;  // Empty, or the rules that were still firing when the budget ran out.
};

Outcome run(const Program& program, Rel tree, RuleContext& context, const Options& options);

}  // namespace optimizer::hep
