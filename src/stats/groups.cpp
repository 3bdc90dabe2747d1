// Estimates the number of groups that columns form.
#include "ir/properties.h"
#include "stats/estimator.h"

namespace optimizer {

std::optional<double> Estimator::stored_combinations(Rel rel, const ColumnSet& columns) {
  std::optional<ColumnStats> first;
  Vec<ScalarRef> definitions;
  for (const ColumnId id : columns) {
    const ColumnStats stats = column(rel, id);
    if (!first) first = stats;
    if (stats.origin == nullptr || stats.origin != first->origin || stats.source != first->source) return std::nullopt;
    definitions.push_back(stats.definition);
  }
  if (!first) return std::nullopt;
  const Scan& scan = first->origin->as<Scan>();
  return statistics_.combinations(*scan.table, definitions, scan.attributes);
}

// Lowers `product`, the product of the keys' distinct counts, by what is known of the table that they all come from.
double Estimator::possible_combinations(Rel rel, const ColumnSet& keys, double product) {
  const Rel origin = column(rel, keys.first()).origin;
  if (origin == nullptr || keys.size() < 2) return product;
  ColumnSet read;
  bool is_computed = false;
  for (const ColumnId key : keys) {
    const ColumnStats stats = column(rel, key);
    if (stats.origin != origin) return product;
    read |= stats.definition->columns;
    is_computed |= !stats.definition->is(ScalarKind::column);
  }
  const Scan& scan = origin->as<Scan>();
  const bool is_one_run = origin->outer.empty();  // A look-up's own estimates hold for one outer row only.
  if (const auto stored = stored_combinations(rel, keys)) {
    const double all_rows = table_rows(origin);
    product = std::min(product, surviving_values(*stored, all_rows, is_one_run ? rows(origin) / all_rows : 1));
  }
  // Expressions have no more combinations than the columns that they read, and a column that another determines adds
  // none.
  const Span<StoredDependency> dependencies = statistics_.dependencies(*scan.table);
  if (!is_one_run || (!is_computed && dependencies.empty())) return product;
  Vec<Attribute> independent = scan.attributes;
  std::erase_if(independent, [&](const Attribute& attribute) { return !read.contains(attribute.column); });
  for (const StoredDependency& dependency : dependencies) {
    if (std::ranges::count(independent, dependency.from, &Attribute::number) > 0)
      std::erase_if(independent, [&](const Attribute& attribute) { return attribute.number == dependency.to; });
  }
  double of_columns = 1;
  for (const Attribute& attribute : independent)
    of_columns = clamp_rows(of_columns * column(origin, attribute.column).distinct);
  return std::min(product, of_columns);
}

double Estimator::groups(Rel rel, const ColumnSet& keys) {
  if (keys.empty()) return 1;
  const Properties& properties = rel->properties();
  if (properties.is_key(keys)) return rows(rel);
  ColumnSet independent = keys;
  for (const ColumnId key : keys) {
    if (properties.closure(independent - ColumnSet{key}).contains(key)) independent = independent - ColumnSet{key};
  }

  // The keys that one operator produces, with the product and the largest of their distinct counts.
  struct Source {
    Rel rel;
    double product;
    double largest;
    ColumnSet keys{};
    double dependent_combinations = 1;  // The combinations of other sources' keys that a row of this one determines.
  };
  Vec<Source> sources;
  for (const ColumnId key : independent) {
    ColumnStats stats = column(rel, key);
    for (const ColumnId equivalent : properties.equivalents(key) & rel->columns) {
      stats.distinct = std::min(stats.distinct, column(rel, equivalent).distinct);
    }
    auto source = std::ranges::find(sources, stats.source, &Source::rel);
    if (source == sources.end()) source = sources.insert(source, {stats.source, 1, 1});
    source->product = clamp_rows(source->product * stats.distinct);
    source->largest = std::max(source->largest, stats.distinct);
    source->keys.add(key);
  }
  // A row of a table determines the columns of the rows that it references. Keys among those columns are therefore
  // counted with the table's own, and bounded by its rows.
  for (Source& source : sources) {
    if (sources.size() < 2 || !source.rel->is<Scan>() || source.keys.empty()) continue;
    const ColumnSet determined = properties.closure(columns_of(source.rel->as<Scan>().attributes));
    for (Source& other : sources) {
      if (&other == &source || other.keys.empty() || !other.keys.is_subset_of(determined)) continue;
      source.dependent_combinations *= std::min(other.product, rows(other.rel)) * other.dependent_combinations;
      other.keys = {};
    }
  }
  std::erase_if(sources, [](const Source& source) { return source.keys.empty(); });

  double combinations = 1;
  for (const Source& source : sources) {
    const double possible = std::min(
        possible_combinations(rel, source.keys, source.product) * source.dependent_combinations, rows(source.rel));
    combinations = clamp_rows(combinations * std::max(source.largest, possible));
  }
  // Rows fall at random into the combinations of several sources' keys, so some combinations stay empty.
  if (sources.size() > 1) combinations *= -std::expm1(-rows(rel) / combinations);
  return clamp_rows(std::min(combinations, rows(rel)));
}

}  // namespace optimizer
