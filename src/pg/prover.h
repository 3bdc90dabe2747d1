// Proofs about predicates, by the server's own prover and by what is known of a few of its functions.
#pragma once

#include "ir/prover.h"
#include "pg/server.h"

namespace pg {

class ServerCatalog;

class ServerProver final : public ir::Prover {
 public:
  explicit ServerProver(ServerCatalog& catalog) : catalog_(catalog) {}

  bool implies(Span<ScalarRef> premises, ScalarRef predicate) override;
  bool excludes(Span<ScalarRef> premises, ScalarRef predicate) override;
  bool violates(Span<ScalarRef> premises, ScalarRef constraint) override;
  Vec<ScalarRef> checks(ir::Builder& build, const ir::Scan& scan) override;

  // In preimage.cpp.
  std::optional<ir::Preimage> preimage(ir::Builder& build, ScalarRef call, ScalarRef result) override;

 private:
  List* constraints_of(Oid table);

  ServerCatalog& catalog_;
  ir::HashMap<Oid, List*> constraints_;
};

}  // namespace pg
