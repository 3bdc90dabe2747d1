// A relation: an operator over inputs. Nodes are immutable and interned, so equal trees are the same pointer (`Rel`).
#pragma once

#include "ir/operator.h"

namespace optimizer {

struct Properties;

struct Node {
  const Operator* op;
  Span<Rel> inputs;
  std::size_t hash = 0;

  // Derived when the node is interned.
  std::uint32_t id = 0;  // Dense, so that it can index a vector.
  ColumnSet columns;     // The columns that it returns.
  ColumnSet outer;       // The columns that it reads from an enclosing query or Apply.
  Features features;
  mutable const Properties* known_properties = nullptr;

  template <class Op>
  bool is() const {
    return std::holds_alternative<Op>(op->data);
  }
  template <class Op>
  const Op& as() const {
    return std::get<Op>(op->data);
  }
  template <class Op>
  const Op* try_as() const {
    return std::get_if<Op>(&op->data);
  }
  Rel input() const { return inputs[0]; }
  Rel left() const { return inputs[0]; }
  Rel right() const { return inputs[1]; }
  bool has(unsigned any_feature) const { return features.has(any_feature); }
  bool is_empty() const { return is<Values>() && as<Values>().rows.empty(); }

  // Keys, non-null columns and the other logical properties. They are expensive, so they are derived on first use.
  const Properties& properties() const;

  bool operator==(const Node& other) const { return op == other.op && inputs == other.inputs; }
};

// Fills in the node's columns, outer columns and features.
void derive_columns(Node& node);

// The recheck of a Lock or a Modify. Null for any other operator.
const Recheck* recheck_of(Rel rel);

// The kind and condition of a Join, an Apply or an IndexApply. Nothing for any other operator.
std::optional<JoinMember> as_any_join(Rel rel);

}  // namespace optimizer
