#include "pg/support/extension_version.h"

extern "C" {
#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "catalog/pg_extension.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/rel.h"
}

namespace pg {
namespace {

// Returns the extension's version from pg_extension, or null if it is not installed in this database.
const char* installed_version() {
  Relation extensions = table_open(ExtensionRelationId, AccessShareLock);
  ScanKeyData name;
  ScanKeyInit(&name, Anum_pg_extension_extname, BTEqualStrategyNumber, F_NAMEEQ, CStringGetDatum("optimizer"));
  SysScanDesc scan = systable_beginscan(extensions, ExtensionNameIndexId, true, nullptr, 1, &name);
  const char* version = nullptr;
  if (HeapTuple row = systable_getnext(scan)) {
    bool is_null = false;
    version = TextDatumGetCString(heap_getattr(row, Anum_pg_extension_extversion, extensions->rd_att, &is_null));
  }
  systable_endscan(scan);
  table_close(extensions, AccessShareLock);
  return version;
}

bool matches(const char* version) { return version != nullptr && strcmp(version, OPTIMIZER_VERSION) == 0; }

}  // namespace

bool has_matching_extension() { return matches(installed_version()); }

void require_matching_extension() {
  const char* version = installed_version();
  if (matches(version)) return;
  ereport(ERROR, (errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
                  errmsg("the optimizer library and extension are of different versions"),
                  errdetail("The library is %s, and the extension is %s.", OPTIMIZER_VERSION,
                            version == nullptr ? "not installed" : version),
                  errhint("Run ALTER EXTENSION optimizer UPDATE. If the library is the older, connect again, or "
                          "restart the server if it is preloaded.")));
}

}  // namespace pg
