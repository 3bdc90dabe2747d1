//   Project[d := location <-> $1](Scan)  =>  Scan computing d
// The same expression runs on the same rows. Why: an order on `d` can now be asked of the scan, which is how an
// expression index or a nearest-neighbour search gets to supply it.
#include <algorithm>

#include "rule/registry.h"

namespace optimizer {
namespace {

struct ProjectIntoScan final : Rule {
  Pattern pattern() const override { return match<Project>(any_scan()); }
  bool check(Rel rel, RuleContext&) const override {
    const auto* scan = rel->input()->try_as<Scan>();
    return scan != nullptr && scan->computed.empty() && !scan->table->sorted_expressions.empty();
  }
  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    Scan scan = rel->input()->as<Scan>();
    Vec<Item> rest;
    for (const Item& item : rel->as<Project>().items) {
      const bool indexed = std::ranges::any_of(scan.attributes, [&](const Attribute& attribute) {
        return item.value->columns.contains(attribute.column) &&
               contains(scan.table->sorted_expressions, attribute.number);
      });
      (indexed && !item.value->has(Traits::is_volatile | Traits::has_subplan) ? scan.computed : rest).push_back(item);
    }
    if (!scan.computed.empty()) out.add(build.project(std::move(rest), build.node(std::move(scan))));
  }
};

const Register<ProjectIntoScan> entry(
    {"ProjectIntoScan", "simplify", RuleKind::exploration,
     "Has a scan compute an expression that an index can deliver in order, such as a distance."});

}  // namespace
}  // namespace optimizer
