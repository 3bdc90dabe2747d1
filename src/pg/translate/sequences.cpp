// The members of Scope (scope.h) that preserve the order of a sequence: rows with an implicit order, such as those of a
// function, of VALUES, or of a materialized CTE with an ORDER BY.
//
// SQL promises no such order. But the stock planner runs a subquery for one row after another, and users rely on that,
// as in `ARRAY(SELECT (SELECT ...) FROM unnest(a))`. We may turn the subquery into a join, so the rows are numbered
// below it and sorted by that number above it. A nested loop needs no sort, and a number that nothing reads is pruned.
#include "ir/properties.h"
#include "ir/rewrite.h"
#include "pg/translate/scope.h"

extern "C" {
#include "rewrite/rewriteManip.h"
}

namespace pg {
namespace {

// Whether the conjunct has a subquery that the stock planner runs once per row. It turns IN, EXISTS and NOT EXISTS into
// joins instead.
bool runs_for_each_row(ScalarRef conjunct) {
  const bool is_negated = conjunct->is(ScalarKind::not_of);
  const ScalarRef test = is_negated ? conjunct->args[0] : conjunct;
  const bool becomes_join =
      test->is(ScalarKind::subquery) && (test->subquery_kind == ir::SubqueryKind::exists ||
                                         (test->subquery_kind == ir::SubqueryKind::any && !is_negated));
  return conjunct->has(Features::has_subplan) && !becomes_join;
}

}  // namespace

// Whether the block returns the rows of its FROM in their incoming order, without grouping or sorting them.
bool Scope::passes_rows_on() const {
  for (const WindowClause* window : each<WindowClause>(query_->windowClause)) {
    if (window->partitionClause != NIL || window->orderClause != NIL) return false;
  }
  return !query_->hasAggs && query_->groupClause == NIL && query_->groupingSets == NIL &&
         query_->havingQual == nullptr && query_->distinctClause == NIL && query_->sortClause == NIL;
}

// Whether a read of the CTE has an implicit order to preserve. A recursive CTE may be infinite and rely on a LIMIT or
// an EXISTS further out to stop it. Its order is then not preserved, because sorting it would never finish.
bool Scope::is_sequence(const CteState& cte, bool is_own_work_table) const {
  if (!cte.definition->cterecursive) return cte.producer.is_sequence || !cte.producer.order.empty();
  for (const Scope* scope = this; scope != nullptr; scope = scope->parent_) {
    if (scope->is_existence_test_ || (scope != this && scope->query_->limitCount != nullptr)) return false;
  }
  return !is_own_work_table && (query_->limitCount == nullptr || !checkExprHasSubLink(query_->jointree->quals));
}

// Updates the implicit order after a join with `right`. In `FROM t, unnest(t.a)` each array's elements stay together
// and in order. Any other join may reorder the rows.
void Scope::note_join(Rel right) {
  has_sequence_ &= right->is<ir::Generate>() && !right->outer.empty();
  source_order_.clear();
}

// Whether the current rows have an implicit order that must be preserved. It need not be if the rows only go into a
// join, which may reorder them anyway.
bool Scope::keeps_sequence() const {
  return has_sequence_ && (!is_joined_ || !passes_rows_on() || query_->limitCount != nullptr);
}

// Applies a WHERE condition, and preserves the implicit order across any subquery in it that may become a join.
Rel Scope::where(ScalarRef predicate, Rel input) {
  if (!keeps_sequence() || !predicate->has(Features::has_subplan) || predicate->has(Features::is_volatile))
    return build_.filter(predicate, input);
  const ir::Split split = ir::split_conjuncts(predicate, [](ScalarRef c) { return runs_for_each_row(c); });
  if (split.chosen.empty() || input->properties().max_rows <= 1) return build_.filter(predicate, input);
  const Rel numbered = number_rows(build_.filter(split.rest, input), source_order_);
  return build_.node(ir::Sort{source_order_}, {build_.filter(split.chosen, numbered)});
}

// Adds a row_number() column to `input`, and sets `order` to sort by that column.
Rel Scope::number_rows(Rel input, Vec<SortKey>& order) {
  const ir::Item position = build_.new_item(build_.builtin(ir::Builtin::row_number, {}), "position");
  order = {{position.column}};
  return build_.node(ir::Window{{}, {}, statement_.catalog.frame(false), nullptr, nullptr, {position}, true}, {input});
}

}  // namespace pg
