#include "hep/program_text.h"

#include <algorithm>
#include <charconv>

namespace optimizer::hep {
namespace {

using By = Program::Choice::By;
using Kind = Program::Instruction::Kind;
using Names = std::vector<std::string_view>;

// In the order of MatchOrder.
const Names order_names = {"depth_first", "arbitrary", "top_down", "bottom_up"};
const Names choice_words = {"rule", "rules", "class", "converters", "common_subexpressions"};
const Names instruction_words = {"rule",  "rules",  "class", "converters", "common_subexpressions",
                                 "group", "repeat", "order", "limit"};

// Bytes beyond ASCII count as letters, so that a message never quotes half of a character.
bool is_letter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' || (c & 0x80) != 0;
}

// Splits the text into words and punctuation marks. A token is a view into the text, which gives its position.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : text_(text), next_(text.substr(0, 0)) {
    if (text.size() > max_program_bytes) {
      fail(text.substr(max_program_bytes), "a program has at most " + std::to_string(max_program_bytes) + " bytes");
    }
    take();
  }

  // The next token, which is empty at the end of the text.
  std::string_view peek() const { return next_; }

  std::string_view take() {
    const std::string_view rest = skip_blanks(text_.substr(offset_of(next_) + next_.size()));
    const auto letters = static_cast<std::size_t>(std::ranges::find_if_not(rest, is_letter) - rest.begin());
    return std::exchange(next_, rest.substr(0, std::max<std::size_t>(letters, 1)));
  }

  bool accept(std::string_view token) { return equal_ignoring_case(next_, token) && !take().empty(); }

  [[noreturn]] void fail(std::string_view at, std::string message, std::string_view nearest = {}) const {
    std::size_t line = 1;
    std::size_t column = 1;
    for (const char c : text_.substr(0, offset_of(at))) {
      if (c == '\n') ++line, column = 0;
      if ((c & 0xc0) != 0x80) ++column;
    }
    throw ProgramMistake{line, column, std::move(message), std::string(nearest)};
  }

  [[noreturn]] void fail_expecting(const std::string& wanted, const Names& names = {}) const {
    constexpr std::size_t longest_quoted = 64;
    const bool is_word = !next_.empty() && is_letter(next_[0]);
    std::string found = next_.empty() ? "the end" : '"' + std::string(next_) + '"';
    if (next_.size() > longest_quoted) found = "a very long word";
    fail(next_, "expected " + wanted + ", but found " + found, is_word ? nearest_name(next_, names) : "");
  }

 private:
  std::size_t offset_of(std::string_view token) const { return static_cast<std::size_t>(token.data() - text_.data()); }

  std::string_view skip_blanks(std::string_view rest) const {
    while (true) {
      rest.remove_prefix(std::min(rest.find_first_not_of(" \t\r\n\f\v"), rest.size()));
      if (rest.starts_with("--")) {
        rest.remove_prefix(std::min(rest.find_first_of("\r\n"), rest.size()));
      } else if (rest.starts_with("/*")) {
        const std::size_t end = rest.find("*/", 2);
        if (end == std::string_view::npos) fail(rest, "this comment does not end");
        rest.remove_prefix(end + 2);
      } else {
        return rest;
      }
    }
  }

  std::string_view text_;
  std::string_view next_;
};

class Parser {
 public:
  Parser(std::string_view text, const Registry& registry) : in_(text), registry_(registry) {
    for (const RuleEntry* entry : registry.rules()) {
      if (entry->kind != RuleKind::implementation) rule_names_.emplace_back(entry->name);
      if (entry->kind == RuleKind::rewrite) class_names_.emplace_back(entry->rule_class);
    }
  }

  Program whole_program() {
    ProgramBuilder program(registry_);
    while (!in_.peek().empty()) {
      if (!in_.accept(";")) instruction(program, 0);
    }
    return program.build();
  }

 private:
  void instruction(ProgramBuilder& program, std::size_t depth) {
    const std::string_view start = in_.peek();
    const std::string_view word = begin_instruction("an instruction", instruction_words);
    if (word == "order") {
      program.match_order(static_cast<MatchOrder>(index_of(order_names, one_of("a match order", order_names))));
    } else if (word == "limit") {
      program.match_limit(limit());
    } else if (word == "group") {
      program.begin_group();
      block([&] { choice(program, begin_instruction("a choice of rules", choice_words)); });
      program.end_group();
    } else if (word == "repeat") {
      if (depth == max_program_nesting) in_.fail(start, "repeat nests at most " + std::to_string(depth) + " deep");
      ProgramBuilder repeated(registry_);
      block([&] { instruction(repeated, depth + 1); });
      program.subprogram(repeated.build());
    } else {
      choice(program, word);
    }
  }

  std::string_view begin_instruction(const char* what, const Names& words) {
    if (++instructions_ > max_program_instructions) {
      in_.fail(in_.peek(), "a program has at most " + std::to_string(max_program_instructions) + " instructions");
    }
    return one_of(what, words);
  }

  void choice(ProgramBuilder& program, std::string_view word) {
    if (word == "class") {
      program.rule_class(one_of("a class of rewrite rules", class_names_));
    } else if (word == "converters") {
      program.converters();
    } else if (word == "common_subexpressions") {
      program.common_subexpressions();
    } else {
      Names names{rule_name()};
      while (in_.accept(",")) names.push_back(rule_name());
      program.collection(names);
    }
  }

  std::string_view rule_name() {
    const RuleEntry* entry = registry_.find(in_.peek());
    if (entry != nullptr && entry->kind == RuleKind::implementation) {
      in_.fail(in_.peek(), std::string(entry->name) + " is an implementation rule, which rewrites nothing");
    }
    return one_of("a rule", rule_names_);
  }

  std::size_t limit() {
    if (in_.accept("none")) return no_match_limit;
    const std::string_view digits = in_.peek();
    std::uint32_t number = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
    if (error != std::errc() || end != digits.data() + digits.size()) {
      in_.fail_expecting("a number up to " + std::to_string(UINT32_MAX) + " or \"none\"");
    }
    in_.take();
    return number;
  }

  template <class Item>
  void block(Item item) {
    const std::string_view brace = in_.peek();
    if (!in_.accept("{")) in_.fail_expecting("\"{\"");
    while (!in_.accept("}")) {
      if (in_.peek().empty()) in_.fail(brace, "this \"{\" is not closed");
      if (!in_.accept(";")) item();
    }
  }

  // Consumes a word that must be one of `names`, in any letter case, and returns its spelling in `names`.
  std::string_view one_of(const char* what, const Names& names) {
    for (const std::string_view name : names) {
      if (in_.accept(name)) return name;
    }
    in_.fail_expecting(what, names);
  }

  Scanner in_;
  const Registry& registry_;
  Names rule_names_;
  Names class_names_;
  std::size_t instructions_ = 0;
};

std::string to_text(const Program::Choice& choice) {
  if (choice.by == By::converters) return "converters;";
  if (choice.by == By::common_subexpressions) return "common_subexpressions;";
  std::string text = choice.by == By::rule_class ? "class" : choice.names.size() == 1 ? "rule" : "rules";
  for (const char* name : choice.names) text.append(" ").append(name).append(",");
  text.back() = ';';
  return text;
}

void print(const Program& program, const std::string& indent, std::string& text) {
  const auto line = [&](const std::string& content) { text += (text.empty() ? "" : "\n") + indent + content; };
  for (const Program::Instruction& instruction : program.instructions) {
    if (instruction.kind == Kind::match_order) {
      line("order " + std::string(order_names[static_cast<int>(instruction.order)]) + ";");
    } else if (instruction.kind == Kind::match_limit) {
      line("limit " + (instruction.limit == no_match_limit ? "none" : std::to_string(instruction.limit)) + ";");
    } else if (instruction.kind == Kind::subprogram) {
      line("repeat {");
      print(*instruction.subprogram, indent + "  ", text);
      line("}");
    } else if (instruction.choices.size() == 1) {
      line(to_text(instruction.choices[0]));
    } else {
      line("group {");
      for (const Program::Choice& choice : instruction.choices) line("  " + to_text(choice));
      line("}");
    }
  }
}

}  // namespace

std::variant<Program, ProgramMistake> parse_program(std::string_view text, const Registry& registry) {
  try {
    return Parser(text, registry).whole_program();
  } catch (const ProgramMistake& mistake) {
    return mistake;
  }
}

std::string to_text(const Program& program) {
  std::string text;
  print(program, "", text);
  return text;
}

}  // namespace optimizer::hep
