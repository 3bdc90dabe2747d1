#include "cascades/fitting.h"

#include <algorithm>

#include "ir/rewrite.h"

namespace optimizer::cascades {
namespace {

bool has_lost_cte(Rel representative, Rel rel) {
  const Vec<const Cte*> before = needed_ctes(representative);
  if (before.empty()) return false;
  const Vec<const Cte*> after = needed_ctes(rel);
  return std::ranges::any_of(before, [&](const Cte* cte) { return !contains(after, cte); });
}

}  // namespace

Rel fitted_to(Builder& build, Rel representative, Rel rel) {
  Vec<Item> unread;
  for (const ColumnId column : representative->outer - rel->outer)
    unread.push_back(build.new_item(build.column(column), "unread"));
  if (has_lost_cte(representative, rel)) unread.push_back(build.new_item(build.boolean(true), "unread"));
  return build.narrow(representative->columns, build.project(std::move(unread), rel));
}

}  // namespace optimizer::cascades
