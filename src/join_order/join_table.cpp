#include "join_order/join_table.h"

#include <algorithm>

#include "base/interrupt.h"
#include "ir/predicate.h"
#include "ir/properties.h"
#include "physical/order.h"

namespace optimizer {
namespace {

double penalty(bool enabled) { return enabled ? 0 : disabled_penalty; }

double goal_of(const PhysicalPlan* plan) { return plan == nullptr ? INFINITY : plan->goal; }

}  // namespace

JoinTable::JoinTable(const JoinGraph& graph, Estimator& estimator, Subplanner& subplanner, const Settings& settings)
    : graph_(graph),
      estimator_(estimator),
      subplanner_(subplanner),
      settings_(settings),
      formulas_(settings.costs),
      estimate_(graph, estimator),
      probes_(graph.size()),
      own_links_(graph.size()) {
  int workers = 0;
  ColumnSet all_columns;
  for (const Rel input : graph.inputs()) {
    workers = std::max(workers, estimator.stats(input).workers);
    all_columns |= input->columns;
  }
  processes_ = parallel_divisor(workers, settings.costs);

  for (std::size_t i = 0; i < graph.size(); ++i) {
    const JoinGraph::Vertex& vertex = graph.vertex(i);
    Entry& entry = entry_for(InputSet::only(i), returns_right(vertex.kind) ? estimator.stats(vertex.rel).width : 8);
    entry.row_uncertainty = estimator.stats(vertex.rel).row_uncertainty;
    entry.is_one_row = entry.rows <= 1 && vertex.rel->properties().max_rows <= 1;
    const auto cost_under = [&](const Required& required) {
      return goal_of(subplanner.best_plan(vertex.rel, required));
    };
    entry.best[serial].cost = vertex.lateral ? 0 : cost_under({});
    if (estimator.stats(vertex.rel).workers > 0) {
      entry.best[parallel].cost = cost_under({.distribution = Distribution::partial, .workers = workers});
    }
    for (const ScalarRef conjunct : conjuncts(vertex.on)) {
      const bool hashes = hash_key(conjunct, all_columns - vertex.rel->columns, vertex.rel->columns).has_value();
      (hashes ? own_links_[i].keys : own_links_[i].filter_cost) += hashes ? 1 : conjunct->cost;
    }
  }
  for (const JoinGraph::Predicate& predicate : graph.predicates()) {
    auto& sides = hashable_sides_.emplace_back();
    if (predicate.scalar->is(ScalarKind::comparison) && predicate.scalar->function->hashable) {
      sides = {graph.inputs_of(predicate.scalar->args[0]->columns),
               graph.inputs_of(predicate.scalar->args[1]->columns)};
    }
  }
}

InputSet JoinTable::want_stream(Rel multi_join) {
  const auto& hint = multi_join->as<MultiJoin>();
  stream_is_ordered_ = !hint.wanted_order.empty();
  // The hint has no count. A small one makes sure that the memo, which knows it, gets the tree to judge.
  constexpr double first_rows = 10;
  if (hint.stops_early)
    fraction_ =
        round_fraction(std::max(first_rows / estimate(graph_.all()), estimator_.stats(multi_join).min_scan_fraction));
  InputSet leaders;
  for (const std::size_t input : graph_.all()) {
    const Rel rel = graph_.vertex(input).rel;
    const auto order = order_for_input(multi_join, hint.wanted_order, rel);
    // An input that holds only the first key can still lead, below an incremental sort.
    const auto usable = order ? order : order_for_input(multi_join, Span<SortKey>(hint.wanted_order.data(), 1), rel);
    if (!usable || graph_.vertex(input).is_dependent() || (!order && !hint.stops_early)) continue;
    const Required required{.order = keep(*usable), .fraction = static_cast<float>(fraction_)};
    entries_.at(InputSet::only(input))->best[streaming].cost = goal_of(subplanner_.best_plan(rel, required));
    leaders |= InputSet::only(input);
  }
  return leaders;
}

JoinTable::Entry& JoinTable::entry_for(InputSet set, double width) {
  Entry*& entry = entries_[set];
  if (entry == nullptr) entry = make<Entry>(set, estimate_.rows(set), width);
  return *entry;
}

JoinTable::Link JoinTable::link_between(InputSet left, InputSet right) const {
  if (graph_.is_dependent(left | right)) return own_links_[std::max(left.first(), right.first())];
  Link link;
  for (const InputSet side : {left, right}) {
    if (graph_.is_dependent(side)) link = own_links_[side.first()];
  }
  for (const JoinGraph::Equivalence& equivalence : graph_.equivalences()) {
    if (equivalence.inputs.intersects(left) && equivalence.inputs.intersects(right)) link.keys += 1;
  }
  for (std::size_t i = 0; i < hashable_sides_.size(); ++i) {
    const auto& [scalar, inputs] = graph_.predicates()[i];
    if (!inputs.intersects(left) || !inputs.intersects(right) || !inputs.is_subset_of(left | right)) continue;
    const auto [a, b] = hashable_sides_[i];
    const bool hashes =
        !a.empty() && !b.empty() &&
        ((a.is_subset_of(left) && b.is_subset_of(right)) || (a.is_subset_of(right) && b.is_subset_of(left)));
    (hashes ? link.keys : link.filter_cost) += hashes ? 1 : scalar->cost;
  }
  return link;
}

bool JoinTable::combine(InputSet a, InputSet b) {
  const bool a_first = graph_.can_join(a, b);
  const bool b_first = graph_.can_join(b, a);
  if (!a_first && !b_first) return false;
  check_interrupts();
  const Entry& first = *entries_.at(a);
  const Entry& second = *entries_.at(b);
  Entry& joined = entry_for(a | b, first.width + second.width);
  joined.row_uncertainty = std::max(first.row_uncertainty, second.row_uncertainty);
  joined.is_one_row = first.is_one_row && second.is_one_row;
  const Link link = link_between(a, b);
  if (a_first) consider(joined, first, second, link);
  if (b_first) consider(joined, second, first, link);
  return true;
}

void JoinTable::consider(Entry& joined, const Entry& left, const Entry& right, const Link& link) {
  // Whatever the costs come to, a set that can be joined has a tree.
  if (joined.best[serial].left == nullptr) joined.best[serial] = {INFINITY, &left, &right};
  const JoinGraph::Vertex* dependent = graph_.is_dependent(right.set) ? &graph_.vertex(right.set.first()) : nullptr;
  if (dependent == nullptr || !dependent->lateral) {
    if (link.keys == 0 || !settings_.enabled.hash_join) consider_plain_loop(joined, left, right, link);
    if (link.keys > 0) consider_hash_join(joined, left, right, link, false);
    // The memo can run a dependent join from its right side too: as a right join, or over the distinct keys.
    if (link.keys > 0 && dependent != nullptr) {
      if (dependent->kind != JoinKind::anti || settings_.executor.right_anti_join) {
        consider_hash_join(joined, right, left, link, true);
      }
      if (dependent->kind == JoinKind::semi && link.filter_cost == 0) consider_index_loop(joined, right, left, true);
    }
  }
  consider_index_loop(joined, left, right, false);
}

void JoinTable::consider_hash_join(Entry& joined, const Entry& probe, const Entry& build, const Link& link,
                                   bool swapped) {
  const auto try_modes = [&](Mode probe_mode, Mode build_mode) {
    const double inputs = probe.best[probe_mode].cost + build.best[build_mode].cost;
    Choice& best = joined.best[probe_mode];
    if (inputs >= best.cost) return;
    const double output = rows(joined, probe_mode);
    const HashJoinShape shape{{rows(probe, probe_mode), probe.width},
                              {rows(build, build_mode), build.width},
                              output,
                              link.keys,
                              processes(build_mode)};
    const double cost = inputs + formulas_.hash_join(shape).total + output * link.filter_cost +
                        penalty(settings_.enabled.hash_join || settings_.enabled.merge_join);
    if (cost >= best.cost) return;
    best = swapped ? Choice{cost, &build, &probe, build_mode, probe_mode}
                   : Choice{cost, &probe, &build, probe_mode, build_mode};
  };
  try_modes(serial, serial);
  if (!swapped) try_modes(parallel, serial);
  if (!swapped && !stream_is_ordered_) try_modes(streaming, serial);
  if (!swapped || settings_.executor.parallel_right_join) try_modes(parallel, parallel);
}

void JoinTable::consider_plain_loop(Entry& joined, const Entry& outer, const Entry& inner, const Link& link) {
  for (const Mode mode : {serial, parallel, streaming}) {
    if (outer.best[mode].cost >= joined.best[mode].cost) continue;
    const double outer_rows = outer.is_one_row ? 1 : worst_case_rows(rows(outer, mode), outer.row_uncertainty);
    const double per_pair = settings_.costs.cpu_operator * (1 + link.keys) + link.filter_cost;
    const double cost = outer.best[mode].cost + inner.best[serial].cost + outer_rows * inner.rows * per_pair +
                        formulas_.material({inner.rows, inner.width}, outer_rows) +
                        formulas_.nested_loop(outer_rows, rows(joined, mode)) + penalty(settings_.enabled.nested_loop);
    if (cost < joined.best[mode].cost) joined.best[mode] = {cost, &outer, &inner, mode, serial};
  }
}

void JoinTable::consider_index_loop(Entry& joined, const Entry& outer, const Entry& inner, bool swapped) {
  if (!inner.set.is_single()) return;
  const JoinGraph::Vertex& vertex = graph_.vertex(inner.set.first());
  const double cheapest_lookup = vertex.lateral ? 0 : formulas_.cheapest_lookup();
  for (const Mode mode : {serial, parallel, streaming}) {
    if (outer.best[mode].cost >= joined.best[mode].cost) continue;
    const double loops = clamp_rows(rows(outer, mode)) * loop_premium(outer.row_uncertainty);
    double cost = outer.best[mode].cost + formulas_.nested_loop(loops, rows(joined, mode)) +
                  penalty(settings_.enabled.nested_loop || vertex.lateral);
    if (cost >= joined.best[mode].cost) continue;
    Probe* probe = probe_for(outer.set, inner.set.first());
    if (probe == nullptr) return;
    // The memo will put a Memoize above a probe whose keys repeat.
    const double misses = settings_.enabled.memoize ? std::min(loops, probe->distinct_keys) : loops;
    if (misses < loops) cost += formulas_.memoize(loops, misses, {1, inner.width}).overhead;
    if (cost + misses * cheapest_lookup >= joined.best[mode].cost) continue;
    cost +=
        misses * std::max(cheapest_lookup, probe_cost(*probe, misses * processes(mode), !returns_right(vertex.kind)));
    if (cost >= joined.best[mode].cost) continue;
    joined.best[mode] =
        swapped ? Choice{cost, &inner, &outer, serial, mode} : Choice{cost, &outer, &inner, mode, serial};
  }
}

JoinTable::Probe* JoinTable::probe_for(InputSet outer, std::size_t input) {
  const JoinGraph::Vertex& vertex = graph_.vertex(input);
  const InputSet self = InputSet::only(input);
  // Outer sets that bind the same edges share a probe. Past 64 edges some collide, which only blurs a cost.
  const bool is_reversed = graph_.is_dependent(outer) && vertex.kind == JoinKind::inner;  // A semi join's keys lead.
  std::uint64_t edges = is_reversed ? std::rotl(std::uint64_t{1}, 32 + int(outer.first())) : 0;
  int edge = 0;
  for (const JoinGraph::Equivalence& equivalence : graph_.equivalences()) {
    if (equivalence.inputs.contains(input))
      edges |= std::rotl<std::uint64_t>(equivalence.inputs.intersects(outer), edge++);
  }
  for (const JoinGraph::Predicate& predicate : graph_.predicates()) {
    if (predicate.inputs.contains(input))
      edges |= std::rotl<std::uint64_t>(predicate.inputs.is_subset_of(outer | self), edge++);
  }
  if (vertex.lateral) edges = 0;

  auto known = std::ranges::find(probes_[input], edges, &Probe::edges);
  if (known == probes_[input].end()) {
    Builder& build = estimator_.builder();
    const ScalarRef on = is_reversed                      ? graph_.vertex(outer.first()).on
                         : vertex.kind != JoinKind::inner ? vertex.on
                                                          : build.all_of(graph_.predicates_between(outer, self));
    Rel rel = vertex.rel;
    if (!vertex.lateral) rel = estimator_.repays_replanning(rel) ? make_lookup(build, rel, on).rel : nullptr;
    double distinct_keys = 1;
    bool finds_neighbours = false;
    for (const ColumnId key : rel == nullptr ? ColumnSet() : rel->outer) {
      const InputSet source = graph_.inputs_of({key});
      if (source.empty()) continue;
      const Rel giver = graph_.vertex(source.first()).rel;
      distinct_keys *= estimator_.column(giver, key).distinct;
      finds_neighbours |= estimator_.finds_neighbours(giver, rel);
    }
    known = probes_[input].insert(known, make<Probe>(edges, rel, distinct_keys, finds_neighbours));
  }
  return (*known)->rel == nullptr ? nullptr : *known;
}

double JoinTable::probe_cost(Probe& probe, double loops, bool first_row_only) {
  const float rounded = round_loops(loops);
  for (const auto& [known_loops, cost] : probe.cost_by_loops) {
    if (known_loops == rounded) return cost;
  }
  const float fraction = first_row_only && probe.rel->is<Scan>() ? round_fraction(1 / estimator_.rows(probe.rel)) : 1;
  const double cost = goal_of(subplanner_.best_plan(probe.rel, {.fraction = fraction, .loops = rounded})) *
                      (probe.finds_neighbours ? Formulas::share_for_neighbours : 1);
  return probe.cost_by_loops.emplace_back(rounded, cost).second;
}

Rel JoinTable::tree(const Entry& entry, Mode mode) {
  if (entry.set.is_single()) return graph_.vertex(entry.set.first()).rel;
  const Choice& choice = entry.best[mode];
  const Rel left = tree(*choice.left, choice.left_mode);
  const Rel joined = graph_.join(choice.left->set, left, choice.right->set, tree(*choice.right, choice.right_mode));
  estimator_.suggest_rows(joined, entry.rows);
  return joined;
}

Vec<Rel> JoinTable::trees(InputSet set) {
  const Entry& entry = *entries_.at(set);
  Vec<Rel> found{tree(entry, serial)};
  const auto offer = [&](Mode mode, double handicap) {
    if (entry.best[mode].cost + handicap >= entry.best[serial].cost) return;
    if (const Rel other = tree(entry, mode); !contains(found, other)) found.push_back(other);
  };
  offer(parallel, settings_.costs.parallel_setup);
  offer(streaming, stream_is_ordered_ ? -formulas_.sort({entry.rows, entry.width}).total : 0);
  return found;
}

}  // namespace optimizer
