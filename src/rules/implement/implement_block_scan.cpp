// Implements a query block that the stock planner plans, alone or together with a Limit directly above it. A Limit with
// ties or with a subquery stays an operator of its own.
#include "ir/fence.h"
#include "physical/operators/block_scan.h"
#include "rule_api/registry.h"

namespace optimizer {
namespace {

struct ImplementBlockScan final : Rule {
  Pattern pattern() const override { return maybe<Limit>(match<Generate>()); }
  bool check(Rel rel, RuleContext&) const override {
    const auto* limit = rel->try_as<Limit>();
    if (limit != nullptr && (limit->with_ties || is_fence(*limit) || rel->op->features.has(Features::has_subquery)))
      return false;
    return (limit != nullptr ? rel->input() : rel)->as<Generate>().generator->block != nullptr;
  }
  void transform(Rel rel, RuleContext&, Results& out) const override {
    const auto* limit = rel->try_as<Limit>();
    if (limit == nullptr) return out.implement(make<BlockScan>(rel->as<Generate>(), BlockRequest()));
    out.implement(make<BlockScan>(rel->input()->as<Generate>(), BlockRequest{limit->order, limit}));
  }
};

const Register<ImplementBlockScan> implement_block_scan_rule(
    {"ImplementBlockScan", "implement", RuleKind::implementation,
     "Has the stock planner plan a block over foreign tables, with its reader's order and LIMIT.", Need::required, 10});

}  // namespace
}  // namespace optimizer
