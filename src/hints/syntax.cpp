#include "hints/syntax.h"

#include <algorithm>

namespace optimizer::hints {
namespace {

constexpr std::string_view separators = " \t\r\n\f\v,";
constexpr std::string_view word_ends = " \t\r\n\f\v,()\"";

char lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

class Reader {
 public:
  explicit Reader(std::string_view text) : text_(text) {}

  // Skips separators, and returns whether anything follows them.
  bool has_more() {
    at_ = std::min(text_.find_first_not_of(separators, at_), text_.size());
    return at_ < text_.size();
  }

  Phrase phrase() {
    Phrase made{.offset = at_};
    mistake_ = nullptr;
    if (text_[at_] == ')') {
      ++at_;
      fail("this parenthesis closes nothing");
    } else if (made.keyword = term(0); made.keyword.is_list) {
      fail("a hint starts with its name");
    } else if (const std::size_t end = at_; has_more() && text_[at_] == '(') {
      made.arguments = term(0).items();
    } else {
      at_ = end;
      fail("a hint's name is followed by its arguments in parentheses");
    }
    made.text = text_.substr(made.offset, at_ - made.offset);
    made.mistake = mistake_;
    return made;
  }

 private:
  void fail(const char* mistake) {
    if (mistake_ == nullptr) mistake_ = mistake;
  }

  Term term(std::size_t depth) { return text_[at_] == '(' ? list(depth) : word(); }

  Term list(std::size_t depth) {
    if (depth == most_depth) {
      fail("parentheses nest more than 256 deep");
      at_ = text_.size();
      return {.is_list = true};
    }
    Vec<Term> items;
    for (++at_; has_more() && text_[at_] != ')';) items.push_back(term(depth + 1));
    if (at_ == text_.size()) {
      fail("a parenthesis is not closed");
    } else {
      ++at_;
    }
    return {.is_list = true, .first_item = keep(items).data(), .item_count = items.size()};
  }

  Term word() {
    if (text_[at_] == '"') {
      const std::string_view name = in_quotes();
      return {.word = name, .is_quoted = true, .suffix = unquoted()};
    }
    const std::string_view all = unquoted();
    const std::size_t end = std::min(all.find_first_of("#@", 1), all.size());
    return {.word = all.substr(0, end), .suffix = all.substr(end)};
  }

  std::string_view unquoted() {
    const std::size_t start = std::exchange(at_, std::min(text_.find_first_of(word_ends, at_), text_.size()));
    return text_.substr(start, at_ - start);
  }

  std::string_view in_quotes() {
    auto* name = make<String>();
    for (++at_; at_ < text_.size(); ++at_) {
      if (text_[at_] == '"' && (++at_ == text_.size() || text_[at_] != '"')) return *name;
      *name += text_[at_];
    }
    fail("a double quote is not closed");
    return *name;
  }

  std::string_view text_;
  std::size_t at_ = 0;
  const char* mistake_ = nullptr;
};

}  // namespace

bool Term::is_keyword(std::string_view keyword) const {
  return !is_list && suffix.empty() && std::ranges::equal(word, keyword, {}, lower, lower);
}

bool Term::names(std::string_view identifier) const {
  return word == identifier || (!is_quoted && std::ranges::equal(word, identifier, {}, lower));
}

Vec<Phrase> split_phrases(std::string_view text) {
  if (text.size() > most_bytes) return {{.text = text, .mistake = "the hints are longer than 262,144 bytes"}};
  Vec<Phrase> phrases;
  for (Reader reader(text); phrases.size() <= most_hints && reader.has_more();) phrases.push_back(reader.phrase());
  if (phrases.size() > most_hints) phrases.back().mistake = "there are more than 500 hints, and the rest are not read";
  return phrases;
}

String quoted(std::string_view identifier) {
  const auto is_plain = [](char c) { return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '_'; };
  if (!identifier.empty() && std::ranges::all_of(identifier, is_plain)) return String(identifier);
  String word = "\"";
  for (const char c : identifier) word.append(c == '"' ? 2 : 1, c);
  return word + '"';
}

}  // namespace optimizer::hints
