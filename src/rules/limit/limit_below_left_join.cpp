//   Limit[n, by L.x](LeftJoin(L, R))  =>  Limit[n, by L.x](LeftJoin(Limit[n + offset, by L.x](L), R))
// Each row of L gives at least one joined row, so the first n come from L's first n. Neither the order nor a filter may
// read R.
#include "ir/properties.h"
#include "join_graph/flatten.h"
#include "rule_api/registry.h"
#include "rules/limit/row_bound.h"

namespace optimizer {
namespace {

struct LimitBelowLeftJoin final : Rule {
  Pattern pattern() const override { return match<Limit>(any_input()); }
  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    const Limit& limit = rel->as<Limit>();
    const auto count = rows_needed(limit);
    if (!count || limit.with_ties) return;
    const Project* project = rel->input()->try_as<Project>();
    if (rel->has(Features::is_volatile)) return;
    const FlatJoin flat = flatten_or_wrap(build, project != nullptr ? rel->input()->input() : rel->input());

    ColumnSet read = columns_of(limit.order) | build.all_of(flat.where)->columns;
    Vec<Item> keys;
    Vec<Item> later;
    if (project != nullptr) {
      for (const Item& item : project->items) (read.contains(item.column) ? keys : later).push_back(item);
    }
    read |= columns_read_by(keys);
    FlatJoin first{{}, {}, flat.where};
    FlatJoin details;
    for (std::size_t i = flat.inputs.size(); i-- > 0;) {
      const bool is_detail = flat.members[i].kind == JoinKind::left && !flat.inputs[i]->columns.intersects(read);
      FlatJoin& part = is_detail ? details : first;
      part.inputs.insert(part.inputs.begin(), flat.inputs[i]);
      part.members.insert(part.members.begin(), flat.members[i]);
      if (!is_detail) read |= flat.members[i].on->columns | flat.inputs[i]->outer;
    }
    if (details.inputs.empty()) return;
    const Rel core = build.project(std::move(keys), unflatten(build, first));
    if (core->properties().max_rows <= static_cast<double>(*count)) return;
    details.inputs.insert(details.inputs.begin(),
                          build.node(Limit{limit.order, build.bigint(*count), nullptr}, {core}));
    details.members.insert(details.members.begin(), flat.members[0]);
    out.add_unnormalized(build.with_inputs(rel, {build.project(std::move(later), unflatten(build, details))}));
  }
};

const Register<LimitBelowLeftJoin> limit_below_left_join_rule(
    {"LimitBelowLeftJoin", "limit", RuleKind::exploration,
     "Applies a LIMIT to the left input of a left join, so that only its first rows are joined."});

}  // namespace
}  // namespace optimizer
