#include "ir/properties.h"

#include "fixture.h"

namespace optimizer {
namespace {

// Each table is (id PRIMARY KEY, code UNIQUE, other).
struct PropertiesTest : Fixture {
  struct Relation {
    Rel rel;
    ColumnId id;
    ColumnId code;
    ColumnId other;
  };

  Relation relation(const char* name) {
    FakeTable& keyed = table(name);
    add_primary_key(keyed, 0);
    keyed.unique_keys.push_back({1});
    const Rel rel = scan(keyed);
    return {rel, column(rel, 0), column(rel, 1), column(rel, 2)};
  }

  const Properties& joined(JoinKind kind, ColumnId left, ColumnId right) {
    return build.join(kind, build.equate(left, right), ship.rel, dock.rel)->properties();
  }

  Relation ship = relation("ship");
  Relation dock = relation("dock");
};

TEST_F(PropertiesTest, APrimaryKeyDeterminesItsRow) {
  const Properties& properties = ship.rel->properties();
  EXPECT_TRUE(properties.is_key({ship.id}));
  EXPECT_FALSE(properties.is_key({ship.other}));
  EXPECT_EQ(properties.closure({ship.id}), ship.rel->columns);
  EXPECT_EQ(properties.not_null, ColumnSet{ship.id});
}

TEST_F(PropertiesTest, ANullableUniqueColumnMatchesOnceButIsNoGroupingKey) {
  const Properties& properties = ship.rel->properties();
  EXPECT_TRUE(properties.has_one_match({ship.code}));
  EXPECT_FALSE(properties.is_key({ship.code}));
  EXPECT_EQ(properties.closure({ship.code}), ColumnSet{ship.code});
}

TEST_F(PropertiesTest, RejectingNullsMakesAUniqueColumnAKey) {
  EXPECT_TRUE(build.filter(less(ship.code, ship.other), ship.rel)->properties().is_key({ship.code}));
  EXPECT_FALSE(build.filter(build.is_null(build.column(ship.code)), ship.rel)->properties().is_key({ship.code}));
}

TEST_F(PropertiesTest, AConstantKeyLeavesAtMostOneRow) {
  EXPECT_EQ(build.filter(equals(ship.code, 1), ship.rel)->properties().max_rows, 1);
  const Properties& by_other = build.filter(equals(ship.other, 1), ship.rel)->properties();
  EXPECT_EQ(by_other.constant, ColumnSet{ship.other});
  EXPECT_GT(by_other.max_rows, 1);
}

TEST_F(PropertiesTest, GroupingMakesAKey) {
  EXPECT_TRUE(build.distinct({ship.other}, ship.rel)->properties().is_key({ship.other}));
  EXPECT_TRUE(build.distinct({}, ship.rel)->properties().is_one_row());
}

TEST_F(PropertiesTest, AJoinToAKeyKeepsTheOtherSidesKey) {
  const Properties& properties = joined(JoinKind::inner, ship.other, dock.code);
  EXPECT_TRUE(properties.is_key({ship.id}));
  EXPECT_FALSE(properties.is_key({dock.id}));
  EXPECT_EQ(properties.equivalents(ship.other), (ColumnSet{ship.other, dock.code}));
  EXPECT_EQ(properties.not_null, (ColumnSet{ship.id, ship.other, dock.id, dock.code}));
}

TEST_F(PropertiesTest, AManyToManyJoinNeedsBothKeys) {
  const Properties& properties = joined(JoinKind::inner, ship.other, dock.other);
  EXPECT_FALSE(properties.is_key({ship.id}));
  EXPECT_FALSE(properties.is_key({dock.id}));
  EXPECT_TRUE(properties.is_key({ship.id, dock.id}));
}

TEST_F(PropertiesTest, ALeftJoinProvesNothingFromItsCondition) {
  const Properties& properties = joined(JoinKind::left, ship.other, dock.id);
  EXPECT_TRUE(properties.is_key({ship.id}));
  EXPECT_EQ(properties.not_null, ColumnSet{ship.id});
  EXPECT_EQ(properties.equivalents(ship.other), ColumnSet{ship.other});
}

TEST_F(PropertiesTest, UnmatchedRowsRepeatTheRightSidesKeyAsNull) {
  EXPECT_TRUE(joined(JoinKind::inner, ship.id, dock.id).is_key({dock.id}));
  EXPECT_FALSE(joined(JoinKind::left, ship.id, dock.id).is_key({dock.id}));
}

TEST_F(PropertiesTest, AConstantIsNoLongerOneOnceNullExtended) {
  const Rel right = build.filter(equals(dock.other, 1), dock.rel);
  const ScalarRef on = build.equate(ship.other, dock.id);
  EXPECT_TRUE(build.join(JoinKind::inner, on, ship.rel, right)->properties().constant.contains(dock.other));
  EXPECT_FALSE(build.join(JoinKind::left, on, ship.rel, right)->properties().constant.contains(dock.other));
}

TEST_F(PropertiesTest, AFullJoinLosesBothSidesKeys) {
  const Properties& properties = joined(JoinKind::full, ship.id, dock.id);
  EXPECT_TRUE(properties.not_null.empty());
  EXPECT_FALSE(properties.is_key({ship.id}));
  EXPECT_FALSE(properties.is_key({dock.id}));
}

TEST_F(PropertiesTest, ASemiJoinRejectsNullsAndAnAntiJoinKeepsThem) {
  const Properties& semi = joined(JoinKind::semi, ship.other, dock.other);
  const Properties& anti = joined(JoinKind::anti, ship.other, dock.other);
  EXPECT_TRUE(semi.not_null.contains(ship.other));
  EXPECT_FALSE(anti.not_null.contains(ship.other));
  EXPECT_TRUE(semi.is_key({ship.id}));
  EXPECT_TRUE(anti.is_key({ship.id}));
}

}  // namespace
}  // namespace optimizer
