// Drops unread columns in one pass from the root, carrying the set of columns that are needed above.
// A volatile expression stays even if unread, and so does a set-returning one, which decides the number of rows.
// A left join goes if none of its right columns is read and it cannot repeat a left row. A right input with effects
// goes only if it is grouped, as under the stock planner.
#include <algorithm>

#include "base/interrupt.h"
#include "ir/fields.h"
#include "ir/properties.h"
#include "ir/rewrite.h"
#include "rule_api/registry.h"

namespace optimizer {
namespace {

bool is_grouped(Rel rel) {
  while (rel->is<Project>() || rel->is<Filter>()) rel = rel->input();
  return rel->is<Aggregate>() || rel->is<DistinctOn>();
}

class Pruner {
 public:
  explicit Pruner(Builder& build) : build_(build) {}

  Rel prune(Rel rel, const ColumnSet& needed) {
    check_interrupts();
    return std::visit([&](const auto& op) { return prune(op, rel, needed); }, rel->op->data);
  }

 private:
  // Prunes the inputs to what is needed above and what the operator itself reads.
  Rel rebuild(const Operator* op, Span<Rel> old_inputs, ColumnSet needed) {
    needed |= op->reads | column_fields(op->data);
    note_subqueries(*op);
    Vec<Rel> inputs = to_vec(old_inputs);
    for (std::size_t i = inputs.size(); i-- > 0;) {
      inputs[i] = prune(inputs[i], needed);
      needed |= inputs[i]->outer;
    }
    return build_.node(op, inputs);
  }

  static void drop_unread(Vec<Item>& items, const ColumnSet& needed) {
    std::erase_if(items, [&](const Item& item) {
      return !needed.contains(item.column) && !item.value->has(Features::is_volatile);
    });
  }

  // These operators have nothing of their own to prune: they pass on their input's columns, or must keep all that they
  // define.
  template <OneOf<Generate, Values, Filter, ProjectSet, Narrow, MultiJoin, Sort, Limit, DistinctOn, RecursiveUnion,
                  Barrier, Modify, Output>
                Op>
  Rel prune(const Op&, Rel rel, const ColumnSet& needed) {
    return rebuild(rel->op, rel->inputs, needed);
  }

  Rel prune(const Scan& scan, Rel rel, const ColumnSet& needed) {
    note_subqueries(*rel->op);
    if (scan.output.is_subset_of(needed)) return rel;
    return build_.node(Scan{scan.table, scan.attributes, scan.output & needed, scan.filter, scan.computed});
  }

  Rel prune(Project project, Rel rel, const ColumnSet& needed) {
    drop_unread(project.items, needed);
    return project.items.empty() ? prune(rel->input(), needed)
                                 : rebuild(build_.intern(std::move(project)), rel->inputs, needed);
  }

  Rel prune(Window window, Rel rel, const ColumnSet& needed) {
    drop_unread(window.calls, needed);
    return window.calls.empty() ? prune(rel->input(), needed)
                                : rebuild(build_.intern(std::move(window)), rel->inputs, needed);
  }

  Rel prune(Aggregate aggregate, Rel rel, const ColumnSet& needed) {
    drop_unread(aggregate.calls, needed);
    aggregate.carried = aggregate.carried & needed;
    return rebuild(build_.intern(std::move(aggregate)), rel->inputs, {});
  }

  Rel prune(Lock lock, Rel rel, const ColumnSet& needed) {
    lock.columns = lock.columns & needed;
    drop_unread(lock.recheck.values, needed);
    return rebuild(build_.intern(std::move(lock)), rel->inputs, {});
  }

  Rel prune(const OneOf<Join, Apply, IndexApply> auto& join, Rel rel, const ColumnSet& needed) {
    const Rel right = rel->right();
    if (!needed.intersects(right->columns) && !join.on->has(Features::is_volatile)) {
      const bool has_effects = right->has(Features::has_effects);
      const bool always_matches =
          join.kind == JoinKind::inner && join.on->is(ScalarKind::true_value) && right->properties().is_one_row();
      if ((always_matches && !has_effects) ||
          (join.kind == JoinKind::left && (!has_effects || is_grouped(right)) && matches_at_most_once(right, join.on)))
        return prune(rel->left(), needed);
    }
    return rebuild(rel->op, rel->inputs, needed);
  }

  Rel prune(SetOp set, Rel rel, const ColumnSet& needed) {
    for (std::size_t i = set.columns.size(); set.kind == SetKind::union_all && i-- > 0;) {
      if (needed.contains(set.columns[i])) continue;
      const auto position = static_cast<std::ptrdiff_t>(i);
      set.columns.erase(set.columns.begin() + position);
      for (Vec<ColumnId>& arm : set.input_columns) arm.erase(arm.begin() + position);
    }
    return rebuild(build_.intern(std::move(set)), rel->inputs, {});
  }

  Rel prune(CteScan scan, Rel, const ColumnSet& needed) {
    std::erase_if(scan.attributes, [&](const Attribute& attribute) { return !needed.contains(attribute.column); });
    const Rel pruned = build_.node(std::move(scan));
    note_readers(pruned);
    return pruned;
  }

  Rel prune(With with, Rel rel, const ColumnSet& needed) {
    if (with.cte->is_kept_whole) return rebuild(rel->op, rel->inputs, needed);
    const auto earlier = static_cast<std::ptrdiff_t>(readers_.size());
    const Rel body = prune(rel->right(), needed);
    Vec<const CteScan*> readers(readers_.begin() + earlier, readers_.end());
    std::erase_if(readers, [&](const CteScan* scan) { return scan->cte != with.cte; });
    if (readers.empty()) return body;
    std::erase_if(with.attributes, [&](const Attribute& stored) {
      return std::ranges::none_of(readers, [&](const CteScan* scan) {
        return std::ranges::count(scan->attributes, stored.number, &Attribute::number) > 0;
      });
    });
    const Rel producer = prune(rel->left(), columns_of(with.attributes));
    return build_.node(std::move(with), {producer, body});
  }

  // Subqueries are pruned when they are normalised. Their scans of a CTE are recorded here all the same, so that the
  // CTE keeps the columns that they read.
  void note_subqueries(const Operator& op) {
    if (!op.features.has(Features::reads_cte)) return;
    for (const ScalarRef scalar : op.scalars)
      visit_subqueries(scalar, [&](ScalarRef found) { note_readers(found->subquery); });
  }

  void note_readers(Rel rel) {
    if (!rel->has(Features::reads_cte)) return;
    check_interrupts();
    if (rel->is<CteScan>()) readers_.push_back(&rel->as<CteScan>());
    note_subqueries(*rel->op);
    for (const Rel input : rel->inputs) note_readers(input);
  }

  Builder& build_;
  Vec<const CteScan*> readers_;
};

struct PruneColumns final : Rule {
  Pattern pattern() const override { return match<Output>(any_input()); }
  void transform(Rel rel, RuleContext& context, Results& out) const override {
    out.add(Pruner(context.build).prune(rel, {}));
  }
};

const Register<PruneColumns> prune_columns_rule(
    {"PruneColumns", "simplify", RuleKind::rewrite,
     "Drops the columns that nothing reads, and the left joins, windows and CTEs that only made those."});

}  // namespace
}  // namespace optimizer
