// Every order that the enumerators or the memo's rules can give a join returns the rows of the order that was written.
#include <random>

#include "enumerators.h"
#include "interpreter.h"
#include "ir/print.h"
#include "random_joins.h"

namespace optimizer {
namespace {

// Their results have operators that the interpreter lacks.
RuleMask optional_rules() { return cascades::RuleIndex(Registry::global()).optional; }

// Bushy trees of every kind of join, over a few rows with nulls and duplicates. Some conditions hold for null rows.
struct JoinRowsTest : Fixture {
  int below(std::size_t limit) { return static_cast<int>(random() % limit); }
  ColumnId any_column(Rel rel) { return rel->columns.list()[below(rel->columns.size())]; }

  Rel random_table() {
    // The statistics have nothing to do with the rows. They are there to make the enumerators choose many orders.
    FakeTable& made = table("t", std::pow(10, 1 + below(6)), 2);
    made.distinct[0] = std::ceil(made.rows / (1 + below(50)));
    if (below(2) == 0) add_index(made, 0);
    auto& rows = tables[&made];
    rows.resize(below(12) == 0 ? 0 : 2 + below(3));
    const auto cell = [&] { return below(5) == 0 ? Cell() : Cell(below(3)); };
    for (std::vector<Cell>& row : rows) row = {cell(), cell()};
    return scan(made);
  }

  ScalarRef random_condition(Rel left, Rel right) {
    const ColumnId a = any_column(left);
    const ColumnId b = any_column(right);
    switch (below(10)) {
      case 0: return less(a, b);
      case 1: return build.any_of({build.equate(a, b), build.is_null(build.column(a))});
      case 2: return build.any_of({build.equate(a, b), build.is_null(build.column(b))});
      case 3: return build.all_of({build.equate(a, b), build.equate(any_column(left), any_column(right))});
      default: return build.equate(a, b);
    }
  }

  Rel random_tree(int inputs, bool with_full_joins) {
    if (inputs == 1) return random_table();
    const int on_right = below(2) == 0 ? 1 : 1 + below(inputs - 1);
    const Rel left = random_tree(inputs - on_right, with_full_joins);
    const Rel right = random_tree(on_right, with_full_joins);
    constexpr JoinKind kinds[] = {JoinKind::inner, JoinKind::inner, JoinKind::left, JoinKind::left, JoinKind::left,
                                  JoinKind::semi,  JoinKind::anti,  JoinKind::full, JoinKind::full};
    const Rel join = build.join(kinds[below(with_full_joins ? 9 : 7)], random_condition(left, right), left, right);
    if (below(8) != 0) return join;
    const ColumnId tested = any_column(join);
    return build.filter(build.any_of({equals(tested, 1), build.is_null(build.column(tested))}), join);
  }

  testing::AssertionResult same_rows(Rel written, Rel reordered) {
    const std::vector<Row> expected = interpret(tables, written);
    telling += written != reordered && !expected.empty() ? 1 : 0;
    if (interpret(tables, reordered) == expected) return testing::AssertionSuccess();
    return testing::AssertionFailure() << to_text(build, written) << "\nbecame\n" << to_text(build, reordered);
  }

  // All of them, cross products included.
  std::vector<Rel> legal_trees(const JoinGraph& graph, InputSet set) {
    if (set.is_single()) return {graph.vertex(set.first()).rel};
    std::vector<Rel> trees;
    for (InputSet left = InputSet().next_subset_of(set); left != set; left = left.next_subset_of(set)) {
      if (!graph.can_join(left, set - left)) continue;
      for (const Rel a : legal_trees(graph, left)) {
        for (const Rel b : legal_trees(graph, set - left)) {
          trees.push_back(graph.join(left, a, set - left, b));
          nestings += graph.is_dependent(left) ? 1 : 0;
        }
      }
    }
    return trees;
  }

  std::mt19937 random;
  TableRows tables;
  int telling = 0;  // Comparisons of different trees that returned rows.
  int nestings = 0;
};

TEST_F(JoinRowsTest, EveryTreeThatTheGraphAllows) {
  for (unsigned seed = 0; seed < 600; ++seed) {
    random.seed(seed);
    const Rel written = random_tree(3 + below(3), false);
    const JoinGraph graph(build, flatten_joins(build, written));
    const std::vector<Rel> trees = legal_trees(graph, graph.all());
    ASSERT_FALSE(trees.empty()) << "seed " << seed;
    for (const Rel tree : trees) ASSERT_TRUE(same_rows(written, tree)) << "seed " << seed;
  }
  EXPECT_GT(telling, 1000);
  EXPECT_GT(nestings, 50);
}

TEST_F(JoinRowsTest, TheTreesOfEveryEnumerator) {
  settings.max_workers = 2;
  RealSearch search(*this, {.disabled = optional_rules()});
  for (unsigned seed = 0; seed < 300; ++seed) {
    random.seed(seed);
    const Rel written = random_tree(3 + below(6), false);
    const JoinGraph graph(build, flatten_joins(build, written));
    for (const Enumerator& enumerator : enumerators) {
      JoinTable table(graph, search.model(), search);
      for (const Rel tree : enumerator.trees(table))
        ASSERT_TRUE(same_rows(written, tree)) << enumerator.name << ", seed " << seed;
    }
  }
  EXPECT_GT(telling, 300);
}

TEST_F(JoinRowsTest, EveryFiringOfTheReorderingRules) {
  struct Recorder : Tracer {
    void rewrote(const RuleEntry&, Rel, Rel) override {}
    void implemented(const RuleEntry&, const Implementation&) override {}
    void explored(const RuleEntry& rule, Rel match, Rel result) override {
      firings[rule.name].emplace_back(match, result);
    }
    std::map<std::string, std::vector<std::pair<Rel, Rel>>> firings;
  } recorder;
  settings.joins.exhaustive_limit = 4;
  const cascades::Options options{.disabled = optional_rules(), .tracer = &recorder};
  for (unsigned seed = 0; seed < 1500; ++seed) {
    random.seed(seed);
    const Rel written = random_tree(3 + below(2), true);
    RealSearch(*this, options)
        .best_plan(is_flattenable(written) ? as_multi_join(build, flatten_joins(build, written)) : written, {});
  }
  for (const char* rule : {"CommuteJoin", "AssociateJoin", "ExchangeJoins", "EnumerateJoins"}) {
    telling = 0;
    for (const auto& [match, result] : recorder.firings[rule]) {
      if (!match->outer.empty()) continue;
      ASSERT_TRUE(same_rows(match, result)) << rule;
    }
    EXPECT_GT(telling, 100) << rule;
  }
}

}  // namespace
}  // namespace optimizer
