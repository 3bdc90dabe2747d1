// Assembles the report's HTML page. The files of assets/ are embedded in the library at build time.
#pragma once

namespace pg {

// Returns a self-contained page with `json` as its data. The JSON must be safe inside a script element.
const char* page_around(const char* json);

}  // namespace pg
