// The join enumerators as the parameter of a test.
#pragma once

#include <ostream>

#include "join_order/enumerators.h"

namespace optimizer {

constexpr std::size_t ample_pairs = 1000000;

struct Enumerator {
  const char* name;
  Vec<Rel> (*trees)(JoinTable&);  // None if it declines the graph.
};

inline void PrintTo(const Enumerator& enumerator, std::ostream* out) { *out << enumerator.name; }

template <auto enumerate, auto... args>
Vec<Rel> trees_after(JoinTable& table) {
  enumerate(table, args...);
  const InputSet all = table.graph().all();
  return table.has(all) ? Vec<Rel>{table.tree(all), table.tree(all, JoinTable::partial)} : Vec<Rel>();
}

constexpr Enumerator enumerators[] = {
    {"Dp", trees_after<enumerate_by_dp, ample_pairs>}, {"Greedy", trees_after<enumerate_greedily>},
    {"LeftDeep", trees_after<enumerate_left_deep, 0>}, {"AsWritten", trees_after<join_as_written>},
    {"Streaming", trees_after<enumerate_stream, 0>},
};

}  // namespace optimizer
