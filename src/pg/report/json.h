// A small JSON writer that inserts the commas itself. Its output is in the current memory context.
#pragma once

#include <string_view>

#include "pg/server.h"

extern "C" {
#include "lib/stringinfo.h"
}

namespace pg {

class Json {
 public:
  Json() { initStringInfo(&out_); }

  Json& key(const char* name);
  Json& text(std::string_view value);
  Json& number(std::optional<double> value);  // Writes null for an empty or non-finite value.
  Json& boolean(std::optional<bool> value);
  Json& array(FunctionRef<void()> elements) { return nest("[", elements, ']'); }
  Json& object(FunctionRef<void()> members) { return nest("{", members, '}'); }

  // Returns the JSON with `<` and all non-ASCII characters escaped, so that it is safe inside a script element in any
  // encoding.
  const char* for_html() const;

 private:
  Json& put(const char* token);
  Json& nest(const char* opening, FunctionRef<void()> content, char closing);

  StringInfoData out_{};
};

}  // namespace pg
