//   Project[d := location <-> $1](Scan)  =>  Scan computing d,    also where the scan is an input of a join
// Why: an order on `d` can now be asked of the scan, which is how an expression index or a nearest-neighbour search
// gets to supply it. Below a join the expression sees rows that the join drops, so it must be infallible or one that an
// index computes for every row anyway. It does not go to a side that an outer join fills with nulls.
#include <algorithm>

#include "algebra/prover.h"
#include "base/interrupt.h"
#include "rule_api/registry.h"

namespace optimizer {
namespace {

bool may_be_indexed(const Scan& scan, ScalarRef value) {
  return scan.computed.empty() && std::ranges::any_of(scan.attributes, [&](const Attribute& attribute) {
           return value->columns.contains(attribute.column) &&
                  contains(scan.table->sorted_expressions, attribute.number);
         });
}

// Moves each item that an index may deliver into its scan within `rel`, and erases it from `items`. `joined` are all
// the columns of the projection's input.
Rel push(Builder& build, Rel rel, Vec<Item>& items, const ColumnSet& joined, bool is_below_join) {
  check_interrupts();
  if (const auto* scan = rel->try_as<Scan>()) {
    Scan computing = *scan;
    std::erase_if(items, [&](const Item& item) {
      const bool moves = may_be_indexed(*scan, item.value) &&
                         !item.value->has(Features::is_volatile | Features::has_subplan) &&
                         (item.value->columns & joined).is_subset_of(rel->columns) &&
                         (!is_below_join || !item.value->has(Features::fallible) ||
                          build.catalog().prover().is_index_key(build, *scan, item.value));
      if (moves) computing.computed.push_back(item);
      return moves;
    });
    return build.node(std::move(computing));
  }
  if (!rel->is<Join>() && !rel->is<MultiJoin>()) return rel;
  Vec<Rel> inputs = to_vec(rel->inputs);
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const JoinKind kind = rel->is<Join>() ? rel->as<Join>().kind : rel->as<MultiJoin>().members[i].kind;
    if (kind == JoinKind::inner || (i == 0 && kind != JoinKind::full))
      inputs[i] = push(build, inputs[i], items, joined, /*is_below_join=*/true);
  }
  return build.with_inputs(rel, inputs);
}

struct ProjectIntoScan final : Rule {
  Pattern pattern() const override { return match<Project>(any_input()); }

  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    Vec<Item> rest = rel->as<Project>().items;
    const Rel input = push(build, rel->input(), rest, rel->input()->columns, /*is_below_join=*/false);
    if (input == rel->input()) return;
    out.add(build.project(std::move(rest), input));
  }
};

const Register<ProjectIntoScan> project_into_scan_rule(
    {"ProjectIntoScan", "simplify", RuleKind::exploration,
     "Has a scan compute an expression that an index can deliver in order, such as a distance."});

}  // namespace
}  // namespace optimizer
