// Writes JSON into the server's memory, and puts the commas in.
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
  Json& number(std::optional<double> value);  // Null if it is empty or infinite.
  Json& boolean(std::optional<bool> value);
  Json& array(FunctionRef<void()> elements) { return nest("[", elements, ']'); }
  Json& object(FunctionRef<void()> members) { return nest("{", members, '}'); }

  // In ASCII and without `<`, so that it is safe in a script element, under any encoding.
  const char* for_html() const;

 private:
  Json& put(const char* token);
  Json& nest(const char* opening, FunctionRef<void()> content, char closing);

  StringInfoData out_{};
};

}  // namespace pg
