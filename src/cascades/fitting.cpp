#include "cascades/fitting.h"

#include <algorithm>

#include "base/interrupt.h"
#include "ir/rewrite.h"

namespace optimizer::cascades {
namespace {

// Those that the tree reads and does not define.
Vec<const Cte*> needed_ctes(Rel rel) {
  if (!rel->has(Traits::reads_cte)) return {};
  check_interrupts();
  Vec<const Cte*> needed;
  if (const auto* scan = rel->try_as<CteScan>(); scan != nullptr && !scan->recursive) needed.push_back(scan->cte);
  for (const Rel input : rel->inputs) append(needed, needed_ctes(input));
  for (const ScalarRef scalar : rel->op->scalars)
    visit_subqueries(scalar, [&](ScalarRef found) { append(needed, needed_ctes(found->subquery)); });
  if (const auto* with = rel->try_as<With>()) std::erase(needed, with->cte);
  return needed;
}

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
