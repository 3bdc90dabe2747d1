// Running code on another role's behalf, and keeping another role's code from running. docs/security.md has the rules.
#pragma once

#include "pg/server.h"

namespace pg {

// Runs `work` in a subtransaction and rolls that back, which undoes its locks, settings and changes of user. Returns
// the error that it raised, if any, in the caller's memory context.
ErrorData* run_and_roll_back(FunctionRef<void()> work);

// The same, returning the error's message. A cancel goes on to the caller.
const char* why_fails(FunctionRef<void()> work);

// Acts as the role until the subtransaction ends, as a security-restricted operation: it cannot SET ROLE, or leave
// temporary objects or prepared statements behind.
void become(Oid role);

// For reading a text that another role has stored. Even parsing can run a user's function: `'{1}'::d[]` runs the CHECK
// of the domain d. While `work` runs, it is an error to call any function but an immutable one written in C.
void without_users_functions(FunctionRef<void()> work);

}  // namespace pg
