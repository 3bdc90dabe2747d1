// The views::Algebra interface, implemented with the server's functions. View matching uses it to compare constants,
// expand IN lists and roll up aggregates.
#pragma once

#include "pg/catalog/statement.h"
#include "views/algebra.h"

namespace pg {

class ServerAlgebra final : public ir::views::Algebra {
 public:
  explicit ServerAlgebra(Statement& statement) : statement_(statement) {}

  std::optional<int> order(ScalarRef a, ScalarRef b, Oid family, Oid collation) override;
  Vec<ScalarRef> elements(ScalarRef array) override;
  std::uint32_t digest(ScalarRef constant) override;
  ir::views::AggregateName name_of(const ir::Function* aggregate) override;
  ScalarRef average(ScalarRef sum, ScalarRef count) override;

 private:
  Statement& statement_;
};

}  // namespace pg
