// The memo: groups of expressions that return the same rows (Graefe, "The Cascades Framework", 1995).
//
// Each group is represented by one ordinary tree, and an expression is an operator over its input groups'
// representatives. Nodes are interned, so finding a duplicate expression is finding the same node.
#pragma once

#include "physical/cost_model.h"
#include "rule_api/registry.h"

namespace optimizer::cascades {

struct Group;

// A logical operator over groups, with the search's record of what it has done to it.
struct Expression {
  Rel rel;       // The operator over its input groups' representatives.
  Group* owner;  // May have been merged into another group since. Use `group()`.
  Vec<Group*> inputs;
  RuleMask suppressed;        // The rules whose patterns must not bind it, at any position. See Suppression.
  RuleMask applied{};         // The rules that have fired with it at the root of their patterns.
  bool explored = false;      // Its exploration rules have been scheduled.
  bool implemented = false;   // Its implementation rules have been scheduled.
  bool is_duplicate = false;  // A merge made it equal to another expression, so the search skips it.
  bool is_forced = false;     // It comes from a rule that the user has forced.
  RuleMask derived_by{};      // The explorations that led to it.

  Group* group() const;
  Group* input(std::size_t index) const;
};

// A physical operator over groups. If it fuses several logical operators, `logical` is the topmost.
struct PhysicalExpression : Implementation {
  Expression* logical;
  const RuleEntry* rule;
  Span<Group*> inputs;
  bool is_forced;
  std::size_t ordinal = 1;  // Among the operators that one firing of the rule has made.
};

// The best plan found for a group under one requirement, or else a bound on its cost.
struct Winner {
  Required required;
  const PhysicalPlan* plan = nullptr;
  double lower_bound = 0;    // No plan costs less: a search under that bound has failed.
  bool in_progress = false;  // An OptimizeGroup task is working on it.
};

// A set of expressions that return the same rows.
struct Group {
  std::uint32_t id;
  Rel representative;                // The first tree that was copied in: the normal form of the group's rows.
  const Derived* derived = nullptr;  // Null until DeriveStats has run.
  Vec<Expression*> logical;
  Vec<const PhysicalExpression*> physical;
  Vec<Winner*> winners;
  Vec<Expression*> parents;  // The expressions that have this group as an input.
  bool exploring = false;    // An ExploreGroup task is working on it.
  bool has_forced = false;   // One of its expressions is forced, so the others count as disabled.
  Group* merged_into = nullptr;
  RuleMask merged_by{};  // The explorations that showed other groups to be equal to it.

  // The group that this one has been merged into, or else itself.
  Group* live() { return merged_into == nullptr ? this : merged_into = merged_into->live(); }
  Winner* find_winner(const Required& required) const;
  Winner& winner(const Required& required);
};

inline Group* Expression::group() const { return owner->live(); }
inline Group* Expression::input(std::size_t index) const { return inputs[index]->live(); }

class Memo {
 public:
  explicit Memo(Builder& build) : build_(build) {}

  // Adds whatever is new in the tree, and returns its root's group. If that root is already in a group other than
  // `target`, the two are merged. `derived_by` has the explorations that led to the tree.
  Group* copy_in(Rel rel, Group* target = nullptr, const Suppression& suppression = {},
                 const RuleMask& derived_by = {});

  // The group that holds the tree, or null if the tree has not been copied in.
  Group* group_of(Rel rel);

  // The expression that the tree's root stands for, after all merges. Null if there is none.
  Expression* expression_of(Rel rel);

  // Every group that was ever made, merged ones included.
  Span<Group*> groups() const { return groups_; }

 private:
  Rel over_representatives(const Operator* op, Span<Group*> inputs);
  Group* merge(Group* a, Group* b);
  // Rebuilds an expression after one of its inputs was merged, and merges its group if it now equals another.
  void rekey(Expression* expression);

  Builder& build_;
  Vec<Group*> groups_;
  Vec<Group*> group_of_;            // By node id.
  Vec<Expression*> expression_of_;  // By node id.
};

}  // namespace optimizer::cascades
