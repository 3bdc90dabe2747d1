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

struct ProgramMistake {
  std::size_t line;  // Both count from one. A column is a character, if the text is UTF-8.
  std::size_t column;
  std::string message;
  std::string nearest_name;  // For a word that is not known.
};

std::variant<Program, ProgramMistake> parse_program(std::string_view text,
                                                    const Registry& registry = Registry::global());

// Parses back to the same program.
std::string to_text(const Program& program);

}  // namespace optimizer::hep
