#include "views/aligned_view.h"

#include "ir/predicate.h"
#include "views/extra_joins.h"

namespace optimizer::views {
namespace {

// Whether two ON conditions of a left join are equivalent for the rows that pass the query's WHERE. Predicates on a
// nullable side cannot be assumed, as they are tested after the join.
bool is_same_condition(Builder& build, const Block& query, ScalarRef a, ScalarRef b) {
  ColumnSet nullable;
  for (const BlockMember& member : query.members) {
    if (member.kind != JoinKind::inner) nullable |= member.columns();
  }
  const auto implies = [&](ScalarRef given, ScalarRef wanted) {
    Vec<ScalarRef> known = query.where;
    std::erase_if(known, [&](ScalarRef predicate) { return predicate->columns.intersects(nullable); });
    append(known, conjuncts(given));
    return Premises(build, std::move(known)).imply(wanted);
  };
  return a == b || (implies(a, b) && implies(b, a));
}

// The columns of a view's table that are never null in the query's rows, under their aligned ids.
ColumnSet never_null(Builder& build, const Scan& scan, const Alignment& alignment, const Premises& premises) {
  ColumnSet columns;
  for (const auto& [column, number] : scan.attributes) {
    const ScalarRef renamed = alignment.restate(build, build.column(column));
    if (contains(scan.table->not_null, number) || premises.imply_not_null(renamed)) columns.add(renamed->column);
  }
  return columns;
}

}  // namespace

std::variant<AlignedView, Refusal> restate_view(Builder& build, const Block& view, const Block& query,
                                                const Premises& premises, const Alignment& alignment) {
  const auto remaining = without_extra_joins(build, view, alignment.pairing);
  if (!remaining) return Refusal::lossy_join;

  AlignedView aligned{.paired = alignment.pairing,
                      .required = alignment.restate_all(build, *remaining),
                      .known = alignment.restate_all(build, view.where),
                      .having = alignment.restate_all(build, view.having)};
  for (std::size_t i = 0; i < view.members.size(); ++i) {
    const BlockMember& own = view.members[i];
    const BlockMember* partner = alignment.pairing[i];
    if (partner == nullptr) continue;
    BlockMember& table = aligned.tables.emplace_back(alignment.members[partner - query.members.data()]);
    aligned.covered |= table.columns();
    const ScalarRef on = alignment.restate(build, own.on);
    if (partner->kind == JoinKind::left) {
      if (own.kind != JoinKind::left || !is_same_condition(build, query, on, partner->on))
        return Refusal::other_outer_join;
      table.on = on;
    } else if (own.kind == JoinKind::left) {
      append(aligned.required, conjuncts(on));
      append(aligned.known, conjuncts(on));
      if (!rejects_nulls(build.all_of(view.where), own.columns()))
        aligned.markers.push_back(never_null(build, *own.scan, alignment, premises));
    }
  }
  aligned.not_null = query.not_null() & aligned.covered;
  for (const Item& key : view.keys) aligned.keys.push_back(alignment.restate(build, key.value));
  for (const Item& output : view.outputs) aligned.outputs.push_back(alignment.restate(build, output.value));
  return aligned;
}

}  // namespace optimizer::views
