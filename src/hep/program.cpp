#include "hep/program.h"

#include <stdexcept>

namespace optimizer::hep {

using Kind = Program::Instruction::Kind;
using By = Program::Choice::By;

ProgramBuilder& ProgramBuilder::collection(Span<std::string_view> names) {
  std::vector<const RuleEntry*> rules;
  Program::Choice choice{By::name};
  for (const std::string_view name : names) {
    const RuleEntry* entry = registry_.find(name);
    if (entry == nullptr || entry->kind == RuleKind::implementation) {
      throw std::invalid_argument("no transformation rule is named " + std::string(name));
    }
    rules.push_back(entry);
    choice.names.push_back(entry->name);
  }
  return fire(rules, std::move(choice));
}

ProgramBuilder& ProgramBuilder::rule_class(std::string_view name) {
  std::vector<const RuleEntry*> rules = registry_.find_class(name);
  if (rules.empty()) throw std::invalid_argument("no rule class is named " + std::string(name));
  Program::Choice choice{By::rule_class, {rules[0]->rule_class}};
  std::erase_if(rules, [](const RuleEntry* entry) { return entry->kind != RuleKind::rewrite; });
  return fire(rules, std::move(choice));
}

ProgramBuilder& ProgramBuilder::converters() { return fire(rules_of_kind(RuleKind::converter), {By::converters}); }

ProgramBuilder& ProgramBuilder::common_subexpressions() {
  return fire(rules_of_kind(RuleKind::common_subexpression), {By::common_subexpressions});
}

std::vector<const RuleEntry*> ProgramBuilder::rules_of_kind(RuleKind kind) const {
  std::vector<const RuleEntry*> rules = registry_.rules();
  std::erase_if(rules, [&](const RuleEntry* entry) { return entry->kind != kind; });
  return rules;
}

ProgramBuilder& ProgramBuilder::fire(const std::vector<const RuleEntry*>& rules, Program::Choice choice) {
  Program::Instruction& instruction = in_group_ ? program_.instructions.back() : add(Kind::fire);
  instruction.choices.push_back(std::move(choice));
  for (const RuleEntry* entry : rules) {
    instruction.looks_at_parents |= entry->kind == RuleKind::converter || entry->kind == RuleKind::common_subexpression;
    for (OperatorKind kind = 0; kind < operator_kind_count; ++kind) {
      std::vector<const RuleEntry*>& tried = instruction.rules[kind];
      if (entry->pattern.operators.test(kind) && !contains(tried, entry)) tried.push_back(entry);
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

Program with_required_rules(const Program& program, const Registry& registry) {
  std::vector<std::string_view> names;
  for (const RuleEntry* entry : registry.rules()) {
    if (entry->kind == RuleKind::rewrite && entry->need == Need::required) names.emplace_back(entry->name);
  }
  // The required rules run as a subprogram, so that the program's match limit does not apply to them.
  const Program required = ProgramBuilder(registry).collection(names).build();
  const Program::Instruction fire_required = ProgramBuilder(registry).subprogram(required).build().instructions[0];
  Program wrapped = program;
  wrapped.instructions.insert(wrapped.instructions.begin(), fire_required);
  wrapped.instructions.push_back(fire_required);
  return wrapped;
}

}  // namespace optimizer::hep
