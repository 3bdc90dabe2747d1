#include "hep/planner.h"

#include <algorithm>

#include "base/interrupt.h"
#include "ir/rewrite.h"
#include "stats/estimator.h"

namespace optimizer::hep {
namespace {

using Instruction = Program::Instruction;

// The budget of firings is quadratic, because each predicate or projection may have to pass every operator of a deep
// tree, at one firing each.
std::size_t default_budget(std::size_t vertices) { return 1000 + vertices * (100 + vertices); }

// When the budget runs out, the rules of this many last firings are reported as cycling.
constexpr std::size_t cycle_window = 32;

class Planner {
 public:
  Planner(Rel tree, RuleContext& context, const Options& options)
      : graph_(context.build, tree, options.shape),
        context_(context),
        options_(options),
        budget_(options.budget != 0 ? options.budget : default_budget(graph_.size())) {}

  void run(const Program& program) {
    MatchOrder order = MatchOrder::depth_first;
    std::size_t limit = no_match_limit;
    for (const Instruction& instruction : program.instructions) {
      switch (instruction.kind) {
        case Instruction::Kind::match_order: order = instruction.order; break;
        case Instruction::Kind::match_limit: limit = instruction.limit; break;
        case Instruction::Kind::fire: fire_rules(instruction, order, limit); break;
        case Instruction::Kind::subprogram: to_fixed_point([&] { run(*instruction.subprogram); }); break;
      }
    }
  }

  Outcome finish() { return {graph_.tree_of(graph_.root()), firings_ >= budget_ ? cycling_ : Vec<const RuleEntry*>()}; }

 private:
  bool may_fire() const { return firings_ < stop_at_; }

  template <class Pass>
  void to_fixed_point(Pass pass) {
    std::size_t before = 0;
    do {
      before = firings_;
      pass();
    } while (firings_ != before && firings_ < budget_);
  }

  void fire_rules(const Instruction& instruction, MatchOrder order, std::size_t limit) {
    instruction_ = &instruction;
    stop_at_ = firings_ + std::min(limit, budget_ - firings_);
    settled_bit_ = instruction.looks_at_parents ? 0 : bit_for(&instruction);
    to_fixed_point([&] {
      if (instruction.looks_at_parents) graph_.sweep();
      switch (order) {
        case MatchOrder::depth_first: return settle(graph_.root());
        case MatchOrder::arbitrary: return follow_firings();
        case MatchOrder::top_down: return fire_first(graph_.parents_first());
        case MatchOrder::bottom_up: return fire_first(graph_.children_first());
      }
    });
  }

  // The instruction's bit in Vertex::settled. Instructions after the first 64 get none, and so revisit unchanged
  // vertices.
  std::uint64_t bit_for(const Instruction* instruction) {
    const std::size_t index = index_of(seen_instructions_, instruction);
    if (index == seen_instructions_.size()) seen_instructions_.push_back(instruction);
    return index < 64 ? std::uint64_t{1} << index : 0;
  }

  // MatchOrder::depth_first. Fires rules at and below the vertex until none matches.
  void settle(Vertex* vertex) {
    while (may_fire() && (vertex->settled & settled_bit_) == 0) {
      if (Vertex* replacement = try_rules(vertex)) {
        vertex = replacement;
        continue;
      }
      const std::size_t before = firings_;
      // By index, because a firing below replaces the entry.
      for (std::size_t i = 0; i < vertex->inputs.size(); ++i)
        settle(vertex->inputs[i]);  // NOLINT(modernize-loop-convert)
      if (firings_ == before) {
        if (may_fire()) vertex->settled |= settled_bit_;
        return;
      }
    }
  }

  // MatchOrder::arbitrary. Walks down from the root, and after each firing goes on only from the new vertex.
  void follow_firings() {
    Vec<Vertex*> pending{graph_.root()};
    std::uint32_t mark = graph_.new_mark();
    while (!pending.empty() && may_fire()) {
      Vertex* vertex = pending.back();
      pending.pop_back();
      if (std::exchange(vertex->mark, mark) == mark) continue;
      if (Vertex* replacement = try_rules(vertex)) {
        pending = {replacement};
        mark = graph_.new_mark();
      } else {
        pending.insert(pending.end(), vertex->inputs.rbegin(), vertex->inputs.rend());
      }
    }
  }

  // MatchOrder::top_down and bottom_up. Fires one rule, at the first of the vertices where any matches.
  void fire_first(const Vec<Vertex*>& vertices) {
    for (Vertex* vertex : vertices) {
      if (!may_fire()) return;
      if (try_rules(vertex) != nullptr) return graph_.sweep();
    }
  }

  // Fires the first of the instruction's rules that changes the vertex. Returns the replacement, or null if none fired.
  Vertex* try_rules(Vertex* vertex) {
    check_interrupts();
    const Rel match = graph_.tree_of(vertex);
    for (const RuleEntry* entry : instruction_->rules[vertex->op->kind()]) {
      if (options_.disabled.test(entry->index) || !entry->pattern.matches(match)) continue;
      if (entry->kind == RuleKind::converter && !is_needed(*entry->rule, vertex)) continue;
      if (entry->kind == RuleKind::common_subexpression && !is_common(vertex)) continue;
      const Rel best = result_of(*entry, match);
      if (best != nullptr && best != match) return fire(*entry, vertex, best);
    }
    return nullptr;
  }

  Rel result_of(const RuleEntry& entry, Rel match) {
    const TracedScope scope(options_.tracer, Activity::rewriting, &entry);
    // A user's program may name an exploration rule that expects a requirement. It gets that of all rows, in any order.
    const Required all_rows;
    RuleContext context = context_;
    context.required = &all_rows;
    if (!entry.rule->check(match, context)) return nullptr;
    if (entry.phase == Phase::post_pass) {
      context.best_plan = context.subplanner.best_plan(match, all_rows);
      if (context.best_plan == nullptr) return nullptr;
    }
    Results results;
    entry.rule->transform(match, context, results);
    return cheapest(results);
  }

  // Whether a converter should fire on the vertex: it is the root, or a parent needs it converted.
  bool is_needed(const Rule& converter, Vertex* vertex) {
    for (Vertex* parent : vertex->parents) {
      for (std::size_t i = 0; i < parent->inputs.size(); ++i) {
        if (parent->inputs[i] != vertex || !converter.is_needed_by(graph_.tree_of(parent), i)) continue;
        if (is_reachable(parent)) return true;
      }
    }
    return vertex == graph_.root();
  }

  // Whether the vertex is still part of the query. A replaced vertex stays among its inputs' parents until the next
  // sweep.
  bool is_reachable(const Vertex* vertex) const {
    check_interrupts();
    return vertex == graph_.root() || std::ranges::any_of(vertex->parents, [&](Vertex* p) { return is_reachable(p); });
  }

  // Whether the vertex is a common subexpression: it has several parents, or another vertex has the same shape. Two
  // copies of a subplan define different column ids, so they are two vertices even in a DAG.
  bool is_common(Vertex* vertex) {
    graph_.sweep();
    if (vertex->parents.size() > 1) return true;
    if (vertex->tree == nullptr) return false;  // It was merged into an equal vertex, which is visited separately.
    return std::ranges::any_of(graph_.children_first(), [&](const Vertex* other) {
      return other != vertex && other->op->kind() == vertex->op->kind() && digest(other->tree) == digest(vertex->tree);
    });
  }

  std::size_t digest(Rel tree) {
    const auto [entry, is_new] = digests_.try_emplace(tree);
    if (is_new) entry->second = shape_digest(tree);
    return entry->second;
  }

  // The result with the fewest cumulative rows, which is this planner's measure of cost. Null if there is none.
  Rel cheapest(const Results& results) const {
    if (results.trees.size() <= 1) return results.trees.empty() ? nullptr : results.trees[0].rel;
    const auto cost = [&](const Results::Result& result) { return context_.estimator.cumulative_rows(result.rel); };
    return std::ranges::min(results.trees, {}, cost).rel;
  }

  Vertex* fire(const RuleEntry& entry, Vertex* vertex, Rel result) {
    const Rel before = options_.tracer != nullptr ? graph_.tree_of(graph_.root()) : nullptr;
    Vertex* replacement = graph_.replace(vertex, result);
    if (options_.tracer != nullptr) options_.tracer->rewrote(entry, before, graph_.tree_of(graph_.root()));
    if (++firings_ + cycle_window > budget_ && !contains(cycling_, &entry)) cycling_.push_back(&entry);
    return replacement;
  }

  Graph graph_;
  RuleContext& context_;
  const Options& options_;
  std::size_t budget_;
  std::size_t firings_ = 0;
  Vec<const RuleEntry*> cycling_;
  Vec<const Instruction*> seen_instructions_;
  HashMap<Rel, std::size_t> digests_;

  // The state of the instruction that is running.
  const Instruction* instruction_ = nullptr;
  std::size_t stop_at_ = 0;  // The value of firings_ at which it must stop.
  std::uint64_t settled_bit_ = 0;
};

}  // namespace

Outcome run(const Program& program, Rel tree, RuleContext& context, const Options& options) {
  const TracedScope scope(options.tracer, Activity::rewriting);
  Planner planner(tree, context, options);
  planner.run(program);
  return planner.finish();
}

}  // namespace optimizer::hep
