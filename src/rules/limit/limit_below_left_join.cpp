//   Limit[n, by L.x](LeftJoin(L, R))  =>  Limit[n, by L.x](LeftJoin(Limit[n + offset, by L.x](L), R))
// Each row of L gives at least one joined row, so the first n come from L's first n. Neither the order nor a filter may
// read R. A grouping may lie between if each of its groups is one row of L, and the order reads none of its results.
#include "ir/properties.h"
#include "join_graph/flatten.h"
#include "rule_api/registry.h"
#include "rules/limit/row_bound.h"

namespace optimizer {
namespace {

// The left joins of `source` over only the first `count` rows of their left input. Null if there are none to spare. If
// `grouping` is given, those rows must be its groups.
Rel joined_after_limit(Builder& build, Rel source, Span<SortKey> order, std::int64_t count, const Aggregate* grouping) {
  const Project* project = source->try_as<Project>();
  const FlatJoin flat = flatten_or_wrap(build, project != nullptr ? source->input() : source);

  ColumnSet read = columns_of(order) | build.all_of(flat.where)->columns;
  if (grouping != nullptr) read |= ColumnSet(grouping->keys) | grouping->carried;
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
  if (details.inputs.empty()) return nullptr;
  const Rel core = build.project(std::move(keys), unflatten(build, first));
  if (core->properties().max_rows <= static_cast<double>(count) ||
      (grouping != nullptr && !core->properties().is_key(ColumnSet(grouping->keys))))
    return nullptr;
  details.inputs.insert(details.inputs.begin(), build.node(Limit{to_vec(order), build.bigint(count), nullptr}, {core}));
  details.members.insert(details.members.begin(), flat.members[0]);
  return build.project(std::move(later), unflatten(build, details));
}

struct LimitBelowLeftJoin final : Rule {
  Pattern pattern() const override { return match<Limit>(any_input()); }
  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    const Limit& limit = rel->as<Limit>();
    const auto count = rows_needed(limit);
    if (!count || limit.with_ties || rel->has(Features::is_volatile)) return;
    const Rel input = rel->input();
    const auto* grouping = input->try_as<Aggregate>();
    if (grouping != nullptr &&
        (!grouping->is_plain() || columns_of(limit.order).intersects(columns_of(grouping->calls))))
      return;
    const Rel joined =
        joined_after_limit(build, grouping != nullptr ? input->input() : input, limit.order, *count, grouping);
    if (joined != nullptr)
      out.add_unnormalized(build.with_inputs(rel, {grouping != nullptr ? build.with_inputs(input, {joined}) : joined}));
  }
};

const Register<LimitBelowLeftJoin> limit_below_left_join_rule(
    {"LimitBelowLeftJoin", "limit", RuleKind::exploration,
     "Applies a LIMIT to the left input of a left join, so that only its first rows are joined, or joined and "
     "grouped."});

}  // namespace
}  // namespace optimizer
