// Blocks, alignment, implication and roll-up.
#include "algebra/alignment.h"
#include "algebra/premises.h"
#include "algebra/roll_up.h"
#include "fixture.h"
#include "ir/push_down.h"

namespace optimizer {
namespace {

class AlgebraFixture : public Fixture {
 public:
  FakeTable& whole_table(const char* name) {
    FakeTable& made = table(name);
    made.is_whole = true;
    return made;
  }

  ScalarRef value(Rel scan, int attribute) { return build.column(column(scan, attribute)); }
  ScalarRef above(ColumnId id, int bound) { return build.compare(Comparison::greater, id, build.bigint(bound)); }
  ScalarRef opaque(ScalarRef arg) { return build.call(server.opaque_predicate("p"), {arg}); }
  ScalarRef sum(ScalarRef arg) { return build.builtin(Builtin::sum, {arg}); }
  Rel cross(Rel left, Rel right) { return build.join(JoinKind::inner, build.boolean(true), left, right); }
  Block joins(Rel root) { return gather_block(build, root, Reach::inner_joins); }

  FakeTable& emp = whole_table("emp");
  FakeTable& dept = whole_table("dept");
  Rel e = scan(emp);
  Rel d = scan(dept);
  ScalarRef works_in = build.equate(column(e, 1), column(d, 0));
};

using BlockTest = AlgebraFixture;

TEST_F(BlockTest, CollectsThePredicatesOfScansJoinsAndFilters) {
  const ScalarRef own = above(column(e, 0), 5);
  const ScalarRef late = less(column(e, 2), column(d, 2));
  const Rel filtered = with_filter(build, e->as<Scan>(), own);
  const Rel root = build.filter(late, build.join(JoinKind::inner, works_in, filtered, d));

  const Block block = joins(root);
  EXPECT_EQ(block.where, (Vec<ScalarRef>{own, works_in, late}));
  ASSERT_EQ(block.members.size(), 2);
  EXPECT_EQ(block.members[0].input(build), e);

  const Block shallow = gather_block(build, root, Reach::top_join);
  EXPECT_EQ(shallow.where, (Vec<ScalarRef>{works_in, late}));
  EXPECT_EQ(shallow.members[0].input(build), filtered);
}

TEST_F(BlockTest, InlinesTheProjectionBelowTheGroupingAtEveryReach) {
  const Item key = build.new_item(opaque(value(d, 1)), "key");
  const Item doubled = build.new_item(build.builtin(Builtin::multiply, {value(e, 2), build.bigint(2)}), "doubled");
  const Item total = build.new_item(sum(build.column(doubled.column)), "total");
  const Rel root = build.node(Aggregate{{column(d, 0), key.column}, {}, {total}},
                              {build.project({key, doubled}, build.join(JoinKind::inner, works_in, e, d))});
  for (const Reach reach : {Reach::top_join, Reach::inner_joins, Reach::all_operators}) {
    const Block block = gather_block(build, root, reach);
    EXPECT_EQ(block.members.size(), 2);
    EXPECT_EQ(block.keys.size(), 2);
    EXPECT_EQ(block.computed_keys(), Vec<Item>{key});
    EXPECT_EQ(block.aggregate.calls[0].value, sum(doubled.value));
  }
}

TEST_F(BlockTest, AFilterAboveTheGroupingIsAHaving) {
  const Item total = build.new_item(sum(value(e, 2)), "total");
  const Rel root = build.filter(opaque(build.column(total.column)), build.node(Aggregate{{}, {}, {total}}, {e}));
  const Block block = gather_block(build, root, Reach::all_operators, {total.column});
  EXPECT_TRUE(block.continues_above_grouping);
  EXPECT_TRUE(block.where.empty());
  EXPECT_EQ(block.having, Vec<ScalarRef>{opaque(total.value)});
  EXPECT_EQ(block.outputs, Vec<Item>{total});
}

TEST_F(BlockTest, TheFilterOfANullableSideStaysInItsJoinCondition) {
  add_primary_key(dept, 0);
  const ScalarRef own = above(column(d, 1), 5);
  const Rel root = build.join(JoinKind::left, works_in, e, with_filter(build, d->as<Scan>(), own));
  const Block block = gather_block(build, root, Reach::all_operators);
  EXPECT_TRUE(block.where.empty());
  EXPECT_EQ(block.members[1].on, build.all_of({works_in, own}));
  EXPECT_TRUE(block.not_null().empty());
  EXPECT_FALSE(joins_only_tables(block));
  EXPECT_EQ(joins(root).members.size(), 1);
}

TEST_F(BlockTest, DoesNotLookIntoAVolatileTreeOrATableWithHiddenRows) {
  Function coin{.type = server.boolean_type()};
  coin.features.add(Features::is_volatile);
  const Rel tossed = with_filter(build, e->as<Scan>(), build.call(&coin, {}));
  for (const Reach reach : {Reach::top_join, Reach::inner_joins, Reach::all_operators}) {
    const Block block = gather_block(build, build.distinct({column(e, 0)}, cross(tossed, d)), reach);
    EXPECT_FALSE(block.is_grouped());
    EXPECT_EQ(block.members.size(), 1);
  }
  EXPECT_FALSE(joins_only_tables(joins(tossed)));
  EXPECT_FALSE(joins_only_tables(joins(scan(table("under_a_policy")))));
}

using AlignmentSearchTest = AlgebraFixture;
constexpr auto accept_any = [](const Alignment&) { return true; };

TEST_F(AlignmentSearchTest, PairsTablesWhateverTheirOrder) {
  const Rel e2 = scan(emp);
  const Rel d2 = scan(dept);
  const Block target = joins(cross(e, d));
  const auto alignment = align_all_tables(build, joins(cross(d2, e2)), target, accept_any);
  ASSERT_TRUE(alignment);
  EXPECT_EQ(alignment->pairing, (Pairing{&target.members[1], &target.members[0]}));
  EXPECT_EQ(alignment->restate(build, less(column(e2, 0), column(d2, 1))), less(column(e, 0), column(d, 1)));
}

TEST_F(AlignmentSearchTest, TriesThePairingsOfASelfJoinUpToALimit) {
  const auto pairings = [&](int mentions) {
    Rel sides[] = {scan(emp), scan(emp)};
    for (int i = 1; i < mentions; ++i) {
      for (Rel& side : sides) side = cross(side, scan(emp));
    }
    int tried = 0;
    EXPECT_FALSE(
        align_all_tables(build, joins(sides[0]), joins(sides[1]), [&](const Alignment&) { return ++tried < 0; }));
    return tried;
  };
  EXPECT_EQ(pairings(1), 1);
  EXPECT_EQ(pairings(3), 6);
  EXPECT_EQ(pairings(12), 24);
}

TEST_F(AlignmentSearchTest, OnlyCommonTablesMayLeaveSomeOver) {
  const Block source = joins(cross(scan(emp), scan(emp)));
  const Block target = joins(cross(e, d));
  EXPECT_FALSE(align_all_tables(build, source, target, accept_any));
  Vec<Pairing> seen;
  align_common_tables(build, source, target, [&](const Alignment& alignment) {
    seen.push_back(alignment.pairing);
    return false;
  });
  EXPECT_EQ(seen, (Vec<Pairing>{{target.members.data(), nullptr}, {nullptr, target.members.data()}}));
}

TEST_F(AlignmentSearchTest, TablesReadWithOtherRightsAreNotInterchangeable) {
  FakeTable& through_a_view = whole_table("emp");
  through_a_view.read_as = 7;
  EXPECT_FALSE(align_all_tables(build, joins(scan(through_a_view)), joins(e), accept_any));
}

TEST_F(AlignmentSearchTest, WidensTheTargetByAttributesThatOnlyTheSourceReads) {
  Scan narrow = scan(emp)->as<Scan>();
  narrow.attributes.pop_back();
  narrow.output = columns_of(narrow.attributes);
  const Block target = joins(build.node(narrow));

  const auto all = align_all_tables(build, joins(e), target, accept_any);
  ASSERT_TRUE(all);
  EXPECT_NE(all->restate(build, value(e, 2)), value(e, 2));
  EXPECT_EQ(all->members[0].columns(), narrow.output | all->restate(build, value(e, 2))->columns);

  const auto common = align_common_tables(build, joins(e), target, accept_any);
  ASSERT_TRUE(common);
  EXPECT_EQ(common->members[0].columns(), narrow.output | value(e, 2)->columns);
}

TEST_F(AlignmentSearchTest, PairsReadersOfTheSameCteUnlessItIsRecursive) {
  const Cte first;
  const Cte second;
  const auto reader = [&](const Cte& cte, bool recursive = false) {
    return joins(build.node(CteScan{&cte, {{build.new_column_like(column(e, 0)), 0}}, {}, recursive}));
  };
  EXPECT_TRUE(align_all_tables(build, reader(first), reader(first), accept_any));
  EXPECT_FALSE(align_all_tables(build, reader(first), reader(second), accept_any));
  EXPECT_FALSE(align_all_tables(build, reader(first, true), reader(first, true), accept_any));
}

TEST_F(AlignmentSearchTest, ASelfCorrelationNeedsImpliedFiltersAndTheSameColumn) {
  const Rel s = scan(emp);
  const auto matches = [&](Rel outer, int inner_bound, int inner_key) {
    return align_self_correlation(build, joins(build.filter(above(column(s, 0), inner_bound), s)), joins(outer),
                                  build.equate(column(e, 1), column(s, inner_key)))
        .has_value();
  };
  const Rel outer = build.filter(above(column(e, 0), 40), e);
  EXPECT_TRUE(matches(outer, 40, 1));
  EXPECT_TRUE(matches(outer, 30, 1));
  EXPECT_FALSE(matches(outer, 50, 1));
  EXPECT_FALSE(matches(outer, 40, 2));
  EXPECT_FALSE(matches(build.distinct({column(e, 1)}, outer), 40, 1));
}

TEST_F(AlignmentSearchTest, ASelfCorrelationFindsThePairingThatFits) {
  const Rel boss = scan(emp);
  const Rel s = scan(emp);
  const Rel s_boss = scan(emp);
  const Block outer = joins(build.join(JoinKind::inner, build.equate(column(e, 2), column(boss, 0)), e, boss));
  const Block inner = joins(build.join(JoinKind::inner, build.equate(column(s, 2), column(s_boss, 0)), s_boss, s));
  EXPECT_TRUE(align_self_correlation(build, inner, outer, build.equate(column(e, 1), column(s, 1))));
  EXPECT_FALSE(align_self_correlation(build, inner, outer, build.equate(column(e, 1), column(s_boss, 1))));
}

class PremisesTest : public AlgebraFixture {
 public:
  ColumnId a = column(e, 0);
  ColumnId b = column(e, 1);
  ColumnId c = column(e, 2);
};

TEST_F(PremisesTest, EqualityIsTransitiveAndSymmetric) {
  const Premises premises(build, {build.equate(a, b), build.equate(b, c)});
  EXPECT_TRUE(premises.imply(build.compare(Comparison::equal, c, build.column(a))));
  EXPECT_FALSE(premises.imply(build.equate(a, column(d, 0))));
  EXPECT_FALSE(premises.imply(less(a, c)));
}

TEST_F(PremisesTest, ARangeImpliesAWiderOneOnAnEqualColumn) {
  const ScalarRef at_least_five = build.compare(Comparison::greater_or_equal, a, build.bigint(5));
  const Premises premises(build, {build.equate(a, b), above(b, 5)});
  EXPECT_TRUE(premises.imply(build.all_of({above(a, 3), above(a, 5), at_least_five})));
  EXPECT_FALSE(premises.imply(build.all_of({above(a, 3), above(a, 6)})));
  EXPECT_FALSE(premises.imply(above(c, 3)));
  EXPECT_FALSE(premises.imply(build.compare(Comparison::less, a, build.bigint(9))));
  EXPECT_FALSE(Premises(build, {at_least_five}).imply(above(a, 5)));
}

TEST_F(PremisesTest, OnlyAnEqualityMakesAConstant) {
  const Premises premises(build, {equals(a, 5), above(b, 5)});
  EXPECT_TRUE(premises.imply_constant(build.column(a)));
  EXPECT_TRUE(premises.imply(above(a, 4)));
  EXPECT_FALSE(premises.imply(above(a, 5)));
  EXPECT_FALSE(premises.imply_constant(build.column(b)));
}

TEST_F(PremisesTest, OnlyAStrictPredicateOrAConstraintExcludesNulls) {
  const Premises premises(build, {above(a, 5), opaque(build.column(b))}, {c});
  EXPECT_TRUE(premises.imply(build.is_not_null(build.column(a))));
  EXPECT_TRUE(premises.imply(build.is_not_null(build.column(c))));
  EXPECT_FALSE(premises.imply(build.is_not_null(build.column(b))));
  EXPECT_FALSE(premises.imply(build.compare(Comparison::equal, b, build.column(b))));
}

TEST_F(PremisesTest, AFunctionCarriesOverOnlyToIdenticalValues) {
  EXPECT_TRUE(Premises(build, {build.equate(a, b), opaque(build.column(a))}).imply(opaque(build.column(b))));

  Type decimal = *server.integer_type();
  decimal.equal_is_identical = false;
  const ColumnId x = build.new_column({&decimal, "x"});
  const ColumnId y = build.new_column({&decimal, "y"});
  const Premises premises(build, {build.equate(x, y), opaque(build.column(x)), above(x, 5)});
  EXPECT_FALSE(premises.imply(opaque(build.column(y))));
  EXPECT_TRUE(premises.imply(above(y, 5)));
}

class RollUpTest : public AlgebraFixture {
 public:
  Item call(const char* name, AggregateName known_as) {
    return build.new_item(build.call(server.aggregate(name, known_as), {value(e, 2)}), name);
  }

  // The call's result with the upper Aggregate's calls inlined, from a tree that is finished over `d`.
  ScalarRef result(const Item& item) {
    return gather_block(build, roll_up.over(d), Reach::all_operators, {item.column}).outputs[0].value;
  }

  bool try_add(const Item& item, RollUp::Partial partial) {
    return roll_up.try_add(item, [&](const Measure&) { return partial; });
  }

  RollUp roll_up{build, Aggregate{}};
  ScalarRef stored = value(d, 0);
};

TEST_F(RollUpTest, ACountIsASumThatIsNeverNull) {
  const Item count = call("count", AggregateName::count);
  ASSERT_TRUE(try_add(count, {stored}));
  EXPECT_EQ(result(count), build.builtin(Builtin::coalesce, {sum(stored), build.bigint(0)}));
}

TEST_F(RollUpTest, ASumIsWeightedAndFilteredAndAMaximumOnlyFiltered) {
  const Item total = call("sum", AggregateName::sum);
  const Item most = call("max", AggregateName::max);
  const RollUp::Partial partial{stored, opaque(value(d, 1)), value(d, 2)};
  ASSERT_TRUE(try_add(total, partial) && try_add(most, partial));
  EXPECT_EQ(result(total),
            restricted(build, sum(build.builtin(Builtin::multiply, {stored, partial.weight})), partial.filter));
  EXPECT_EQ(result(most), restricted(build, build.with_args(most.value, {stored}), partial.filter));
}

TEST_F(RollUpTest, AnAverageDividesASumByACountUnderTheSameFilter) {
  const ScalarRef filter = opaque(value(e, 0));
  Item average = call("avg", AggregateName::avg);
  average.value = restricted(build, average.value, filter);
  Vec<ScalarRef> parts;
  roll_up.add(average, [&](ScalarRef part) {
    parts.push_back(part);
    return value(d, static_cast<int>(parts.size()));
  });
  EXPECT_EQ(parts, (Vec<ScalarRef>{restricted(build, sum(value(e, 2)), filter),
                                   restricted(build, build.builtin(Builtin::count, {value(e, 2)}), filter)}));
  EXPECT_EQ(result(average), build.builtin(Builtin::divide, {sum(value(d, 1)), sum(value(d, 2))}));
}

TEST_F(RollUpTest, RefusesAMissingPartADistinctCallAndAnUnknownAggregate) {
  EXPECT_FALSE(roll_up.try_add(call("avg", AggregateName::avg), [&](const Measure& wanted) {
    return wanted.name == AggregateName::sum ? std::optional(RollUp::Partial{stored}) : std::nullopt;
  }));
  server.aggregate("count distinct", AggregateName::count)->aggregate.distinct = true;
  for (const Item& item : {call("count distinct", AggregateName::count), call("median", AggregateName::other)}) {
    EXPECT_FALSE(can_roll_up(item.value));
    EXPECT_FALSE(try_add(item, {stored}));
  }
}

TEST_F(RollUpTest, EarlyGroupingKeepsTheColumnsThatAreReadOutsideTheCalls) {
  const auto keys = [&](ScalarRef on, const ColumnSet& own) {
    const Rel root = build.node(Aggregate{{column(d, 1)}, {}, {call("sum", AggregateName::sum)}},
                                {build.join(JoinKind::inner, on, e, d)});
    return keys_for_early_grouping(build, gather_block(build, root, Reach::top_join), own);
  };
  EXPECT_EQ(keys(build.all_of({works_in, above(column(e, 0), 5)}), e->columns), ColumnSet{column(e, 1)});
  EXPECT_EQ(keys(works_in, d->columns), (ColumnSet{column(d, 0), column(d, 1)}));
  EXPECT_EQ(keys(build.boolean(true), e->columns), std::nullopt);
}

}  // namespace
}  // namespace optimizer
