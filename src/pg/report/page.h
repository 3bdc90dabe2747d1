// Assembles the reports' HTML pages. The files of assets/ are embedded in the library at build time.
#pragma once

namespace pg {

// Each returns a self-contained page with `json` as its data. The JSON must be safe inside a script element.
const char* query_page_around(const char* json);
const char* workload_page_around(const char* json);

}  // namespace pg
