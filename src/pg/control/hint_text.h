// Reads the text of hints for the server, and defines the setting `optimizer.hints`.
#pragma once

#include "hints/hint.h"
#include "pg/server.h"

namespace pg {

// The hints in `text`, which is a part of `source`, in the current memory context. Those that no statement could use
// have an objection.
Span<ir::hints::Hint*> read_hint_text(std::string_view text, std::string_view source);

// The first objection to a hint of the text, as a sentence with its position. Null if there is none.
const char* first_hint_mistake(const char* text);

// A word of a hint as a C string.
inline char* c_string(std::string_view word) { return pnstrdup(word.data(), word.size()); }

void define_hint_setting();
const char* hint_setting();

}  // namespace pg
