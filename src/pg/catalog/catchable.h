// Which errors of an expression the executor may catch without rolling anything back.
#pragma once

#include "ir/ranges.h"

namespace pg {

// An error is catchable if the expression calls only built-in functions of numbers, times, strings and the like. Those
// take no lock or pin and run none of a user's code, so an error leaves nothing behind but memory.
optimizer::Failure failure_of(optimizer::ScalarRef scalar);

}  // namespace pg
