//   Top[n by k, order x](T)  =>  Top[the same](IndexApply(Distinct[k](T'), Limit[n, x](Filter[k = k'](T))))
// `Top` is any of the forms in top_rows.h. SkipThroughIndex then finds the groups. No look-up finds a null k, so all
// the rows with a null k are added by a UNION ALL.
#include "ir/properties.h"
#include "ir/push_down.h"
#include "ir/rewrite.h"
#include "rule_api/registry.h"
#include "rules/aggregate/index_groups.h"
#include "rules/limit/top_rows.h"
#include "rules/setop/arms.h"

namespace optimizer {
namespace {

struct TopPerGroup final : Rule {
  Pattern pattern() const override { return top_rows_of(match<Scan>()); }

  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    const auto top = as_top_rows(build, rel);
    if (!top || top->keys.empty()) return;
    const Vec<ColumnId> keys = indexed_group_keys(context, top->source, top->keys);
    if (keys.empty()) return;
    const Scan& scan = top->source->as<Scan>();
    const bool has_nulls = !top->keys.is_subset_of(top->source->properties().not_null);

    const Scan only_keys{scan.table, scan.attributes, top->keys, scan.filter};
    const Copy groups = copy_tree(
        build,
        build.distinct(keys, with_filter(build, only_keys, has_nulls ? has_values(build, keys) : build.boolean(true))));
    Vec<ScalarRef> in_group;
    for (const ColumnId key : keys) in_group.push_back(build.equate(key, groups.of(key)));
    if (contains(in_group, nullptr)) return;
    const Rel lookup = build.node(top->limit, {with_filter(build, scan, build.all_of(in_group))});
    Rel rows = build.node(IndexApply{JoinKind::inner, build.boolean(true)}, {groups.rel, lookup});
    if (has_nulls)
      rows = unite(build, top->source->columns, {rows, with_filter(build, scan, build.is_null(build.column(keys[0])))});
    out.add(top->over(build, rel, rows));
  }
};

const Register<TopPerGroup> top_per_group_rule(
    {"TopPerGroup", "limit", RuleKind::exploration,
     "Lists a table's few groups, and looks up the first rows of each in an index."});

}  // namespace
}  // namespace optimizer
