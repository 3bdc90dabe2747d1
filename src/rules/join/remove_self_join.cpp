//   Join[a.k = b.k](T a, T b)  =>  Filter[a.k IS NOT NULL](T a), with b's columns read from a
// k is a unique key, so each row matches itself and no other. Both mentions must see all of the table's rows, as
// policies may differ between them.
#include "rule_api/registry.h"
#include "rules/join/join_removal.h"

namespace optimizer {
namespace {

struct RemoveSelfJoin final : Rule {
  Pattern pattern() const override { return match<Output>(any_input()); }

  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    out.add(remove_joins(
        build, rel, [](const Table& kept, const Table& removed) { return kept.is_interchangeable_with(removed); },
        [&](const Scan& kept, const Scan& removed, AreEquated are_equated) {
          return find_same_row(build, kept, removed, are_equated);
        }));
  }
};

const Register<RemoveSelfJoin> remove_self_join_rule({"RemoveSelfJoin", "join", RuleKind::rewrite,
                                                      "Reads a table once where it is joined to itself on a key."});

}  // namespace
}  // namespace optimizer
