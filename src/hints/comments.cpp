// The server's scanner drops comments, and warns again about what it reads. So this follows just enough of its rules to
// tell where literals, quoted names and comments end.
#include "hints/comments.h"

#include <algorithm>

namespace optimizer::hints {
namespace {

bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || (c & 0x80) != 0; }
bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_blank(std::string_view token) {
  return std::string_view(" \t\r\n\f\v").find(token[0]) != std::string_view::npos || token.starts_with("--") ||
         token.starts_with("/*");
}

class Tokens {
 public:
  Tokens(std::string_view sql, bool backslashes_escape) : sql_(sql), backslashes_escape_(backslashes_escape) {}

  // A literal, a name, a comment or else one character. Empty at the end.
  std::string_view next() {
    const std::size_t start = at_;
    if (at_ < sql_.size()) skip_token();
    at_ = std::min(at_, sql_.size());
    const std::string_view token = sql_.substr(start, at_ - start);
    // A literal that follows `E'...'` on another line continues it.
    if (!token.empty() && token[0] != '\'' && !is_blank(token)) is_escaped_ = token == "e" || token == "E";
    if (!token.empty() && is_blank(token) && start > 0 && is_letter(sql_[start - 1])) is_escaped_ = false;
    return token;
  }

  std::size_t offset() const { return at_; }

 private:
  bool has(std::string_view text) const { return at_ <= sql_.size() && sql_.substr(at_).starts_with(text); }

  void skip_token() {
    if (has("--")) {
      at_ = sql_.find_first_of("\r\n", at_);
    } else if (has("/*")) {
      skip_comment();
    } else if (has("'") || has("\"")) {
      skip_quoted(sql_[at_], has("'") && (is_escaped_ || backslashes_escape_));
    } else if (is_letter(sql_[at_])) {
      while (at_ < sql_.size() && (is_letter(sql_[at_]) || is_digit(sql_[at_]) || has("$"))) ++at_;
    } else if (!has("$") || !skip_dollar_quoted()) {
      ++at_;
    }
  }

  void skip_comment() {
    int depth = 0;
    do {
      const int change = has("/*") ? 1 : has("*/") ? -1 : 0;
      depth += change;
      at_ += change != 0 ? 2 : 1;
    } while (depth > 0 && at_ < sql_.size());
  }

  // A doubled quote needs no care, as it reads like the end of one token and the start of the next.
  void skip_quoted(char quote, bool has_escapes) {
    for (++at_; at_ < sql_.size() && sql_[at_] != quote;) at_ += has_escapes && sql_[at_] == '\\' ? 2 : 1;
    ++at_;
  }

  bool skip_dollar_quoted() {
    std::size_t end = at_ + 1;
    while (end < sql_.size() && (is_letter(sql_[end]) || (end > at_ + 1 && is_digit(sql_[end])))) ++end;
    if (end == sql_.size() || sql_[end] != '$') return false;
    const std::string_view tag = sql_.substr(at_, end + 1 - at_);
    at_ = std::min(sql_.find(tag, end + 1), sql_.size()) + tag.size();
    return true;
  }

  std::string_view sql_;
  bool backslashes_escape_;
  std::size_t at_ = 0;
  bool is_escaped_ = false;  // A literal that starts here is part of an `E'...'`.
};

}  // namespace

Vec<std::string_view> hint_comments(std::string_view sql, std::optional<std::size_t> offset, bool backslashes_escape) {
  Vec<std::string_view> comments;
  Tokens tokens(sql, backslashes_escape);
  int depth = 0;         // A semicolon in parentheses separates the actions of a rule.
  bool is_over = false;  // The wanted statement has ended.
  bool is_empty = true;  // The current statement has had only comments.
  for (std::string_view token = tokens.next(); !token.empty(); token = tokens.next()) {
    depth += token == "(" ? 1 : token == ")" ? -1 : 0;
    if (token == ";" && depth == 0) {
      if (offset && tokens.offset() > *offset) break;
      if (offset) comments.clear();
      is_over |= !offset && !is_empty;
    } else if (!is_blank(token)) {
      if (is_over) return {};
      is_empty = false;
    } else if (!is_over && token.starts_with("/*+") && token.size() >= 5 && token.ends_with("*/")) {
      comments.push_back(token.substr(3, token.size() - 5));
    }
  }
  return comments;
}

}  // namespace optimizer::hints
