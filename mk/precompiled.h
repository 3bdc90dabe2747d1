// What nearly every file includes. Compiling it once takes more than half off a build.
#include <algorithm>
#include <chrono>
#include <cmath>

#include "base/function_ref.h"
#include "base/hash_map.h"
#include "base/interrupt.h"
#include "ir/builder.h"
