// The IR's Catalog interface, implemented on the server's catalogs. It also converts expressions between the server's
// nodes and the IR's scalars.
//
// An expression node becomes a Function, which holds the node's shell (see shell.h), applied to the translated
// children. Converting back fills the shell's slots. So neither direction needs a list of node types or operators.
//
// The members are defined in catalog.cpp (types, evaluation and names), expressions.cpp (conversion) and builtins.cpp
// (new expressions for rules).
#pragma once

#include "base/hash_map.h"
#include "pg/catalog/calendar.h"
#include "pg/catalog/prover.h"
#include "pg/catalog/shell.h"

namespace pg {

// A type, with the Oids of its default comparison operators.
struct ServerType : ir::Type {
  Oid less = InvalidOid;
  Oid greater = InvalidOid;
  Oid equal = InvalidOid;
  Oid operand = InvalidOid;  // The input type of its B-tree operator class: text, for varchar.
};

// A Function, with the shell from which the server's node can be rebuilt.
struct ServerFunction : ir::Function {
  Node* shell = nullptr;
};

inline const ServerType& server_type(const ir::Type* type) { return *static_cast<const ServerType*>(type); }
inline Node* shell_of(const ir::Function* function) { return static_cast<const ServerFunction*>(function)->shell; }

class ServerCatalog final : public ir::Catalog {
 public:
  // The functions and types that the plan depends on are recorded in `root`, for the plan cache's invalidation.
  explicit ServerCatalog(PlannerInfo* root) : root_(root) {}

  const ServerType* type(Oid id, int32 modifier = -1, Oid collation = InvalidOid);
  const ServerType* type_of(const Node* node) { return type(exprType(node), exprTypmod(node), exprCollation(node)); }

  // Converts a server expression to a scalar. `special` sees each node first, and returns either its translation or
  // null to leave the node to the catalog. It must handle the nodes that depend on the query, such as Vars.
  ScalarRef to_scalar(ir::Builder& build, Node* node, FunctionRef<ScalarRef(Node*)> special);
  ScalarRef to_scalar(ir::Builder& build, Node* node);

  // Like to_scalar, but does not offer `node` itself to `special`, only its children. `special` calls this for a node
  // that it has taken on, such as an aggregate.
  ScalarRef to_call(ir::Builder& build, Node* node, FunctionRef<ScalarRef(Node*)> special);

  // Converts a scalar back to a server expression. `special` supplies the nodes for columns and subqueries.
  static Node* to_node(ScalarRef scalar, FunctionRef<Node*(ScalarRef)> special);

  // The Oids of the functions called by all expressions converted so far. Whoever runs the statement needs the right to
  // execute them.
  List* called_functions() const { return called_functions_; }

  // Returns a placeholder node of the scalar's type, for use as an argument of the server's expression builders.
  // to_scalar turns the placeholder back into the scalar.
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
  ir::RangeAnalyzer& ranges() override;  // In inequalities.cpp.
  ServerCalendar& calendar() override { return calendar_; }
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
  ir::HashMap<std::size_t, Vec<Interned>> functions_;  // Keyed by a hash of the shell.
  Vec<ScalarRef> stood_in_;
  List* called_functions_ = NIL;
  Vec<const ServerFunction*> changed_aggregates_;
  const ir::WindowFrame* frames_[2] = {};
  ServerProver prover_{*this};
  ServerCalendar calendar_{*this};
  ir::RangeAnalyzer* ranges_ = nullptr;
};

}  // namespace pg
