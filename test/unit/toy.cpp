#include "toy.h"

#include <cctype>

#include "ir/rewrite.h"
#include "physical/operator.h"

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
  if (rel->is<Output>()) return "output";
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
  ToyRule& rule = add_rule(info, pattern_of(tree(from)), nullptr);
  rule.action = [this, &rule, from = tree(from), to = tree(to)](Rel rel, Results& out) {
    Bindings bindings;
    if (bind(from, rel, bindings)) out.add(instantiate(to, bindings), rule.suppression);
  };
  return rule;
}

std::string ToyFixture::fired() const {
  std::string names;
  for (const Trace::Firing& firing : trace.firings()) {
    if (!names.empty()) names += ' ';
    names += firing.rule->name;
  }
  return names;
}

class ToySearchFixture::ToyOperator final : public Physical<ToyOperator> {
 public:
  ToyOperator(ToySearchFixture& fixture, const std::string& label) : fixture_(fixture), label_(label.c_str()) {}

  const char* name() const override { return label_.c_str(); }
  String text(const Builder&, const PhysicalPlan&) const override { return label_; }
  bool delivers(const Costing& costing) const override {
    fixture_.costed.emplace_back(name());
    return costing.required.order.empty() || fixture_.keeps_order.contains(name());
  }
  Vec<InputUse> requirements(const Costing& costing) const override {
    return Vec<InputUse>(costing.inputs.size(), {costing.required});
  }
  Price cost(Costing&) const override { return streaming(fixture_.cost_of(name())); }

 private:
  ToySearchFixture& fixture_;
  String label_;
};

class ToySearchFixture::ToySort final : public Physical<ToySort> {
 public:
  explicit ToySort(ToySearchFixture& fixture) : fixture_(fixture) {}

  const char* name() const override { return "sort"; }
  String text(const Builder&, const PhysicalPlan&) const override { return name(); }
  bool delivers(const Costing& costing) const override { return !costing.required.order.empty(); }
  Vec<InputUse> requirements(const Costing& costing) const override {
    return {{costing.required.unordered().read_whole(), InputUse::consumed}};
  }
  Price cost(Costing&) const override { return streaming(fixture_.cost_of(name())).up_front(); }

 private:
  ToySearchFixture& fixture_;
};

ToySearchFixture::ToySearchFixture() {
  model_.sort = make<ToySort>(*this);
  add_rule(info("Implement", RuleKind::implementation), any_operator(),
           [this](Rel rel, Results& out) { out.implement(make<ToyOperator>(*this, label(rel))); });
}

void ToySearchFixture::add_fusion(const char* name, const char* from) {
  add_rule(info(name, RuleKind::implementation), pattern_of(tree(from)),
           [this, name, term = tree(from)](Rel rel, Results& out) {
             Bindings bindings;
             if (bind(term, rel, bindings)) out.implement(make<ToyOperator>(*this, name));
           });
}

ToyRule& ToySearchFixture::add_exploration(const char* name, const char* from, const char* to, int priority) {
  RuleInfo rule = info(name, RuleKind::exploration);
  rule.priority = priority;
  return add_rule(rule, from, to);
}

cascades::Search& ToySearchFixture::search() {
  if (!search_) search_.emplace(rules_.emplace(registry), context, model_, clock, options);
  return *search_;
}

std::string ToySearchFixture::text(const PhysicalPlan* plan) {
  if (plan == nullptr) return "no plan";
  return term_text(plan->op().name(), plan->inputs, [&](const PhysicalPlan* input) { return text(input); });
}

std::string ToySearchFixture::best(const char* term, const Required& required) {
  return text(search().best_plan(tree(term), required));
}

Required ToySearchFixture::in_order() { return Required().ordered_by(keep(Vec<SortKey>{{ColumnId{0}}})); }

}  // namespace optimizer
