//   Join[k = c](K, With[r](Recursion(S, R), r))  =>  Join[k = c](K, With[r](Recursion(SemiJoin[c = k'](S, K'), R), r))
// Sideways information passing, as in the magic sets of Bancilhon and others, 1986. R must hand c on unchanged, so that
// only the starting rows with one of K's keys have descendants that are joined. The recursion must have one reader. The
// join may lie above or below the With, and further from the reader if a filter on c could pass what lies between. K'
// is a second copy of K, which must be repeatable and have few keys.
#include "base/interrupt.h"
#include "ir/guards.h"
#include "ir/predicate.h"
#include "ir/properties.h"
#include "ir/push_down.h"
#include "ir/rewrite.h"
#include "join_graph/flatten.h"
#include "rule_api/registry.h"
#include "rules/cte/recursion.h"
#include "rules/cte/sharing.h"
#include "stats/estimator.h"

namespace optimizer {
namespace {

// Only the rows whose `column` equals the `key` of some row of `source` are of use.
struct WantedKeys {
  ColumnId column;
  ColumnId key;
  Rel source;
};

// The inner join of all the inputs that can stand alone, but for number `left_out`. Null if there are fewer than two.
Rel other_inputs(Builder& build, const FlatJoin& flat, std::size_t left_out) {
  FlatJoin rest;
  ColumnSet columns;
  for (std::size_t i = 0; i < flat.inputs.size(); ++i) {
    if (i == left_out || flat.members[i].kind != JoinKind::inner || !flat.inputs[i]->outer.empty()) continue;
    rest.inputs.push_back(flat.inputs[i]);
    rest.members.push_back(flat.members[i]);
    columns |= flat.inputs[i]->columns;
  }
  rest.where = to_vec(conjuncts(implied_filter(build, build.all_of(flat.where), columns)));
  return rest.inputs.size() < 2 ? nullptr : unflatten(build, rest);
}

// What the conditions of a join ask of its input number `index`.
Vec<WantedKeys> keys_wanted_of(Builder& build, Rel join, const FlatJoin& flat, std::size_t index) {
  const bool is_inner = flat.members[index].kind == JoinKind::inner;
  Vec<ScalarRef> conditions = is_inner ? flat.where : to_vec(conjuncts(flat.members[index].on));
  for (const JoinMember& member : flat.members) {
    if (is_inner && member.kind == JoinKind::semi) append(conditions, conjuncts(member.on));
  }
  Vec<Rel> sources = flat.inputs;
  sources[index] = other_inputs(build, flat, index);

  Vec<WantedKeys> wanted;
  for (const ScalarRef condition : conditions) {
    auto equality = column_equality(condition);
    if (equality && flat.inputs[index]->columns.contains(equality->right)) std::swap(equality->left, equality->right);
    if (!equality || !flat.inputs[index]->columns.contains(equality->left)) continue;
    for (const Rel source : sources) {
      if (source == nullptr || !source->outer.empty() || source->has(Features::reads_cte | Features::unrepeatable))
        continue;
      const ColumnSet keys = join->properties().equivalents(equality->right) & source->columns;
      if (!keys.empty()) wanted.push_back({equality->left, keys.first(), source});
    }
  }
  return wanted;
}

// The tree with a new Cte in place of an old one, so that its rows are estimated anew.
Rel with_cte_replaced(Builder& build, Rel rel, const Cte* old, const Cte* fresh) {
  if (!rel->has(Features::reads_cte)) return rel;
  const auto below = [&](Rel input) { return with_cte_replaced(build, input, old, fresh); };
  rel = map_subqueries(build, map_inputs(build, rel, below), below);
  OperatorData data = rel->op->data;
  std::visit(
      [&]<class Op>(Op& op) {
        if constexpr (OneOf<Op, With, RecursiveUnion, CteScan>) op.cte = op.cte == old ? fresh : op.cte;
      },
      data);
  return build.node(std::move(data), rel->inputs);
}

// Walks down a statement with the keys that the joins above want, and reduces each recursion by those that reach its
// reader.
class Reducer {
 public:
  explicit Reducer(RuleContext& context) : context_(context), build_(context.build) {}

  Rel reduce(Rel rel, Vec<WantedKeys> wanted) {
    if (!rel->has(Features::reads_cte)) return rel;
    check_interrupts();
    if (rel->is<CteScan>()) readers_.emplace_back(rel, wanted);
    if (rel->is<With>())
      return with_reduced_start(build_.with_inputs(rel, {rel->left(), reduce(rel->right(), wanted)}));
    if (is_flattenable(rel)) return reduce_join(rel, wanted);
    return map_inputs(build_, rel, [&](Rel input) { return reduce(input, passing(rel, wanted)); });
  }

 private:
  Rel reduce_join(Rel rel, Span<WantedKeys> from_above) {
    FlatJoin flat = flatten_joins(build_, rel);
    Vec<Rel> inputs = flat.inputs;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      if (!inputs[i]->has(Features::reads_cte)) continue;
      Vec<WantedKeys> wanted = keys_wanted_of(build_, rel, flat, i);
      for (const WantedKeys& keys : from_above) {
        if (flat.members[i].kind == JoinKind::inner && inputs[i]->columns.contains(keys.column)) wanted.push_back(keys);
      }
      inputs[i] = reduce(inputs[i], std::move(wanted));
    }
    return std::exchange(flat.inputs, inputs) == inputs ? rel : unflatten(build_, flat);
  }

  // Those of the wanted keys that hold for the operator's input too. Inside a security barrier, hidden rows could drive
  // look-ups into their source.
  Vec<WantedKeys> passing(Rel rel, Span<WantedKeys> wanted) const {
    Vec<WantedKeys> below;
    if (rel->inputs.size() != 1 || rel->is<Barrier>()) return below;
    for (WantedKeys keys : wanted) {
      const ScalarRef on = build_.equate(keys.column, keys.key);
      if (on == nullptr || !(rel->is<Filter>() || rel->is<Narrow>() || can_filter_below(build_, rel, on))) continue;
      const auto restated =
          column_equality(rel->is<Filter>() || rel->is<Narrow>() ? on : restate_for_input(build_, rel, 0, on));
      if (!restated) continue;
      keys.column = restated->left == keys.key ? restated->right : restated->left;
      below.push_back(keys);
    }
    return below;
  }

  Rel with_reduced_start(Rel with) {
    const Vec<Item> unchanged = handed_on_columns(build_, with);
    const With& definition = with->as<With>();
    const auto reader = std::ranges::find_if(
        readers_, [&](const auto& found) { return found.first->template as<CteScan>().cte == definition.cte; });
    if (unchanged.empty() || reader == readers_.end() || count_readers(with->right(), definition.cte) != 1) return with;

    const Rel start = with->left()->left();
    Estimator& estimator = context_.estimator;
    std::optional<WantedKeys> best;
    const auto key_count = [&](const WantedKeys& keys) { return estimator.groups(keys.source, {keys.key}); };
    for (WantedKeys keys : reader->second) {
      const auto& read = reader->first->as<CteScan>().attributes;
      const int number = std::ranges::find(read, keys.column, &Attribute::column)->number;
      const ColumnId stored = std::ranges::find(definition.attributes, number, &Attribute::number)->column;
      const auto source = std::ranges::find(unchanged, stored, &Item::column);
      if (source == unchanged.end()) continue;
      keys.column = source->value->column;
      const bool are_few = context_.promise().key_reduction * key_count(keys) <= estimator.groups(start, {keys.column});
      if (context_.is_wanted(are_few) && (!best || key_count(keys) < key_count(*best))) best = keys;
    }
    readers_.erase(reader);
    if (!best) return with;

    const Copy keys = copy_tree(build_, best->source);
    const ScalarRef on = build_.equate(best->column, keys.of(best->key));
    if (on == nullptr) return with;
    const Rel reduced = build_.join(JoinKind::semi, on, guard_outputs(build_, start, {best->column}), keys.rel);
    const Rel recursion = build_.with_inputs(with->left(), {reduced, with->left()->right()});
    return with_cte_replaced(build_, build_.with_inputs(with, {recursion, with->right()}), definition.cte,
                             make<Cte>(*definition.cte));
  }

  RuleContext& context_;
  Builder& build_;
  Vec<std::pair<Rel, Vec<WantedKeys>>> readers_;  // The CteScans met so far, with the keys that reached them.
};

struct ReduceRecursionStart final : Rule {
  Pattern pattern() const override { return match<Output>(any_input()); }
  bool check(Rel rel, RuleContext&) const override {
    return rel->has(Features::reads_cte) && !rel->has(Features::has_effects);
  }
  void transform(Rel rel, RuleContext& context, Results& out) const override {
    const Rel reduced = Reducer(context).reduce(rel, {});
    if (reduced == rel) return;
    const Rel normal = context.normalizer.normalize(reduced);
    context.estimator.find_ctes(normal);
    static const RuleMask this_rule = rules_named({"ReduceRecursionStart"});
    out.add(normal, {.at_root = this_rule});
  }
};

const Register<ReduceRecursionStart> reduce_recursion_start_rule(
    {"ReduceRecursionStart", "cte", RuleKind::exploration,
     "Starts a recursion from only the rows whose keys it will be joined with.", Need::optional, 0,
     Phase::whole_statement});

}  // namespace
}  // namespace optimizer
