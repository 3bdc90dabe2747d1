#include "pg/control/rule_list.h"

#include "pg/server.h"

extern "C" {
#include "utils/varlena.h"
}

namespace pg {
namespace {

// Null if memory is too short to tell.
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

void add_rules_named(const char* name, RuleList& list) {
  bool found = false;
  for (const ir::RuleEntry* entry : ir::Registry::global().rules()) {
    const bool by_name = ir::equal_ignoring_case(entry->name, name);
    if (!by_name && !ir::equal_ignoring_case(entry->rule_class, name)) continue;
    found = true;
    if (entry->need != ir::Need::required) {
      list.rules.set(entry->index);
    } else if (by_name) {
      note_mistake(list, psprintf("Rule \"%s\" cannot be disabled, because no plan is valid without it.", entry->name),
                   "The view optimizer.rules shows which rules are optional.");
    }
  }
  if (found) return;
  const char* nearest = nearest_rule_or_class(name);
  note_mistake(list, psprintf("No rule or rule class is named \"%s\".", name),
               psprintf("%sThe view optimizer.rules lists them all.",
                        nearest == nullptr ? "" : psprintf("Did you mean \"%s\"? ", nearest)));
}

}  // namespace

RuleList parse_rule_list(const char* text) {
  List* names = NIL;
  if (!SplitIdentifierString(pstrdup(text), ',', &names)) {
    return {{}, "The list is malformed.", "Separate the names of rules or rule classes with commas."};
  }
  RuleList list;
  for (const char* name : each<char>(names)) add_rules_named(name, list);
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
