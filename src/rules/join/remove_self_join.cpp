//   Join[a.k = b.k](T a, T b)  =>  Filter[a.k IS NOT NULL](T a), with b's columns read from a
// k is a unique key, so each row matches itself and no other. Both mentions must see all of the table's rows, as
// policies may differ between them.
#include "ir/rewrite.h"
#include "rule_api/registry.h"
#include "rules/join/join_removal.h"

namespace optimizer {
namespace {

std::optional<Removal> find_same_row(Builder& build, const Scan& kept, const Scan& removed, AreEquated are_equated) {
  for (const Vec<int>& key : kept.table->unique_keys) {
    auto keys = equated_attributes(kept, key, removed, key, are_equated);
    if (!keys) continue;
    Removal removal{kept, {}, std::move(*keys)};
    removal.columns = merge_attributes(build, removal.kept.attributes, removed.attributes);
    removal.kept.output = columns_of(removal.kept.attributes);
    return removal;
  }
  return std::nullopt;
}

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
