#include "views/star.h"

#include <algorithm>

#include "ir/predicate.h"
#include "ir/properties.h"

namespace optimizer::views {
namespace {

bool has_table(const Star& star, const BlockMember& table) {
  return std::ranges::count(star, table.scan, &BlockMember::scan) > 0;
}

// The largest star around `fact`: adds dimensions for as long as one can be joined by a unique key.
Star grow(Builder& build, const Block& join, const BlockMember& fact, Span<ScalarRef> equalities) {
  Star star{{fact.rel, JoinKind::inner, build.boolean(true), fact.scan}};
  ColumnSet placed = fact.columns();
  for (std::size_t before = 0; before != star.size();) {
    before = star.size();
    for (const BlockMember& member : join.members) {
      if (has_table(star, member)) continue;
      Vec<ScalarRef> on = to_vec(equalities);
      std::erase_if(
          on, [&](ScalarRef p) { return !p->columns.intersects(member.columns()) || !p->columns.intersects(placed); });
      if (!matches_at_most_once(member.input(build), build.all_of(on))) continue;
      star.push_back({member.rel, JoinKind::left, build.all_of(on), member.scan});
      placed |= member.columns();
    }
  }
  return star;
}

}  // namespace

std::variant<Star, NotAStar> find_star(Builder& build, const Block& join) {
  Vec<ScalarRef> equalities = join.where;
  for (const BlockMember& member : join.members) append(equalities, conjuncts(member.on));
  for (const ScalarRef predicate : equalities) {
    const auto is_within = [&](const BlockMember& member) { return predicate->columns.is_subset_of(member.columns()); };
    if (!column_equality(predicate) || std::ranges::any_of(join.members, is_within)) return NotAStar{};
  }
  Star largest;
  for (const BlockMember& fact : join.members) {
    Star star = grow(build, join, fact, equalities);
    if (star.size() > largest.size()) largest = std::move(star);
  }
  for (const BlockMember& member : join.members) {
    if (!has_table(largest, member)) return NotAStar{member.scan->table};
  }
  return largest;
}

ScalarRef has_row(Builder& build, const BlockMember& dimension) {
  return build.is_not_null(build.column((dimension.on->columns & dimension.columns()).first()));
}

}  // namespace optimizer::views
