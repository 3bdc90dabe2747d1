#include "pg/autopilot/statement_text.h"

#include <string_view>
#include "pg/autopilot/history.h"

#include "pg/compat/guc.h"
#include "pg/compat/query_id.h"
#include "pg/support/error_kinds.h"

extern "C" {
#include "access/detoast.h"
#include "access/transam.h"
#include "common/keywords.h"
#include "parser/scanner.h"
#include "utils/builtins.h"
#include "utils/json.h"
}

namespace pg::autopilot {
namespace {

// The scanner's first tokens, whose numbers parser/scanner.h guarantees.
enum TokenKind { first_quoted_constant = 260, last_quoted_constant = 264, integer_token = 266, parameter_token = 267 };

struct Token {
  int kind;
  std::string_view text;
  int number;  // Of a parameter.

  bool is_constant() const {
    return (kind >= first_quoted_constant && kind <= last_quoted_constant) || kind == integer_token;
  }
  bool is_word(const char* word) const {
    return text.size() == strlen(word) && pg_strncasecmp(text.data(), word, text.size()) == 0;
  }
};

// Copies the statement, without any PREPARE before it and with each token for which `replacement` returns a text
// replaced by that. Comments between tokens are kept. Returns null if the source has several statements.
char* scan_tokens(const QueryDesc* execution, FunctionRef<const char*(const Token&)> replacement) {
  int start = execution->plannedstmt->stmt_location;
  int length = execution->plannedstmt->stmt_len;
  const char* trimmed = CleanQuerytext(execution->sourceText, &start, &length);
  const char* source = pnstrdup(trimmed, length);
  core_yy_extra_type state;
  core_yyscan_t scanner = scanner_init(source, &state, &ScanKeywords, ScanKeywordTokens);
  state.escape_string_warning = false;
  StringInfoData result;
  initStringInfo(&result);
  int copied = 0;
  bool is_in_prepare = false;
  bool has_ended = false;
  bool goes_on = false;
  core_YYSTYPE value;
  YYLTYPE position = 0;
  for (bool is_first = true; const int kind = core_yylex(&value, &position, scanner); is_first = false) {
    // The scanner ends the current token with a zero byte.
    const Token token{kind, {source + position, strlen(state.scanbuf + position)}, value.ival};
    goes_on |= std::exchange(has_ended, kind == ';') && kind != ';';
    is_in_prepare |= is_first && token.is_word("prepare");
    const char* text = is_in_prepare ? "" : replacement(token);
    if (text != nullptr) {
      if (!is_in_prepare) appendBinaryStringInfo(&result, source + copied, position - copied);
      appendStringInfoString(&result, text);
      copied = position + static_cast<int>(token.text.size());
    }
    is_in_prepare &= !token.is_word("as");
  }
  scanner_finish(scanner);
  appendStringInfoString(&result, source + copied);
  return goes_on ? nullptr : result.data + strspn(result.data, " \n\t\r");
}

// The same, and null if the text no longer scans, as after a change of `standard_conforming_strings`. The scanner holds
// nothing but memory, so its error needs no subtransaction.
char* rewrite_tokens(const QueryDesc* execution, FunctionRef<const char*(const Token&)> replacement) {
  MemoryContext memory = CurrentMemoryContext;
  char* volatile result = nullptr;
  PG_TRY();
  { result = scan_tokens(execution, replacement); }
  PG_CATCH();
  {
    if (!is_caused_by_values(geterrcode())) PG_RE_THROW();
    MemoryContextSwitchTo(memory);
    FlushErrorState();
  }
  PG_END_TRY();
  return result;
}

// The parameter as a typed constant. Null if only a user's function could write it.
const char* as_literal(const ParamExternData& param) {
  if (!OidIsValid(param.ptype)) return nullptr;
  Oid output = InvalidOid;
  bool is_varlena = false;
  getTypeOutputInfo(param.ptype, &output, &is_varlena);
  if (output >= FirstGenbkiObjectId || get_typtype(param.ptype) == TYPTYPE_PSEUDO) return nullptr;
  return psprintf("(%s::%s)", param.isnull ? "NULL" : quote_literal_cstr(OidOutputFunctionCall(output, param.value)),
                  format_type_extended(param.ptype, -1, FORMAT_TYPE_TYPEMOD_GIVEN));
}

// The bytes of the parameters of variable length.
std::size_t total_size(const ParamListInfoData& params) {
  std::size_t bytes = 0;
  for (const ParamExternData& param : Span<ParamExternData>(params.params, params.numParams)) {
    if (OidIsValid(param.ptype) && !param.isnull && get_typlen(param.ptype) == -1)
      bytes += toast_raw_datum_size(param.value);
  }
  return bytes;
}

void append_settings(StringInfo json) {
  const char* separator = "";
  const auto add = [&](const char* name) {
    appendStringInfoString(json, std::exchange(separator, ","));
    escape_json(json, name);
    appendStringInfoChar(json, ':');
    const char* value = GetConfigOption(name, /*missing_ok=*/true, /*restrict_privileged=*/false);
    escape_json(json, value != nullptr ? value : "");
  };
  for (const char* name : {"search_path", "TimeZone", "DateStyle", "IntervalStyle", "standard_conforming_strings"})
    add(name);
  for (const config_generic* setting : compat::all_settings()) {
    if ((setting->flags & GUC_CUSTOM_PLACEHOLDER) != 0) add(setting->name);
  }
}

}  // namespace

char* text_without_values(const QueryDesc* execution) {
  int last_number = 0;
  rewrite_tokens(execution, [&](const Token& token) -> const char* {
    if (token.kind == parameter_token) last_number = std::max(last_number, token.number);
    return nullptr;
  });
  // A number after BY, or after a comma that follows one, is a column's.
  bool names_column = false;
  bool follows_column = false;
  return rewrite_tokens(execution, [&](const Token& token) -> const char* {
    const bool is_column = names_column && token.kind == integer_token;
    names_column = token.is_word("by") || (follows_column && token.kind == ',');
    follows_column = is_column || (follows_column && (token.is_word("asc") || token.is_word("desc")));
    return token.is_constant() && !is_column ? psprintf("$%d", ++last_number) : nullptr;
  });
}

char* sample_of(const QueryDesc* execution) {
  const ParamListInfoData* params = execution->params;
  // A function's statement names its variables.
  if (params != nullptr && (params->paramFetch != nullptr || execution->dest->mydest == DestSQLFunction))
    return nullptr;
  if (params != nullptr && total_size(*params) > longest_text) return nullptr;
  // The values are written first, because an output function may fail in ways that need more than memory freed.
  const char** literals = new_array<const char*>(params != nullptr ? params->numParams : 0);
  for (int i = 0; params != nullptr && i < params->numParams; ++i) literals[i] = as_literal(params->params[i]);
  std::optional<bool> is_repeatable;
  int last_number = 0;
  const char* query = rewrite_tokens(execution, [&](const Token& token) -> const char* {
    if (!is_repeatable)
      is_repeatable = token.kind == '(' || token.is_word("select") || token.is_word("with") || token.is_word("table");
    if (token.kind != parameter_token) return nullptr;
    last_number = std::max(last_number, token.number);
    const bool is_known = params != nullptr && token.number >= 1 && token.number <= params->numParams;
    const char* literal = is_known ? literals[token.number - 1] : nullptr;
    if (literal == nullptr) is_repeatable = false;
    return literal;
  });
  if (query == nullptr || strlen(query) > longest_text || !is_repeatable.value_or(false) ||
      (params != nullptr && last_number != params->numParams))
    return nullptr;
  StringInfoData json;
  initStringInfo(&json);
  appendStringInfoString(&json, "{\"query\":");
  escape_json(&json, query);
  appendStringInfoString(&json, ",\"settings\":{");
  append_settings(&json);
  appendStringInfoString(&json, "}}");
  return json.data;
}

}  // namespace pg::autopilot
