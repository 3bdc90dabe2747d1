// Relational operators. Each holds its arguments only: inputs live in the Node or the memo expression.
//
// A ColumnId field always names a column of the operator or its inputs. Only scalars refer to outer columns.
#pragma once

#include <variant>

#include "ir/scalar.h"

namespace optimizer {

// Where none of `attributes` is null, one row of `parent` has equal values in `parent_attributes`.
struct ForeignKey {
  ObjectId parent;
  Vec<int> attributes;
  Vec<int> parent_attributes;
  // Whether it may be used for more than estimates: `trust_foreign_keys` is on, and it is validated, checked at once
  // under each column's own equality, and no check of it is under way.
  bool is_trusted;
};

// One mention of a table in the query. Attributes are the table's own column numbers.
struct Table {
  ObjectId id = 0;
  const char* name = "";
  const char* alias = "";
  Vec<Vec<int>> unique_keys;
  Vec<int> not_null;
  Vec<ForeignKey> foreign_keys;
  bool has_binding_checks = false;  // CHECK constraints that hold for all of its rows.
  // Hints that spare the search from asking the server for paths that cannot exist. In each list, an attribute is of
  // use once the ones before it are bound, as in a B-tree.
  Vec<Vec<int>> searchable;
  Vec<Vec<int>> sorted;
  Vec<int> sorted_expressions;  // An index may deliver an order on an expression of one of these.
  Features features;
  bool is_whole = false;  // No policy, sample or ONLY hides any of its rows.
  ObjectId read_as = 0;   // The owner of the view that it is read through, whose rights open its statistics.

  bool is_interchangeable_with(const Table& other) const {
    return id == other.id && read_as == other.read_as && is_whole && other.is_whole;
  }
};

// Any other source of rows, such as a function in FROM or XMLTABLE, with its arguments cut out.
struct Generator {
  const char* name = "";
  double rows = 1;
  double cost = 0;
  Features features;
};

struct Cte {
  const char* name = "";
  bool may_inline = false;
  // For a recursive one. Unless they are known, the stock planner's guess at the rounds, which then fan out.
  double rounds = 10;
  bool fans_out = true;
};

// A computed column.
struct Item {
  ColumnId column;
  ScalarRef value;
  bool operator==(const Item&) const = default;
};

// A column that is read from a position of something stored.
struct Attribute {
  ColumnId column;
  int number;
  bool operator==(const Attribute&) const = default;
};

struct Scan {
  const Table* table;
  Vec<Attribute> attributes;  // All that the query mentions.
  ColumnSet output;
  ScalarRef filter;    // May read outer columns, but has no subquery that runs per row.
  Vec<Item> computed;  // Expressions that an index may deliver in order.
  bool operator==(const Scan&) const = default;

  // Whether an index might serve this further predicate, or deliver the rows sorted by this attribute.
  bool may_search_by(ScalarRef predicate) const;
  bool may_sort_by(int attribute) const;
};

struct Generate {
  const Generator* generator;
  Vec<Attribute> attributes;
  Vec<ScalarRef> args;
  bool operator==(const Generate&) const = default;
};

// With no rows, the empty relation. With one row and no columns, the input of a SELECT without FROM.
struct Values {
  Vec<ColumnId> columns;
  Vec<Vec<ScalarRef>> rows;
  bool operator==(const Values&) const = default;
};

// Reads a With's rows or, within a RecursiveUnion, the previous round's.
struct CteScan {
  const Cte* cte;
  Vec<Attribute> attributes;  // Numbered from zero.
  Vec<ScalarRef> depends_on;  // The outer values that those rows change with.
  bool recursive = false;
  bool operator==(const CteScan&) const = default;
};

// Stores its first input once, for the CteScans in its second, whose rows it returns.
struct With {
  const Cte* cte;
  Vec<Attribute> attributes;  // The first input's columns, by the numbers that readers use.
  bool operator==(const With&) const = default;
};

struct Filter {
  ScalarRef predicate;
  bool operator==(const Filter&) const = default;
};

// Adds columns, and passes on all of its input's. Dropping columns is left to emission, which knows who needs them.
struct Project {
  Vec<Item> items;
  bool operator==(const Project&) const = default;
};

// Like Project, for set-returning calls, which run in step until the longest ends.
struct ProjectSet {
  Vec<Item> items;
  bool operator==(const ProjectSet&) const = default;
};

// Hides columns, so that every expression of a memo group has the same ones. It costs nothing.
struct Narrow {
  ColumnSet columns;
  bool operator==(const Narrow&) const = default;
};

enum class JoinKind : std::uint8_t { inner, left, full, semi, anti };
constexpr bool returns_right(JoinKind kind) { return kind != JoinKind::semi && kind != JoinKind::anti; }

struct Join {
  JoinKind kind;
  ScalarRef on;
  bool operator==(const Join&) const = default;
};

// A join whose right input reads columns of the left, and so runs again for each left row.
struct Apply {
  JoinKind kind;
  ScalarRef on;
  bool operator==(const Apply&) const = default;
};

// An index nested loop: an Apply that a rule has made from a join, by pushing the condition down to the right input's
// scans. Unlike a subquery's Apply it is never unnested or reordered, as the join that it came from is in the memo too.
struct IndexApply {
  JoinKind kind;
  ScalarRef on;
  bool operator==(const IndexApply&) const = default;
};

// How one input takes part in a MultiJoin. An input that is not inner is the right side of a join of that kind.
struct JoinMember {
  JoinKind kind;
  ScalarRef on;
  bool operator==(const JoinMember&) const = default;
};

// A tree of joins whose order is open. An input may read the columns of earlier ones.
struct MultiJoin {
  Vec<JoinMember> members;
  ScalarRef where;
  bool operator==(const MultiJoin&) const = default;
};

enum class AggregatePhase : std::uint8_t {
  whole,
  partial,             // Yields states for a `final` above. It may emit a group more than once.
  partial_per_worker,  // The same, and worth running only on a share of the rows.
  final,               // Each call's one argument is a state.
};

struct Aggregate {
  Vec<ColumnId> keys;
  ColumnSet carried;  // Columns that the keys determine, taken from any row of the group.
  Vec<Item> calls;
  Vec<ColumnSet> grouping_sets;  // If any: keys outside the row's set are null.
  AggregatePhase phase = AggregatePhase::whole;
  bool operator==(const Aggregate&) const = default;
  bool is_plain() const { return phase == AggregatePhase::whole && grouping_sets.empty(); }
  bool is_partial() const { return phase == AggregatePhase::partial || phase == AggregatePhase::partial_per_worker; }
};

struct WindowFrame {};  // The rest is the server's business.

struct Window {
  Vec<SortKey> partition;
  Vec<SortKey> order;
  const WindowFrame* frame;
  ScalarRef start_offset;  // Either may be null.
  ScalarRef end_offset;
  Vec<Item> calls;
  // Its one call numbers the rows only so that they can be sorted back into their order. Gaps do no harm.
  bool only_keeps_order = false;
  bool operator==(const Window&) const = default;
};

// The ORDER BY of a subquery, which its reader may rely on, as `array_agg` does.
struct Sort {
  Vec<SortKey> order;
  bool operator==(const Sort&) const = default;
};

struct Limit {
  Vec<SortKey> order;
  ScalarRef count;  // Either may be null.
  ScalarRef offset;
  bool with_ties = false;
  bool operator==(const Limit&) const = default;
};

// The first row for each value of the keys, which lead the order.
struct DistinctOn {
  ColumnSet keys;
  Vec<SortKey> order;
  bool operator==(const DistinctOn&) const = default;
};

// UNION without ALL is an Aggregate over `union_all`.
enum class SetKind : std::uint8_t { union_all, intersect, intersect_all, except, except_all };

struct SetOp {
  SetKind kind;
  Vec<ColumnId> columns;
  Vec<Vec<ColumnId>> input_columns;
  bool operator==(const SetOp&) const = default;
};

struct RecursiveUnion {
  const Cte* cte;
  bool distinct;
  ColumnId round;  // Stands for the work table among the outer columns of the second input.
  Vec<ColumnId> columns;
  Vec<Vec<ColumnId>> input_columns;
  bool operator==(const RecursiveUnion&) const = default;
};

// An edge that joins do not merge across, and that only some predicates cross.
struct Barrier {
  // For a security-barrier view, the leakproof ones. For a CTE that the stock planner would store, and whose filters
  // people therefore count on as guards, the infallible ones.
  bool for_security = true;
  bool only_fixes_order = false;  // For a collapse limit of 1, by which users force a join order. All of them cross.
  bool operator==(const Barrier&) const = default;
};

// The root of a statement or a subquery.
struct Output {
  Vec<ColumnId> columns;
  Vec<SortKey> order;
  bool operator==(const Output&) const = default;
};

using OperatorData =
    std::variant<Scan, Generate, Values, CteScan, With, Filter, Project, ProjectSet, Narrow, Join, Apply, IndexApply,
                 MultiJoin, Aggregate, Window, Sort, Limit, DistinctOn, SetOp, RecursiveUnion, Barrier, Output>;

using OperatorKind = std::size_t;
constexpr OperatorKind operator_kind_count = std::variant_size_v<OperatorData>;

template <class Op, OperatorKind kind = 0>
consteval OperatorKind kind_of() {
  if constexpr (std::is_same_v<Op, std::variant_alternative_t<kind, OperatorData>>) {
    return kind;
  } else {
    return kind_of<Op, kind + 1>();
  }
}

// For the overload of a visitor that handles several operators alike. A visitor has no catch-all unless its default is
// safe for any operator, so that a new operator does not compile until each has decided about it.
template <class Op, class... Ops>
concept OneOf = (std::is_same_v<Op, Ops> || ...);

struct Operator {
  OperatorData data;
  std::size_t hash = 0;

  // Derived once, from its scalars.
  Vec<ScalarRef> scalars;
  ColumnSet reads;
  Features features;

  OperatorKind kind() const { return data.index(); }
  bool operator==(const Operator& other) const;
};

ColumnSet columns_of(Span<Item> items);
ColumnSet columns_of(Span<Attribute> attributes);
ColumnSet columns_read_by(Span<Item> items);

}  // namespace optimizer
