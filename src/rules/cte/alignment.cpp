#include "rules/cte/alignment.h"

#include <algorithm>

#include "base/interrupt.h"
#include "ir/predicate.h"
#include "ir/rewrite.h"
#include "join_graph/flatten.h"

namespace optimizer {
namespace {

// So that `a = b` and `b = a` are one predicate.
ScalarRef canonical(Builder& build, ScalarRef predicate) {
  const auto equality = column_equality(predicate);
  const ScalarRef restated = equality ? build.equate(equality->left, equality->right) : nullptr;
  return restated != nullptr ? restated : predicate;
}

bool add_to(Builder& build, Core& core, Rel rel) {
  check_interrupts();
  if (rel->is<CteScan>()) {
    core.tables.push_back(rel);
    return !rel->as<CteScan>().recursive;
  }
  ScalarRef predicate = nullptr;
  if (const auto* scan = rel->try_as<Scan>(); scan != nullptr && scan->computed.empty()) {
    core.tables.push_back(
        build.node(Scan{scan->table, scan->attributes, columns_of(scan->attributes), build.boolean(true)}));
    predicate = scan->filter;
  }
  if (rel->is<Filter>()) predicate = rel->as<Filter>().predicate;
  if (rel->is<Join>() && rel->as<Join>().kind == JoinKind::inner) predicate = rel->as<Join>().on;
  if (const auto* join = rel->try_as<MultiJoin>()) {
    if (std::ranges::all_of(join->members, [](const JoinMember& m) { return m.kind == JoinKind::inner; }))
      predicate = join->where;
  }
  if (predicate == nullptr) return false;
  for (const ScalarRef conjunct : conjuncts(predicate)) core.predicates.push_back(canonical(build, conjunct));
  return std::ranges::all_of(rel->inputs, [&](Rel input) { return add_to(build, core, input); });
}

bool read_same_rows(Rel a, Rel b) {
  if (a->is<Scan>() && b->is<Scan>()) return a->as<Scan>().table->is_interchangeable_with(*b->as<Scan>().table);
  return a->is<CteScan>() && b->is<CteScan>() && a->as<CteScan>().cte == b->as<CteScan>().cte;
}

Rel with_attributes_of(Builder& build, Rel table, Rel other, Vec<Item>& renamed) {
  if (const auto* scan = table->try_as<Scan>()) {
    Scan wider = *scan;
    append(renamed, merge_attributes(build, wider.attributes, other->as<Scan>().attributes));
    wider.output = columns_of(wider.attributes);
    return build.node(std::move(wider));
  }
  CteScan wider = table->as<CteScan>();
  append(renamed, merge_attributes(build, wider.attributes, other->as<CteScan>().attributes));
  return build.node(std::move(wider));
}

}  // namespace

ColumnSet Core::columns() const {
  ColumnSet all;
  for (const Rel table : tables) all |= table->columns;
  return all;
}

Rel Core::join(Builder& build, Span<ScalarRef> where) const {
  return unflatten(build,
                   {tables, Vec<JoinMember>(tables.size(), {JoinKind::inner, build.boolean(true)}), to_vec(where)});
}

std::optional<Core> core_of(Builder& build, Rel rel) {
  Core core;
  return !rel->has(Features::is_volatile) && add_to(build, core, rel) ? std::optional(core) : std::nullopt;
}

bool Alignment::is_implied_by(const Core& core) const {
  return std::ranges::all_of(predicates, [&](ScalarRef predicate) { return contains(core.predicates, predicate); });
}

bool Alignment::compares_column_with_itself(Builder& build, ScalarRef comparison) const {
  if (!comparison->is(ScalarKind::comparison) || comparison->columns.size() != 2) return false;
  const ScalarRef restated = substitute(build, comparison, renamed);
  return compared_column(restated, 0) && compared_column(restated, 0) == compared_column(restated, 1);
}

std::optional<Alignment> align(Builder& build, Core& core, const Core& other) {
  if (core.tables.size() != other.tables.size()) return std::nullopt;
  Vec<Rel> unpaired = other.tables;
  Vec<Rel> partners;
  for (const Rel table : core.tables) {
    const auto partner =
        std::ranges::find_if(unpaired, [&](Rel candidate) { return read_same_rows(table, candidate); });
    if (partner == unpaired.end()) return std::nullopt;
    partners.push_back(*partner);
    unpaired.erase(partner);
  }
  Alignment alignment;
  for (std::size_t i = 0; i < partners.size(); ++i)
    core.tables[i] = with_attributes_of(build, core.tables[i], partners[i], alignment.renamed);
  for (const ScalarRef predicate : other.predicates)
    alignment.predicates.push_back(canonical(build, substitute(build, predicate, alignment.renamed)));
  return alignment;
}

}  // namespace optimizer
