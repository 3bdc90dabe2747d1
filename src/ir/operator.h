// Relational operators. Each holds its arguments only: inputs live in the Node or the memo expression.
//
// A ColumnId field always names a column of the operator or its inputs. Only scalars refer to outer columns.
#pragma once

#include <variant>

#include "ir/scalar.h"

namespace optimizer {

class QueryBlock;

// A foreign key constraint. For each row in which none of `attributes` is null, one row of table `parent` has equal
// values in `parent_attributes`.
struct ForeignKey {
  ObjectId parent;
  Vec<int> attributes;
  Vec<int> parent_attributes;
  // Whether rewrites may rely on the key, and not only estimates. That needs `trust_foreign_keys`, and a constraint
  // that is validated, is not deferrable, compares by each column's own equality, and has no checks pending.
  bool is_trusted;
};

// One mention of a table in the query. Attributes are the table's own column numbers.
struct Table {
  ObjectId id = 0;
  const char* name = "";
  const char* alias = "";
  int mention = 1;  // Numbers the tables of one statement that have the same alias, for hints.
  Vec<Vec<int>> unique_keys;
  Vec<int> not_null;
  Vec<ForeignKey> foreign_keys;
  bool has_binding_checks = false;  // It has CHECK constraints that are known to hold for all of its rows.
  // A summary of its indexes, which spares the search from asking the server for paths that cannot exist. Each inner
  // list is like the key of a B-tree: an attribute is useful only if the filter restricts all those before it.
  Vec<Vec<int>> searchable;      // Keys by which rows can be found.
  Vec<Vec<int>> sorted;          // Keys in whose order rows can be read.
  Vec<int> sorted_expressions;   // An index may be ordered by an expression over one of these attributes.
  Vec<int> coarsely_searchable;  // Attributes whose ranges prune partitions, or the pages of an unordered index.
  Vec<int> indexed_if_not_null;  // Attributes of which a partial index requires IS NOT NULL.
  bool has_policy_keys = false;  // A subquery of its row security policies lists values of an indexed column.
  // Those keys hold unless a test that reads no row, such as `is_admin()`, exempts the statement from them.
  bool has_policy_exemption = false;

  Features features;
  bool is_whole = false;  // No row security policy, TABLESAMPLE or ONLY hides any of its rows.
  // Only policies hide rows, and they are functions of `policy_attributes`. So they can be tested on a view's rows.
  bool has_plain_policies = false;
  Vec<int> policy_attributes;
  Vec<int> policy_constants;  // Those of them that the policies equate with one value, such as the tenant.
  // Mentions of a table that have the same number see the same rows of it. Zero for a sample or a volatile policy.
  int visibility = 0;
  // The owner of the view that the table is read through, or zero. That role's rights decide which statistics may be
  // used.
  ObjectId read_as = 0;

  // Whether both mentions read the same rows with the same rights, so that one may replace the other.
  bool is_interchangeable_with(const Table& other) const {
    return id == other.id && read_as == other.read_as &&
           ((is_whole && other.is_whole) || (visibility != 0 && visibility == other.visibility));
  }
};

// A source of rows that is not a table, such as a function in FROM or XMLTABLE. Its arguments are held by Generate.
struct Generator {
  const char* name = "";
  double rows = 1;
  Features features;
  int ordinality = 0;           // The attribute that numbers the rows, under WITH ORDINALITY.
  QueryBlock* block = nullptr;  // Set for a query block that the stock planner plans, which also estimates its rows.
};

// A common table expression. Its address links a With or a RecursiveUnion to the CteScans that read it.
struct Cte {
  const char* name = "";
  bool may_inline = false;  // Its readers may run its definition themselves. False under AS MATERIALIZED, for example.
  // For a recursive CTE: the estimated number of iterations, and whether the work table is expected to grow to
  // `recursive_worktable_factor` times the first rows. The defaults are the stock planner's guess.
  double rounds = 10;
  bool fans_out = true;
  Span<SortKey> order{};  // The order of its stored rows. Each `column` holds the number of an attribute.
  // It stays with all its columns although no CteScan may read it: it writes rows, or a clause that the stock planner
  // plans reads it.
  bool is_kept_whole = false;
  bool has_effects = false;  // It writes or locks rows, or reads a CTE that does.
};

// A computed column.
struct Item {
  ColumnId column;
  ScalarRef value;
  bool operator==(const Item&) const = default;
};

// A column that is read from a table, a generator or a CTE, with its column number there.
struct Attribute {
  ColumnId column;
  int number;
  bool operator==(const Attribute&) const = default;
};

// What a scan does with its table's policies, beyond testing them on each row.
enum class PolicyUse : std::uint8_t {
  tested,
  by_keys,      // It may search indexes for the values that their subqueries list. It has no rows under an exemption.
  when_exempt,  // It has rows only under an exemption.
};

// Reads the rows of a table that pass a filter.
struct Scan {
  const Table* table;
  Vec<Attribute> attributes;  // Every column of the table that the query mentions.
  ColumnSet output;           // The attributes that the scan returns.
  ScalarRef filter;           // May read outer columns, but has no subquery that runs per row.
  Vec<Item> computed;         // Expressions that the scan also returns, because an index may deliver them in order.
  PolicyUse policy_use = PolicyUse::tested;
  bool operator==(const Scan&) const = default;

  // Whether an index might serve `predicate` if it were added to the filter.
  bool may_search_by(ScalarRef predicate) const;
  // Whether an index might deliver the rows sorted by this attribute.
  bool may_sort_by(int attribute) const;
};

// Returns the rows of a Generator for the given arguments.
struct Generate {
  const Generator* generator;
  Vec<Attribute> attributes;
  Vec<ScalarRef> args;
  ScalarRef filter = nullptr;  // Only for a query block. It may read outer columns, but runs no subquery per row.
  bool operator==(const Generate&) const = default;
};

// A list of rows. With no rows it is the empty relation, and with one row and no columns it is the input of a SELECT
// without FROM.
struct Values {
  Vec<ColumnId> columns;
  Vec<Vec<ScalarRef>> rows;
  bool operator==(const Values&) const = default;
};

// Reads the rows that a With has stored or, if `recursive`, the work table of the enclosing RecursiveUnion.
struct CteScan {
  const Cte* cte;
  Vec<Attribute> attributes;  // Numbered from zero.
  Vec<ScalarRef> depends_on;  // The outer values that the CTE's rows depend on.
  bool recursive = false;
  bool operator==(const CteScan&) const = default;
};

// Defines a CTE. Stores the rows of its first input for the CteScans in its second input, and returns the rows of the
// second.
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

// Like Project, for set-returning functions. The calls advance together until the longest one ends.
struct ProjectSet {
  Vec<Item> items;
  bool operator==(const ProjectSet&) const = default;
};

// Returns only `columns` of its input, so that all expressions of a memo group have the same columns. It costs nothing.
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

// How one input is joined to the earlier inputs of a MultiJoin. Unless the kind is inner, the input is the right side
// of a join of that kind.
struct JoinMember {
  JoinKind kind;
  ScalarRef on;
  bool operator==(const JoinMember&) const = default;
};

// An n-ary join whose order is yet to be chosen. An input may read the columns of earlier inputs.
struct MultiJoin {
  Vec<JoinMember> members;  // One for each input.
  ScalarRef where;          // The conditions of the inner joins, and any filter above the joins.
  bool operator==(const MultiJoin&) const = default;
};

enum class AggregatePhase : std::uint8_t {
  whole,               // An ordinary aggregate, which is not split.
  partial,             // Returns transition states for a `final` above. It may emit a group more than once.
  partial_per_worker,  // Like `partial`, but only runs in parallel, on each process's part of the rows.
  final,               // Combines partial states. Each call's only argument is a state.
};

struct Aggregate {
  Vec<ColumnId> keys;
  ColumnSet carried;  // Columns that the keys determine, taken from any row of the group.
  Vec<Item> calls;
  Vec<ColumnSet> grouping_sets;  // Empty for a plain GROUP BY. Keys outside a row's set are null.
  AggregatePhase phase = AggregatePhase::whole;
  bool operator==(const Aggregate&) const = default;
  bool is_plain() const { return phase == AggregatePhase::whole && grouping_sets.empty(); }
  bool is_partial() const { return phase == AggregatePhase::partial || phase == AggregatePhase::partial_per_worker; }
};

// A window's frame clause. The server layer derives from it, and has the details.
struct WindowFrame {
  bool starts_at_first_row = false;  // It starts at UNBOUNDED PRECEDING, and excludes no row.
};

struct Window {
  Vec<SortKey> partition;
  Vec<SortKey> order;
  const WindowFrame* frame;
  ScalarRef start_offset;  // The n of `n PRECEDING` or `n FOLLOWING`. Null for a bound without one.
  ScalarRef end_offset;
  Vec<Item> calls;
  // True if the only call is a row_number() that translation added, so that a Sort above can restore the order of the
  // rows. Gaps in the numbers then do no harm.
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
  ScalarRef count;   // Null without a LIMIT.
  ScalarRef offset;  // Null without an OFFSET.
  bool with_ties = false;
  bool operator==(const Limit&) const = default;
};

// DISTINCT ON: returns the first row in `order` for each value of `keys`. The keys come first in that order.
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

// The body of a recursive CTE. Runs its first input once, and then its second input on the rows of the previous round,
// until a round returns none.
struct RecursiveUnion {
  const Cte* cte;
  bool distinct;
  // A pseudo-column that scans of the work table read as an outer column, as their rows change each round.
  ColumnId round;
  Vec<ColumnId> columns;
  Vec<Vec<ColumnId>> input_columns;
  bool operator==(const RecursiveUnion&) const = default;
};

// An optimization barrier. It returns its input's rows, but joins are not reordered across it, and only some predicates
// may be pushed below it.
struct Barrier {
  // True for a security-barrier view, which only leakproof predicates may enter. If false, the barrier is a guard (see
  // ir/guards.h): only predicates that cannot fail may enter, so the others see only rows that passed the filters
  // below. Users count on that for a CTE that the stock planner would store, for example.
  bool for_security = true;
  // True if the barrier only keeps the written join order, for a collapse limit of 1. Any predicate may then enter.
  bool only_fixes_order = false;
  bool operator==(const Barrier&) const = default;
};

// The attribute number of a row's address in its table, the `ctid`.
constexpr int address_attribute = -1;

// A mention of a table whose rows are locked or written. The server layer derives from it, and has the details.
struct MarkedTable {
  const Table* table;
};

// Says which row of a marked table each input row came from.
struct RowMark {
  const MarkedTable* marked;
  Vec<ColumnId> identity;  // The row's address and, if the table has children, the one that holds the row.
  Vec<Attribute> latest;   // Columns that stand for the row's latest version. Only a Recheck reads them.
  bool operator==(const RowMark&) const = default;
};

// A subquery that a recheck runs again, for several values at once.
struct Rerun {
  ScalarRef record;
  Vec<ColumnId> fields;  // Columns that stand for the record's fields. Only the recheck's values read them.
  bool operator==(const Rerun&) const = default;
};

// What becomes of an input row if another transaction has updated one of its marked rows. See ir/recheck.h.
struct Recheck {
  Vec<RowMark> marks;
  Vec<ScalarRef> conditions;  // Tested in this order. The row is skipped unless all are true.
  Vec<Rerun> reruns;
  Vec<Item> values;  // The input's columns that change, with their new values.
  bool operator==(const Recheck&) const = default;

  ColumnSet own_columns() const;  // Those of the latest versions and of the reruns.
};

// FOR UPDATE and its kin. It locks its input's rows in `order`, as far as they are read. A recheck may change their
// values, so they need not come out in that order.
struct Lock {
  ColumnSet columns;  // The input's columns that it returns.
  Vec<SortKey> order;
  Recheck recheck;
  bool operator==(const Lock&) const = default;
};

// An INSERT, UPDATE, DELETE or MERGE. The server layer derives from it, and has the details.
struct Write {
  const char* command = "";
  const char* target = "";
  bool ignores_repeats = false;  // A second input row for one target row has no effect.
};

// Hands its input's rows to a write, and returns the rows of its RETURNING.
struct Modify {
  const Write* write;
  Vec<ColumnId> arguments;  // The values to store, and those of other tables that RETURNING and MERGE's actions read.
  Vec<SortKey> order;
  Recheck recheck;  // Without a mark for an INSERT, or for a view's INSTEAD OF triggers.
  Vec<ColumnId> returning;
  bool operator==(const Modify&) const = default;
};

// The root of a statement or a subquery.
struct Output {
  Vec<ColumnId> columns;
  Vec<SortKey> order;
  bool operator==(const Output&) const = default;
};

using OperatorData = std::variant<Scan, Generate, Values, CteScan, With, Filter, Project, ProjectSet, Narrow, Join,
                                  Apply, IndexApply, MultiJoin, Aggregate, Window, Sort, Limit, DistinctOn, SetOp,
                                  RecursiveUnion, Barrier, Lock, Modify, Output>;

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

// Constrains a visitor's overload that handles several operators alike. A visitor has no catch-all overload unless its
// default is safe for any operator, so that a new operator does not compile until every visitor handles it.
template <class Op, class... Ops>
concept OneOf = (std::is_same_v<Op, Ops> || ...);

// An interned operator.
struct Operator {
  OperatorData data;
  std::size_t hash = 0;

  // Derived when the operator is interned.
  Vec<ScalarRef> scalars;  // All the scalars in its fields.
  ColumnSet reads;         // The columns that its scalars read.
  Features features;

  OperatorKind kind() const { return data.index(); }
  bool operator==(const Operator& other) const;
};

ColumnSet columns_of(Span<Item> items);
ColumnSet columns_of(Span<Attribute> attributes);
ColumnSet columns_read_by(Span<Item> items);

}  // namespace optimizer
