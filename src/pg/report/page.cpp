#include "pg/report/page.h"

#include "pg/server.h"

#define ASSET(file) ".incbin \"src/pg/report/assets/" file "\"\n"
#define EMBED(name, assets)     \
  extern "C" const char name[]; \
  asm(".pushsection .rodata\n.global " #name "\n.hidden " #name "\n" #name ":\n" assets ".byte 0\n.popsection")

EMBED(optimizer_page_style, ASSET("page.css"));
EMBED(optimizer_page_body, ASSET("body.html"));
EMBED(optimizer_page_script, ASSET("common.js") ASSET("summary.js") ASSET("plans.js") ASSET("rewrites.js")
                                 ASSET("memo.js") ASSET("timing.js") ASSET("history.js"));
EMBED(optimizer_workload_body, ASSET("workload.html"));
EMBED(optimizer_workload_script, ASSET("common.js") ASSET("workload.js"));

namespace pg {
namespace {

// The Content-Security-Policy keeps the page from loading anything over the network, whatever the query contains.
const char* page_around(const char* json, const char* body, const char* script) {
  return psprintf(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>optimizer report</title>
<style>
%s</style>
</head>
<body>
%s<script id="data" type="application/json">%s</script>
<script>
%s</script>
</body>
</html>)",
                  optimizer_page_style, body, json, script);
}

}  // namespace

const char* query_page_around(const char* json) {
  return page_around(json, optimizer_page_body, optimizer_page_script);
}

const char* workload_page_around(const char* json) {
  return page_around(json, optimizer_workload_body, optimizer_workload_script);
}

}  // namespace pg
