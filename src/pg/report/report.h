// `optimizer.report`: the properties about one query as JSON, inside a page whose scripts draw them.
#pragma once

namespace pg {

const char* report_page(const char* query, bool run);

}  // namespace pg
