#include "pg/control/rule_list.h"

#include "pg/server.h"

extern "C" {
#include "utils/varlena.h"
}

namespace pg {
namespace {

// The known name that is most like a misspelt one. Null if memory has run out.
const char* nearest_rule_or_class(const char* name) noexcept try {
  std::vector<std::string_view> names;
  for (const ir::RuleEntry* entry : ir::Registry::global().rules())
    names.insert(names.end(), {entry->name, entry->rule_class});
  return ir::nearest_name(name, names).data();
} catch (const std::bad_alloc&) {
  return nullptr;
}

void note_mistake(RuleList& list, const char* mistake, const char* hint) {
  if (list.mistake == nullptr) list = {list.rules, mistake, hint};
}

// Why a rule cannot be used in this way. Null if it can.
const char* objection_to(const ir::RuleEntry& rule, RuleUse use) {
  if (use == RuleUse::disable)
    return rule.need == ir::Need::required ? "cannot be disabled, because no plan is valid without it" : nullptr;
  const bool is_costed = rule.kind == ir::RuleKind::exploration || rule.kind == ir::RuleKind::implementation;
  return is_costed ? nullptr : "cannot be forced, because costs do not decide about it";
}

// A class stands for those of its rules that can be used in this way.
void add_rules_named(const char* name, RuleUse use, RuleList& list) {
  bool found = false;
  for (const ir::RuleEntry* entry : ir::Registry::global().rules()) {
    const bool by_name = ir::equal_ignoring_case(entry->name, name);
    const bool by_class = entry->kind != ir::RuleKind::retired && ir::equal_ignoring_case(entry->rule_class, name);
    if (!by_name && !by_class) continue;
    found = true;
    const char* objection = objection_to(*entry, use);
    if (objection == nullptr) {
      list.rules.set(entry->index);
    } else if (by_name) {
      note_mistake(list, psprintf("Rule \"%s\" %s.", entry->name, objection),
                   use == RuleUse::disable ? "The view optimizer.rules shows which rules are optional."
                                           : "The view optimizer.rules shows the explorations and implementations.");
    }
  }
  if (found) return;
  const char* nearest = nearest_rule_or_class(name);
  note_mistake(list, psprintf("No rule or rule class is named \"%s\".", name),
               psprintf("%sThe view optimizer.rules lists them all.",
                        nearest == nullptr ? "" : psprintf("Did you mean \"%s\"? ", nearest)));
}

}  // namespace

RuleList parse_rule_list(const char* text, RuleUse use) {
  List* names = NIL;
  if (!SplitIdentifierString(pstrdup(text), ',', &names)) {
    return {{}, "The list is malformed.", "Separate the names of rules or rule classes with commas."};
  }
  RuleList list;
  for (const char* name : each<char>(names)) add_rules_named(name, use, list);
  return list;
}

const char* rule_names(const ir::RuleMask& rules) {
  const char* text = "";
  for (const ir::RuleEntry* entry : ir::Registry::global().rules()) {
    if (rules.test(entry->index)) text = psprintf("%s%s%s", text, text[0] == '\0' ? "" : ", ", entry->name);
  }
  return text;
}

}  // namespace pg
