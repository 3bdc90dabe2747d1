// A heuristic program: which rules to fire, in what order and how often. After Calcite's HepProgram.
#pragma once

#include <array>
#include <limits>

#include "rule_api/registry.h"

namespace optimizer::hep {

// The order in which the vertices of the graph are offered to an instruction's rules.
enum class MatchOrder : std::uint8_t {
  depth_first,  // After a firing, finishes everything below the new vertex before it goes on.
  arbitrary,    // After a firing, goes on from the new vertex.
  top_down,     // Parents before children. After a firing, starts again.
  bottom_up,    // Children before parents. After a firing, starts again.
};

constexpr std::size_t no_match_limit = std::numeric_limits<std::size_t>::max();

// Programs are made once and shared by all runs, so they live outside any arena.
struct Program {
  // A selection of rules as the program's author wrote it. It is kept only so that the program can be printed.
  struct Choice {
    enum class By : std::uint8_t { name, rule_class, converters, common_subexpressions };
    By by;
    std::vector<const char*> names;  // The names of the rules, or of the one class.
  };

  struct Instruction {
    enum class Kind : std::uint8_t { fire, subprogram, match_order, match_limit };
    Kind kind = Kind::fire;
    // For `fire`: the rules that may match each kind of operator, in the order in which they are tried.
    std::array<std::vector<const RuleEntry*>, operator_kind_count> rules{};
    std::vector<Choice> choices;
    // It has a converter or common-subexpression rule, whose firing depends on the parents.
    bool looks_at_parents = false;
    std::shared_ptr<const Program> subprogram;
    MatchOrder order = MatchOrder::depth_first;
    std::size_t limit = no_match_limit;
  };
  std::vector<Instruction> instructions;
};

// Builds a Program, one instruction at a time. Throws std::invalid_argument on an unknown name or a misplaced
// instruction.
class ProgramBuilder {
 public:
  explicit ProgramBuilder(const Registry& registry = Registry::global()) : registry_(registry) {}

  // Each of these fires its rules until none matches, or until the match limit.
  ProgramBuilder& rule(std::string_view name) { return collection({name}); }
  ProgramBuilder& collection(Span<std::string_view> names);
  ProgramBuilder& rule_class(std::string_view name);  // The class's rewrite rules.
  ProgramBuilder& converters();
  ProgramBuilder& common_subexpressions();

  // The rules added between these two fire as one collection.
  ProgramBuilder& begin_group();
  ProgramBuilder& end_group();

  // Repeats the program until it changes nothing. It starts with the default order and no limit.
  ProgramBuilder& subprogram(Program program);

  // These apply to all the following instructions. The limit is on the firings of each instruction.
  ProgramBuilder& match_order(MatchOrder order);
  ProgramBuilder& match_limit(std::size_t limit);

  Program build();

 private:
  std::vector<const RuleEntry*> rules_of_kind(RuleKind kind) const;
  ProgramBuilder& fire(const std::vector<const RuleEntry*>& rules, Program::Choice choice);
  Program::Instruction& add(Program::Instruction::Kind kind);

  const Registry& registry_;
  Program program_;
  bool in_group_ = false;
};

// Wraps the program so that the required rewrites fire before and after it. A user's program then need not name them.
Program with_required_rules(const Program& program, const Registry& registry = Registry::global());

}  // namespace optimizer::hep
