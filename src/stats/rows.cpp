// Estimates the rows that each operator returns.
#include <algorithm>
#include <cmath>

#include "base/interrupt.h"
#include "hints/guide.h"
#include "ir/predicate.h"
#include "ir/properties.h"
#include "ir/query_block.h"
#include "ir/rewrite.h"
#include "stats/estimator.h"
#include "stats/join_estimate.h"

namespace optimizer {

double surviving_values(double distinct, double rows, double fraction) {
  if (fraction >= 1) return distinct;
  return std::max(1.0, -distinct * std::expm1(std::max(1.0, rows / distinct) * std::log1p(-fraction)));
}

struct Estimator::RowsOf {
  Estimator& self;
  Rel rel;

  double input() const { return self.rows(rel->input()); }
  double as_hinted(double rows) const {
    return self.guide() != nullptr ? self.guide()->corrected_rows(rel, rows) : rows;
  }
  double joined() const {
    const JoinGraph graph(self.build_, flatten_joins(self.build_, rel));
    return JoinEstimate(graph, self).rows(graph.all());
  }

  double operator()(const Generate& generate) const {
    QueryBlock* block = generate.generator->block;
    return block != nullptr ? block->estimate(generate, {}).rows : generate.generator->rows;
  }
  double operator()(const Values& values) const { return static_cast<double>(values.rows.size()); }
  double operator()(const With&) const { return self.rows(rel->right()); }
  double operator()(const OneOf<Apply, IndexApply, MultiJoin> auto&) const { return joined(); }
  double operator()(const DistinctOn& distinct) const { return self.groups(rel->input(), distinct.keys); }
  double operator()(const RecursiveUnion& op) const { return input() + op.cte->rounds * self.rows(rel->right()); }
  double operator()(const OneOf<Project, Narrow, Window, Sort, Barrier, Lock, Modify, Output> auto&) const {
    return input();
  }

  // A scan that reads outer columns is estimated from the same scan without them. That spares the server from planning
  // look-ups that the search then rejects.
  double operator()(const Scan& scan) const {
    const Rel plain = self.uncorrelated(rel);
    if (plain == rel) return as_hinted(self.scans_.rows(rel).expected);
    ColumnSet keys;
    Vec<ScalarRef> others;
    for (const ScalarRef conjunct : conjuncts(scan.filter)) {
      if (!conjunct->columns.intersects(rel->outer)) continue;
      const ColumnSet equated = equated_columns(conjunct, columns_of(scan.attributes));
      if (equated.empty()) others.push_back(conjunct);
      keys |= equated;
    }
    const double rows = self.rows(plain) * self.lookup_selectivity(plain, keys);
    if (others.empty()) return rows;
    return rows * self.statistics_.selectivity(*scan.table, self.build_.all_of(others), scan.attributes);
  }

  double operator()(const CteScan& scan) const {
    const CteSource* source = self.source_of(scan.cte, scan.recursive);
    if (source == nullptr) return self.costs().estimates.unknown_cte_rows;
    return self.rows(source->rel) *
           (scan.recursive && scan.cte->fans_out ? self.settings_.recursive_worktable_factor : 1);
  }

  double operator()(const Filter& filter) const { return input() * self.selectivity(filter.predicate, rel->inputs); }

  double operator()(const ProjectSet& project) const {
    double longest = 1;
    for (const Item& item : project.items) {
      if (item.value->function != nullptr) longest = std::max(longest, item.value->function->rows);
    }
    return input() * longest;
  }

  double operator()(const Join& join) const {
    if (join.kind != JoinKind::full) return joined();
    const double right = self.rows(rel->right());
    return as_hinted(std::max({input(), right, input() * right * self.selectivity(join.on, rel->inputs)}));
  }

  double operator()(const Aggregate& aggregate) const {
    double groups = aggregate.grouping_sets.empty() ? self.groups(rel->input(), ColumnSet(aggregate.keys)) : 0;
    for (const ColumnSet& set : aggregate.grouping_sets) groups += self.groups(rel->input(), set);
    if (aggregate.phase != AggregatePhase::partial_per_worker) return groups;
    const double processes = parallel_divisor(self.stats(rel->input()).workers, self.settings_.costs);
    return processes * surviving_values(groups, input(), 1 / processes);
  }

  double operator()(const Limit& limit) const {
    const double rows = input() - static_cast<double>(integer_value(limit.offset).value_or(0));
    if (limit.count == nullptr || limit.count->is(ScalarKind::null_value)) return rows;
    const auto count = integer_value(limit.count);
    return count ? std::min(rows, static_cast<double>(*count)) : rows * self.costs().estimates.unknown_limit_fraction;
  }

  double operator()(const SetOp& set) const {
    const auto groups = [&](std::size_t arm) {
      return self.groups(rel->inputs[arm], ColumnSet(set.input_columns[arm]));
    };
    switch (set.kind) {
      case SetKind::intersect: return std::min(groups(0), groups(1));
      case SetKind::intersect_all: return std::min(input(), self.rows(rel->right()));
      case SetKind::except: return groups(0);
      case SetKind::except_all: return input();
      case SetKind::union_all: break;
    }
    double rows = 0;
    for (const Rel arm : rel->inputs) rows += self.rows(arm);
    return rows;
  }
};

Estimator::Estimator(Builder& build, Statistics& statistics, const Settings& settings, RowCountSource* row_counts)
    : build_(build),
      statistics_(statistics),
      settings_(settings),
      row_counts_(row_counts),
      keys_(build),
      scans_(statistics, settings.costs) {}

void Estimator::find_ctes(Rel rel) {
  if (!rel->has(Features::reads_cte)) return;
  check_interrupts();
  if (const auto* with = rel->try_as<With>())
    ctes_.push_back({with->cte, /*recursive=*/false, rel->left(), with->attributes});
  if (const auto* recursion = rel->try_as<RecursiveUnion>()) {
    ctes_.push_back({recursion->cte, /*recursive=*/true, rel->left(), {}});
    for (const ColumnId column : recursion->input_columns[0]) {
      ctes_.back().attributes.push_back({column, static_cast<int>(ctes_.back().attributes.size())});
    }
  }
  for (const Rel input : rel->inputs) find_ctes(input);
  for (const ScalarRef scalar : rel->op->scalars) {
    visit_subqueries(scalar, [&](ScalarRef found) { find_ctes(found->subquery); });
  }
}

Rel Estimator::stand_in(Rel rel, double rows) {
  // A work table is the one leaf that no rule duplicates.
  CteScan leaf{.cte = make<Cte>("outer_rows"), .recursive = true};
  for (const ColumnId column : rel->columns)
    leaf.attributes.push_back({column, static_cast<int>(leaf.attributes.size())});
  ctes_.push_back({leaf.cte, leaf.recursive, rel, leaf.attributes});
  const Rel made = build_.node(std::move(leaf));
  slot(stats_, made->id) = make<Stats>(clamp_rows(rows), width(rel->columns));
  return made;
}

const Estimator::CteSource* Estimator::source_of(const Cte* cte, bool recursive) const {
  for (auto source = ctes_.rbegin(); source != ctes_.rend(); ++source) {
    if (source->cte == cte && source->recursive == recursive) return &*source;
  }
  return nullptr;
}

const Stats& Estimator::stats(Rel rel) {
  if (const Stats* known = slot(stats_, rel->id)) return *known;
  check_interrupts();
  const std::optional<double> supplied = row_counts_ != nullptr ? row_counts_->rows(key(rel)) : std::nullopt;
  return remember(rel, supplied ? *supplied : std::visit(RowsOf{*this, rel}, rel->op->data));
}

std::optional<double> Estimator::supplied_rows(const JoinGraph& graph, InputSet set) {
  return row_counts_ != nullptr ? row_counts_->rows(keys_.of(graph, set)) : std::nullopt;
}

void Estimator::suggest_rows(Rel rel, double rows) {
  if (slot(stats_, rel->id) == nullptr) remember(rel, rows);
}

// Derives the relation's other estimates from its row count, and caches them.
const Stats& Estimator::remember(Rel rel, double rows) {
  rows = clamp_rows(rows);
  const double uncertainty = row_uncertainty(rel, rows);
  const Stats* stats = make<Stats>(rows, width(rel->columns), workers(rel), uncertainty);
  return *(slot(stats_, rel->id) = stats);
}

int Estimator::workers(Rel rel) {
  if (settings_.max_workers == 0 || !rel->outer.empty() || rel->has(Features::leader_only)) return 0;
  if (const auto* scan = rel->try_as<Scan>()) return statistics_.estimate(*scan).workers;
  if (rel->is<Sort>() || (rel->is<Aggregate>() && !rel->as<Aggregate>().is_partial())) return 0;
  int most = 0;
  for (const Rel input : rel->inputs) most = std::max(most, stats(input).workers);
  return most;
}

// The scan without the conjuncts that read outer columns.
Rel Estimator::uncorrelated(Rel scan) {
  if (scan->outer.empty()) return scan;
  Rel& known = slot(uncorrelated_, scan->id);
  if (known == nullptr) known = without_outer_references(build_, scan);
  return known;
}

// The server's estimate for the scan, without the conjuncts that read outer columns.
ScanEstimate Estimator::stored_estimate(Rel scan) { return statistics_.estimate(uncorrelated(scan)->as<Scan>()); }

// The fraction of an uncorrelated scan's rows in which `keys` have the values of one outer row.
double Estimator::lookup_selectivity(Rel scan, const ColumnSet& keys) {
  double product = 1;
  double strongest = 1;
  Vec<int> attributes;
  for (const ColumnId id : keys) {
    const ColumnStats key = column(scan, id);
    // The outer row is the same tenant's, so it asks for one of that tenant's values.
    const auto owner = scans_.tenants().owner(scan, key.attribute);
    const double values = key.domain * (owner && owner->is_declared ? owner->value_fraction() : 1);
    const double selectivity = (1 - key.null_fraction) / std::max(values, key.distinct);
    product *= selectivity;
    strongest = std::min(strongest, selectivity);
    attributes.push_back(key.attribute);
  }
  if (attributes.size() < 2) return product;
  // The parts of a composite foreign key have no more combinations than its parent has rows.
  double combinations = stored_combinations(scan, keys).value_or(INFINITY);
  for (const ForeignKey& key : scan->as<Scan>().table->foreign_keys) {
    if (std::ranges::is_permutation(key.attributes, attributes) && scans_.tenants().parent(key).rows > 0)
      combinations = std::min(combinations, scans_.tenants().parent(key).rows);
  }
  return std::max(product, std::min(strongest, 1 / combinations));
}

double Estimator::cumulative_rows(Rel rel) {
  double total = rows(rel);
  for (const Rel input : rel->inputs) total += cumulative_rows(input);
  return total;
}

double Estimator::width(const ColumnSet& columns) const {
  double bytes = 0;
  for (const ColumnId column : columns) bytes += build_.info(column).width;
  return bytes;
}

}  // namespace optimizer
