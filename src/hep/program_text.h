// A heuristic program as text.
//
//   program     = { instruction | ";" }
//   instruction = choice | "group" "{" { choice | ";" } "}" | "repeat" "{" program "}"
//               | "order" order-name | "limit" ( number | "none" )
//   choice      = ( "rule" | "rules" ) name { "," name } | "class" name | "converters" | "common_subexpressions"
//
// Letter case and spacing do not matter, and comments are SQL's. Nothing here needs an arena or a server.
#pragma once

#include <string>
#include <variant>

#include "hep/program.h"

namespace optimizer::hep {

constexpr std::size_t max_program_bytes = 32768;
constexpr std::size_t max_program_instructions = 500;
constexpr std::size_t max_program_nesting = 8;

// A syntax error or an unknown name in a program's text.
struct ProgramMistake {
  std::size_t line;  // Lines and columns count from one. Columns count UTF-8 characters.
  std::size_t column;
  std::string message;
  std::string nearest_name;  // The known name that is closest to an unknown word, as a suggestion.
};

std::variant<Program, ProgramMistake> parse_program(std::string_view text,
                                                    const Registry& registry = Registry::global());

// Prints the program as text that parses back to the same program.
std::string to_text(const Program& program);

}  // namespace optimizer::hep
