// A toy algebra, in which the planners can be watched apart from any real rule or cost.
//
// A tree is written as a term: `j(f(x), y)`. A label with no input is a Generate, with one a Filter, with two a Join
// and with more a MultiJoin. In a rule, a capital letter stands for any input: `f(X)` to `g(X)`.
#pragma once

#include <functional>
#include <set>

#include "cascades/search.h"
#include "fixture.h"
#include "pipeline/trace.h"

namespace optimizer {

// A rule whose parts are supplied by the test.
struct ToyRule final : Rule {
  Pattern pattern() const override { return shape; }
  bool check(Rel rel, RuleContext&) const override { return accepts(rel); }
  bool is_promising(Rel, RuleContext&) const override { return promises; }
  void transform(Rel rel, RuleContext& context, Results& out) const override {
    last_context.emplace(context);
    action(rel, out);
  }
  bool is_needed_by(Rel parent, std::size_t input) const override { return needed_by(parent, input); }

  Pattern shape;
  bool promises = true;
  Suppression suppression;  // For a rule that is written as two terms.
  mutable std::optional<RuleContext> last_context;
  std::function<void(Rel, Results&)> action;
  std::function<bool(Rel)> accepts = [](Rel) { return true; };
  std::function<bool(Rel, std::size_t)> needed_by = [](Rel, std::size_t) { return true; };
};

class ToyFixture : public Fixture, Normalizer, protected Subplanner {
 public:
  Rel tree(std::string_view term);
  std::string label(Rel rel);
  std::string text(Rel rel);

  // Before any estimate is made. A leaf has one row otherwise.
  void set_rows(const std::string& leaf, double rows) { generators_[leaf].rows = rows; }

  static RuleInfo info(const char* name, RuleKind kind) {
    return {.name = name, .rule_class = "toy", .kind = kind, .description = ""};
  }
  ToyRule& add_rule(const RuleInfo& info, Pattern pattern, std::function<void(Rel, Results&)> action);
  ToyRule& add_rule(const RuleInfo& info, const char* from, const char* to);

  Pattern pattern_of(Rel term);

  // The names of the rules that have fired, in order.
  std::string fired() const;

  Registry registry;
  Trace trace;
  std::function<Rel(Rel)> normal_form = [](Rel rel) { return rel; };
  RuleContext context{build, estimator, settings, *this, *this};

 protected:
  using Bindings = std::map<std::string, Rel>;
  bool bind(Rel term, Rel rel, Bindings& bindings);

 private:
  Rel parse(std::string_view& rest);
  Rel node(const std::string& name, Span<Rel> inputs);
  bool is_variable(Rel rel);
  Rel instantiate(Rel term, const Bindings& bindings);

  Rel normalize(Rel rel) override { return normal_form(rel); }
  const PhysicalPlan* best_plan(Rel, const Required&) override { return nullptr; }
  bool is_short_of_time() const override { return false; }

  std::map<std::string, Generator> generators_;
};

// A search over toy trees, with toy costs. The rule `Implement` runs any operator. The one enforcer is `sort`.
class ToySearchFixture : public ToyFixture {
 public:
  ToySearchFixture();

  ToyRule& add_exploration(const char* name, const char* from, const char* to, int priority = 0);
  // A rule that runs the operators of the term `from` as one physical operator, which has the label `name`.
  void add_fusion(const char* name, const char* from);

  // Made on first use, from the rules, options and settings as they then are.
  cascades::Search& search();
  cascades::Group* group(const char* term) { return search().memo.copy_in(tree(term)); }
  template <class T, class... Args>
  void run_task(Args&&... args) {
    search().scheduler.run(make<T>(std::forward<Args>(args)...), search());
  }

  using ToyFixture::text;
  std::string text(const PhysicalPlan* plan);
  std::string best(const char* term, const Required& required = {});

  static Required in_order();

  cascades::Options options{.tracer = &trace};
  std::map<std::string, double> costs;  // By label. Any other operator costs one.
  std::set<std::string> keeps_order;    // A leaf among these has the order, and any other passes it on.
  std::vector<std::string> costed;      // The labels that the search has asked about.

 private:
  class ToyOperator;
  class ToySort;

  // Takes requirements as they come, as a toy tree has no columns to simplify an order by.
  struct ToyModel final : CostModel {
    using CostModel::CostModel;
    void simplify(const Derived&, Required&) const override {}
    Span<const PhysicalOperator*> enforcers() const override { return {&sort, 1}; }
    const PhysicalOperator* sort = nullptr;
  };

  double cost_of(const std::string& name) const { return costs.contains(name) ? costs.at(name) : 1; }

  SubqueryPlans subqueries_{*this, estimator, settings};
  ToyModel model_{estimator, server, subqueries_, settings};
  std::optional<cascades::RuleIndex> rules_;
  std::optional<cascades::Search> search_;
};

}  // namespace optimizer
