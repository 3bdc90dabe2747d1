#include "hints/hint.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "hints/outline.h"

namespace optimizer::hints {
namespace {

using Kind = Hint::Kind;

struct Keyword {
  std::string_view name;
  Kind kind;
  Methods methods = 0;
  Methods also_denied = 0;  // By its `No` form.
};

constexpr Keyword keywords[] = {
    {"SeqScan", Kind::scan, scan::sequential | scan::batch},
    {"BatchScan", Kind::scan, scan::batch},
    {"TidScan", Kind::scan, scan::tid},
    {"IndexScan", Kind::scan, scan::index, scan::index_only},
    {"IndexOnlyScan", Kind::scan, scan::index_only},
    {"BitmapScan", Kind::scan, scan::bitmap},
    {"DisableIndex", Kind::disable_index},
    {"NestLoop", Kind::join, join::loop | join::memoized_loop},
    {"Memoize", Kind::join, join::memoized_loop},
    {"HashJoin", Kind::join, join::hash | join::batch_hash},
    {"BatchHashJoin", Kind::join, join::batch_hash},
    {"MergeJoin", Kind::join, join::merge},
    {"RangeJoin", Kind::join, join::range},
    {"Leading", Kind::leading},
    {"Rows", Kind::rows},
    {"Parallel", Kind::parallel},
    {"Set", Kind::set},
    {"Rule", Kind::rule},
    {"Plan", Kind::plan},
};

// The start of the text that has at most so many bytes, and does not end inside a UTF-8 character.
std::string_view cut(std::string_view text, std::size_t bytes) {
  if (text.size() <= bytes) return text;
  while (bytes > 0 && (text[bytes] & 0xc0) == 0x80) --bytes;
  return text.substr(0, bytes);
}

const char* on_one_line(std::string_view text) {
  constexpr std::size_t longest = 80;
  auto* line = make<String>();
  for (const char c : cut(text, 8 * longest)) {
    const bool is_space = static_cast<unsigned char>(c) <= ' ';
    if (!is_space || !(line->ends_with(' ') || line->ends_with('('))) *line += is_space ? ' ' : c;
  }
  if (line->size() > longest || text.size() > 8 * longest) *line = String(cut(*line, longest)) + "...";
  return line->c_str();
}

// Each of these readers fills in the hint from its arguments, and returns a mistake or null.

const char* read_tables(Hint& hint, Span<Term> terms) {
  for (const Term& term : terms) {
    const auto name = TableName::of(term);
    if (!name) return "a table is named by its alias, as in orders, \"Orders\" or orders#2";
    if (std::ranges::any_of(hint.tables, [&](const TableName& other) { return other.is_same(*name); }))
      return "it names a table twice";
    if (hint.tables.size() == most_tables) return "it names more than 127 tables";
    hint.tables.push_back(*name);
  }
  return nullptr;
}

bool are_words(Span<Term> terms) { return std::ranges::none_of(terms, &Term::is_list); }
Span<Term> part(Span<Term> terms, std::size_t first, std::size_t end) { return {terms.data() + first, end - first}; }

const char* read_scan(Hint& hint, Span<Term> arguments) {
  if (arguments.empty() || !are_words(arguments)) return "it takes a table";
  hint.words = part(arguments, 1, arguments.size());
  const bool takes_indexes = !hint.is_negated && (hint.methods & (scan::index | scan::index_only | scan::bitmap)) != 0;
  if (!takes_indexes && !hint.words.empty()) return "it takes just one table";
  if (hint.kind == Kind::disable_index && hint.words.empty()) return "it takes a table and one or more indexes";
  return read_tables(hint, part(arguments, 0, 1));
}

const char* read_join(Hint& hint, Span<Term> arguments) {
  hint.joins.push_back({0, arguments.size()});
  return arguments.size() < 2 ? "it takes two or more tables" : read_tables(hint, arguments);
}

const char* read_pair(Hint& hint, const Term& term) {
  if (!term.is_list) return read_tables(hint, {term});
  if (term.item_count != 2) return "each pair of parentheses holds an outer and an inner side";
  const std::size_t first = hint.tables.size();
  if (const char* mistake = read_pair(hint, term.items()[0])) return mistake;
  const std::size_t inner = hint.tables.size();
  if (const char* mistake = read_pair(hint, term.items()[1])) return mistake;
  hint.joins.push_back({first, hint.tables.size(), inner});
  return nullptr;
}

const char* read_leading(Hint& hint, Span<Term> arguments) {
  if (arguments.size() == 1 && arguments[0].is_list) return read_pair(hint, arguments[0]);
  if (arguments.size() < 2 || !are_words(arguments)) return "it takes two or more tables, or one pair as in ((a b) c)";
  for (std::size_t end = 2; end <= arguments.size(); ++end) hint.joins.push_back({0, end});
  return read_tables(hint, arguments);
}

const char* read_rows(Hint& hint, Span<Term> arguments) {
  const auto number = arguments.size() < 2 ? std::nullopt : number_in(arguments.back(), 1);
  if (!number || !contains(std::string_view("#+-*"), arguments.back().word[0]))
    return "it takes tables, and then #, +, - or * with a number";
  hint.operation = arguments.back().word[0];
  hint.number = *number;
  return read_tables(hint, part(arguments, 0, arguments.size() - 1));
}

const char* read_parallel(Hint& hint, Span<Term> arguments) {
  hint.is_hard = arguments.size() == 3 && arguments[2].is_keyword("hard");
  if (arguments.size() != 2 && !hint.is_hard && !(arguments.size() == 3 && arguments[2].is_keyword("soft")))
    return "it takes a table, a number of workers, and optionally soft or hard";
  hint.number = number_in(arguments[1], 0).value_or(-1);
  if (hint.number < 0 || hint.number > most_workers || hint.number != std::floor(hint.number))
    return "the workers are a whole number from 0 to 1024";
  return read_tables(hint, part(arguments, 0, 1));
}

const char* read_arguments(Hint& hint, Span<Term> arguments) {
  const auto take_words = [&](std::size_t count, const char* mistake) {
    hint.words = arguments;
    const bool has_suffix = std::ranges::any_of(arguments, [](const Term& term) { return !term.suffix.empty(); });
    return arguments.size() == count && are_words(arguments) && !has_suffix ? nullptr : mistake;
  };
  switch (hint.kind) {
    case Kind::scan:
    case Kind::disable_index: return read_scan(hint, arguments);
    case Kind::join: return read_join(hint, arguments);
    case Kind::leading: return read_leading(hint, arguments);
    case Kind::rows: return read_rows(hint, arguments);
    case Kind::parallel: return read_parallel(hint, arguments);
    case Kind::set: return take_words(2, "it takes a setting and a value");
    case Kind::rule: return take_words(1, "it takes the name of one rule");
    case Kind::plan: hint.words = arguments; return read_outline(arguments).mistake;
    case Kind::unreadable: break;
  }
  return "no hint has this name";
}

void read_keyword(Hint& hint, Term word) {
  hint.is_negated = Term{.word = word.word.substr(0, 2)}.is_keyword("no");
  if (hint.is_negated) word.word.remove_prefix(2);
  for (const Keyword& keyword : keywords) {
    const bool may_be_negated = keyword.methods != 0 || keyword.kind == Kind::rule;
    if (!word.is_keyword(keyword.name) || (hint.is_negated && !may_be_negated)) continue;
    hint.kind = keyword.kind;
    if (keyword.methods != 0)
      hint.methods = hint.is_negated ? ~(keyword.methods | keyword.also_denied) : keyword.methods;
  }
}

// Takes a mark such as `#2` off the front of a suffix, if it is there.
void take_ordinal(std::string_view& suffix, char mark, int& ordinal) {
  if (!suffix.starts_with(mark)) return;
  const auto [end, error] = std::from_chars(suffix.data() + 1, suffix.data() + suffix.size(), ordinal);
  if (error == std::errc() && ordinal > 0) suffix.remove_prefix(end - suffix.data());
}

}  // namespace

std::optional<TableName> TableName::of(const Term& term) {
  TableName name{term};
  take_ordinal(name.alias.suffix, '#', name.mention);
  take_ordinal(name.alias.suffix, '@', name.copy);
  return term.is_list || !name.alias.suffix.empty() ? std::nullopt : std::optional(name);
}

bool TableName::is_same(const TableName& other) const {
  return mention == other.mention && (alias.names(other.alias.word) || other.alias.names(alias.word));
}

void Hint::object(std::initializer_list<std::string_view> reason) {
  std::size_t length = 0;
  for (const std::string_view piece : reason)
    length += cut(piece, sizeof reason_ - 1 - length).copy(reason_ + length, sizeof reason_);
  reason_[length] = '\0';
  objection = reason_;
  is_used = false;
}

std::optional<double> number_in(const Term& term, std::size_t skipped) {
  if (term.is_list || term.is_quoted || !term.suffix.empty() || term.word.size() <= skipped) return std::nullopt;
  double number = 0;
  const char* last = term.word.data() + term.word.size();
  const auto [end, error] = std::from_chars(term.word.data() + skipped, last, number);
  const bool is_valid = error == std::errc() && end == last && std::isfinite(number) && number >= 0;
  return is_valid ? std::optional(number) : std::nullopt;
}

Vec<Hint*> read_hints(std::string_view text, std::string_view source) {
  Vec<Hint*> hints;
  const char* counted = source.data();
  int line = 1;
  int column = 1;
  for (const Phrase& phrase : split_phrases(text)) {
    for (; counted < text.data() + phrase.offset; ++counted) {
      line += *counted == '\n' ? 1 : 0;
      column = *counted == '\n' ? 1 : column + ((*counted & 0xc0) == 0x80 ? 0 : 1);
    }
    Hint& hint = *hints.emplace_back(make<Hint>());
    hint.text = on_one_line(phrase.text);
    hint.line = line;
    hint.column = column;
    if (phrase.mistake == nullptr) read_keyword(hint, phrase.keyword);
    hint.objection = phrase.mistake != nullptr ? phrase.mistake : read_arguments(hint, phrase.arguments);
    if (hint.objection != nullptr) hint.kind = Kind::unreadable;
  }
  return hints;
}

}  // namespace optimizer::hints
