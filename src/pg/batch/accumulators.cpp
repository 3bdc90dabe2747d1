#include "pg/batch/accumulators.h"

#include "pg/batch/partial_sums.h"
#include "pg/batch/server_aggregate.h"

extern "C" {
#include "utils/fmgroids.h"
#include "utils/fmgrprotos.h"
}

namespace pg::batch {
namespace {

// The base of an accumulator whose entries hold a `State`.
template <class State>
class WithState : public Accumulator {
 protected:
  WithState(const Aggref* call, int& next_word)
      : combines(DO_AGGSPLIT_COMBINE(call->aggsplit)),
        word_(std::exchange(next_word, next_word + static_cast<int>(sizeof(State) / sizeof(Word)))) {
    static_assert(sizeof(State) % sizeof(Word) == 0);
  }
  ~WithState() = default;

  States<State> states(const Entry* entries) const { return {entries, word_}; }

  const bool combines;  // Its input is partial states.

 private:
  int word_;
};

NullableDatum argument_of(Vector in, int row) { return {datum_of(in, row), in.is_null(row)}; }

class Counter final : public WithState<std::int64_t> {
 public:
  Counter(const Aggref* call, int& next_word) : WithState(call, next_word) {}

  void add(Span<Vector> arguments, Selection rows, const Entry* entries) override {
    if (arguments.empty()) return count_rows(rows, states(entries));
    (combines ? add_counts : count_values)(arguments[0], rows, states(entries));
  }
  void finish(const Entry* entries, Selection rows, Vector out, Workspace&) override {
    for (const RowIndex row : rows) out.set(row, states(entries)[row]);
  }
};

class WordExtreme final : public WithState<Extreme> {
 public:
  WordExtreme(const Aggref* call, int& next_word, bool is_max) : WithState(call, next_word), is_max_(is_max) {}

  void add(Span<Vector> arguments, Selection rows, const Entry* entries) override {
    keep_extremes(is_max_, arguments[0], rows, states(entries));
  }
  void finish(const Entry* entries, Selection rows, Vector out, Workspace&) override {
    for (const RowIndex row : rows) {
      const Extreme& extreme = states(entries)[row];
      out.set(row, extreme.value, extreme.has_value ? plain_tag : null_tag);
    }
  }

 private:
  bool is_max_;
};

class ByServer final : public WithState<ServerAggregate::State> {
 public:
  ByServer(const Aggref* call, int& next_word, MemoryContext memory, Workspace& workspace)
      : WithState(call, next_word),
        server_(call, memory),
        result_(ValueType::of(call->aggtype)),
        values_(new_span<NullableDatum>(list_length(call->args))),
        workspace_(workspace) {}

  void add(Span<Vector> arguments, Selection rows, const Entry* entries) override {
    for (const RowIndex row : rows) {
      workspace_.in_scratch([&] {
        for (std::size_t i = 0; i < values_.size(); ++i) values_[i] = argument_of(arguments[i], row);
        if (combines) return server_.combine(states(entries)[row], values_[0]);
        server_.advance(states(entries)[row], {values_.data(), values_.size()});
      });
    }
  }
  void finish(const Entry* entries, Selection rows, Vector out, Workspace& workspace) override {
    for (const RowIndex row : rows) {
      const NullableDatum result = workspace.in_scratch([&] { return server_.finish(states(entries)[row]); });
      result_.store(result.value, result.isnull, out, row, workspace.memory);
    }
  }

 private:
  ServerAggregate server_;
  ValueType result_;
  std::span<NullableDatum> values_;
  Workspace& workspace_;
};

struct SumState {
  Sum sum;
  Datum rest;  // The server's own state for the values that do not fit in `sum`, or zero while there are none.
};

class ExactSum final : public WithState<SumState> {
 public:
  ExactSum(const Aggref* call, int& next_word, SumFormat format, bool is_average, MemoryContext memory,
           Workspace& workspace)
      : WithState(call, next_word),
        format_(format),
        is_average_(is_average),
        is_partial_(DO_AGGSPLIT_SKIPFINAL(call->aggsplit)),
        server_(call, memory),
        result_(ValueType::of(call->aggtype)),
        workspace_(workspace) {}

  void add(Span<Vector> arguments, Selection rows, const Entry* entries) override {
    const Vector in = arguments[0];
    const States<Sum> sums{entries, states(entries).word};
    RowList leftover;
    if (combines) {
      leftover.keep_if(rows, [&](int row) {
        return !in.is_null(row) &&
               !workspace_.in_scratch([&] { return add_partial_sum(format_, datum_of(in, row), sums[row]); });
      });
    } else if (format_ == SumFormat::of_numerics) {
      decode_numerics(in, rows);
      sum_decimals(in, rows, sums, leftover);
    } else {
      sum_integers(in, rows, sums);
    }
    for (const RowIndex row : Selection(leftover)) {
      ServerAggregate::State rest = rest_of(states(entries)[row]);
      workspace_.in_scratch([&] {
        combines ? server_.combine(rest, argument_of(in, row)) : server_.advance(rest, {argument_of(in, row)});
      });
      states(entries)[row].rest = rest.value;
    }
  }

  void finish(const Entry* entries, Selection rows, Vector out, Workspace& workspace) override {
    for (const RowIndex row : rows) {
      SumState& state = states(entries)[row];
      const auto total = static_cast<Word>(state.sum.total);
      if (state.rest == 0 && state.sum.count == 0) {
        out.tags[row] = null_tag;
      } else if (format_ == SumFormat::total) {
        out.set(row, total);
      } else if (state.rest == 0 && !is_average_ && !is_partial_ && total == state.sum.total) {
        out.set(row, total, decimal_tag(state.sum.scale));
      } else {
        const NullableDatum result = workspace.in_scratch([&] { return result_of(state); });
        result_.store(result.value, result.isnull, out, row, workspace.memory);
      }
    }
  }

 private:
  static ServerAggregate::State rest_of(const SumState& state) { return {state.rest, state.rest != 0, true, false}; }

  NullableDatum result_of(SumState& state) const {
    const Sum& sum = state.sum;
    if (state.rest != 0) {
      ServerAggregate::State all = rest_of(state);
      if (sum.count > 0) server_.combine(all, {write_partial_sum(format_, sum), false});
      state.sum = {};  // A rescan may ask for the result again.
      return server_.finish(all);
    }
    if (is_partial_) return {write_partial_sum(format_, sum), false};
    const Datum total = make_numeric({sum.total, sum.scale});
    return {is_average_ ? DirectFunctionCall2(numeric_div, total, make_numeric({sum.count, 0})) : total, false};
  }

  SumFormat format_;
  bool is_average_;
  bool is_partial_;
  ServerAggregate server_;
  ValueType result_;
  Workspace& workspace_;
};

}  // namespace

Accumulator* make_accumulator(const Aggref* call, int& next_word, MemoryContext memory, Workspace& workspace) {
  require_right_to_call(call->aggfnoid, OBJECT_AGGREGATE);
  const auto sum = [&](SumFormat format, bool is_average) {
    return create<ExactSum>(call, next_word, format, is_average, memory, workspace);
  };
  switch (call->aggfnoid) {
    case F_COUNT_:
    case F_COUNT_ANY: return create<Counter>(call, next_word);
    case F_SUM_INT2:
    case F_SUM_INT4: return sum(SumFormat::total, false);
    case F_AVG_INT2:
    case F_AVG_INT4: return sum(SumFormat::count_and_total, true);
    case F_SUM_INT8:
    case F_AVG_INT8: return sum(SumFormat::of_bigints, call->aggfnoid == F_AVG_INT8);
    case F_SUM_NUMERIC:
    case F_AVG_NUMERIC: return sum(SumFormat::of_numerics, call->aggfnoid == F_AVG_NUMERIC);
    default: break;
  }
  const std::string_view name = get_func_name(call->aggfnoid);
  if (is_word_type(call->aggtype) && (name == "min" || name == "max"))
    return create<WordExtreme>(call, next_word, name == "max");
  return create<ByServer>(call, next_word, memory, workspace);
}

}  // namespace pg::batch
