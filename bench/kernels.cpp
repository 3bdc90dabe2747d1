// `make bench-kernels`: the speed of the batch operators' inner loops, in rows a second.
#include "batch/kernels.h"

#include <benchmark/benchmark.h>

#include <random>

#include "batch/aggregate_states.h"
#include "batch/group_table.h"
#include "batch/join_index.h"

namespace optimizer::batch {
namespace {

const Selection all = first_rows(most_rows);

// Random values, for more batches than the branch predictor can learn.
class RandomColumn {
 public:
  RandomColumn(Word distinct, Word step = 1, Tag tag = plain_tag)
      : values_(batches * most_rows), tags_(values_.size(), tag) {
    std::mt19937_64 random(distinct);
    for (Word& value : values_) value = static_cast<Word>(random() % distinct) * step;
  }

  Vector next() {
    const std::size_t first = next_++ % batches * most_rows;
    return {&values_[first], &tags_[first]};
  }

 private:
  static constexpr std::size_t batches = 1024;
  std::vector<Word> values_;
  std::vector<Tag> tags_;
  std::size_t next_ = 0;
};

template <class Step>
void run_batches(benchmark::State& state, Step step) {
  for ([[maybe_unused]] auto iteration : state) {
    step();
    benchmark::ClobberMemory();
  }
  state.SetItemsProcessed(state.iterations() * most_rows);
}

void filter_words(benchmark::State& state) {
  RandomColumn a(100);
  RandomColumn b(101);
  const Vector out = b.next();
  RowList passing;
  run_batches(state, [&, bound = b.next()] {
    compare_words(Test::less, a.next(), bound, all, out);
    benchmark::DoNotOptimize(keep_true(out, all, passing));
  });
}

void decode_numerics(benchmark::State& state) {
  RandomColumn values(10'000'000);
  const Vector in = values.next();
  std::vector<std::array<char, stored::most_bytes>> bytes(most_rows);
  std::vector<std::size_t> sizes(most_rows);
  for (const RowIndex row : all) sizes[row] = encode_numeric({in.values[row], 2}, bytes[row].data());
  run_batches(state, [&] {
    for (const RowIndex row : all) decode_numeric(bytes[row].data(), sizes[row], in.values[row], in.tags[row]);
  });
}

void multiply_decimals(benchmark::State& state) {
  RandomColumn a(1'000'000, 1, decimal_tag(2));
  RandomColumn results(1);
  RowList leftover;
  run_batches(state, [&, out = results.next()] {
    compute_decimals(Arithmetic::multiply, a.next(), a.next(), all, out, leftover);
  });
}

// The argument is the number of groups.
void group_and_sum(benchmark::State& state) {
  RandomColumn keys(state.range(0));
  RandomColumn amounts(1000, 1, decimal_tag(2));
  std::pmr::monotonic_buffer_resource memory;
  RowStore groups(memory, 1, sizeof(Sum) / sizeof(Word), 65536);
  GroupTable table(memory, groups);
  HashCode hashes[most_rows];
  Entry entries[most_rows];
  RowList unused;
  run_batches(state, [&] {
    const KeyColumn key{keys.next()};
    hash_keys({&key, 1}, all, hashes);
    table.find({&key, 1}, hashes, all, /*may_add=*/true, entries, unused);
    sum_decimals(amounts.next(), all, {entries, 1}, unused);
  });
}

// The arguments are the rows of the table, and the distance between its keys. Half of the probe rows have a match.
void probe_join(benchmark::State& state) {
  std::pmr::monotonic_buffer_resource memory;
  RowStore rows(memory, 1, 0, 65536);
  for (Word key = 0; key < state.range(0); ++key) rows.add()[0] = 2 * key * state.range(1);
  const JoinIndex index(memory, rows, {.has_word_key = true}, [] {});
  RandomColumn keys(2 * state.range(0), state.range(1));
  ProbeCursors cursors;
  Entry entries[most_rows];
  RowList matched;
  run_batches(state, [&] {
    const KeyColumn key{keys.next()};
    index.next_matches({&key, 1}, index.start({&key, 1}, all, cursors, matched), cursors, entries, matched);
  });
}

BENCHMARK(filter_words);
BENCHMARK(decode_numerics);
BENCHMARK(multiply_decimals);
BENCHMARK(group_and_sum)->Arg(4)->Arg(10'000)->Arg(1'000'000);
BENCHMARK(probe_join)->ArgsProduct({{1000, 1'000'000}, {1, 1'000'003}});

}  // namespace
}  // namespace optimizer::batch
