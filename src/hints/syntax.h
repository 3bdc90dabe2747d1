// The syntax of hints, without their meaning: words, and lists of them in parentheses.
#pragma once

#include <string_view>

#include "base/arena.h"

namespace optimizer::hints {

// The limits of one text. docs/hints.md states them.
constexpr std::size_t most_bytes = 262144;
constexpr std::size_t most_hints = 500;
constexpr std::size_t most_depth = 256;  // Of parentheses.

// A word, or a list in parentheses.
struct Term {
  bool is_list = false;
  const Term* first_item = nullptr;  // A Span needs a complete type.
  std::size_t item_count = 0;
  std::string_view word{};  // As written, without its quotes and its suffix.
  bool is_quoted = false;
  std::string_view suffix{};  // What follows a name, as the `#2` of `orders#2` does.

  Span<Term> items() const { return {first_item, item_count}; }
  // Whether it is this keyword, in any letter case.
  bool is_keyword(std::string_view keyword) const;
  // Whether it is this identifier. An unquoted word stands for its lower case, as in SQL, and also for itself.
  bool names(std::string_view identifier) const;
};

// One hint as it is written: `Keyword(arguments)`.
struct Phrase {
  Term keyword;
  Span<Term> arguments{};
  std::string_view text{};        // All of it.
  std::size_t offset = 0;         // Of its first byte.
  const char* mistake = nullptr;  // Why it cannot be read.
};

// Splits a text into phrases. After a mistake it goes on with the next one. The result points into the text.
Vec<Phrase> split_phrases(std::string_view text);

// The identifier as a word, in quotes if it needs them.
String quoted(std::string_view identifier);

}  // namespace optimizer::hints
