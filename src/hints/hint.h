// A hint: what it asks for, and what has become of it.
//
// Hints are read before planning starts and outlast it, so they live in an arena of their own.
#pragma once

#include <optional>

#include "hints/methods.h"
#include "hints/syntax.h"

namespace optimizer::hints {

constexpr std::size_t most_tables = 127;  // Of one hint.
constexpr int most_workers = 1024;        // The server's own limit.

// The name of a table in a hint: `orders`, or `orders#2` for the second mention that has this alias.
struct TableName {
  Term alias;
  int mention = 0;  // Zero for any.
  int copy = 1;     // Only in an outline: `orders@2` is the second of the copies that rules have made of one mention.
  // If the alias is that of a view or a subquery: the aliases inside it. The host fills them in.
  Span<std::string_view> members{};

  static std::optional<TableName> of(const Term& term);
  bool is_same(const TableName& other) const;
};

// A join that a hint speaks of: that of the hint's tables from `first` up to `end`.
struct HintedJoin {
  std::size_t first;
  std::size_t end;
  std::optional<std::size_t> inner{};  // If the sides are given: the first table of the inner one.
};

struct Hint {
  enum class Kind : std::uint8_t { unreadable, scan, disable_index, join, leading, rows, parallel, set, rule, plan };

  Kind kind = Kind::unreadable;
  const char* text = "";  // On one line, and cut short if it is long.
  int line = 1;
  int column = 1;

  bool is_negated = false;       // It starts with `No`.
  Methods methods = any_method;  // Those that it allows.
  Vec<TableName> tables{};
  Vec<HintedJoin> joins{};  // The smaller come before those that hold them.
  Span<Term> words{};       // The indexes, the setting and its value, the rule, or the outline of a plan.
  char operation = '#';     // Of Rows: `#`, `+`, `-` or `*`.
  double number = 0;        // Of rows or workers.
  bool is_hard = false;     // Of Parallel.

  const char* objection = nullptr;  // Why it is not used, once that is certain.
  const Hint* overruled_by = nullptr;
  bool is_used = false;

  bool is_in_force() const { return objection == nullptr && overruled_by == nullptr; }
  // Whether the search charges the plans that go against it.
  bool is_binding() const { return kind != Kind::rows && kind != Kind::set && kind != Kind::rule; }
  // Withdraws the hint. The reason is these parts put together.
  void object(std::initializer_list<std::string_view> reason);

 private:
  char reason_[240] = "";
};

// Reads the hints of `text`, which is a part of `source`. Lines and columns count from the start of `source`. A hint
// that cannot be read has an objection.
Vec<Hint*> read_hints(std::string_view text, std::string_view source);

// The number that a word such as `#10` has after its first `skipped` characters. It is finite, and not negative.
std::optional<double> number_in(const Term& term, std::size_t skipped);

// Of two hints without objections that cannot both hold, marks the earlier as overruled by the later.
void resolve_conflicts(Span<Hint*> hints);

}  // namespace optimizer::hints
