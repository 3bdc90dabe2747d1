// The methods of scanning and joining that hints choose among.
#pragma once

namespace optimizer::hints {

using Methods = unsigned;  // A set of scan methods, or of join methods.

constexpr Methods any_method = ~0U;

namespace scan {
constexpr Methods sequential = 1, batch = 2, tid = 4, index = 8, index_only = 16, bitmap = 32;
constexpr Methods other = 64;  // A foreign, custom or sample scan.
}  // namespace scan

namespace join {
constexpr Methods loop = 1, memoized_loop = 2, hash = 4, batch_hash = 8, merge = 16, range = 32, other = 64;
}  // namespace join

}  // namespace optimizer::hints
