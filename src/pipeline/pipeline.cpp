#include "pipeline/pipeline.h"

#include "adaptive/adaptive_plan.h"
#include "base/interrupt.h"
#include "hep/planner.h"
#include "pipeline/hinted_search.h"
#include "pipeline/program.h"

namespace optimizer {
namespace {

const cascades::RuleIndex& memo_rules() {
  static const cascades::RuleIndex index(Registry::global());
  return index;
}

cascades::Options search_options(const Steering& steering) {
  const Registry& registry = Registry::global();
  cascades::Options options{registry.with_successors(steering.disabled), steering.tracer, steering.forced,
                            steering.forced, steering.chaos_seed};
  if (steering.chaos_seed == 0) return options;
  options.tries_unpromising.set();
  // One optional rule in five is dropped.
  for (const RuleEntry* entry : registry.rules()) {
    std::size_t hash = steering.chaos_seed;
    boost::hash_combine(hash, std::string_view(entry->name));
    if (entry->need == Need::optional && hash % 5 == 0 && !steering.forced.test(entry->index))
      options.disabled.set(entry->index);
  }
  return options;
}

}  // namespace

Pipeline::Pipeline(const Host& host, const Settings& settings, const Steering& steering)
    : program_(steering.program != nullptr ? *steering.program : built_in_program()),
      estimator_(host.build, host.statistics, settings, host.row_counts),
      subqueries_(*this, estimator_, settings),
      cost_model_(estimator_, host.access_paths, subqueries_, settings),
      join_orders_(cost_model_, *this),
      context_{host.build, estimator_, settings, *this, *this, &join_orders_, host.views, host.partitions},
      search_(memo_rules(), context_, cost_model_, host.clock, search_options(steering)) {
  if (settings.guide != nullptr) fit_to_hints(search_.options, *settings.guide);
}

Rel Pipeline::normalize(Rel rel) {
  if (const auto known = normal_forms_.find(rel); known != normal_forms_.end()) return known->second;
  // Rules that work down from the root, such as PruneColumns, need an Output to tell them which columns are read.
  const Rel result = rel->is<Output>() ? run_program(rel)
                                       : run_program(context_.build.node(Output{rel->columns.list()}, {rel}))->input();
  normal_forms_[rel] = result;
  return normal_forms_[result] = result;
}

Rel Pipeline::run_program(Rel output) {
  const hep::Options options{.disabled = search_.options.disabled, .tracer = search_.options.tracer};
  const hep::Outcome outcome = hep::run(program_, output, context_, options);
  if (!outcome.cycling.empty()) {
    auto* names = make<String>();
    for (const RuleEntry* entry : outcome.cycling) *names += (names->empty() ? "" : ", ") + String(entry->name);
    throw Unsupported{Reason::rewrite_budget, names->c_str()};
  }
  estimator_.find_ctes(outcome.tree);
  return outcome.tree;
}

const PhysicalPlan& Pipeline::optimize(Rel normal_form, const Required& required) {
  hints::Guide* guide = context_.settings.guide;
  if (guide != nullptr && guide->withdraw_strangers(normal_form)) throw Unsupported{Reason::no_plan};
  const hints::Outline* outline = guide != nullptr ? guide->outline().root : nullptr;
  const PhysicalPlan* plan = search_statement(normal_form, outline != nullptr ? required.outlined(*outline) : required);
  if (plan != nullptr && context_.settings.adaptive) plan = &adaptive::make_adaptive(search_, *plan);
  const bool follows_hints = guide == nullptr || review_hints(search_, plan);
  if (plan == nullptr || !follows_hints) throw Unsupported{Reason::no_plan};
  return *plan;
}

const PhysicalPlan* Pipeline::search_statement(Rel normal_form, const Required& required) {
  estimator_.consider_sampling(normal_form);
  const double guess = context_.settings.limits_effort ? estimator_.rough_cost(normal_form) : INFINITY;
  search_.effort.assume_statement_cost(guess);
  const PhysicalPlan* plan = search_.best_plan(normal_form, required);

  // If the statement has turned out to be worth more planning than it was given, search again with the rules withheld.
  if (plan != nullptr && plan->goal > guess && search_.effort.has_hit_cap() && !is_short_of_time()) {
    search_.effort.assume_statement_cost(plan->goal);
    if (search_.effort.affords(plan->goal, 0, 2 * search_.planning_cost())) {
      search_.forget_winners();
      join_orders_.forget_orders();
      plan = search_.best_plan(normal_form, required);
    }
  }
  return plan;
}

}  // namespace optimizer
