#include "pg/hints/statement_hints.h"

#include "hints/comments.h"
#include "pg/control/hint_text.h"
#include "pg/control/overrides.h"
#include "pg/control/settings.h"
#include "pg/hints/aliases.h"
#include "pg/support/lasting_arena.h"
#include "pg/support/rights.h"

extern "C" {
#include "access/xact.h"
#include "parser/parser.h"
#include "tcop/pquery.h"
#include "utils/guc.h"
}

namespace pg {
namespace {

using ir::hints::Hint;

// Where the statement starts in the text. The query of a utility statement such as EXPLAIN has no place of its own.
std::optional<std::size_t> start_of(const Query* query, const char* text) {
  if (query->stmt_location > 0 || (query->stmt_location == 0 && query->stmt_len > 0)) return query->stmt_location;
  if (ActivePortal == nullptr || ActivePortal->sourceText != text || ActivePortal->stmts == NIL) return std::nullopt;
  const int location = nth<PlannedStmt>(ActivePortal->stmts, 0)->stmt_location;
  return location >= 0 ? std::optional<std::size_t>(location) : std::nullopt;
}

Span<std::string_view> comments_of(const Query* query, const char* text) {
  if (text == nullptr || strstr(text, "/*+") == nullptr) return {};
  Span<std::string_view> comments;
  const std::optional<std::size_t> start = start_of(query, text);
  with_lasting_arena([&] { comments = ir::keep(ir::hints::hint_comments(text, start, !standard_conforming_strings)); });
  return comments;
}

// Changes the setting as SET would, with the current user's rights, until the innermost level of NewGUCNestLevel ends.
void apply_set_hint(Hint& hint) {
  const char* name = c_string(hint.words[0].word);
  const char* value = c_string(hint.words[1].word);
  const auto set = [&](int level) {
    return set_config_option(name, value, superuser() ? PGC_SUSET : PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE,
                             /*changeVal=*/true, level, /*is_reload=*/false) != 0;
  };
  hint.is_used = set(DEBUG5);
  if (hint.is_used) return;
  // Only an error says why, and catching one takes a subtransaction.
  const char* reason = IsInParallelMode() ? nullptr : why_fails([&] { set(ERROR); });
  hint.object({reason != nullptr ? reason : "the server refuses it"});
}

}  // namespace

StatementHints::StatementHints(const Request& request, const char* text) {
  const Query* query = request.query;
  if (request.hints != nullptr) {
    add(query, request.hints, request.hints, Origin::request);
    return;
  }
  if (hint_setting()[0] != '\0') {
    const char* copy = pstrdup(hint_setting());
    add(query, copy, copy, Origin::setting);
  }
  for (const std::string_view comment : comments_of(query, text)) add(query, comment, text, Origin::comment);
  if (const char* stored = hints_of_override(query)) add(query, stored, stored, Origin::override);
}

void StatementHints::add(const Query* query, std::string_view text, std::string_view source, Origin origin) {
  CHECK_FOR_INTERRUPTS();
  // Each origin has a limit of its own, but a statement may have any number of comments.
  const auto comments = static_cast<std::size_t>(std::count(origins_, origins_ + count_, Origin::comment));
  const std::size_t known = origin == Origin::comment ? comments : 0;
  if (known > ir::hints::most_hints) return;
  const Span<Hint*> read = read_hint_text(text, source);
  const std::size_t count = std::min(read.size(), ir::hints::most_hints + 1 - known);
  if (known + count > ir::hints::most_hints)
    read[count - 1]->object({"there are more than 500 hints, and the rest are not read"});

  hints_ = std::copy_n(hints_, count_, new_array<Hint*>(count_ + count)) - count_;
  origins_ = std::copy_n(origins_, count_, new_array<Origin>(count_ + count)) - count_;
  for (Hint* hint : read.first(count)) {
    hints_[count_] = hint;
    origins_[count_++] = origin;
    for (ir::hints::TableName& name : hint->tables) {
      CHECK_FOR_INTERRUPTS();
      // The setting's hints meet every statement, and should not keep those that they do not concern from the bypass.
      if (hint->is_in_force() && !look_up_alias(query, name) && origin == Origin::setting)
        hint->object({"the statement has no table called \"", name.alias.word, "\""});
    }
  }
}

bool StatementHints::any_in_force() const { return std::ranges::any_of(all(), &Hint::is_in_force); }

void StatementHints::while_set(FunctionRef<void()> work) const {
  const auto sets = [](const Hint* hint) { return hint->kind == Hint::Kind::set && hint->is_in_force(); };
  if (std::ranges::none_of(all(), sets)) return work();
  const int level = NewGUCNestLevel();  // After an error, the abort ends it.
  for (Hint* hint : all()) {
    if (sets(hint)) apply_set_hint(*hint);
  }
  work();
  AtEOXact_GUC(true, level);
}

ir::Steering StatementHints::steering(const ir::RuleMask& also_disabled) const {
  ir::Steering steering = current_steering(also_disabled);
  steering.hints = all();
  return steering;
}

void StatementHints::leave_to_stock_planner() const {
  for (Hint* hint : all()) {
    if (hint->objection == nullptr && !(hint->kind == Hint::Kind::set && hint->is_used))
      hint->object({"the stock planner has planned the statement"});
  }
}

bool StatementHints::any_is_used() const {
  return std::ranges::any_of(all(), [](const Hint* hint) { return hint->is_in_force() && hint->is_used; });
}

bool StatementHints::has_failed_override() const {
  for (std::size_t i = 0; i < count_; ++i) {
    if (origins_[i] == Origin::override && hints_[i]->objection != nullptr) return true;
  }
  return false;
}

const char* StatementHints::first_objection() const {
  for (std::size_t i = 0; i < count_; ++i) {
    if (hints_[i]->objection != nullptr) return why_unused(i);
  }
  return nullptr;
}

const char* StatementHints::used_settings() const {
  const char* text = "";
  const auto in_quotes = [](std::string_view word) {
    std::string_view result;
    with_lasting_arena([&] { result = *ir::make<ir::String>(ir::hints::quoted(word)); });
    return c_string(result);
  };
  for (const Hint* hint : all()) {
    if (hint->kind == Hint::Kind::set && hint->is_in_force())
      text = psprintf("%sSet(%s %s)\n", text, c_string(hint->words[0].word), in_quotes(hint->words[1].word));
  }
  return text;
}

// The hint's position and the reason. Null if it is used.
const char* StatementHints::why_unused(std::size_t index) const {
  constexpr const char* places[] = {"optimizer.hints", "the statement", "the override", "the given hints"};
  const Hint& hint = *hints_[index];
  if (hint.is_in_force()) return nullptr;
  const char* reason =
      hint.objection != nullptr ? hint.objection : psprintf("it conflicts with the later %s", hint.overruled_by->text);
  return psprintf("line %d, column %d of %s: %s", hint.line, hint.column, places[static_cast<int>(origins_[index])],
                  reason);
}

const char* StatementHints::report() const {
  if (count_ == 0) return "";
  StringInfoData lines;
  initStringInfo(&lines);
  for (std::size_t i = 0; i < count_; ++i) {
    const int start = lines.len;
    const char* reason = why_unused(i);
    appendStringInfo(&lines, "%s %s%s", hints_[i]->text, reason == nullptr ? "used" : "not used, at ",
                     reason == nullptr ? "" : reason);
    std::replace(lines.data + start, lines.data + lines.len, '\n', ' ');  // A reason may quote a name.
    appendStringInfoChar(&lines, '\n');
  }
  return lines.data;
}

void StatementHints::warn() const {
  for (std::size_t i = 0; i < count_; ++i) {
    const bool is_stored = origins_[i] == Origin::override;
    if (hints_[i]->is_in_force() || (origins_[i] != Origin::comment && !is_stored)) continue;
    const bool is_pin = is_stored && hints_[i]->kind == Hint::Kind::plan && hints_[i]->objection != nullptr;
    ereport(WARNING,
            (errcode(ERRCODE_WARNING),
             is_pin ? errmsg("the pinned plan of this statement cannot be used")
                    : errmsg("hint %s is not used", hints_[i]->text),
             errdetail("At %s.", why_unused(i)),
             is_pin ? errhint("Pin it again with optimizer.pin_plan, or call optimizer.remove_override.") : 0));
  }
}

}  // namespace pg
