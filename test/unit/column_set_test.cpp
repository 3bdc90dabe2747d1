#include <algorithm>
#include <iterator>
#include <random>
#include <set>

#include "fixture.h"

namespace optimizer {
namespace {

using ColumnSetTest = Fixture;
using Model = std::set<ColumnId>;

// Either side of a word's edge, and of the edge of the inline words at 256.
constexpr std::uint32_t edge_ids[] = {0, 63, 64, 255, 256, 257, 319, 320, 1000};

Model random_model(std::mt19937& random) {
  Model model;
  for (auto count = random() % 6; count > 0; --count) model.insert(ColumnId{edge_ids[random() % std::size(edge_ids)]});
  return model;
}

ColumnSet set_of(const Model& model) { return ColumnSet(to_vec(model)); }

void expect_same(const ColumnSet& set, const Model& model) {
  EXPECT_EQ(set.list(), to_vec(model));
  EXPECT_EQ(set.size(), model.size());
  EXPECT_EQ(set.empty(), model.empty());
  EXPECT_TRUE(set == set_of(model));
  EXPECT_EQ(hash_value(set), hash_value(set_of(model)));
  for (const std::uint32_t id : edge_ids) EXPECT_EQ(set.contains(ColumnId{id}), model.contains(ColumnId{id})) << id;
}

TEST_F(ColumnSetTest, AgreesWithStdSetAcrossTheInlineBoundary) {
  for (unsigned seed = 0; seed < 2000 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const Model a = random_model(random);
    const Model b = random_model(random);
    Model either;
    Model both;
    Model only_a;
    std::ranges::set_union(a, b, std::inserter(either, either.end()));
    std::ranges::set_intersection(a, b, std::inserter(both, both.end()));
    std::ranges::set_difference(a, b, std::inserter(only_a, only_a.end()));

    expect_same(set_of(a) | set_of(b), either);
    expect_same(set_of(a) & set_of(b), both);
    expect_same(set_of(a) - set_of(b), only_a);
    EXPECT_EQ(set_of(a).intersects(set_of(b)), !both.empty());
    EXPECT_EQ(set_of(a).is_subset_of(set_of(b)), only_a.empty());
    EXPECT_EQ(set_of(a) == set_of(b), a == b);
  }
}

TEST_F(ColumnSetTest, AddingToACopyLeavesTheOriginalAlone) {
  const Model model{ColumnId{1}, ColumnId{300}};
  const ColumnSet original = set_of(model);
  for (const std::uint32_t id : edge_ids) {
    ColumnSet copy = original;
    copy.add(ColumnId{id});
    expect_same(copy, {ColumnId{1}, ColumnId{300}, ColumnId{id}});
    expect_same(original, model);
  }
}

}  // namespace
}  // namespace optimizer
