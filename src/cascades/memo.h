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
  Rel rel;
  Group* owner;
  Vec<Group*> inputs;
  RuleMask suppressed;       // The rules that may bind to it nowhere in their patterns. See Suppression.
  RuleMask applied{};        // The rules that have fired with it at the root of their patterns.
  bool explored = false;     // Its exploration rules have been scheduled.
  bool implemented = false;  // So have its implementation rules.
  bool retired = false;      // A merge made it a duplicate.
  bool is_forced = false;    // It comes from a rule that the user has forced.

  Group* group() const;
  Group* input(std::size_t index) const;
};

// A physical operator over groups. If it fuses several logical operators, `logical` is the topmost.
struct PhysicalExpression : Implementation {
  Expression* logical;
  const RuleEntry* rule;
  Span<Group*> inputs;
  bool is_forced;
};

// What is known about a group under one requirement.
struct Winner {
  Required required;
  const PhysicalPlan* plan = nullptr;
  double lower_bound = 0;  // No plan costs less: a search under that bound has failed.
  bool in_progress = false;
};

struct Group {
  std::uint32_t id;
  Rel representative;                // The first tree that was copied in: the normal form of the group's rows.
  const Derived* derived = nullptr;  // Null until DeriveStats has run.
  Vec<Expression*> logical;
  Vec<const PhysicalExpression*> physical;
  Vec<Winner*> winners;
  Vec<Expression*> parents;
  bool exploring = false;
  bool has_forced = false;  // One of its expressions is forced, so the others count as disabled.
  Group* merged_into = nullptr;

  // The group that has taken this one's place, or else itself.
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
  // `target`, the two are merged.
  Group* copy_in(Rel rel, Group* target = nullptr, const Suppression& suppression = {});

  // The group that holds the tree, or null if the tree has not been copied in.
  Group* group_of(Rel rel);

  // The expression that the tree's root stands for, after all merges. Null if there is none.
  Expression* expression_of(Rel rel);

  // Every group that was ever made, merged ones included.
  Span<Group*> groups() const { return groups_; }

 private:
  Rel over_representatives(const Operator* op, Span<Group*> inputs);
  Group* merge(Group* a, Group* b);
  void rekey(Expression* expression);

  Builder& build_;
  Vec<Group*> groups_;
  Vec<Group*> group_of_;            // By node id.
  Vec<Expression*> expression_of_;  // By node id.
};

}  // namespace optimizer::cascades
