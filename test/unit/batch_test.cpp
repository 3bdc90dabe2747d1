// The batch operators' number formats and hash tables, against plain models of them.
#include <gtest/gtest.h>

#include <map>
#include <random>

#include "batch/aggregate_states.h"
#include "batch/group_table.h"
#include "batch/join_index.h"

namespace optimizer::batch {
namespace {

TEST(Decimal, SurvivesTheStoredForm) {
  std::mt19937_64 random(1);
  for (int i = 0; i < 200000; ++i) {
    const int scale = static_cast<int>(random() % (largest_scale + 1));
    const Word zeros = powers_of_ten[random() % 9];
    const Word value = (static_cast<Word>(random()) >> random() % 64) / zeros * zeros;
    char bytes[stored::most_bytes];
    Word decoded = 0;
    Tag tag = plain_tag;
    ASSERT_TRUE(decode_numeric(bytes, encode_numeric({value, scale}, bytes), decoded, tag));
    ASSERT_EQ(decoded, value);
    ASSERT_EQ(tag, decimal_tag(scale));
  }
}

TEST(Decimal, HasTheServersDigits) {
  const Digits number = to_digits({-1234500006700, 5});  // -12345000.06700
  EXPECT_TRUE(number.is_negative);
  EXPECT_EQ(number.weight, 1);
  EXPECT_EQ(std::vector<int>(number.digits, number.digits + number.count), (std::vector{1234, 5000, 670}));
  EXPECT_EQ(to_digits({0, 3}).count, 0);
}

TEST(Decimal, RefusesWhatDoesNotFitInAWord) {
  char bytes[stored::most_bytes];
  Word value = 7;
  Tag tag = plain_tag;
  EXPECT_FALSE(decode_numeric(bytes, encode_numeric({Int128{INT64_MAX} + 1, 0}, bytes), value, tag));
  EXPECT_EQ(value, 7);
  EXPECT_EQ(tag, plain_tag);
}

TEST(Sum, TakesTheLargestScaleAndRefusesToOverflow) {
  Sum sum{};
  EXPECT_TRUE(sum.add({15, 1}, 1) && sum.add({2, 0}, 1) && sum.add({5, 3}, 2));
  EXPECT_EQ(std::tuple(static_cast<Word>(sum.total), sum.scale, sum.count), std::tuple(3505, 3, 4));
  EXPECT_FALSE(sum.add({Int128{1} << 120, 0}, 1));
  EXPECT_EQ(sum.count, 4);
}

// Random keys: `distinct` values that lie `step` apart, and some nulls.
struct KeyShapeOfTest {
  Word distinct;
  Word step;
  bool is_direct;
};

struct HashTableTest : testing::TestWithParam<KeyShapeOfTest> {
  std::optional<Word> draw(int row) {
    const bool is_null = random() % 20 == 0;
    key.fingerprints.set(row, (static_cast<Word>(random() % GetParam().distinct) - 5) * GetParam().step,
                         is_null ? null_tag : plain_tag);
    return is_null ? std::nullopt : std::optional(values[row]);
  }

  std::mt19937_64 random{2};
  std::pmr::monotonic_buffer_resource memory;
  RowStore store{memory, 1, 0, 4096};
  Word values[most_rows];
  Tag tags[most_rows];
  KeyColumn key{{values, tags}};
  Keys keys{&key, 1};
  Selection all = first_rows(most_rows);
  Entry entries[most_rows];
};

TEST_P(HashTableTest, EqualKeysShareAGroup) {
  GroupTable table(memory, store);
  std::map<std::optional<Word>, Entry> groups;
  for (int round = 0; round < 30; ++round) {
    std::optional<Word> drawn[most_rows];
    for (const RowIndex row : all) drawn[row] = draw(row);
    HashCode hashes[most_rows];
    hash_keys(keys, all, hashes);
    RowList unknown;
    const bool may_add = round < 25;
    table.find(keys, hashes, all, may_add, entries, unknown);
    for (const RowIndex row : all) {
      if (may_add) groups.emplace(drawn[row], entries[row]);
      ASSERT_EQ(entries[row], groups.contains(drawn[row]) ? groups[drawn[row]] : nullptr);
    }
    ASSERT_EQ(store.size(), groups.size());
  }
}

TEST_P(HashTableTest, AJoinFindsEachPairOnce) {
  std::multimap<Word, Entry> built;
  for (const RowIndex row : all) {
    entries[row] = store.add();
    if (const auto value = draw(row)) built.emplace(*value, entries[row]);
  }
  store.scatter(0, key.fingerprints, all, entries);
  const JoinIndex index(memory, store, {.has_word_key = true}, [] {});
  EXPECT_EQ(index.is_direct(), GetParam().is_direct);
  EXPECT_FALSE(index.is_unique());

  std::vector<std::pair<RowIndex, Entry>> expected;
  for (const RowIndex row : all) {
    const auto value = draw(row);
    for (auto [match, end] = built.equal_range(value.value_or(0)); value && match != end; ++match)
      expected.emplace_back(row, match->second);
  }
  std::vector<std::pair<RowIndex, Entry>> found;
  ProbeCursors cursors;
  RowList candidates;
  RowIndex sources[most_rows];
  for (Selection rows = index.start(keys, all, cursors, candidates); !rows.empty();) {
    const int count = index.next_pairs(keys, rows, cursors, 100, sources, entries);
    for (int i = 0; i < count; ++i) found.emplace_back(sources[i], entries[i]);
  }
  std::ranges::sort(expected);
  std::ranges::sort(found);
  EXPECT_FALSE(expected.empty());
  EXPECT_EQ(found, expected);
}

INSTANTIATE_TEST_SUITE_P(Keys, HashTableTest,
                         testing::Values(KeyShapeOfTest{10, 1, true}, KeyShapeOfTest{3000, 7, true},
                                         KeyShapeOfTest{20000, Word{1} << 32, false},
                                         KeyShapeOfTest{11, INT64_MAX / 5, false}));

}  // namespace
}  // namespace optimizer::batch
