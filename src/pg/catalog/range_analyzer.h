// The IR's RangeAnalyzer interface: what we know of the built-in operators on ranges, and of generate_series.
#pragma once

#include "ir/ranges.h"
#include "pg/catalog/catalog.h"

namespace pg {

class ServerRangeAnalyzer final : public ir::RangeAnalyzer {
 public:
  explicit ServerRangeAnalyzer(ServerCatalog& catalog) : catalog_(catalog) {}

  // In inequalities.cpp.
  Span<ir::Inequality> implied_by(ir::Builder& build, ScalarRef predicate) override;

  // In series.cpp.
  bool is_series(ScalarRef call) override;
  ScalarRef extreme(ir::Builder& build, const ir::Series& series, const ir::Inequality& test, End end) override;
  std::optional<ir::Bucket> bucket(ir::Builder& build, const ir::Series& series, const ir::Inequality& from,
                                   const ir::Inequality& to) override;

 private:
  ServerCatalog& catalog_;
  ir::HashMap<ScalarRef, Span<ir::Inequality>> implied_;
};

}  // namespace pg
