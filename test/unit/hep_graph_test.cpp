#include "hep/graph.h"
#include "toy.h"

namespace optimizer::hep {
namespace {

using HepGraphTest = ToyFixture;

TEST_F(HepGraphTest, ADagHasOneVertexForEachDigest) {
  const Graph graph(build, tree("j(f(x), f(x))"), Shape::dag);
  EXPECT_EQ(graph.size(), 3U);
  EXPECT_EQ(graph.root()->inputs[0], graph.root()->inputs[1]);
  EXPECT_EQ(graph.root()->inputs[0]->parents.size(), 2U);
}

TEST_F(HepGraphTest, ATreeKeepsEqualSubplansApart) {
  const Graph graph(build, tree("j(f(x), f(x))"), Shape::tree);
  EXPECT_EQ(graph.size(), 5U);
  EXPECT_NE(graph.root()->inputs[0], graph.root()->inputs[1]);
}

TEST_F(HepGraphTest, ADigestCoversTheInputs) {
  const Graph graph(build, tree("j(f(x), f(y))"), Shape::dag);
  EXPECT_NE(graph.root()->inputs[0], graph.root()->inputs[1]);
}

TEST_F(HepGraphTest, AReplacementShowsUnderEveryParent) {
  Graph graph(build, tree("j(f(x), g(x))"), Shape::dag);
  graph.replace(graph.root()->inputs[0]->inputs[0], tree("y"));
  EXPECT_EQ(text(graph.tree_of(graph.root())), "j(f(y), g(y))");
}

TEST_F(HepGraphTest, AReplacementReusesTheVertexWithItsDigest) {
  Graph graph(build, tree("j(f(x), g(x))"), Shape::dag);
  Vertex* right = graph.root()->inputs[1];
  EXPECT_EQ(graph.replace(graph.root()->inputs[0], tree("g(x)")), right);
}

TEST_F(HepGraphTest, AReplacementThatEqualsItsParentMakesNoCycle) {
  Graph graph(build, tree("f(x)"), Shape::dag);
  graph.replace(graph.root()->inputs[0], tree("f(x)"));
  EXPECT_EQ(text(graph.tree_of(graph.root())), "f(f(x))");
}

TEST_F(HepGraphTest, TheSweepDropsWhatTheRootNoLongerReaches) {
  Graph graph(build, tree("top(f(g(x)))"), Shape::dag);
  Vertex* leaf = graph.replace(graph.root()->inputs[0], tree("x"));
  EXPECT_EQ(graph.size(), 4U);
  EXPECT_EQ(leaf->parents.size(), 2U);

  graph.sweep();
  EXPECT_EQ(graph.size(), 2U);
  EXPECT_EQ(leaf->parents, Vec<Vertex*>{graph.root()});
  EXPECT_EQ(text(graph.tree_of(graph.root())), "top(x)");
}

TEST_F(HepGraphTest, TheSweepMergesVerticesThatHaveBecomeEqualOnlyInADag) {
  for (const auto& [shape, vertices] : {std::pair(Shape::dag, 4U), std::pair(Shape::tree, 7U)}) {
    Graph graph(build, tree("j(f(g(x)), f(g(y)))"), shape);
    graph.replace(graph.root()->inputs[1]->inputs[0]->inputs[0], tree("x"));
    graph.sweep();
    EXPECT_EQ(graph.size(), vertices);
    EXPECT_EQ(text(graph.tree_of(graph.root())), "j(f(g(x)), f(g(x)))");
  }
}

TEST_F(HepGraphTest, WalksVisitASharedVertexOnceAndAfterOrBeforeAllItsParents) {
  Graph graph(build, tree("j(f(x), g(x))"), Shape::dag);
  const auto labels = [&](const Vec<Vertex*>& vertices) {
    std::string all;
    for (Vertex* vertex : vertices) all += label(graph.tree_of(vertex));
    return all;
  };
  EXPECT_EQ(labels(graph.children_first()), "xfgj");
  EXPECT_EQ(labels(graph.parents_first()), "jfgx");
}

}  // namespace
}  // namespace optimizer::hep
