#include "pg/control/hint_text.h"

#include "pg/compat/guc.h"
#include "pg/control/rule_list.h"
#include "pg/support/lasting_arena.h"
#include "pg/support/plan_reset.h"

extern "C" {
#include "utils/builtins.h"
}

namespace pg {
namespace {

using ir::hints::Hint;

char* hints_of_setting = nullptr;

// Whether the setting chooses among plans and does nothing else. Any other might change the rows: planning folds
// constants, inlines functions and looks up their names.
bool steers_plans(const config_generic& setting) {
  constexpr std::string_view resources[] = {"work_mem", "hash_mem_multiplier", "max_parallel_workers_per_gather",
                                            "parallel_leader_participation"};
  constexpr std::string_view ours[] = {"adaptive",
                                       "assumed_rows",
                                       "batch",
                                       "chaos_seed",
                                       "cost_parameters",
                                       "disabled_rules",
                                       "effort",
                                       "force_rules",
                                       "join_dp_limit",
                                       "join_exhaustive_limit",
                                       "join_greedy_limit",
                                       "join_reorder",
                                       "join_reorder_limit",
                                       "materialized_views",
                                       "memory_limit",
                                       "rewrite_program",
                                       "sampling",
                                       "timeout"};
  constexpr std::string_view prefix = "optimizer.";
  const std::string_view name = setting.name;
  if (name.starts_with(prefix)) return ir::contains(ours, name.substr(prefix.size()));
  return ir::contains(resources, name) ||
         ir::contains(Span<config_group>{QUERY_TUNING_METHOD, QUERY_TUNING_COST, QUERY_TUNING_GEQO, QUERY_TUNING_OTHER},
                      setting.group);
}

void check_setting_name(Hint& hint) {
  const std::string_view name = hint.words[0].word;
  const config_generic* setting = compat::find_setting(c_string(name));
  if (setting == nullptr) return hint.object({"there is no setting called \"", name, "\""});
  if (!steers_plans(*setting)) hint.object({"a hint can change only the settings that choose among plans"});
}

void check_rule_name(Hint& hint) {
  const char* name = quote_identifier(c_string(hint.words[0].word));
  const RuleList list = parse_rule_list(name, hint.is_negated ? RuleUse::disable : RuleUse::force);
  if (list.mistake == nullptr) return;
  // The objection is these two sentences, as the end of another.
  const char* text = psprintf("%c%s %s", pg_ascii_tolower(list.mistake[0]), list.mistake + 1, list.hint);
  hint.object({{text, strlen(text) - 1}});
}

bool check_hints(char** value, void**, GucSource) {
  const char* mistake = first_hint_mistake(*value);
  if (mistake == nullptr) return true;
  // The default message would quote all the hints.
  GUC_check_errmsg("invalid value for parameter \"optimizer.hints\"");
  GUC_check_errdetail("%s", mistake);
  GUC_check_errhint("Write hints as in a comment, such as \"Leading(a b) HashJoin(a b) SeqScan(a)\".");
  return false;
}

void assign_hints(const char* value, void*) {
  if (hints_of_setting != nullptr && strcmp(value, hints_of_setting) != 0) reset_plans_for("optimizer.hints");
}

}  // namespace

Span<Hint*> read_hint_text(std::string_view text, std::string_view source) {
  Span<Hint*> hints;
  with_lasting_arena([&] { hints = ir::keep(ir::hints::read_hints(text, source)); });
  for (Hint* hint : hints) {
    if (hint->kind == Hint::Kind::set) check_setting_name(*hint);
    if (hint->kind == Hint::Kind::rule) check_rule_name(*hint);
  }
  return hints;
}

const char* first_hint_mistake(const char* text) {
  for (const Hint* hint : text[0] == '\0' ? Span<Hint*>() : read_hint_text(text, text)) {
    if (hint->objection != nullptr)
      return psprintf("%s at line %d, column %d: %s.", hint->text, hint->line, hint->column, hint->objection);
  }
  return nullptr;
}

void define_hint_setting() {
  DefineCustomStringVariable("optimizer.hints", "Hints for every statement, as in a comment.", nullptr,
                             &hints_of_setting, "", PGC_USERSET, 0, check_hints, assign_hints, nullptr);
}

const char* hint_setting() { return hints_of_setting; }

}  // namespace pg
