#include "pg/report/json.h"

extern "C" {
#include "mb/pg_wchar.h"
#include "utils/json.h"
}

namespace pg {

Json& Json::put(const char* token) {
  if (out_.len > 0 && strchr("[{:", out_.data[out_.len - 1]) == nullptr) appendStringInfoChar(&out_, ',');
  appendStringInfoString(&out_, token);
  return *this;
}

Json& Json::nest(const char* opening, FunctionRef<void()> content, char closing) {
  put(opening);
  content();
  appendStringInfoChar(&out_, closing);
  return *this;
}

Json& Json::key(const char* name) {
  text(name);
  appendStringInfoChar(&out_, ':');
  return *this;
}

Json& Json::text(std::string_view value) {
  put("");
  escape_json(&out_, pnstrdup(value.data(), value.size()));
  return *this;
}

Json& Json::number(std::optional<double> value) {
  return put(value && std::isfinite(*value) ? psprintf("%.10g", *value) : "null");
}

Json& Json::boolean(std::optional<bool> value) { return put(!value ? "null" : *value ? "true" : "false"); }

const char* Json::for_html() const {
  StringInfo safe = makeStringInfo();
  const auto escape = [&](pg_wchar unit) { appendStringInfo(safe, "\\u%04x", unit); };
  const auto* next = reinterpret_cast<const unsigned char*>(pg_server_to_any(out_.data, out_.len, PG_UTF8));
  for (; *next != '\0'; next += pg_utf_mblen(next)) {
    const pg_wchar code = utf8_to_unicode(next);
    if (code >= 0x10000) {
      escape(0xd800 + ((code - 0x10000) >> 10));
      escape(0xdc00 + (code & 0x3ff));
    } else if (code >= 0x7f || code == '<') {
      escape(code);
    } else {
      appendStringInfoChar(safe, static_cast<char>(code));
    }
  }
  return safe->data;
}

}  // namespace pg
