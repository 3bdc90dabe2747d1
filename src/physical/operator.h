// Physical operators: the algorithms that a plan is made of. Each is a type in a file of operators/, an implementation
// rule makes it, and an emitter in pg/emit/ turns it into executor nodes. docs/adding-an-operator.md has an example.
#pragma once

#include <string_view>
#include <typeinfo>
#include <vector>

#include "physical/costing.h"

namespace optimizer {

class JoinOperator;

// What the search and emission see of an operator. To write one, derive from `Physical` below or from `PhysicalJoin`.
// Operators are immutable and live in the arena, so they own no other memory.
class PhysicalOperator {
 public:
  // The algorithm's name in `optimizer.trace` and `optimizer.memo`.
  virtual const char* name() const = 0;
  // The operator's line in `optimizer.physical_plan`. Empty to leave it out.
  virtual String text(const Builder& build, const PhysicalPlan& plan) const = 0;

  // Adds a step for each variant of the operator that meets the requirement.
  virtual void add_steps(Costing& costing, Vec<Step>& out) const = 0;

  // Whether the operator can meet a requirement for batches. Any can meet one for rows.
  virtual bool can_return_batches() const { return false; }

  // Whether the operator may run in a worker, given that its expressions may.
  virtual bool is_parallel_safe() const { return true; }

  // For the scan of a table: the server's path that it runs.
  virtual const AccessPath* access_path() const { return nullptr; }

  // The cost that the operator wastes on other work before it finds that this input is empty, and so returns no rows
  // itself. Nothing if it may return rows even then. CheckEmptyInputFirst weighs this against testing the input first.
  virtual std::optional<double> cost_until_empty(const PhysicalPlan&, std::size_t /*input*/) const { return {}; }

  // The operator's own type, by which its emitter is found.
  virtual const std::type_info& type() const = 0;

 protected:
  ~PhysicalOperator() = default;
};

// The name of an operator that is the only way to run its logical operator.
constexpr std::string_view direct_algorithm = "direct";

// A line such as "hash: inner-join a = b", from a label and the logical operator.
String labelled(std::string_view label, const Builder& build, const PhysicalPlan& plan);

// A line such as "sort a, b desc".
String with_order(const char* name, const Builder& build, Span<SortKey> order);

// The operator types that are linked in. They add themselves when the library loads.
struct OperatorRegistry {
  static OperatorRegistry& global();

  // These keep their lists sorted, so that link order never changes a plan.
  void add_enforcer(const PhysicalOperator* enforcer, int rank);
  void add_join(const JoinOperator* variant);

  std::vector<const std::type_info*> types;        // Each must have an emitter.
  std::vector<const PhysicalOperator*> enforcers;  // By rank.
  std::vector<const JoinOperator*> joins;          // Every variant of every join, for the join enumerators.

 private:
  std::vector<int> enforcer_ranks_;
};

// Gives an operator its `type`, and lists that type in the registry.
template <class Self, class Base>
class Listed : public Base {
 public:
  using Base::Base;
  const std::type_info& type() const final { return *listed_type; }

 protected:
  ~Listed() = default;

 private:
  static inline const std::type_info* const listed_type = OperatorRegistry::global().types.emplace_back(&typeid(Self));
};

// The base of every operator but the joins, as in `class Sort final : public Physical<Sort>`.
template <class Self>
class Physical : public Listed<Self, PhysicalOperator> {
 public:
  // Delivered properties: whether its rows can have the required order and distribution.
  virtual bool delivers(const Costing& costing) const = 0;
  // What the operator requires of each input, and how it reads them. Asked only if it `delivers`.
  virtual Vec<InputUse> requirements(const Costing& costing) const = 0;
  // The price of its own work for one process, without its inputs'.
  virtual Price cost(Costing& costing) const = 0;

  // The operator with the arguments filled in that depend on the requirement, such as a scan's access path. It is
  // called before `delivers`, and returns null if no arguments can meet the requirement.
  virtual const Self* specialise(const Costing&) const { return static_cast<const Self*>(this); }
  // False if an `enable_*` setting has switched it off.
  virtual bool is_enabled(const Costing&) const { return true; }

  void add_steps(Costing& costing, Vec<Step>& out) const final {
    const Self* op = specialise(costing);
    if (op == nullptr || !op->delivers(costing)) return;
    const Price price = op->cost(costing);
    out.push_back(costing.make_step(op, price, op->requirements(costing), op->is_enabled(costing)));
  }

 protected:
  ~Physical() = default;
};

// The base of an operator that is the only way to run the logical operator `Logical`, and takes its arguments from it.
template <class Self, class Logical>
class Direct : public Physical<Self> {
 public:
  explicit Direct(const Logical& logical) : logical(logical) {}

  const char* name() const override { return direct_algorithm.data(); }
  String text(const Builder& build, const PhysicalPlan& plan) const override { return labelled("", build, plan); }

  const Logical& logical;

 protected:
  ~Direct() = default;
};

// The base of an enforcer: an operator that gives a plan a property that the plan lacks. Its one input is its own group
// under a weaker requirement. The search tries every enforcer for every requirement, in the order of their ranks.
template <class Self, int rank>
class Enforcer : public Physical<Self> {
 public:
  String text(const Builder& build, const PhysicalPlan& plan) const override {
    return with_order(this->name(), build, plan.required.order);
  }
  std::optional<double> cost_until_empty(const PhysicalPlan&, std::size_t) const override { return 0; }

  // Makes the enforcer known to the search. Call this once, from the operator's file.
  static bool enlist() {
    static const Self enforcer;
    OperatorRegistry::global().add_enforcer(&enforcer, rank);
    return true;
  }

 protected:
  ~Enforcer() = default;
};

}  // namespace optimizer
