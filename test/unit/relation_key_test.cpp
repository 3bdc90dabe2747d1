// Relation keys, and row counts that are supplied by them.
#include "stats/relation_key.h"

#include "enumerators.h"
#include "ir/push_down.h"
#include "random_joins.h"

namespace optimizer {
namespace {

struct RelationKeyTest : Fixture {
  Rel filtered(Rel scan, int value) { return with_filter(build, scan->as<Scan>(), equals(column(scan, 1), value)); }
  Rel join(Rel a, Rel b, JoinKind kind = JoinKind::inner) {
    return build.join(kind, build.equate(column(a, 0), column(b, 0)), a, b);
  }

  FakeTable& ships = table("ships");
  FakeTable& docks = table("docks");
  RelationKeys keys{build};
};

TEST_F(RelationKeyTest, DoesNotDependOnColumnIds) {
  EXPECT_EQ(keys.of(filtered(scan(ships), 1)), keys.of(filtered(scan(ships), 1)));
  EXPECT_NE(keys.of(scan(ships)).shape, keys.of(scan(docks)).shape);
}

TEST_F(RelationKeyTest, KeepsConstantsApartFromTheShape) {
  const RelationKey one = keys.of(filtered(scan(ships), 1));
  const RelationKey two = keys.of(filtered(scan(ships), 2));
  EXPECT_EQ(one.shape, two.shape);
  EXPECT_NE(one.constants, two.constants);
  EXPECT_NE(one.shape, keys.of(scan(ships)).shape);
}

TEST_F(RelationKeyTest, DoesNotDependOnWhereAFilterIsTested) {
  const Rel ship = scan(ships);
  const Rel dock = scan(docks);
  EXPECT_EQ(keys.of(join(filtered(ship, 1), dock)),
            keys.of(build.filter(equals(column(ship, 1), 1), join(dock, ship))));
}

TEST_F(RelationKeyTest, TellsKindsOfJoinApart) {
  const Rel ship = scan(ships);
  const Rel dock = scan(docks);
  std::set<std::uint64_t> shapes;
  for (const JoinKind kind : {JoinKind::inner, JoinKind::left, JoinKind::semi, JoinKind::anti})
    shapes.insert(keys.of(join(ship, dock, kind)).shape);
  shapes.insert(keys.of(join(dock, ship, JoinKind::semi)).shape);
  EXPECT_EQ(shapes.size(), 5);
}

TEST_F(RelationKeyTest, IsTheSameForASetOfInputsAndForItsTree) {
  RealSearch search(*this);
  for (unsigned seed = 0; seed < 50; ++seed) {
    const JoinGraph graph(build, random_join(*this, seed, {.inputs = 6, .shares_keys = true}));
    JoinTable joins(graph, search.model(), search);
    ASSERT_TRUE(enumerate_by_dp(joins, ample_pairs));
    for (InputSet set = InputSet::only(0); !set.empty(); set = set.next_subset_of(graph.all())) {
      if (!joins.has(set)) continue;
      ASSERT_EQ(keys.of(graph, set), keys.of(joins.tree(set))) << "seed " << seed;
    }
  }
}

}  // namespace
}  // namespace optimizer
