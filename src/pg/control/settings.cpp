#include "pg/control/settings.h"

#include <climits>

#include "pg/compat/guc.h"
#include "pg/compat/plan_nodes.h"
#include "pg/control/hint_text.h"
#include "pg/control/other_hooks.h"
#include "pg/control/program_setting.h"
#include "pg/control/rule_list.h"
#include "pg/debug/debug.h"
#include "pg/debug/experiments.h"
#include "pg/server.h"
#include "pg/support/plan_reset.h"

extern "C" {
#include "executor/nodeHash.h"
#include "utils/guc.h"
#include "utils/plancache.h"
}

namespace pg {
namespace {

constexpr ir::JoinSettings join_defaults;

bool enabled = false;
bool bypass = true;
int on_fallback = on_fallback_silent;
bool adaptive = true;
bool autopilot = true;
bool observe = false;
bool keep_values = true;
bool batch = true;
bool sampling = true;
bool trust_foreign_keys = false;
bool materialized_views = true;
bool allow_stale = true;
int fold_interval_ms = 1000;
int max_backlog = 1000000;
bool join_reorder = join_defaults.reorder;
int join_exhaustive_limit = join_defaults.exhaustive_limit;
int join_dp_limit = join_defaults.dp_limit;
int join_greedy_limit = join_defaults.greedy_limit;
int join_reorder_limit = join_defaults.reorder_limit;
int timeout_ms = 3000;
int memory_limit_kb = 256 * 1024;
int chaos_seed = 0;
char* disabled_rule_names = nullptr;
ir::RuleMask disabled;
char* forced_rule_names = nullptr;
ir::RuleMask forced;

enum Effort { effort_auto, effort_limited, effort_full };
int effort = effort_auto;

constexpr config_enum_entry effort_names[] = {{"auto", effort_auto, false},
                                              {"limited", effort_limited, false},
                                              {"full", effort_full, false},
                                              {nullptr, 0, false}};

constexpr config_enum_entry on_fallback_names[] = {
    {"silent", on_fallback_silent, false}, {"log", on_fallback_log, false},       {"notice", on_fallback_notice, false},
    {"error", on_fallback_error, false},   {"strict", on_fallback_strict, false}, {nullptr, 0, false}};

// The name of the setting that is kept in `variable`. The server does not tell an assign hook.
template <auto* variable>
const char* name_of = nullptr;

template <auto* variable>
const char* named(const char* name) {
  return name_of<variable> = name;
}

template <auto* variable>
void reset_plans_on_change(std::remove_pointer_t<decltype(variable)> value, void*) {
  if (value != *variable) reset_plans_for(name_of<variable>);
}

// Even a SET clause drops the plans, because one that trusts a foreign key may return other rows.
void assign_trust(bool value, void*) {
  if (value != trust_foreign_keys) ResetPlanCache();
}

template <RuleUse use>
bool check_rules(char** value, void** extra, GucSource) {
  const auto [mask, mistake, advice] = parse_rule_list(*value, use);
  if (mistake != nullptr) {
    GUC_check_errdetail("%s", mistake);
    GUC_check_errhint("%s", advice);
    return false;
  }
  *extra = compat::allocate_guc_extra(sizeof mask);
  if (*extra != nullptr) new (*extra) ir::RuleMask(mask);
  return *extra != nullptr;
}

template <ir::RuleMask* variable>
void assign_rules(const char*, void* extra) {
  const ir::RuleMask& mask = *static_cast<const ir::RuleMask*>(extra);
  if (std::exchange(*variable, mask) != mask) reset_plans_for(name_of<variable>);
}

template <bool* variable>
void define_switch(const char* name, const char* description) {
  DefineCustomBoolVariable(named<variable>(name), description, nullptr, variable, *variable, PGC_USERSET, 0, nullptr,
                           reset_plans_on_change<variable>, nullptr);
}

template <int* variable>
void define_number(const char* name, const char* description, int flags = 0, GucContext context = PGC_USERSET) {
  DefineCustomIntVariable(named<variable>(name), description, nullptr, variable, *variable, 0, INT_MAX, context, flags,
                          nullptr, reset_plans_on_change<variable>, nullptr);
}

}  // namespace

void define_settings() {
  define_switch<&enabled>("optimizer.enabled", "Plans statements with the optimizer instead of the stock planner.");
  define_switch<&bypass>("optimizer.bypass", "Sends statements too simple to gain straight to the stock planner.");
  DefineCustomEnumVariable(named<&on_fallback>("optimizer.on_fallback"),
                           "What to do when the stock planner has to plan a statement.", nullptr, &on_fallback,
                           on_fallback_silent, on_fallback_names, PGC_USERSET, 0, nullptr,
                           reset_plans_on_change<&on_fallback>, nullptr);
  define_number<&timeout_ms>("optimizer.timeout",
                             "Time after which the search settles for the plans that it has. Zero means never.",
                             GUC_UNIT_MS);
  DefineCustomIntVariable(named<&memory_limit_kb>("optimizer.memory_limit"),
                          "Most memory that the search may use for one statement.", nullptr, &memory_limit_kb,
                          memory_limit_kb, 64, MAX_KILOBYTES, PGC_SUSET, GUC_UNIT_KB, nullptr,
                          reset_plans_on_change<&memory_limit_kb>, nullptr);
  DefineCustomStringVariable(named<&disabled>("optimizer.disabled_rules"),
                             "Rules and rule classes that must not fire, separated by commas.", nullptr,
                             &disabled_rule_names, "", PGC_USERSET, GUC_LIST_INPUT, check_rules<RuleUse::disable>,
                             assign_rules<&disabled>, nullptr);
  DefineCustomStringVariable(named<&forced>("optimizer.force_rules"),
                             "Rules whose results win wherever they apply, whatever they cost, separated by commas.",
                             nullptr, &forced_rule_names, "", PGC_USERSET, GUC_LIST_INPUT, check_rules<RuleUse::force>,
                             assign_rules<&forced>, nullptr);
  DefineCustomEnumVariable(named<&effort>("optimizer.effort"),
                           "Whether the search skips the optional rules where a plan is cheap already.",
                           "With auto, it does so if optimizer.bypass is on.", &effort, effort_auto, effort_names,
                           PGC_USERSET, 0, nullptr, reset_plans_on_change<&effort>, nullptr);
  define_program_setting();
  define_switch<&join_reorder>("optimizer.join_reorder", "Lets the optimizer change the order of joins.");
  define_number<&join_exhaustive_limit>("optimizer.join_exhaustive_limit",
                                        "Most inputs of a join whose orders are all tried in the memo.");
  define_number<&join_dp_limit>("optimizer.join_dp_limit",
                                "Most inputs of a join that is ordered by dynamic programming.");
  define_number<&join_greedy_limit>("optimizer.join_greedy_limit",
                                    "Most inputs of a join that is ordered greedily into a bushy tree.");
  define_number<&join_reorder_limit>("optimizer.join_reorder_limit", "Most inputs of a join that is reordered at all.");
  define_switch<&adaptive>("optimizer.adaptive", "Lets a plan change course while it runs.");
  define_switch<&autopilot>("optimizer.autopilot", "Measures repeated statements, and keeps the fastest plan found.");
  define_switch<&observe>("optimizer.observe", "Measures statements while optimizer.enabled is off.");
  DefineCustomBoolVariable("optimizer.keep_values", "Keeps a sample of each statement with its values.", nullptr,
                           &keep_values, true, PGC_SUSET, 0, nullptr, nullptr, nullptr);
  define_switch<&batch>("optimizer.batch", "Lets a plan scan, join and aggregate rows in batches.");
  define_switch<&sampling>("optimizer.sampling", "Lets a costly query's estimates use a small sample or index lookup.");
  DefineCustomBoolVariable("optimizer.trust_foreign_keys", "Lets a validated foreign key remove a join.", nullptr,
                           &trust_foreign_keys, false, PGC_SUSET, 0, nullptr, assign_trust, nullptr);
  define_switch<&materialized_views>("optimizer.materialized_views",
                                     "Lets enabled materialized views answer queries that do not name them.");
  define_switch<&allow_stale>("optimizer.allow_stale", "Lets a view answer with stale rows within its max_staleness.");
  DefineCustomIntVariable("optimizer.fold_interval", "Time after which a live view's changes are folded into it.",
                          "Zero leaves that to fold_view.", &fold_interval_ms, fold_interval_ms, 0, INT_MAX, PGC_SUSET,
                          GUC_UNIT_MS, nullptr, nullptr, nullptr);
  DefineCustomIntVariable("optimizer.max_backlog", "Number of pending changes past which a live view goes stale.",
                          nullptr, &max_backlog, max_backlog, 1, INT_MAX, PGC_SUSET, 0, nullptr, nullptr, nullptr);
  define_number<&chaos_seed>("optimizer.chaos_seed",
                             "For tests: perturbs costs and drops optional rules, unless it is zero.", 0, PGC_SUSET);
  define_hook_settings();
  define_debug_settings();
  define_experiment_settings();
  define_hint_setting();  // Last, as its value may name the others.
  MarkGUCPrefixReserved("optimizer");
}

// Whoever forces rules or perturbs costs wants to see the plans that result.
HookSettings hook_settings() {
  return {enabled, bypass, adaptive, autopilot && chaos_seed == 0 && forced.none(), observe, keep_values, on_fallback};
}

ViewSettings view_settings() { return {allow_stale, fold_interval_ms, max_backlog, forced.any()}; }

std::uint64_t planner_settings_digest() {
  std::size_t digest = std::hash<ir::RuleMask>()(disabled);
  for (const bool is_on :
       {enabled, bypass, adaptive, batch, join_reorder, enable_seqscan, enable_indexscan, enable_indexonlyscan,
        enable_bitmapscan, enable_nestloop, enable_hashjoin, enable_mergejoin, enable_hashagg, enable_sort})
    boost::hash_combine(digest, is_on);
  for (const double number : {random_page_cost, double(work_mem), double(max_parallel_workers_per_gather)})
    boost::hash_combine(digest, number);
  return digest;
}

ir::Steering current_steering(const ir::RuleMask& also_disabled) {
  return {.disabled = disabled | also_disabled,
          .program = chosen_program(),
          .forced = forced,
          .chaos_seed = static_cast<std::uint32_t>(chaos_seed)};
}

std::size_t memory_limit_bytes() { return static_cast<std::size_t>(memory_limit_kb) * 1024; }

bool uses_batches() { return batch; }

bool trusts_foreign_keys() { return trust_foreign_keys; }

ir::Settings current_settings(bool may_be_parallel) {
  ir::CostParameters costs = chosen_cost_parameters();
  costs.seq_page = seq_page_cost;
  costs.random_page = random_page_cost;
  costs.cpu_tuple = cpu_tuple_cost;
  costs.cpu_operator = cpu_operator_cost;
  costs.parallel_tuple = parallel_tuple_cost;
  costs.parallel_setup = parallel_setup_cost;
  costs.work_mem_bytes = work_mem * 1024.0;
  costs.hash_mem_bytes = static_cast<double>(get_hash_memory_limit());
  costs.leader_participates = parallel_leader_participation;
  return {
      .costs = costs,
      .enabled = {enable_nestloop, enable_hashjoin, enable_mergejoin, enable_hashagg, enable_sort,
                  enable_incremental_sort, enable_material, enable_memoize, enable_gathermerge, enable_parallel_hash,
                  enable_parallel_append, enable_partitionwise_join, enable_partitionwise_aggregate},
      .executor = {.right_anti_join = compat::supports_right_anti_join,
                   .right_semi_join = compat::supports_right_semi_join,
                   .parallel_right_join = compat::supports_parallel_right_join,
                   .presorted_aggregates = compat::presorts_aggregates()},
      .joins = {join_reorder, join_exhaustive_limit, join_dp_limit, join_greedy_limit, join_reorder_limit},
      .max_workers = may_be_parallel ? max_parallel_workers_per_gather : 0,
      .recursive_worktable_factor = recursive_worktable_factor,
      .limits_effort = effort == effort_auto ? bypass : effort == effort_limited,
      .sampling = sampling,
      .adaptive = adaptive,
      .batch = batch,
      .materialized_views = materialized_views,
      .timeout_ms = static_cast<double>(timeout_ms),
      .memory_limit_bytes = memory_limit_bytes(),
  };
}

}  // namespace pg
