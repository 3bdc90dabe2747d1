#include "pg/support/rights.h"

#include "pg/support/local_setting.h"

extern "C" {
#include "access/htup_details.h"
#include "access/xact.h"
#include "catalog/objectaccess.h"
#include "catalog/pg_language.h"
#include "catalog/pg_proc.h"
#include "utils/regproc.h"
#include "utils/resowner.h"
#include "utils/syscache.h"
}

namespace pg {
namespace {

object_access_hook_type previous_access = nullptr;
bool refuses_users_functions = false;

bool is_immutable_c_function(Oid function) {
  HeapTuple tuple = SearchSysCacheCopy1(PROCOID, ObjectIdGetDatum(function));
  const auto* proc = tuple != nullptr ? as<FormData_pg_proc>(GETSTRUCT(tuple)) : nullptr;
  return proc != nullptr && proc->provolatile == PROVOLATILE_IMMUTABLE &&
         (proc->prolang == INTERNALlanguageId || proc->prolang == ClanguageId);
}

void refuse_users_function(ObjectAccessType access, Oid catalog, Oid object, int part, void* details) {
  if (refuses_users_functions && access == OAT_FUNCTION_EXECUTE && !is_immutable_c_function(object)) {
    ereport(ERROR, (errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
                    errmsg("reading the stored query would run function %s", format_procedure(object)),
                    errdetail("Other roles read it too, and the function would run with their rights."),
                    errhint("Leave the call out, or write a placeholder such as $1 for the value that needs it.")));
  }
  if (previous_access != nullptr) previous_access(access, catalog, object, part, details);
}

ErrorData* run_in_subtransaction(FunctionRef<void()> work, bool keeps_success) {
  MemoryContext caller = CurrentMemoryContext;
  ResourceOwner owner = CurrentResourceOwner;
  ErrorData* volatile error = nullptr;
  BeginInternalSubTransaction(nullptr);
  if (keeps_success) MemoryContextSwitchTo(caller);
  PG_TRY();
  { work(); }
  PG_CATCH();
  {
    MemoryContextSwitchTo(caller);
    error = CopyErrorData();
    FlushErrorState();
  }
  PG_END_TRY();
  if (keeps_success && error == nullptr) {
    ReleaseCurrentSubTransaction();
  } else {
    RollbackAndReleaseCurrentSubTransaction();
  }
  MemoryContextSwitchTo(caller);
  CurrentResourceOwner = owner;
  return error;
}

}  // namespace

ErrorData* run_and_roll_back(FunctionRef<void()> work) { return run_in_subtransaction(work, false); }
ErrorData* run_or_roll_back(FunctionRef<void()> work) { return run_in_subtransaction(work, true); }

const char* why_fails(FunctionRef<void()> work) {
  ErrorData* error = run_and_roll_back(work);
  if (error != nullptr && error->sqlerrcode == ERRCODE_QUERY_CANCELED) ReThrowError(error);
  return error != nullptr ? error->message : nullptr;
}

void become(Oid role) {
  Oid caller = InvalidOid;
  int context = 0;
  GetUserIdAndSecContext(&caller, &context);
  SetUserIdAndSecContext(role, context | SECURITY_LOCAL_USERID_CHANGE | SECURITY_RESTRICTED_OPERATION);
}

// After an error, the abort of the transaction or subtransaction restores the user and the settings.
void run_as(Oid role, FunctionRef<void()> work) {
  Oid caller = InvalidOid;
  int context = 0;
  GetUserIdAndSecContext(&caller, &context);
  become(role);
  const int level = NewGUCNestLevel();
  set_locally("search_path", "pg_catalog, pg_temp");
  work();
  AtEOXact_GUC(false, level);
  SetUserIdAndSecContext(caller, context);
}

void without_users_functions(FunctionRef<void()> work) {
  static bool is_hooked = false;
  if (!std::exchange(is_hooked, true)) previous_access = std::exchange(object_access_hook, refuse_users_function);
  const bool refused_before = std::exchange(refuses_users_functions, true);
  PG_TRY();
  { work(); }
  PG_FINALLY();
  { refuses_users_functions = refused_before; }
  PG_END_TRY();
}

}  // namespace pg
