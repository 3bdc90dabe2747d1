#include "hep/program.h"

#include <stdexcept>

namespace optimizer::hep {

using Kind = Program::Instruction::Kind;

ProgramBuilder& ProgramBuilder::collection(std::initializer_list<std::string_view> names) {
  std::vector<const RuleEntry*> rules;
  for (const std::string_view name : names) {
    const RuleEntry* entry = registry_.find(name);
    if (entry == nullptr || entry->kind == RuleKind::implementation) {
      throw std::invalid_argument("no transformation rule is named " + std::string(name));
    }
    rules.push_back(entry);
  }
  return fire(rules);
}

ProgramBuilder& ProgramBuilder::rule_class(std::string_view name) {
  std::vector<const RuleEntry*> rules = registry_.find_class(name);
  if (rules.empty()) throw std::invalid_argument("no rule class is named " + std::string(name));
  std::erase_if(rules, [](const RuleEntry* entry) { return entry->kind != RuleKind::rewrite; });
  return fire(rules);
}

ProgramBuilder& ProgramBuilder::rules_of_kind(RuleKind kind) {
  std::vector<const RuleEntry*> rules = registry_.rules();
  std::erase_if(rules, [&](const RuleEntry* entry) { return entry->kind != kind; });
  return fire(rules);
}

ProgramBuilder& ProgramBuilder::fire(const std::vector<const RuleEntry*>& rules) {
  Program::Instruction& instruction = in_group_ ? program_.instructions.back() : add(Kind::fire);
  for (const RuleEntry* entry : rules) {
    instruction.looks_at_parents |= entry->kind == RuleKind::converter || entry->kind == RuleKind::common_subexpression;
    for (OperatorKind kind = 0; kind < operator_kind_count; ++kind) {
      if (entry->pattern.operators.test(kind)) instruction.rules[kind].push_back(entry);
    }
  }
  return *this;
}

ProgramBuilder& ProgramBuilder::begin_group() {
  add(Kind::fire);
  in_group_ = true;
  return *this;
}

ProgramBuilder& ProgramBuilder::end_group() {
  if (!in_group_) throw std::invalid_argument("no group has begun");
  in_group_ = false;
  return *this;
}

ProgramBuilder& ProgramBuilder::subprogram(Program program) {
  add(Kind::subprogram).subprogram = std::make_shared<const Program>(std::move(program));
  return *this;
}

ProgramBuilder& ProgramBuilder::match_order(MatchOrder order) {
  add(Kind::match_order).order = order;
  return *this;
}

ProgramBuilder& ProgramBuilder::match_limit(std::size_t limit) {
  add(Kind::match_limit).limit = limit;
  return *this;
}

Program::Instruction& ProgramBuilder::add(Kind kind) {
  if (in_group_) throw std::invalid_argument("a group holds only rules");
  return program_.instructions.emplace_back(Program::Instruction{kind});
}

Program ProgramBuilder::build() {
  if (in_group_) throw std::invalid_argument("a group has not ended");
  return std::move(program_);
}

}  // namespace optimizer::hep
