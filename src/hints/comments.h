// Finds the comments that hold hints, `/*+ ... */`, in the text of SQL statements.
#pragma once

#include <optional>
#include <string_view>

#include "base/arena.h"

namespace optimizer::hints {

// The insides of one statement's hint comments, as parts of `sql`. The text may hold several statements, and `offset`
// is any place in the wanted one. Without an offset, a text of several statements gives nothing.
// `backslashes_escape` is true if `standard_conforming_strings` is off.
Vec<std::string_view> hint_comments(std::string_view sql, std::optional<std::size_t> offset, bool backslashes_escape);

}  // namespace optimizer::hints
