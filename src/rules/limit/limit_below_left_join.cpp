//   Limit[n, by L.x](LeftJoin(L, R))  =>  Limit[n, by L.x](LeftJoin(Limit[n + offset, by L.x](L), R))
// Each row of L gives at least one joined row, so the first n come from L's first n. That also holds for an inner join
// without a condition to an R that always has a row, such as a lateral aggregate. Neither the order nor a filter may
// read R. A grouping may lie between if each of its groups is one row of L, and the order reads none of its results. If
// each row of L gives exactly one row of the result, the OFFSET moves too, and the skipped rows are never joined.
#include "ir/properties.h"
#include "join_graph/flatten.h"
#include "rule_api/registry.h"
#include "rules/limit/row_bound.h"

namespace optimizer {
namespace {

// A join, split into the part that decides which rows there are and in what order, and the joins that add details.
struct Page {
  Rel core = nullptr;  // Null if there are no details.
  FlatJoin details;
  Vec<Item> later;  // Expressions above the join that the core does not need.

  bool repeats_rows() const {
    for (std::size_t i = 0; i < details.inputs.size(); ++i) {
      if (!matches_at_most_once(details.inputs[i], details.members[i].on)) return true;
    }
    return false;
  }

  Rel over(Builder& build, Rel rows) const {
    FlatJoin join = details;
    join.inputs.insert(join.inputs.begin(), rows);
    join.members.insert(join.members.begin(), {JoinKind::inner, build.boolean(true)});
    return build.project(later, unflatten(build, join));
  }
};

// Whether joining `input` keeps every row, and adds no column that is in `read`.
bool is_detail(Rel input, JoinMember join, const ColumnSet& read) {
  const bool always_matches =
      join.kind == JoinKind::inner && join.on->is(ScalarKind::true_value) && input->properties().min_rows >= 1;
  return (join.kind == JoinKind::left || always_matches) && !input->columns.intersects(read);
}

void prepend(FlatJoin& join, Rel input, JoinMember member) {
  join.inputs.insert(join.inputs.begin(), input);
  join.members.insert(join.members.begin(), member);
}

// `read` are the columns that the core must have.
Page split_off_details(Builder& build, Rel source, ColumnSet read) {
  Page page;
  Vec<Item> keys;
  if (const Project* project = source->try_as<Project>()) {
    for (const Item& item : project->items) (read.contains(item.column) ? keys : page.later).push_back(item);
    read |= columns_read_by(keys);
    source = source->input();
  }
  // An Apply that can fail is not part of a flat join, but may run for fewer rows.
  for (; source->is<Apply>() && is_detail(source->right(), *as_any_join(source), read); source = source->left())
    prepend(page.details, source->right(), *as_any_join(source));

  const FlatJoin flat = flatten_or_wrap(build, source);
  read |= build.all_of(flat.where)->columns;
  FlatJoin first{{}, {}, flat.where};
  for (std::size_t i = flat.inputs.size(); i-- > 0;) {
    const bool goes_last = i > 0 && is_detail(flat.inputs[i], flat.members[i], read);
    prepend(goes_last ? page.details : first, flat.inputs[i], flat.members[i]);
    if (!goes_last) read |= flat.members[i].on->columns | flat.inputs[i]->outer;
  }
  if (!page.details.inputs.empty()) page.core = build.project(std::move(keys), unflatten(build, first));
  return page;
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
    ColumnSet read = columns_of(limit.order);
    if (grouping != nullptr) {
      if (!grouping->is_plain() || read.intersects(columns_of(grouping->calls))) return;
      read |= ColumnSet(grouping->keys) | grouping->carried;
    }
    const Page page = split_off_details(build, grouping != nullptr ? input->input() : input, read);
    if (page.core == nullptr || page.core->properties().max_rows <= static_cast<double>(*count) ||
        (grouping != nullptr && !page.core->properties().is_key(ColumnSet(grouping->keys))))
      return;

    const bool is_one_to_one = grouping != nullptr || !page.repeats_rows();
    const Limit without_offset{limit.order, is_one_to_one ? limit.count : build.bigint(*count), nullptr};
    Rel rows = page.over(build, build.node(is_one_to_one ? limit : without_offset, {page.core}));
    if (grouping != nullptr) rows = build.with_inputs(input, {rows});
    out.add_unnormalized(build.node(is_one_to_one ? without_offset : limit, {rows}));
  }
};

const Register<LimitBelowLeftJoin> limit_below_left_join_rule(
    {"LimitBelowLeftJoin", "limit", RuleKind::exploration,
     "Applies a LIMIT to the left input of a left join, so that only its first rows are joined, or joined and "
     "grouped."});

}  // namespace
}  // namespace optimizer
