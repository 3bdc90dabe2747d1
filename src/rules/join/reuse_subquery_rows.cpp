//   Join[a.k = b.k](T a, Limit(T b))  =>  Limit(T b), with a's columns read from b
// k is a unique key, so a finds again the very row that b has read. A batch DELETE then gets each row's address from
// the subquery that chose it, and its recheck still compares k with the chosen one. No Lock may lie between, as it may
// return a later version of the row than a would see. This can lose: users write such a join so that the subquery sorts
// or skips narrow rows, or reads only an index.
#include "join_graph/flatten.h"
#include "rule_api/registry.h"
#include "rules/join/join_removal.h"

namespace optimizer {
namespace {

struct ReuseSubqueryRows final : Rule {
  Pattern pattern() const override { return match<Join, MultiJoin>(); }
  bool check(Rel rel, RuleContext&) const override {
    // A Join with another join below it was made from a MultiJoin, on which this rule has already been tried.
    return rel->has(Features::unrepeatable) && is_flattenable(rel) &&
           !(rel->is<Join>() && (is_flattenable(rel->left()) || is_flattenable(rel->right())));
  }
  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    if (const Rel shorter = remove_join_with_subquery(build, rel))
      out.add(context.normalizer.normalize(build.node(Output{rel->columns.list()}, {shorter}))->input());
  }
};

const Register<ReuseSubqueryRows> reuse_subquery_rows_rule(
    {"ReuseSubqueryRows", "join", RuleKind::exploration,
     "Takes a table's columns from the limited subquery that chose its rows, and does not find them again by key."});

}  // namespace
}  // namespace optimizer
