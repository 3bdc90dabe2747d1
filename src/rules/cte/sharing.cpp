#include "rules/cte/sharing.h"

#include "base/interrupt.h"
#include "ir/guards.h"
#include "ir/rewrite.h"
#include "stats/estimator.h"

namespace optimizer {
namespace {

bool defines_cte(Rel rel) { return rel->is<With>() || rel->is<RecursiveUnion>(); }

Rel with_readers(Builder& build, Rel rel, const HashMap<Rel, Rel>& readers) {
  if (defines_cte(rel)) return rel;
  if (const auto reader = readers.find(rel); reader != readers.end()) return reader->second;
  const auto below = [&](Rel input) { return with_readers(build, input, readers); };
  return map_subqueries(build, map_inputs(build, rel, below), below);
}

// Visits the scalar's subqueries, except those in a guarded branch such as an arm of a CASE. If an aggregate in such a
// branch were merged with another, it would run whenever the other does, and could fail.
void visit_unguarded_subqueries(ScalarRef scalar, FunctionRef<void(Rel)> visit) {
  if (!scalar->has(Features::has_subquery)) return;
  check_interrupts();
  for (const ScalarRef arg : scalar->args) {
    if (!is_guarded_branch(scalar, arg)) visit_unguarded_subqueries(arg, visit);
  }
  if (scalar->subquery != nullptr) visit(scalar->subquery);
}

void collect(Rel rel, Vec<Rel>& found) {
  if (defines_cte(rel) || contains(found, rel)) return;
  check_interrupts();
  if (rel->is<Aggregate>() && rel->outer.empty() && !rel->has(Features::is_volatile)) found.push_back(rel);
  for (const Rel input : rel->inputs) collect(input, found);
  for (const ScalarRef scalar : rel->op->scalars)
    visit_unguarded_subqueries(scalar, [&](Rel inner) { collect(inner, found); });
}

// Collects each reader's filter, restated over the columns of the CTE's definition. A reader without one adds TRUE.
struct Filters {
  Builder& build;
  const With& with;
  bool is_shared;
  Vec<ScalarRef> found;

  void visit(Rel rel) {
    if (!rel->has(Features::reads_cte)) return;
    check_interrupts();
    for (const ScalarRef scalar : rel->op->scalars)
      visit_subqueries(scalar, [&](ScalarRef inner) { visit(inner->subquery); });
    const Rel reader = rel->is<Filter>() ? rel->input() : rel;
    if (reader->is<CteScan>() && reader->as<CteScan>().cte == with.cte)
      return found.push_back(reader == rel ? build.boolean(true) : restate(rel->as<Filter>().predicate, reader));
    for (const Rel input : rel->inputs) visit(input);
  }

  ScalarRef restate(ScalarRef predicate, Rel reader) const {
    // A conjunct with a subquery might read this same CTE. One with a constant that can fail must not run for the sake
    // of another reader, as a CASE may guard this one.
    const Split parts = split_conjuncts(implied_filter(build, predicate, reader->columns), [&](ScalarRef c) {
      return c->has(Features::reads_cte | Features::has_subplan | Features::unrepeatable) ||
             (is_shared && (c->has(Features::has_subquery) || has_fallible_constant(c)));
    });
    Vec<Item> stored;
    for (const auto& [column, number] : reader->as<CteScan>().attributes)
      stored.push_back({column, build.column(std::ranges::find(with.attributes, number, &Attribute::number)->column)});
    return substitute(build, build.all_of(parts.rest), stored);
  }
};

}  // namespace

int count_readers(Rel rel, const Cte* cte) {
  if (!rel->has(Features::reads_cte)) return 0;
  check_interrupts();
  int readers = rel->is<CteScan>() && rel->as<CteScan>().cte == cte ? 1 : 0;
  for (const Rel input : rel->inputs) readers += count_readers(input, cte);
  for (const ScalarRef scalar : rel->op->scalars)
    visit_subqueries(scalar, [&](ScalarRef found) { readers += count_readers(found->subquery, cte); });
  return readers;
}

ScalarRef rows_wanted_of(Builder& build, Rel with) {
  Filters filters{build, with->as<With>(), count_readers(with->right(), with->as<With>().cte) > 1};
  filters.visit(with->right());
  return build.any_of(filters.found);
}

SharedRows::SharedRows(RuleContext& context, Rel rows, const char* name)
    : build_(context.build), original_(rows->columns.list()), with_{make<Cte>(name)} {
  const Copy copy = copy_tree(build_, context.normalizer.normalize(rows));
  for (const ColumnId column : original_)
    with_.attributes.push_back({copy.of(column), static_cast<int>(with_.attributes.size())});
  producer_ = copy.rel;
  context.estimator.find_ctes(around(read_as_original()));
}

Rel SharedRows::read(Span<Item> columns) const {
  CteScan scan{with_.cte};
  for (const auto& [column, stored] : columns)
    scan.attributes.push_back({column, static_cast<int>(index_of(original_, stored->column))});
  return build_.node(std::move(scan));
}

Rel SharedRows::read_as_original() const {
  Vec<Item> columns;
  for (const ColumnId column : original_) columns.push_back({column, build_.column(column)});
  return read(columns);
}

Rel SharedRows::around(Rel readers) const { return build_.node(with_, {producer_, readers}); }

Rel with_shared_rows(Builder& build, Rel output, Span<SharedRows> shared, const HashMap<Rel, Rel>& readers) {
  check_interrupts();
  if (output->is<Output>() || output->is<With>()) {
    Vec<Rel> inputs = to_vec(output->inputs);
    inputs.back() = with_shared_rows(build, inputs.back(), shared, readers);
    return build.with_inputs(output, inputs);
  }
  Rel body = with_readers(build, output, readers);
  for (const SharedRows& rows : shared) body = rows.around(body);
  return body;
}

Vec<Rel> find_aggregates(Rel output) {
  while (output->is<Output>() || output->is<With>()) output = output->inputs.back();
  Vec<Rel> found;
  collect(output, found);
  return found;
}

Rel with_guarded_outputs(Builder& build, Rel rel) {
  if (!rel->has(Features::fallible)) return rel;
  rel = map_inputs(build, rel, [&](Rel input) { return with_guarded_outputs(build, input); });
  if (!rel->is<Project>() || !rel->op->features.has(Features::fallible)) return rel;
  return build.with_inputs(rel, {build.node(Barrier{.for_security = false}, rel->inputs)});
}

}  // namespace optimizer
