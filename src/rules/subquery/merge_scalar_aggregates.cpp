//   (SELECT f(x) FROM t WHERE p), (SELECT g(y) FROM t WHERE q)
//     =>  SELECT f(x) FILTER (WHERE p), g(y) FILTER (WHERE q) FROM t WHERE p OR q
// A subquery under a CASE might never have run, so all of it must be infallible. Both mentions of t must see all
// of its rows: policies may differ between them.
#include <algorithm>

#include "ir/fields.h"
#include "ir/rewrite.h"
#include "rule/registry.h"

namespace optimizer {
namespace {

struct Member {
  ScalarRef subquery;
  const Scan* scan;
  ScalarRef call;
};

std::optional<Member> as_member(ScalarRef scalar) {
  const Rel aggregate = scalar->subquery->input();
  if (scalar->subquery_kind != SubqueryKind::value || scalar->has(Traits::has_subplan) || !aggregate->is<Aggregate>())
    return std::nullopt;
  const auto& op = aggregate->as<Aggregate>();
  if (!op.is_plain() || !op.keys.empty() || op.calls.size() != 1 || !aggregate->input()->is<Scan>())
    return std::nullopt;
  if (aggregate->has(Traits::is_volatile | Traits::fallible) || op.calls[0].value->function->aggregate.filtered)
    return std::nullopt;
  return Member{scalar, &aggregate->input()->as<Scan>(), op.calls[0].value};
}

// Adds to `results` the column that replaces each subquery.
Rel one_pass(Builder& build, Span<Member> members, Vec<std::pair<ScalarRef, ColumnId>>& results) {
  Scan scan{members[0].scan->table, {}, {}, nullptr};
  Vec<Item> renamed;
  for (const Member& member : members) {
    for (const auto& [column, number] : member.scan->attributes) {
      auto shared = std::ranges::find(scan.attributes, number, &Attribute::number);
      if (shared == scan.attributes.end())
        shared = scan.attributes.insert(shared, {build.new_column_like(column), number});
      renamed.push_back({column, build.column(shared->column)});
    }
  }
  Vec<ScalarRef> filters;
  for (const Member& member : members) filters.push_back(substitute(build, member.scan->filter, renamed));
  const Vec<ScalarRef> common =
      split_conjuncts(filters[0], [&](ScalarRef conjunct) {
        return std::ranges::all_of(filters, [&](ScalarRef filter) { return contains(conjuncts(filter), conjunct); });
      }).chosen;

  Aggregate aggregate;
  for (std::size_t i = 0; i < members.size(); ++i) {
    filters[i] = build.all_of(split_conjuncts(filters[i], [&](ScalarRef c) { return contains(common, c); }).rest);
    ScalarRef call = substitute(build, members[i].call, renamed);
    if (!filters[i]->is(ScalarKind::true_value)) {
      Vec<ScalarRef> args = to_vec(call->args);
      args.push_back(filters[i]);
      call = build.call(build.catalog().with_filter(call->function, call->args.size()), args);
    }
    aggregate.calls.push_back(build.new_item(call, build.catalog().describe(call->function)));
    results.emplace_back(members[i].subquery, aggregate.calls.back().column);
  }
  scan.filter = build.all_of({build.all_of(common), build.any_of(filters)});
  scan.output = columns_read_by(aggregate.calls);
  return build.node(std::move(aggregate), {build.node(std::move(scan))});
}

struct MergeScalarAggregates final : Rule {
  Pattern pattern() const override { return match<Project>(any_input()); }
  bool check(Rel rel, RuleContext&) const override { return rel->op->traits.has(Traits::has_subquery); }
  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    Vec<Vec<Member>> by_table;
    for (const ScalarRef value : rel->op->scalars) {
      visit_subqueries(value, [&](ScalarRef subquery) {
        const auto member = as_member(subquery);
        if (!member) return;
        auto peers = std::ranges::find_if(by_table, [&](const Vec<Member>& m) {
          return m[0].scan->table->is_interchangeable_with(*member->scan->table);
        });
        if (peers == by_table.end()) peers = by_table.emplace(peers);
        peers->push_back(*member);
      });
    }
    Rel input = rel->input();
    Vec<std::pair<ScalarRef, ColumnId>> results;
    for (const Vec<Member>& members : by_table) {
      if (members.size() > 1)
        input = build.join(JoinKind::inner, build.boolean(true), input, one_pass(build, members, results));
    }
    if (results.empty()) return;
    const auto use_results = [&](ScalarRef value) {
      for (const auto& [subquery, column] : results) value = replace(build, value, subquery, build.column(column));
      return value;
    };
    out.add(build.node(map_scalars(rel->op->data, use_results), {input}));
  }
};

const Register<MergeScalarAggregates> entry({"MergeScalarAggregates", "subquery", RuleKind::exploration,
                                             "Answers several aggregate subqueries over one table in one pass."});

}  // namespace
}  // namespace optimizer
