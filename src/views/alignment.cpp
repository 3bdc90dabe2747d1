#include "views/alignment.h"

#include <algorithm>

#include "ir/predicate.h"
#include "ir/rewrite.h"
#include "views/delta.h"

namespace optimizer::views {
namespace {

// All the orders of a table that is joined four times.
constexpr int most_pairings = 24;

struct PairingSearch {
  const Block& view;
  const Block& query;
  FunctionRef<bool(const Pairing&)> visit;
  Pairing pairing;
  int tried = 0;

  // Returns whether to stop.
  bool extend() {
    if (pairing.size() == view.members.size()) return visit(pairing) || ++tried == most_pairings;
    const auto is_same_table = [id = view.members[pairing.size()].scan->table->id](const Member& member) {
      return member.scan != nullptr && member.scan->table->id == id;
    };
    std::ptrdiff_t free = 0;
    for (const Member& member : query.members) {
      if (!is_same_table(member) || contains(pairing, &member)) continue;
      ++free;
      if (extend_with(&member)) return true;
    }
    return std::ranges::count_if(Span<Member>(view.members).subspan(pairing.size()), is_same_table) > free &&
           extend_with(nullptr);
  }

  bool extend_with(const Member* member) {
    pairing.push_back(member);
    const bool stop = extend();
    pairing.pop_back();
    return stop;
  }
};

// Whether two conditions of a left join pick the same partners, for the rows that the query keeps.
bool is_same_condition(Builder& build, Algebra& algebra, const Block& query, ScalarRef a, ScalarRef b) {
  ColumnSet nullable;
  for (const Member& member : query.members) {
    if (member.kind != JoinKind::inner) nullable |= member.columns();
  }
  const auto implies = [&](ScalarRef given, ScalarRef wanted) {
    Vec<ScalarRef> known = query.where;
    std::erase_if(known, [&](ScalarRef predicate) { return predicate->columns.intersects(nullable); });
    append(known, conjuncts(given));
    return Premises(build, algebra, std::move(known), {}).imply(wanted);
  };
  return a == b || (implies(a, b) && implies(b, a));
}

// The columns of a table that are never null in the query's rows. One that only the view reads keeps its own id.
ColumnSet never_null(Builder& build, const Scan& scan, Span<Item> renaming, const Premises& premises) {
  ColumnSet columns;
  for (const auto& [column, number] : scan.attributes) {
    const ScalarRef renamed = substitute(build, build.column(column), renaming);
    if (contains(scan.table->not_null, number) || premises.imply_not_null(renamed)) columns.add(renamed->column);
  }
  return columns;
}

Member with_columns_of(const Scan& other, Member member) {
  auto* scan = make<Scan>(*member.scan);
  for (const Attribute& attribute : other.attributes) {
    if (std::ranges::count(scan->attributes, attribute.number, &Attribute::number) == 0)
      scan->attributes.push_back(attribute);
  }
  member.scan = scan;
  return member;
}

}  // namespace

void find_pairing(const Block& view, const Block& query, FunctionRef<bool(const Pairing&)> visit) {
  PairingSearch{view, query, visit}.extend();
}

std::variant<AlignedView, Refusal> align(Builder& build, Algebra& algebra, const Block& view, const Block& query,
                                         const Premises& premises, const Pairing& pairing) {
  const auto remaining = without_further_tables(build, view, pairing);
  if (!remaining) return Refusal::lossy_join;

  AlignedView aligned{pairing};
  Vec<Item> renaming;
  for (std::size_t i = 0; i < pairing.size(); ++i) {
    if (pairing[i] == nullptr) continue;
    add_renaming(build, *view.members[i].scan, *pairing[i]->scan, renaming);
    aligned.covered |= pairing[i]->columns();
  }
  const auto rename = [&](ScalarRef scalar) { return substitute(build, scalar, renaming); };
  for (const ScalarRef predicate : *remaining) aligned.required.push_back(rename(predicate));
  for (const ScalarRef predicate : view.where) aligned.known.push_back(rename(predicate));

  for (std::size_t i = 0; i < pairing.size(); ++i) {
    if (pairing[i] == nullptr) continue;
    const Member& own = view.members[i];
    Member& completed = aligned.completed.emplace_back(with_columns_of(*own.scan, *pairing[i]));
    if (pairing[i]->kind == JoinKind::left) {
      if (own.kind != JoinKind::left || !is_same_condition(build, algebra, query, rename(own.on), pairing[i]->on))
        return Refusal::other_outer_join;
      completed.on = rename(own.on);
    } else if (own.kind == JoinKind::left) {
      append(aligned.required, conjuncts(rename(own.on)));
      append(aligned.known, conjuncts(rename(own.on)));
      if (!rejects_nulls(build.all_of(view.where), own.columns()))
        aligned.markers.push_back(never_null(build, *own.scan, renaming, premises));
    }
  }
  aligned.not_null = query.not_null() & aligned.covered;
  for (const Item& key : view.keys) aligned.keys.push_back(rename(key.value));
  for (const ScalarRef predicate : view.having) aligned.having.push_back(rename(predicate));
  for (const Item& output : view.outputs) aligned.outputs.push_back(rename(output.value));
  return aligned;
}

}  // namespace optimizer::views
