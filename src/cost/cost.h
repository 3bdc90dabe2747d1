// Costs, in the server's units.
#pragma once

namespace optimizer {

struct Cost {
  double startup = 0;  // Before the first row.
  double total = 0;    // For all rows, start-up included.

  // The cost of reading this fraction of the rows.
  double at(double fraction) const { return startup + fraction * (total - startup); }

  Cost operator+(Cost other) const { return {startup + other.startup, total + other.total}; }
  Cost operator-(Cost other) const { return {startup - other.startup, total - other.total}; }
  Cost operator*(double factor) const { return {startup * factor, total * factor}; }
};

// What the search charges for some work: its expected cost, plus a risk premium. The search minimises the sum, but only
// the expected cost reaches the finished plan, and so EXPLAIN, JIT and the plan cache.
struct Price {
  Cost expected;  // If the estimates are right.
  Cost risk{};    // A premium for the chance that they are far off.

  double at(double fraction) const { return (expected + risk).at(fraction); }

  Price operator+(const Price& other) const { return {expected + other.expected, risk + other.risk}; }
  Price& operator+=(const Price& other) { return *this = *this + other; }

  // The same work, all of it done before the first row is returned.
  Price up_front() const { return {{expected.total, expected.total}, {risk.total, risk.total}}; }
};

// The price of work that is done row by row, with no start-up cost.
inline Price streaming(double total) { return {{0, total}}; }

}  // namespace optimizer
