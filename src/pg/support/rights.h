// Helpers for running code with another role's rights, and for keeping another role's code from running with ours.
// docs/security.md has the rules.
#pragma once

#include "pg/server.h"

namespace pg {

// Runs `work` in a subtransaction and rolls it back, which undoes its locks, settings and changes of user. Returns the
// error that `work` raised, copied into the caller's memory context, or null if it succeeded.
ErrorData* run_and_roll_back(FunctionRef<void()> work);

// Like run_and_roll_back, but keeps what `work` has done if it succeeds. `work` runs in the caller's memory context.
ErrorData* run_or_roll_back(FunctionRef<void()> work);

// Like run_and_roll_back, but returns only the error's message, or null on success. A query cancel is raised again.
const char* why_fails(FunctionRef<void()> work);

// Switches the current user to `role` until the subtransaction ends. This is a security-restricted operation, so the
// code that follows cannot SET ROLE, or leave temporary objects or prepared statements behind.
void become(Oid role);

// Runs `work` as `role`, under the restrictions of `become` and with no schema of a user's on the search path. Whatever
// it changes of the settings is undone.
void run_as(Oid role, FunctionRef<void()> work);

// Runs `work`, and raises an error if it calls any function other than an immutable one written in C. Use it to parse
// SQL that another role has stored. Even parsing can run a user's function: `'{1}'::d[]` runs the CHECK of domain d.
void without_users_functions(FunctionRef<void()> work);

}  // namespace pg
