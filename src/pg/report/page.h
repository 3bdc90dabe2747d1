// The report's page, which is built into the library from the files of assets/.
#pragma once

namespace pg {

const char* page_around(const char* json);

}  // namespace pg
