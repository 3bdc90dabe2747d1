//   Join[c.f = p.k](Child c, Parent p)  =>  Filter[c.f IS NOT NULL](Child c), with p.k read from c.f
// The key must be trusted (see ForeignKey), no policy may hide a parent, and no inheritance child may repeat a parent's
// key. Equal keys must be identical, or the parent's 1.00 would show as the child's 1.0.
#include "rule_api/registry.h"
#include "rules/join/join_removal.h"

namespace optimizer {
namespace {

std::optional<Removal> find_parent(Builder& build, const Scan& child, const Scan& parent, AreEquated are_equated) {
  for (const ForeignKey& key : child.table->foreign_keys) {
    if (!key.is_trusted || key.parent != parent.table->id) continue;
    auto keys = equated_attributes(child, key.attributes, parent, key.parent_attributes, are_equated);
    if (!keys) continue;
    Removal removal{child, {}, *keys};
    for (const auto [own, referenced] : *keys) {
      const ScalarRef value = build.catalog().cast(build, build.column(own), &build.type(referenced));
      if (value != nullptr && build.type(referenced).equal_is_identical) removal.columns.push_back({referenced, value});
    }
    const ColumnSet read = (parent.output | parent.filter->columns) & columns_of(parent.attributes);
    if (read.is_subset_of(columns_of(removal.columns))) return removal;
  }
  return std::nullopt;
}

struct RemoveForeignKeyJoin final : Rule {
  Pattern pattern() const override { return match<Output>(any_input()); }

  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    out.add(remove_joins(
        build, rel,
        [](const Table& child, const Table& parent) {
          return parent.is_whole && !parent.unique_keys.empty() && !child.foreign_keys.empty();
        },
        [&](const Scan& child, const Scan& parent, AreEquated are_equated) {
          return find_parent(build, child, parent, are_equated);
        }));
  }
};

const Register<RemoveForeignKeyJoin> remove_foreign_key_join_rule(
    {"RemoveForeignKeyJoin", "join", RuleKind::rewrite,
     "Under trust_foreign_keys, removes a join to a parent of which only the key is read."});

}  // namespace
}  // namespace optimizer
