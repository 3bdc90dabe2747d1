// The server's types and expressions, as the IR sees them.
//
// An expression node becomes a Function, which is the node with its children cut out, over children that are ours.
// Putting it back together is the reverse. So no list of node types or operators stands between the two.
#pragma once

#include "base/hash_map.h"
#include "pg/catalog/prover.h"
#include "pg/catalog/shell.h"

namespace pg {

struct ServerType : ir::Type {
  Oid less = InvalidOid;
  Oid greater = InvalidOid;
  Oid equal = InvalidOid;
  Oid operand = InvalidOid;  // What its family's operators take: text, for varchar.
};

struct ServerFunction : ir::Function {
  Node* shell = nullptr;
};

inline const ServerType& server_type(const ir::Type* type) { return *static_cast<const ServerType*>(type); }
inline Node* shell_of(const ir::Function* function) { return static_cast<const ServerFunction*>(function)->shell; }

class ServerCatalog final : public ir::Catalog {
 public:
  // What the plan comes to depend on is recorded in `root`.
  explicit ServerCatalog(PlannerInfo* root) : root_(root) {}

  const ServerType* type(Oid id, int32 modifier = -1, Oid collation = InvalidOid);
  const ServerType* type_of(const Node* node) { return type(exprType(node), exprTypmod(node), exprCollation(node)); }

  // `special` sees each node first, and returns null for one that it leaves to the catalog.
  ScalarRef to_scalar(ir::Builder& build, Node* node, FunctionRef<ScalarRef(Node*)> special);
  ScalarRef to_scalar(ir::Builder& build, Node* node);

  // The same, for a node that `special` has claimed, such as an aggregate: it sees only the children.
  ScalarRef to_call(ir::Builder& build, Node* node, FunctionRef<ScalarRef(Node*)> special);

  // `special` supplies columns and subqueries.
  static Node* to_node(ScalarRef scalar, FunctionRef<Node*(ScalarRef)> special);

  // The functions behind all scalars so far. Whoever runs the statement needs the right to execute them.
  List* called_functions() const { return called_functions_; }

  // Stands for the scalar in an expression that the server's helpers build, until to_scalar reads that back.
  Node* stand_in(ScalarRef scalar);

  const ir::Type* boolean_type() override { return type(BOOLOID); }
  const ir::Type* numeric_type() override { return type(NUMERICOID); }
  ScalarRef bigint(ir::Builder& build, std::int64_t value) override;
  ScalarRef builtin(ir::Builder& build, ir::Builtin function, Span<ScalarRef> args) override;
  ScalarRef compare(ir::Builder& build, ir::Comparison comparison, ScalarRef left, ScalarRef right) override;
  ScalarRef compare_rows(ir::Builder& build, ir::Comparison comparison, Span<ScalarRef> left,
                         Span<ScalarRef> right) override;
  ScalarRef cast(ir::Builder& build, ScalarRef value, const ir::Type* type) override;
  const ir::Function* without_distinct(const ir::Function* aggregate) override;
  const ir::Function* with_filter(const ir::Function* aggregate, std::size_t arguments) override;
  const ir::Function* without_filter(const ir::Function* aggregate) override;
  ScalarRef as_window(ir::Builder& build, ScalarRef aggregate) override;
  const ir::WindowFrame* frame(bool whole_partition) override;
  ir::Prover& prover() override { return prover_; }
  ScalarRef evaluate(ir::Builder& build, ScalarRef call) override;
  const char* describe(const ir::Function* function) override;

 private:
  struct Interned {
    const ServerFunction* function;
    Oid operand_type;
    int variant;
  };

  const ServerFunction* function_for(Node* node, Node* shell, Span<ScalarRef> args);

  ScalarRef instant(ir::Builder& build, ScalarRef local);
  List* stand_ins(Span<ScalarRef> scalars);
  const ServerFunction* changed_aggregate(const ir::Function* aggregate, FunctionRef<void(Aggref&)> change);

  PlannerInfo* root_;
  ir::HashMap<std::tuple<Oid, int32, Oid>, const ServerType*> types_;
  ir::HashMap<std::size_t, Vec<Interned>> functions_;  // By hash.
  Vec<ScalarRef> stood_in_;
  List* called_functions_ = NIL;
  Vec<const ServerFunction*> changed_aggregates_;
  const ir::WindowFrame* frames_[2] = {};
  ServerProver prover_{*this};
};

}  // namespace pg
