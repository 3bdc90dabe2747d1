#include "ir/recheck.h"

#include <algorithm>

#include "base/interrupt.h"
#include "ir/predicate.h"
#include "ir/rewrite.h"

namespace optimizer {
namespace {

// Walks a tree from its leaves up, and collects what it computes if each table gives one row.
class RecheckWalk {
 public:
  RecheckWalk(Builder& build, const RecheckedBlock& block, Vec<Item> changed)
      : build_(build), block_(block), changed_(std::move(changed)), inherited_(changed_.size()) {}

  // The columns that change, with their new values. Those of enclosing walks come first.
  Span<Item> changed() const { return changed_; }

  void add(Rel rel) {
    check_interrupts();
    if (contains(block_.held, rel)) return;
    const auto target = std::ranges::find(block_.targets, rel, &RecheckedBlock::Target::rows);
    if (target != block_.targets.end()) return add_target(*target);
    if (const auto join = as_any_join(rel)) return add_join(rel, *join);
    const bool only_orders = rel->is<Sort>() || (rel->is<Window>() && rel->as<Window>().only_keeps_order);
    if (!rel->is<Filter>() && !rel->is<Project>() && !rel->is<Barrier>() && !only_orders) return;
    add(rel->input());
    if (const auto* filter = rel->try_as<Filter>()) add_conditions(filter->predicate);
    if (const auto* project = rel->try_as<Project>()) add_items(project->items);
  }

  Vec<RowMark> marks;
  Vec<ScalarRef> conditions;
  Vec<Rerun> reruns;
  Vec<ScalarRef> restrictions;

 private:
  RecheckWalk nested() const {
    RecheckWalk inner(build_, block_, changed_);
    inner.repeats_volatile_ = repeats_volatile_;
    return inner;
  }
  ScalarRef latest(ScalarRef scalar) const { return substitute(build_, scalar, changed_); }
  bool may_change(ScalarRef scalar) const {
    return (repeats_volatile_ && scalar->has(Features::is_volatile)) ||
           scalar->columns.intersects(columns_of(changed_));
  }

  void add_target(const RecheckedBlock::Target& target) {
    RowMark& mark = marks.emplace_back(target.mark);
    const Rel scan = target.rows->is<Scan>() ? target.rows : target.rows->input();
    for (const auto& [column, number] : scan->as<Scan>().attributes) {
      if (number == 0) continue;
      const Column& info = build_.info(column);
      mark.latest.push_back({build_.new_column({info.type, info.name, "latest"}), number});
      changed_.push_back({column, build_.column(mark.latest.back().column)});
    }
    if (target.rows != scan) add_items(target.rows->as<Project>().items);
    if (target.whole_row) add_items({*target.whole_row});
    // Policies come first, so that no other condition sees a version that they hide.
    for (const ScalarRef policy : target.policies) {
      if (may_change(policy)) conditions.push_back(latest(policy));
    }
  }

  void add_items(Span<Item> items) {
    for (const auto& [column, value] : items) {
      if (may_change(value)) changed_.push_back({column, latest(value)});
    }
  }

  void add_conditions(ScalarRef predicate) {
    for (const ScalarRef conjunct : conjuncts(predicate)) {
      restrictions.push_back(conjunct);
      // An anti join had no match, and so has no row to match now.
      if (!may_change(conjunct) || (conjunct->is(ScalarKind::not_of) && is_joined_exists(conjunct->args[0]))) continue;
      if (contains(block_.joined, conjunct)) {
        add_semi_join(conjunct);
      } else {
        conditions.push_back(restated(conjunct));
      }
    }
  }

  bool is_joined_exists(ScalarRef scalar) const {
    return contains(block_.joined, scalar) && scalar->subquery_kind == SubqueryKind::exists;
  }

  // The condition over the latest versions. `t.k = s.k` held before, so it holds now if t.k has kept its value. That
  // spares the plan from delivering s.k, which a semi join cannot.
  ScalarRef restated(ScalarRef conjunct) const {
    for (std::size_t side = 0; side < 2 && has_merge_order(conjunct); ++side) {
      const ScalarRef own = conjunct->args[side];
      const ScalarRef other = conjunct->args[1 - side];
      if (conjunct->function->merge_operator != 0 || conjunct->has(Features::is_volatile) ||
          own->has(Features::has_subplan) || may_change(other) || other->columns.empty())
        continue;
      if (const ScalarRef same = build_.catalog().compare(build_, Comparison::equal, latest(own), own)) return same;
    }
    return latest(conjunct);
  }

  // A semi join keeps its match. Unless equalities decide the matter, a row is looked for that matches both versions.
  void add_semi_join(ScalarRef subquery) {
    Rel rows = subquery->subquery->input();
    const bool is_exists = subquery->subquery_kind == SubqueryKind::exists;
    if (is_exists && rows->is<Limit>()) rows = rows->input();
    const ScalarRef test = is_exists ? build_.boolean(true) : subquery->args[0];
    RecheckWalk match = nested();
    match.repeats_volatile_ = false;
    match.add(rows);
    match.add_conditions(test);
    const ScalarRef still_matches = build_.all_of(match.conditions);
    if (!still_matches->columns.intersects(rows->columns)) return append(conditions, match.conditions);
    if (rows->has(Features::is_volatile))
      throw Unsupported{Reason::no_recheck, "A volatile subquery is joined by a condition other than equality."};
    const Rel matches = build_.filter(build_.all_of({test, still_matches}), rows);
    conditions.push_back(build_.subquery(SubqueryKind::exists, subquery->type, build_.node(Output{}, {matches})));
  }

  void add_join(Rel rel, JoinMember join) {
    if (join.kind == JoinKind::full) {
      // A MERGE has its target on the left.
      add_nullable(rel->left(), join.on, /*is_full=*/true);
      return add_nullable(rel->right(), build_.boolean(true), /*is_full=*/true);
    }
    add(rel->left());
    const auto assignment = std::ranges::find(block_.assignments, rel->right(), &RecheckedBlock::Assignment::rows);
    if (assignment != block_.assignments.end()) return add_rerun(*assignment);
    if (join.kind == JoinKind::left) return add_nullable(rel->right(), join.on, /*is_full=*/false);
    add(rel->right());
    add_conditions(join.on);
  }

  void add_rerun(const RecheckedBlock::Assignment& assignment) {
    if (assignment.rows->outer.empty()) return;
    Rel rows = substitute(build_, assignment.rows, changed_);
    Rerun& rerun = reruns.emplace_back();
    Vec<ScalarRef> fields;
    for (const ColumnId column : assignment.columns) {
      fields.push_back(build_.column(column));
      changed_.push_back({column, build_.column(rerun.fields.emplace_back(build_.new_column_like(column)))});
    }
    const Item record = build_.new_item(build_.builtin(Builtin::row, fields), "row");
    rows = build_.node(Output{{record.column}}, {build_.project({record}, rows)});
    rerun.record = build_.subquery(SubqueryKind::value, record.value->type, rows);
  }

  // The nullable side of an outer join keeps its row, which turns to nulls if it no longer matches.
  void add_nullable(Rel rows, ScalarRef on, bool is_full) {
    RecheckWalk side = nested();
    side.repeats_volatile_ = false;
    side.add(rows);
    side.repeats_volatile_ = repeats_volatile_ && !side.marks.empty();
    const bool is_target = !side.marks.empty();
    if (is_target && !block_.is_merge)
      throw Unsupported{Reason::no_recheck, "A locked table is on the nullable side of an outer join."};
    if (!is_target && side.changed_.size() > side.inherited_)
      throw Unsupported{Reason::no_recheck, "The nullable side of an outer join computes a value from a locked row."};
    const std::size_t own_restrictions = side.restrictions.size();
    side.add_conditions(on);
    if (is_full) side.restrictions.resize(own_restrictions);
    if (is_target) append(restrictions, side.restrictions);
    append(marks, side.marks);
    if (side.conditions.empty() && !is_target) return;
    for (const ColumnId column : rows->columns) {
      ScalarRef value = side.latest(build_.column(column));
      for (auto condition = side.conditions.rbegin(); condition != side.conditions.rend(); ++condition)
        value = when(build_, *condition, value);
      // A target's row is present, or it would not be rechecked.
      changed_.push_back({column, is_target ? value : when(build_, build_.is_not_null(build_.column(column)), value)});
    }
  }

  Builder& build_;
  const RecheckedBlock& block_;
  Vec<Item> changed_;
  std::size_t inherited_;
  bool repeats_volatile_ = true;  // Whether a volatile expression runs again although its columns are unchanged.
};

}  // namespace

DerivedRecheck derive_recheck(Builder& build, const RecheckedBlock& block, Rel rows, const ColumnSet& wanted) {
  if (block.targets.empty()) return {};
  RecheckWalk walk(build, block, {});
  walk.add(rows);
  Recheck recheck{{}, walk.conditions, walk.reruns};
  for (const RecheckedBlock::Target& target : block.targets) {
    const auto mark = std::ranges::find(walk.marks, target.mark.marked, &RowMark::marked);
    if (mark == walk.marks.end()) throw InternalError{"a locked table is out of its recheck's reach"};
    recheck.marks.push_back(*mark);
  }
  std::ranges::copy_if(walk.changed(), std::back_inserter(recheck.values),
                       [&](const Item& item) { return wanted.contains(item.column); });
  return {std::move(recheck), walk.restrictions};
}

}  // namespace optimizer
