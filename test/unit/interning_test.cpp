#include "fixture.h"
#include "ir/rewrite.h"

namespace optimizer {
namespace {

struct InterningTest : Fixture {
  FakeTable& ships = table("ship");
  Rel ship = scan(ships);
  Rel dock = scan(table("dock"));
  ColumnId a = column(ship, 0);
  ColumnId b = column(ship, 1);
};

TEST_F(InterningTest, EqualScalarsAreOneObject) {
  EXPECT_EQ(equals(a, 1), equals(a, 1));
  EXPECT_NE(equals(a, 1), equals(a, 2));
  EXPECT_NE(equals(a, 1), equals(b, 1));
  EXPECT_NE(less(a, b), less(b, a));
  EXPECT_EQ(build.equate(a, b), build.equate(b, a));
}

TEST_F(InterningTest, EqualTreesAreOneNode) {
  const auto join = [&](JoinKind kind, Rel left, Rel right) {
    return build.join(kind, build.equate(a, column(dock, 0)), left, right);
  };
  EXPECT_EQ(join(JoinKind::inner, ship, dock), join(JoinKind::inner, ship, dock));
  EXPECT_NE(join(JoinKind::inner, ship, dock), join(JoinKind::left, ship, dock));
  EXPECT_NE(join(JoinKind::inner, ship, dock), join(JoinKind::inner, dock, ship));
  EXPECT_EQ(join(JoinKind::inner, ship, dock)->op, join(JoinKind::inner, dock, ship)->op);
}

TEST_F(InterningTest, ConnectivesAreFlatAndWithoutRepeats) {
  const ScalarRef p = equals(a, 1);
  const ScalarRef q = equals(b, 2);
  EXPECT_EQ(build.all_of({p, build.all_of({q, p}), build.boolean(true)}), build.all_of({p, q}));
  EXPECT_EQ(build.all_of({p, build.boolean(false)}), build.boolean(false));
  EXPECT_EQ(build.any_of({p, build.boolean(false)}), p);
  EXPECT_EQ(build.negate(build.negate(p)), p);
}

TEST_F(InterningTest, ConnectivesRespectNulls) {
  const ScalarRef p = equals(a, 1);
  EXPECT_NE(build.any_of({p, build.negate(p)}), build.boolean(true));
  EXPECT_NE(build.all_of({p, build.null(server.boolean_type())}), build.boolean(false));
}

TEST_F(InterningTest, AJoinWhoseRightSideReadsTheLeftIsAnApply) {
  const Rel correlated = build.filter(build.equate(a, column(dock, 0)), dock);
  EXPECT_EQ(correlated->outer, ColumnSet{a});
  const Rel apply = build.join(JoinKind::semi, build.boolean(true), ship, correlated);
  EXPECT_TRUE(apply->is<Apply>());
  EXPECT_TRUE(apply->outer.empty());
  EXPECT_EQ(apply->columns, ship->columns);
}

TEST_F(InterningTest, TheShapeDigestIgnoresOnlyRenaming) {
  const Rel original = build.filter(equals(a, 1), ship);
  const Rel copy = copy_tree(build, original).rel;
  EXPECT_FALSE(copy->columns.intersects(original->columns));
  EXPECT_EQ(shape_digest(copy), shape_digest(original));

  EXPECT_NE(shape_digest(build.filter(equals(a, 2), ship)), shape_digest(original));
  EXPECT_NE(shape_digest(build.filter(equals(b, 1), ship)), shape_digest(original));
  EXPECT_NE(shape_digest(build.filter(equals(column(dock, 0), 1), dock)), shape_digest(original));
}

TEST_F(InterningTest, TheShapeDigestTellsOuterColumnsApart) {
  const auto correlated = [&](int attribute) { return build.filter(less(a, column(dock, attribute)), ship); };
  EXPECT_NE(shape_digest(correlated(0)), shape_digest(correlated(1)));
}

}  // namespace
}  // namespace optimizer
