#include "ir/facts.h"

#include "fixture.h"

namespace optimizer {
namespace {

// Each table is (id PRIMARY KEY, code UNIQUE, other).
struct FactsTest : Fixture {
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

  const Facts& joined(JoinKind kind, ColumnId left, ColumnId right) {
    return build.join(kind, build.equate(left, right), ship.rel, dock.rel)->facts();
  }

  Relation ship = relation("ship");
  Relation dock = relation("dock");
};

TEST_F(FactsTest, APrimaryKeyDeterminesItsRow) {
  const Facts& facts = ship.rel->facts();
  EXPECT_TRUE(facts.is_key({ship.id}));
  EXPECT_FALSE(facts.is_key({ship.other}));
  EXPECT_EQ(facts.closure({ship.id}), ship.rel->columns);
  EXPECT_EQ(facts.not_null, ColumnSet{ship.id});
}

TEST_F(FactsTest, ANullableUniqueColumnMatchesOnceButIsNoGroupingKey) {
  const Facts& facts = ship.rel->facts();
  EXPECT_TRUE(facts.has_one_match({ship.code}));
  EXPECT_FALSE(facts.is_key({ship.code}));
  EXPECT_EQ(facts.closure({ship.code}), ColumnSet{ship.code});
}

TEST_F(FactsTest, RejectingNullsMakesAUniqueColumnAKey) {
  EXPECT_TRUE(build.filter(less(ship.code, ship.other), ship.rel)->facts().is_key({ship.code}));
  EXPECT_FALSE(build.filter(build.is_null(build.column(ship.code)), ship.rel)->facts().is_key({ship.code}));
}

TEST_F(FactsTest, AConstantKeyLeavesAtMostOneRow) {
  EXPECT_EQ(build.filter(equals(ship.code, 1), ship.rel)->facts().max_rows, 1);
  const Facts& by_other = build.filter(equals(ship.other, 1), ship.rel)->facts();
  EXPECT_EQ(by_other.constant, ColumnSet{ship.other});
  EXPECT_GT(by_other.max_rows, 1);
}

TEST_F(FactsTest, GroupingMakesAKey) {
  EXPECT_TRUE(build.distinct({ship.other}, ship.rel)->facts().is_key({ship.other}));
  EXPECT_TRUE(build.distinct({}, ship.rel)->facts().is_one_row());
}

TEST_F(FactsTest, AJoinToAKeyKeepsTheOtherSidesKey) {
  const Facts& facts = joined(JoinKind::inner, ship.other, dock.code);
  EXPECT_TRUE(facts.is_key({ship.id}));
  EXPECT_FALSE(facts.is_key({dock.id}));
  EXPECT_EQ(facts.equivalents(ship.other), (ColumnSet{ship.other, dock.code}));
  EXPECT_EQ(facts.not_null, (ColumnSet{ship.id, ship.other, dock.id, dock.code}));
}

TEST_F(FactsTest, AManyToManyJoinNeedsBothKeys) {
  const Facts& facts = joined(JoinKind::inner, ship.other, dock.other);
  EXPECT_FALSE(facts.is_key({ship.id}));
  EXPECT_FALSE(facts.is_key({dock.id}));
  EXPECT_TRUE(facts.is_key({ship.id, dock.id}));
}

TEST_F(FactsTest, ALeftJoinProvesNothingFromItsCondition) {
  const Facts& facts = joined(JoinKind::left, ship.other, dock.id);
  EXPECT_TRUE(facts.is_key({ship.id}));
  EXPECT_EQ(facts.not_null, ColumnSet{ship.id});
  EXPECT_EQ(facts.equivalents(ship.other), ColumnSet{ship.other});
}

TEST_F(FactsTest, UnmatchedRowsRepeatTheRightSidesKeyAsNull) {
  EXPECT_TRUE(joined(JoinKind::inner, ship.id, dock.id).is_key({dock.id}));
  EXPECT_FALSE(joined(JoinKind::left, ship.id, dock.id).is_key({dock.id}));
}

TEST_F(FactsTest, AConstantIsNoLongerOneOnceNullExtended) {
  const Rel right = build.filter(equals(dock.other, 1), dock.rel);
  const ScalarRef on = build.equate(ship.other, dock.id);
  EXPECT_TRUE(build.join(JoinKind::inner, on, ship.rel, right)->facts().constant.contains(dock.other));
  EXPECT_FALSE(build.join(JoinKind::left, on, ship.rel, right)->facts().constant.contains(dock.other));
}

TEST_F(FactsTest, AFullJoinLosesBothSidesKeys) {
  const Facts& facts = joined(JoinKind::full, ship.id, dock.id);
  EXPECT_TRUE(facts.not_null.empty());
  EXPECT_FALSE(facts.is_key({ship.id}));
  EXPECT_FALSE(facts.is_key({dock.id}));
}

TEST_F(FactsTest, ASemiJoinRejectsNullsAndAnAntiJoinKeepsThem) {
  const Facts& semi = joined(JoinKind::semi, ship.other, dock.other);
  const Facts& anti = joined(JoinKind::anti, ship.other, dock.other);
  EXPECT_TRUE(semi.not_null.contains(ship.other));
  EXPECT_FALSE(anti.not_null.contains(ship.other));
  EXPECT_TRUE(semi.is_key({ship.id}));
  EXPECT_TRUE(anti.is_key({ship.id}));
}

}  // namespace
}  // namespace optimizer
