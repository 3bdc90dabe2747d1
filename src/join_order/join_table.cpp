#include "join_order/join_table.h"

#include <algorithm>

#include "base/interrupt.h"
#include "physical/labels.h"
#include "physical/order.h"

namespace optimizer {

JoinTable::JoinTable(const JoinGraph& graph, CostModel& model, Subplanner& subplanner)
    : graph_(graph),
      model_(model),
      subplanner_(subplanner),
      guide_(hints::guide_for_joins(model.settings)),
      estimate_(graph, model.estimator),
      links_(graph, estimate_, model.estimator),
      distinct_keys_(graph.size()) {
  int workers = 0;
  for (const Rel input : graph.inputs()) workers = std::max(workers, model.estimator.stats(input).workers);
  is_parallel_ = workers > 0;
  required_[replicated] = {.distribution = Distribution::replicated};
  required_[partial] = {.distribution = Distribution::partial, .workers = workers};

  for (const std::size_t input : graph.all()) {
    const JoinGraph::Vertex& vertex = graph.vertex(input);
    entries_[InputSet::only(input)] = plan_input(input, vertex.rel);
    if (vertex.kind == JoinKind::semi && !vertex.lateral)
      distinct_keys_[input].rel = distinct_join_keys(model.estimator.builder(), vertex.rel, vertex.on).rel;
  }
}

// Makes the entry of a single input, with the cost of its best plan for each distribution.
JoinTable::Entry* JoinTable::plan_input(std::size_t input, Rel rel) {
  auto* entry = make<Entry>(InputSet::only(input), JoinSide::of(rel, model_.estimator.stats(rel)), rel);
  if (guide_ != nullptr) entry->coverage = guide_->coverage(rel);
  if (graph_.vertex(input).lateral) return entry;  // Its cost depends on the loops, so `correlated_cost` plans it.
  entry->best[single].cost = plan_cost(rel, required_[single]);
  if (is_parallel_) entry->best[replicated].cost = plan_cost(rel, required_[replicated]);
  if (entry->side.workers > 0) entry->best[partial].cost = plan_cost(rel, required_[partial]);
  return entry;
}

double JoinTable::plan_cost(Rel rel, const Required& required) {
  const PhysicalPlan* plan = subplanner_.best_plan(rel, required);
  return plan == nullptr ? INFINITY : plan->goal;
}

JoinKind JoinTable::kind_of_join(const Entry& right) const {
  return graph_.is_dependent(right.set) ? graph_.vertex(right.set.first()).kind : JoinKind::inner;
}

// Finds or makes the entry for the join of two entries, and tightens its proven bound on rows.
JoinTable::Entry& JoinTable::entry_for(const Entry& left, const Entry& right) {
  const JoinKind kind = kind_of_join(right);
  Entry*& entry = entries_[left.set | right.set];
  if (entry == nullptr) {
    const JoinSide &a = left.side, &b = right.side;
    const bool is_lateral = right.set.is_single() && graph_.vertex(right.set.first()).lateral;
    entry =
        make<Entry>(left.set | right.set,
                    JoinSide{.rows = estimate_.rows(left.set | right.set),
                             .width = a.width + (returns_right(kind) ? b.width : 0),
                             .row_uncertainty = std::max(a.row_uncertainty, b.row_uncertainty),
                             .max_rows = INFINITY,
                             .workers = std::max(a.workers, b.workers),
                             .is_volatile = a.is_volatile || b.is_volatile,
                             .reads_outer_columns = a.reads_outer_columns || (b.reads_outer_columns && !is_lateral)});
    if (guide_ != nullptr) entry->coverage = guide_->both(left.coverage, right.coverage);
    // Record this join at once, so that the set has a tree even if every cost turns out infinite.
    entry->best[single] = {INFINITY, {&left}, {&right}};
  }
  if (left.side.max_rows < entry->side.max_rows) {
    const bool repeats_no_row =
        !returns_right(kind) || (right.set.is_single() && links_.bind(left.set, right.set.first()).is_unique);
    const double matches = repeats_no_row ? 1 : std::max(1.0, right.side.max_rows);
    entry->side.max_rows = std::min(entry->side.max_rows, std::max(1.0, left.side.max_rows) * matches);
  }
  return *entry;
}

bool JoinTable::combine(InputSet a, InputSet b) {
  check_interrupts();
  bool is_legal = false;
  const Entry* halves[] = {entries_.at(a), entries_.at(b)};
  for (const int first : {0, 1}) {
    const Entry& left = *halves[first];
    const Entry& right = *halves[1 - first];
    if (!graph_.can_join(left.set, right.set)) continue;
    is_legal = true;
    const Pair pair{&entry_for(left, right), &left, &right};
    if (!is_streaming_) pairs_.push_back(pair);
    consider(pair, /*only_stream=*/false);
  }
  return is_legal;
}

InputSet JoinTable::plan_stream(Rel multi_join, const Required& required) {
  is_streaming_ = true;
  required_[streaming] = {
      .order = required.order, .distribution = required.distribution, .fraction = required.fraction};
  for (const auto& [set, entry] : entries_) entry->best[streaming] = {};  // The map's order does not matter here.

  InputSet leaders;
  for (const std::size_t input : graph_.all()) {
    const JoinGraph::Vertex& vertex = graph_.vertex(input);
    const auto order = order_for_input(multi_join, required.order, vertex.rel);
    if (!order || vertex.lateral) continue;
    entries_.at(InputSet::only(input))->best[streaming].cost =
        plan_cost(vertex.rel, required_[streaming].ordered_by(*order));
    if (!vertex.is_dependent()) leaders |= InputSet::only(input);
  }
  if (leaders.empty()) return leaders;
  for (const Pair& pair : pairs_) {
    check_interrupts();
    if (pair.left->best[streaming].cost < pair.joined->best[streaming].cost) consider(pair, /*only_stream=*/true);
  }
  return leaders;
}

// Prices a pair both as a join of independent inputs, and as a loop that runs a correlated right side for each left
// row. With `only_stream`, the other modes are skipped.
void JoinTable::consider(const Pair& pair, bool only_stream) {
  const InputSet left = pair.left->set;
  const InputSet right = pair.right->set;
  const bool is_lateral = right.is_single() && graph_.vertex(right.first()).lateral;
  const JoinKind kind = kind_of_join(*pair.right);
  if (!is_lateral) {
    const Link link = links_.between(left, right);
    JoinOfSets join(model_, graph_, links_, left, right, link);
    join.kind = kind;
    price(pair, join, /*is_commuted=*/false, only_stream);
    if (kind == JoinKind::semi) consider_distinct_keys(pair, link, only_stream);
  }
  if (!right.is_single()) return;
  BoundInput& bound = links_.bind(left, right.first());
  if (bound.correlated == nullptr) return;
  JoinOfSets loop(model_, graph_, links_, left, right, bound.residual, &bound);
  loop.kind = kind;
  loop.correlation = is_lateral ? Correlation::lateral : Correlation::lookup;
  price(pair, loop, /*is_commuted=*/false, only_stream);
}

// Prices a semi join as the inner join with its right side's distinct keys that SemiToDistinctJoin will make of it.
void JoinTable::consider_distinct_keys(const Pair& pair, const Link& link, bool only_stream) {
  const std::size_t input = pair.right->set.first();
  DistinctKeys& keys = distinct_keys_[input];
  if (keys.rel == nullptr) return;
  const double distinct = model_.estimator.rows(keys.rel);
  const InputSet left = pair.left->set;
  const bool shrinks =
      guide_ != nullptr || distinct * model_.settings.costs.promise.rows_per_distinct_key <= pair.right->side.rows;
  if (!shrinks && distinct >= pair.left->side.rows &&
      !(pair.left->rel != nullptr && may_repay_lookups(model_.estimator, pair.left->rel, distinct)))
    return;
  BoundInput* bound = left.is_single() ? &links_.bind(pair.right->set, left.first()) : nullptr;
  const bool drives_index = bound != nullptr && bound->correlated != nullptr;
  if (!shrinks && !drives_index) return;

  if (keys.entry == nullptr) keys.entry = plan_input(input, keys.rel);
  JoinOfSets join(model_, graph_, links_, left, pair.right->set, link);
  price({pair.joined, pair.left, keys.entry}, join, /*is_commuted=*/false, only_stream);
  const Pair commuted{pair.joined, keys.entry, pair.left};
  const Link commuted_link = link.commuted();
  JoinOfSets commuted_join(model_, graph_, links_, pair.right->set, left, commuted_link);
  price(commuted, commuted_join, /*is_commuted=*/true, only_stream);
  if (!drives_index) return;
  JoinOfSets loop(model_, graph_, links_, pair.right->set, left, bound->residual, bound);
  loop.correlation = Correlation::lookup;
  price(commuted, loop, /*is_commuted=*/true, only_stream);
}

// Prices a join in each mode. `is_commuted` says that `pair` has a semi join's sides swapped, so a winner's halves are
// swapped back.
void JoinTable::price(const Pair& pair, JoinOfSets& join, bool is_commuted, bool only_stream) {
  join.left = &pair.left->side;
  join.right = join.bound != nullptr ? &join.bound->side : &pair.right->side;
  join.rows = pair.joined->side.rows;
  if (is_streaming_) price_in_mode(pair, join, is_commuted, streaming);
  if (only_stream) return;
  if (!is_parallel_) return price_in_mode(pair, join, is_commuted, single);

  Choice* best = pair.joined->best;
  price_in_mode(pair, join, is_commuted, replicated);
  price_in_mode(pair, join, is_commuted, partial);
  if (best[replicated].cost < best[single].cost) best[single] = best[replicated];
  if (best[partial].cost < best[single].cost) {
    const double gathered = best[partial].cost + model_.formulas.gather(join.rows).total;
    if (gathered < best[single].cost) best[single] = {gathered, best[partial].left, best[partial].right};
  }
  // A join in the leader can beat the replicated plan only if one half is cheaper in the leader, as under a Gather.
  const auto gains_in_leader = [](const Entry* half) { return half->best[single].cost < half->best[replicated].cost; };
  if (gains_in_leader(pair.left) || gains_in_leader(pair.right) || join.correlation == Correlation::lateral)
    price_in_mode(pair, join, is_commuted, single);
}

// Tries every join algorithm for one mode, and records a plan that beats the best so far.
void JoinTable::price_in_mode(const Pair& pair, JoinOfSets& join, bool is_commuted, Mode mode) {
  Choice& best = pair.joined->best[mode];
  if (pair.left->best[mode].cost >= best.cost && !model_.settings.batch) return;
  join.requirement = required_[mode];
  const double fraction = join.requirement.fraction;
  for (const JoinOperator* op : OperatorRegistry::global().joins) {
    const hints::JoinAdvice advice = guide_ == nullptr
                                         ? hints::JoinAdvice()
                                         : guide_->advise(as_candidate(*op, pair.left->coverage, pair.right->coverage));
    if (!(advice.is_hinted || op->is_promising(join)) || !op->delivers(join)) continue;
    const auto [left, right] = op->requirements(join);
    const auto total = [&, &left = left, &right = right](double own, double left_cost, double right_cost) {
      return own + left.weight(fraction) * left_cost + right.weight(fraction) * right_cost;
    };
    // An ordered or a correlated input takes the server long to plan, so that waits until the join can still win.
    const double left_at_least = input_lower_bound(*pair.left, left.required);
    const double right_at_least =
        join.bound != nullptr ? right.at_least : input_lower_bound(*pair.right, right.required);
    if (!(total(0, left_at_least, right_at_least) < best.cost)) continue;
    const double own = op->cost(join).at(fraction) + (advice.is_wanted || op->is_enabled(join) ? 0 : disabled_penalty) +
                       (advice.is_defiant ? hints::penalty : 0);
    if (!(total(own, left_at_least, right_at_least) < best.cost)) continue;
    const double left_cost = input_cost(*pair.left, left.required);
    if (!(total(own, left_cost, right_at_least) < best.cost)) continue;
    const double cost = total(
        own, left_cost,
        join.bound != nullptr ? correlated_cost(*join.bound, right.required) : input_cost(*pair.right, right.required));
    if (!(cost < best.cost)) continue;
    best = {cost, {pair.left, mode_for(left.required)}, {pair.right, mode_for(right.required)}};
    if (op->can_return_batches())
      best.cost_in_batches =
          cost - model_.formulas.change_format({join.per_process(join.rows), pair.joined->side.width});
    if (is_commuted) std::swap(best.left, best.right);
  }
}

// The mode whose plan meets the requirement, once any order that it lacks is supplied by a sort.
JoinTable::Mode JoinTable::mode_for(const Required& required) const {
  if (is_streaming_ && required == required_[streaming]) return streaming;
  if (required.is_partial()) return partial;
  return required.distribution == Distribution::replicated && is_parallel_ ? replicated : single;
}

double JoinTable::cost_in_batches(const Entry& entry, Mode mode) {
  const Choice& best = entry.best[mode];
  if (!best.cost_in_batches) {
    const Size rows{model_.rows_per_process(entry.side.rows, required_[mode]), entry.side.width};
    best.cost_in_batches = entry.rel != nullptr && !std::isinf(best.cost)
                               ? plan_cost(entry.rel, required_[mode].in(Format::batches))
                               : best.cost + model_.formulas.change_format(rows);
  }
  return *best.cost_in_batches;
}

// A plan with an order costs no less than the best one without, if all of it is read.
double JoinTable::input_lower_bound(const Entry& entry, const Required& required) {
  const Mode mode = mode_for(required);
  if (required.wants_batches()) return cost_in_batches(entry, mode);
  return mode == streaming || required.fraction == 1 ? entry.best[mode].cost : 0;
}

// The cost of an entry under a requirement. The search plans a single input in a required order, as an index may
// deliver it. A join of several is charged for a sort.
double JoinTable::input_cost(const Entry& entry, const Required& required) {
  const Mode mode = mode_for(required);
  if (required.wants_batches()) return cost_in_batches(entry, mode);
  if (mode == streaming || required.order.empty()) return entry.best[mode].cost;
  if (entry.rel != nullptr) return plan_cost(entry.rel, required);
  const Cost sort = model_.formulas.sort({model_.rows_per_process(entry.side.rows, required), entry.side.width});
  return entry.best[mode].cost + sort.at(required.fraction) + (model_.settings.enabled.sort ? 0 : disabled_penalty);
}

double JoinTable::correlated_cost(BoundInput& bound, const Required& required) {
  for (const BoundInput::PlanCost& known : bound.plan_costs) {
    if (known.required == required) return known.cost;
  }
  const double cost = plan_cost(bound.correlated, required);
  bound.plan_costs.push_back({required, cost});
  return cost;
}

Rel JoinTable::tree(InputSet set, Mode mode) { return tree({entries_.at(set), mode}); }

Rel JoinTable::tree(Half half) {
  const Entry& entry = *half.entry;
  if (entry.set.is_single()) return graph_.vertex(entry.set.first()).rel;
  const Choice& choice = entry.best[entry.best[half.mode].left.entry != nullptr ? half.mode : single];
  const Rel left = tree(choice.left);
  const Rel joined = graph_.join(choice.left.entry->set, left, choice.right.entry->set, tree(choice.right));
  model_.estimator.suggest_rows(joined, entry.side.rows);
  return joined;
}

}  // namespace optimizer
