#include "physical/join_operator.h"

#include <algorithm>

#include "ir/properties.h"
#include "physical/labels.h"
#include "physical/range_keys.h"
#include "stats/equality.h"

namespace optimizer {
namespace {

// The shape of a join between two groups of the memo.
class JoinOfGroups final : public JoinShape {
 public:
  JoinOfGroups(Costing& costing, const JoinArguments& join)
      : JoinShape(costing.model, costing.required),
        costing_(costing),
        join_(join),
        left_rel_(costing.input(0).rel),
        right_rel_(costing.input(1).rel),
        sides_{JoinSide::of(left_rel_, costing.input(0).stats), JoinSide::of(right_rel_, costing.input(1).stats)} {
    kind = join.kind;
    correlation = join.correlation;
    left = &sides_[0];
    right = &sides_[1];
    rows = costing.output.stats.rows;
    hash_keys = static_cast<double>(join.keys.size());
    has_residual = !join.residual.empty();
  }

  std::optional<Required> passed_to_left() override { return costing_.passed_to(0); }

  Price evaluate(Part part, double calls) override {
    if (part == Part::whole) return costing_.evaluate(join_.on, calls);
    if (part == Part::residual) return costing_.evaluate(join_.residual, calls);
    Price price;
    for (const HashKey& key : join_.keys)
      price += costing_.evaluate(part == Part::left_keys ? key.left : key.right, calls);
    return price;
  }
  Price evaluate(Span<ScalarRef> conjuncts, double calls) override { return costing_.evaluate(conjuncts, calls); }

  double key_matches() override {
    if (key_matches_) return *key_matches_;
    double pairs = left->rows * right->rows;
    for (const HashKey& key : join_.keys)
      pairs *= equality_selectivity(model.estimator, left_rel_, key.left, right_rel_, key.right);
    return key_matches_.emplace(pairs);
  }

  bool has_computed_key() override {
    const auto is_computed = [&](Rel input, ScalarRef key) {
      return !key->is(ScalarKind::column) ? key->cost > 0
                                          : model.estimator.column(input, key->column).source->is<Project>();
    };
    return std::ranges::any_of(join_.keys, [&](const HashKey& key) {
      return is_computed(left_rel_, key.left) || is_computed(right_rel_, key.right);
    });
  }

  bool is_right_unique() override { return matches_at_most_once(right_rel_, join_.on); }

  std::optional<double> distinct_parameters() override {
    if (distinct_parameters_) return distinct_parameters_;
    const ColumnSet parameters = right_rel_->outer & left_rel_->columns;
    for (const ColumnId column : parameters) {
      if (!model.estimator.builder().type(column).hashable) return std::nullopt;
    }
    return distinct_parameters_ = model.estimator.groups(left_rel_, parameters);
  }

  bool finds_neighbours() override { return model.estimator.finds_neighbours(left_rel_, right_rel_); }

  const MergeKeys* merge_keys() override {
    if (merge_keys_ == nullptr) {
      const auto equal_to = [&](ColumnId column) { return costing_.output.rel->properties().equivalents(column); };
      merge_keys_ =
          make<MergeKeys>(find_merge_keys(join_.on, left_rel_->columns, right_rel_->columns, required.order, equal_to));
      merge_keys_->estimate_overlap(model.estimator, left_rel_, right_rel_);
    }
    return costing_.is_met_by(merge_keys_->left) ? merge_keys_ : nullptr;
  }

  bool may_come_sorted() override {
    const MergeKeys* keys = merge_keys();
    return keys != nullptr && !keys->clauses.empty() && model.may_come_sorted(left_rel_, keys->left[0].column) &&
           model.may_come_sorted(right_rel_, keys->right[0].column);
  }

  const RangeKeys* range_keys() override {
    if (!range_keys_) range_keys_ = find_range_keys(model, join_.on, {left_rel_}, {right_rel_});
    return *range_keys_;
  }

 private:
  Costing& costing_;
  const JoinArguments& join_;
  Rel left_rel_;
  Rel right_rel_;
  JoinSide sides_[2];
  std::optional<double> key_matches_;
  std::optional<double> distinct_parameters_;
  MergeKeys* merge_keys_ = nullptr;
  std::optional<const RangeKeys*> range_keys_;
};

}  // namespace

void MergeKeys::estimate_overlap(Estimator& estimator, Rel left_input, Rel right_input) {
  if (clauses.empty()) return;
  overlap = {fraction_up_to_last(estimator, left_input, left[0], right_input, right[0].column),
             fraction_up_to_last(estimator, right_input, right[0], left_input, left[0].column)};
}

MergeKeys find_merge_keys(ScalarRef on, const ColumnSet& left, const ColumnSet& right, Span<SortKey> wanted,
                          FunctionRef<ColumnSet(ColumnId)> equal_to) {
  MergeKeys keys;
  const auto add_equalities_on = [&](const ColumnSet& columns, SortKey direction) {
    for (const ScalarRef conjunct : conjuncts(on)) {
      auto equality = mergeable_equality(conjunct);
      if (!equality || contains(keys.clauses, conjunct)) continue;
      if (!left.contains(equality->left)) std::swap(equality->left, equality->right);
      if (!columns.contains(equality->left) || !right.contains(equality->right)) continue;
      const ObjectId custom = conjunct->function->merge_operator;
      // The executor sorts rows of one column by its first key alone, so a column is a key in only one order.
      const auto has_other_order = [&](const SortKey& key) {
        return (key.column == equality->left || key.column == equality->right) && key.custom_operator != custom;
      };
      if (std::ranges::any_of(keys.left, has_other_order) || std::ranges::any_of(keys.right, has_other_order)) continue;
      keys.clauses.push_back(conjunct);
      const bool descending = direction.descending && custom == 0;
      keys.left.push_back({equality->left, descending, direction.nulls_first, custom});
      keys.right.push_back({equality->right, descending, direction.nulls_first, custom});
    }
  };
  for (const SortKey& key : wanted) add_equalities_on(equal_to(key.column) & left, key);
  add_equalities_on(left, {});
  for (const ScalarRef conjunct : conjuncts(on)) {
    if (!contains(keys.clauses, conjunct)) keys.residual.push_back(conjunct);
  }
  return keys;
}

JoinSide JoinSide::of(Rel rel, const Stats& stats) {
  return {.rows = stats.rows,
          .width = stats.width,
          .row_uncertainty = stats.row_uncertainty,
          .max_rows = rel->properties().max_rows,
          .workers = stats.workers,
          .is_volatile = rel->has(Features::is_volatile),
          .reads_outer_columns = !rel->outer.empty(),
          .is_scan = rel->is<Scan>(),
          .finds_matches_last = optimizer::finds_matches_last(rel)};
}

const JoinArguments& JoinArguments::of(Rel join) {
  const auto [kind, on] = *as_any_join(join);
  const Correlation correlation = !join->right()->outer.intersects(join->left()->columns) ? Correlation::none
                                  : join->is<IndexApply>()                                ? Correlation::lookup
                                                                                          : Correlation::lateral;
  auto* arguments = make<JoinArguments>(kind, on, correlation);
  for (const ScalarRef conjunct : conjuncts(on)) {
    if (const auto key = hash_key(conjunct, join->left()->columns, join->right()->columns)) {
      arguments->keys.push_back(*key);
    } else {
      arguments->residual.push_back(conjunct);
    }
  }
  return *arguments;
}

void JoinOperator::add_steps(Costing& costing, Vec<Step>& out) const {
  // Skip a look-up whose scan takes the server longer to plan again than the plain scan takes to run.
  if (arguments().correlation == Correlation::lookup && !costing.tries_unpromising &&
      !costing.model.estimator.repays_replanning(costing.input(1).rel))
    return;
  JoinOfGroups join(costing, arguments());
  hints::Guide* guide = hints::guide_for_joins(costing.model.settings);
  visit_variants([&](const JoinOperator& variant) {
    const hints::JoinAdvice advice = guide == nullptr
                                         ? hints::JoinAdvice()
                                         : guide->advise(as_candidate(variant, guide->coverage(costing.input(0).rel),
                                                                      guide->coverage(costing.input(1).rel)));
    if (!(costing.tries_unpromising || advice.is_hinted || variant.is_promising(join)) || !variant.delivers(join))
      return;
    const Price price = variant.cost(join);
    out.push_back(costing.make_step(variant.specialise(join), price, to_vec(variant.requirements(join)),
                                    advice.is_wanted || variant.is_enabled(join)));
    out.back().defies_hint = advice.is_defiant;
  });
}

std::optional<double> JoinOperator::cost_until_empty(const PhysicalPlan& plan, std::size_t input) const {
  const JoinKind kind = arguments().kind;
  const bool needs_input = kind == JoinKind::inner || kind == JoinKind::semi || (input == 0 && kind != JoinKind::full);
  return needs_input ? std::optional(cost_before(plan, input)) : std::nullopt;
}

}  // namespace optimizer
