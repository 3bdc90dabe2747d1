#include "hints/sources.h"

#include <algorithm>

#include "base/interrupt.h"
#include "ir/rewrite.h"

namespace optimizer::hints {
namespace {

void add_sources(const Builder& build, Rel rel, Subqueries subqueries, Vec<Source>& sources) {
  check_interrupts();
  if (rel->inputs.empty()) sources.push_back(Source::of(build, rel));
  for (const Rel input : rel->inputs) add_sources(build, input, subqueries, sources);
  if (subqueries == Subqueries::left_out) return;
  for (const ScalarRef scalar : rel->op->scalars)
    visit_subqueries(scalar, [&](ScalarRef found) { add_sources(build, found->subquery, subqueries, sources); });
}

}  // namespace

Source Source::of(const Builder& build, Rel leaf) {
  Source source{"values"};
  ColumnSet columns = leaf->columns;
  if (const auto* scan = leaf->try_as<Scan>()) {
    source = of(*scan->table);
    columns = columns_of(scan->attributes);
  } else if (const auto* generate = leaf->try_as<Generate>()) {
    source.alias = generate->generator->name;
  } else if (const auto* reader = leaf->try_as<CteScan>()) {
    const char* alias = columns.empty() || reader->recursive ? nullptr : build.info(columns.first()).qualifier;
    source.alias = alias != nullptr && alias[0] != '\0' ? alias : reader->cte->name;
  } else if (const char* alias = columns.empty() ? nullptr : build.info(columns.first()).qualifier) {
    if (alias[0] != '\0') source.alias = alias;
  }
  if (!columns.empty()) source.first_column = number(columns.first());
  return source;
}

bool Source::answers_to(const TableName& name) const {
  if (name.mention != 0) return is_exactly(name);
  return name.alias.names(alias) || contains(name.members, alias);
}

Vec<Source> sources_of(const Builder& build, Rel rel, Subqueries subqueries) {
  Vec<Source> sources;
  add_sources(build, rel, subqueries, sources);
  return sources;
}

}  // namespace optimizer::hints
