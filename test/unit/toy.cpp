#include "toy.h"

#include <cctype>

#include "ir/rewrite.h"

namespace optimizer {
namespace {

template <class Inputs, class Show>
std::string term_text(std::string text, const Inputs& inputs, Show show) {
  for (std::size_t i = 0; i < inputs.size(); ++i) text += (i == 0 ? "(" : ", ") + show(inputs[i]);
  return inputs.empty() ? text : text + ")";
}

}  // namespace

Rel ToyFixture::tree(std::string_view term) { return parse(term); }

Rel ToyFixture::parse(std::string_view& rest) {
  const std::string name(rest.substr(0, rest.find_first_of("(),")));
  rest.remove_prefix(name.size());
  Vec<Rel> inputs;
  if (rest.starts_with('(')) {
    while (!rest.starts_with(')')) {
      rest = rest.substr(rest.find_first_not_of("(, "));
      inputs.push_back(parse(rest));
    }
    rest.remove_prefix(1);
  }
  return node(name, inputs);
}

Rel ToyFixture::node(const std::string& name, Span<Rel> inputs) {
  if (inputs.empty()) {
    auto& [kept_name, generator] = *generators_.try_emplace(name).first;
    generator.name = kept_name.c_str();
    return build.node(Generate{&generator});
  }
  const ScalarRef predicate = build.call(server.opaque_predicate(name), {});
  if (inputs.size() == 1) return build.node(Filter{predicate}, inputs);
  if (inputs.size() == 2) return build.node(Join{JoinKind::inner, predicate}, inputs);
  const Vec<JoinMember> members(inputs.size(), {JoinKind::inner, build.boolean(true)});
  return build.node(MultiJoin{members, predicate}, inputs);
}

std::string ToyFixture::label(Rel rel) {
  if (rel->is<Generate>()) return rel->as<Generate>().generator->name;
  return server.describe((rel->is<MultiJoin>() ? rel->as<MultiJoin>().where : rel->op->scalars[0])->function);
}

std::string ToyFixture::text(Rel rel) {
  return term_text(label(rel), rel->inputs, [&](Rel input) { return text(input); });
}

bool ToyFixture::is_variable(Rel rel) { return std::isupper(label(rel)[0]) != 0; }

Pattern ToyFixture::pattern_of(Rel term) {
  if (is_variable(term)) return any_input();
  if (term->inputs.empty()) return match<Generate>();
  Pattern pattern{.kind = Pattern::Kind::op};
  pattern.operators.set(term->op->kind());
  for (const Rel input : term->inputs) pattern.inputs.push_back(pattern_of(input));
  return pattern;
}

bool ToyFixture::bind(Rel term, Rel rel, Bindings& bindings) {
  if (is_variable(term)) return bindings.try_emplace(label(term), rel).first->second == rel;
  if (term->op != rel->op) return false;
  for (std::size_t i = 0; i < term->inputs.size(); ++i) {
    if (!bind(term->inputs[i], rel->inputs[i], bindings)) return false;
  }
  return true;
}

Rel ToyFixture::instantiate(Rel term, const Bindings& bindings) {
  if (is_variable(term)) return bindings.at(label(term));
  return map_inputs(build, term, [&](Rel input) { return instantiate(input, bindings); });
}

ToyRule& ToyFixture::add_rule(const RuleInfo& info, Pattern pattern, std::function<void(Rel, Results&)> action) {
  auto rule = std::make_unique<ToyRule>();
  ToyRule& added = *rule;
  added.shape = std::move(pattern);
  added.action = std::move(action);
  registry.add(info, std::move(rule));
  return added;
}

ToyRule& ToyFixture::add_rule(const RuleInfo& info, const char* from, const char* to) {
  return add_rule(info, pattern_of(tree(from)), [this, from = tree(from), to = tree(to)](Rel rel, Results& out) {
    Bindings bindings;
    if (bind(from, rel, bindings)) out.add(instantiate(to, bindings));
  });
}

std::string ToyFixture::fired() const {
  std::string names;
  for (const Trace::Firing& firing : trace.firings()) {
    if (!names.empty()) names += ' ';
    names += firing.rule->name;
  }
  return names;
}

ToySearchFixture::ToySearchFixture() {
  add_rule(info("Implement", RuleKind::implementation), any_operator(),
           [](Rel, Results& out) { out.implement(Algorithm::direct); });
}

ToyRule& ToySearchFixture::add_exploration(const char* name, const char* from, const char* to, int promise) {
  RuleInfo rule = info(name, RuleKind::exploration);
  rule.promise = promise;
  return add_rule(rule, from, to);
}

cascades::Search& ToySearchFixture::search() {
  if (!search_) search_.emplace(rules_.emplace(registry), context, static_cast<CostModel&>(*this), clock, options);
  return *search_;
}

std::string ToySearchFixture::text(const PhysicalPlan* plan) {
  if (plan == nullptr) return "no plan";
  return term_text(is_enforcer(plan->step.algorithm) ? "sort" : label(plan->rel), plan->inputs,
                   [&](const PhysicalPlan* input) { return text(input); });
}

std::string ToySearchFixture::best(const char* term, const Required& required) {
  return text(search().best_plan(tree(term), required));
}

Required ToySearchFixture::in_order() { return Required().ordered_by(keep(Vec<SortKey>{{ColumnId{0}}})); }

void ToySearchFixture::add_steps(Algorithm algorithm, Rel expression, Rel, const Required& required, Vec<Step>& out) {
  const std::string name = costed.emplace_back(label(expression));
  if (!required.order.empty() && !keeps_order.contains(name)) return;
  Step& step = out.emplace_back();
  step.algorithm = algorithm;
  step.cost.total = cost_of(name);
  step.inputs.assign(expression->inputs.size(), {required});
}

void ToySearchFixture::add_enforcers(Rel, const Required& required, Vec<Step>& out) {
  if (required.order.empty()) return;
  Step& step = out.emplace_back();
  step.algorithm = Algorithm::sort;
  step.cost = {cost_of("sort"), cost_of("sort")};
  step.inputs.push_back({required.unordered().read_whole(), InputUse::consumed});
}

}  // namespace optimizer
