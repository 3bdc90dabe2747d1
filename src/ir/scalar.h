// Scalar expressions: immutable and interned, so equality is a pointer compare.
#pragma once

#include <optional>

#include "ir/column.h"

namespace optimizer {

struct Node;
using Rel = const Node*;
struct Scalar;
using ScalarRef = const Scalar*;

// Flags for what an expression or a relation may do, which limit how it can be rewritten. A tree has the features of
// all its parts.
struct Features {
  enum Bit : std::uint16_t {
    is_volatile = 1 << 0,  // Calls a volatile function, so is never duplicated, merged, or run more or less often.
    is_mutable = 1 << 1,   // Is stable or volatile, so is never evaluated while planning.
    fallible = 1 << 2,     // May raise an error, so must not see rows that the query guards it from.
    leaky = 1 << 3,        // Is not leakproof, so never enters a security barrier.
    leader_only = 1 << 4,  // Cannot run in a parallel worker.
    has_subquery = 1 << 5,
    has_subplan = 1 << 6,  // Has a subquery that must run per row, rather than once for the statement.
    reads_cte = 1 << 7,
    has_outer_join = 1 << 8,
    returns_set = 1 << 9,
    unrepeatable = 1 << 10,  // May give other rows when run again, as a LIMIT without a total order does.
    // Reads a CTE that writes or locks rows as it is read. Users count its rows to make it run to its end.
    drives_effects = 1 << 11,
  };
  // A relation with either of these must be read exactly as often, and as far, as the statement says.
  static constexpr unsigned has_effects = is_volatile | drives_effects;

  std::uint16_t bits = 0;

  bool has(unsigned any_of) const { return (bits & any_of) != 0; }
  void add(unsigned more) { bits |= more; }
  void add(Features more) { bits |= more.bits; }
};

// An expression has its own kind only where rules reason about it. Everything else is a `call`.
enum class ScalarKind : std::uint8_t {
  column,
  true_value,
  false_value,
  null_value,
  constant,
  and_of,
  or_of,
  not_of,
  is_null,
  is_not_null,
  relabel,     // The same bytes under another type or collation.
  comparison,  // A binary operator that returns a boolean.
  call,
  aggregate,  // Only at the top of an Aggregate's call.
  window,     // Only at the top of a Window's call.
  subquery,
};

enum class Comparison : std::uint8_t { other, less, less_or_equal, equal, greater_or_equal, greater };

// The comparison that holds with its operands swapped.
Comparison commuted(Comparison comparison);

// What is known about an aggregate call. The defaults are safe for any aggregate.
struct AggregateProperties {
  // Only built-in aggregates have a name. `sum` and `avg` are those of integers and `numeric`, which are exact.
  enum class Name : std::uint8_t { other, count_rows, count, sum, avg, min, max, grouping };
  enum class OnNoRows : std::uint8_t { unknown, null, zero };
  // Where the aggregate may be split into a partial and a final phase.
  enum class Split : std::uint8_t {
    never,
    per_worker,  // Only across parallel workers: it has a combine function and is parallel safe.
    anywhere,    // Below joins too: it also ignores nulls, and combining its initial state changes nothing.
  };

  Name name = Name::other;
  Name by_sort_operator = Name::other;      // `min` or `max` if its SORTOP says that an index may answer it.
  OnNoRows on_no_rows = OnNoRows::unknown;  // Its result for an empty input.
  Split split = Split::never;
  bool distinct = false;
  bool ordered = false;
  // The keys of its own ORDER BY, if sorted input can replace that. Each `column` holds the number of an argument.
  Span<SortKey> order;
  bool filtered = false;        // It has a FILTER, whose condition is the last argument.
  const Type* state = nullptr;  // The type of its partial result, if it can be split.
  int state_bytes = 0;
};

// The ranking window functions. Each starts at one, and never decreases within a partition.
enum class Rank : std::uint8_t { none, row_number, rank, dense_rank };

// The operation that a Scalar applies to its arguments: one of the server's expression nodes without its children, and
// what the catalogs say about it. The Catalog makes and interns these, so the core needs no list of types, operators or
// extensions.
struct Function {
  ScalarKind kind = ScalarKind::call;
  const Type* type = nullptr;
  Features features;
  bool strict = false;         // Null if any argument is.
  bool fails_on_null = false;  // A test such as IS TRUE, which is false if its argument is null.
  bool never_null = false;     // Not null if no argument is.
  std::size_t eager_args = 0;  // How many leading arguments are always evaluated: one for CASE and COALESCE.
  double rows = 1;             // Per call, if it returns a set.
  double cost = 0;             // Per call.
  // A hash of the node's identity, such as its operator or its constant value. Unlike the address, it is the same in
  // every planning run.
  std::uint64_t digest = 0;

  // For a comparison: what the operator means within the operator family `family`. For `x = ANY (array)`, `in_list` is
  // set and these fields describe the `=`.
  Comparison comparison = Comparison::other;
  bool in_list = false;
  int list_length = 0;            // The values of an `in_list` whose array is a constant, rounded up to a power of two.
  bool is_inequality = false;     // `<>`, which belongs to no family.
  bool is_distinct_test = false;  // IS DISTINCT FROM, by its left operand's own equality.
  ObjectId family = 0;
  ObjectId collation = 0;
  bool hashable = false;
  // For an equality that can be merged only under an order other than its operands' own, such as `*=`: the `<` by
  // which to sort both, and its family.
  ObjectId merge_operator = 0;
  ObjectId merge_family = 0;
  // For each operand of a stable comparison, whether it is converted before it is compared. `timestamp = timestamptz`
  // converts its first operand by the time zone, which preserves neither order nor distinctness when the clocks change.
  bool converts[2] = {false, false};

  std::optional<std::int64_t> integer;  // For integer constants.
  AggregateProperties aggregate;
  Rank rank = Rank::none;
  bool rises = false;   // A window function that never decreases within a partition, whatever the frame.
  bool counts = false;  // A window function that counts the rows of its frame.
};

enum class SubqueryKind : std::uint8_t { exists, value, array, any, all, row };

struct Scalar {
  ScalarKind kind;
  SubqueryKind subquery_kind = SubqueryKind::exists;
  ColumnId column{};
  const Type* type = nullptr;
  const Function* function = nullptr;
  Rel subquery = nullptr;  // Its root is an Output. For any, all and row, args[0] is the test on its columns.
  Span<ScalarRef> args;
  std::size_t hash = 0;

  // Derived when the scalar is interned.
  std::uint32_t id = 0;      // In order of creation, for breaking ties.
  ScalarRef self = nullptr;  // Points to this scalar, so that a Span of just this one needs no allocation.
  ColumnSet columns;         // The columns that it reads, including a subquery's outer references.
  Features features;
  double cost = 0;  // Of one evaluation, leaving out subqueries.

  bool is(ScalarKind wanted) const { return kind == wanted; }
  bool has(unsigned any_feature) const { return features.has(any_feature); }
  bool is_literal() const { return kind >= ScalarKind::true_value && kind <= ScalarKind::constant; }
  bool operator==(const Scalar& other) const {
    return kind == other.kind && subquery_kind == other.subquery_kind && column == other.column && type == other.type &&
           function == other.function && subquery == other.subquery && args == other.args;
  }
};

// The parts of an AND. TRUE has none, and any other predicate is its own only conjunct.
Span<ScalarRef> conjuncts(ScalarRef predicate);
Span<ScalarRef> disjuncts(ScalarRef predicate);

// The value of an integer constant. Nothing for any other scalar, or for a null pointer.
std::optional<std::int64_t> integer_value(ScalarRef scalar);

}  // namespace optimizer
