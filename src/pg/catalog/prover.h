// The IR's Prover interface, implemented with the server's predicate prover (predtest.c) and with our own knowledge of
// a few built-in functions.
#pragma once

#include "algebra/prover.h"
#include "pg/server.h"

namespace pg {

class ServerCatalog;

class ServerProver final : public ir::Prover {
 public:
  explicit ServerProver(ServerCatalog& catalog) : catalog_(catalog) {}

  bool implies(Span<ScalarRef> premises, ScalarRef predicate) override;
  bool excludes(Span<ScalarRef> premises, ScalarRef predicate) override;
  bool violates(Span<ScalarRef> premises, ScalarRef constraint) override;
  bool lists_no_null(ScalarRef in_list) override;
  Vec<ScalarRef> checks(ir::Builder& build, const ir::Scan& scan) override;
  bool is_index_key(ir::Builder& build, const ir::Scan& scan, ScalarRef value) override;

  // Defined in preimage.cpp, branches.cpp and containment.cpp.
  std::optional<ir::Preimage> preimage(ir::Builder& build, ScalarRef call, ir::Comparison comparison, ScalarRef value,
                                       ir::Preimage::Precision precision) override;
  Vec<ir::Branch> branches(ir::Builder& build, ScalarRef scalar) override;
  ScalarRef as_containment(ir::Builder& build, ScalarRef in_list) override;

  // In prover_values.cpp.
  std::optional<int> order(ScalarRef a, ScalarRef b, Oid family, Oid collation) override;
  Vec<ScalarRef> elements(ir::Builder& build, ScalarRef array) override;
  std::uint32_t digest(ScalarRef constant) override;
  ir::AggregateProperties::Name decomposable_name(const ir::Function* aggregate) override;
  ScalarRef average(ir::Builder& build, ScalarRef sum, ScalarRef count) override;

 private:
  List* constraints_of(Oid table);

  // Converts an expression over the table's attributes, such as a CHECK, to a scalar over the scan's columns. Returns
  // null if the expression reads an attribute that the scan lacks.
  ScalarRef over_scan(ir::Builder& build, const ir::Scan& scan, Node* expression);

  ServerCatalog& catalog_;
  ir::HashMap<Oid, List*> constraints_;
};

}  // namespace pg
