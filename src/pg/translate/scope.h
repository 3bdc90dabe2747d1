// Scope holds the state of translating one query block. Its members are defined in the other files of this folder, one
// group of clauses in each, as the comments in the class say.
#pragma once

#include "ir/recheck.h"
#include "pg/translate/split_write.h"

namespace pg {

// The output columns of a block that its enclosing query reads, numbered from one. A zero stands for all of them.
using Wanted = Vec<int>;

// A translated query block.
struct Block {
  Rel rel;
  Vec<std::optional<ColumnId>> outputs;  // One for each column that is not junk. Empty if that column was not wanted.
  Vec<SortKey> order;                    // The order of the block's result. `rel` does not sort by it: the caller does.

  // The rows have an implicit order that no sort key describes but users rely on, like the rows of `unnest`. The code
  // calls such rows a sequence. See sequences.cpp.
  bool is_sequence = false;

  Vec<ColumnId> columns() const;
};

class Scope {
 public:
  Scope(Statement& statement, Query* query, Scope* parent)
      : statement_(statement), build_(statement.build), query_(query), parent_(parent) {}

  // Translates the block, with the `wanted` output columns. `existence` says that only the presence of a row matters,
  // as under EXISTS.
  Block translate(const Wanted& wanted, bool existence = false);

 private:
  // What the block reads from one range-table entry. `columns` maps the entry's attribute numbers to column ids.
  struct Source {
    List* mentions = NIL;  // One Var for each column of the entry that the query reads.
    Vec<std::pair<int, ColumnId>> columns;
  };
  struct CteState {
    CommonTableExpr* definition;
    const ir::Cte* cte = nullptr;  // Null if the CTE is inlined.
    Block producer{};
    // A column that stands for the current iteration. Set only while the recursive term is being translated.
    std::optional<ColumnId> round{};
  };
  struct GroupKey {
    Node* expression;
    Index reference;
    ColumnId column;
  };
  struct WindowCall {
    Index window;
    ir::Item item;
  };
  // An entry of the target list. Its `value` is replaced by a column reference when the first clause needs it computed.
  struct Target {
    TargetEntry* entry;
    ScalarRef value = nullptr;  // Null if nothing reads the entry.
  };

  // A range-table entry whose rows are locked or written, and its position among the recheck's targets.
  struct Marked {
    int index;
    std::size_t position;
    ServerMark* mark;
  };

  // Defined in writes.cpp.
  void begin_write();
  ScalarRef with_source_constants(ScalarRef on, Rel source);
  ScalarRef merge_filter(ScalarRef on, const ColumnSet& columns);
  Rel join_assignments(Rel rows);
  void share_ctes_with_stub();
  Block modify(const Block& rows);

  // Defined in locks.cpp.
  bool begin_locks();
  void mark_table(int index, const RowMarkClause* lock);
  void note_table(int index, const ServerTable* table, Rel rows);
  Block translate_within(Scope& inner, bool may_merge, const Wanted& wanted, bool existence = false);
  void note_joined_subqueries(Node* condition, int only = 0);
  ir::Recheck recheck(Rel rows, const ColumnSet& wanted);
  Rel lock(Rel rows, Block& block);

  // Defined in restate.cpp.
  void restate_query(bool existence);

  // Defined in mentions.cpp.
  void find_mentions(const Vec<bool>& needed_targets);

  // Defined in from.cpp.
  Rel from_item(Node* item);
  Rel join(JoinExpr* join);
  Rel range_entry(int index);
  Rel table(int index);
  ScalarRef sample(TableSampleClause* clause);
  Rel values(int index);
  Rel generator(int index);
  Rel subquery(int index, Query* query, Scope* parent);
  ColumnId as_type(ColumnId column, Oid type, Oid collation, Vec<ir::Item>& casts);
  Rel bind_outputs(int index, Block block);
  Wanted wanted_from(int index) const;
  Vec<ir::Attribute> new_attributes(int index);
  const ir::Type* listed_type(const RangeTblEntry* item, int position) const;
  Source& source(int index) { return sources_[index - 1]; }
  RangeTblEntry* entry(int index) const { return rt_fetch(index, query_->rtable); }

  // Defined in correlation.cpp.
  Rel keep_lateral(Rel subquery, Query* query);
  Rel keep_correlation(Rel rel);

  // Defined in sequences.cpp.
  bool passes_rows_on() const;
  bool is_sequence(const CteState& cte, bool is_own_work_table) const;
  bool keeps_sequence() const;
  void note_join(Rel right);
  Rel where(ScalarRef predicate, Rel input);
  Rel number_rows(Rel input, Vec<SortKey>& order);

  // Defined in ctes.cpp.
  void define_ctes();
  CteState& find_cte(const char* name);
  Rel cte_reference(int index);
  Rel wrap_in_ctes(Rel body) const;

  // Defined in set_operations.cpp.
  Block set_operation(Node* node);
  Block set_operation_arm(Node* node, const SetOperationStmt* parent);
  void add_union_arms(Node* node, const SetOperationStmt* top, Vec<Block>& arms);

  // Defined in stock_block.cpp.
  std::optional<Block> hand_to_stock_planner(const Wanted& wanted, bool existence);

  // Defined in expressions.cpp.
  ScalarRef expression(Node* node);
  ScalarRef condition(Node* node);
  ScalarRef folded_expression(Node* node);
  ScalarRef special(Node* node);
  ScalarRef variable(const Var* var);
  ScalarRef aggregate(Node* call, Index levels_up);
  ColumnId column_of_aggregate(ScalarRef call);
  ScalarRef window_call(WindowFunc* call);
  ScalarRef sublink(SubLink* link);
  Node* fold(Node* node) const {
    return statement_.translates_folded ? node : eval_const_expressions(statement_.root, node);
  }
  Scope& ancestor(Index levels_up);

  // Defined in block.cpp.
  Vec<bool> needed_targets(const Wanted& wanted, bool existence) const;
  Rel group_keys(Rel input);
  Rel grouping(Rel input, ScalarRef having);
  Rel window_keys(Rel input, Span<const WindowClause*> windows);
  Rel windows(Rel input);
  Rel distinct(Rel input, Vec<SortKey>& order);
  std::optional<ir::Limit> limit_clause(const Vec<SortKey>& order);
  // These add projections for values or targets. Given an `order`, the first two also preserve the implicit order of a
  // sequence across any subquery among the values, and update `*order` to the sort key that restores it.
  Rel compute(Rel input, Span<ScalarRef*> values, Span<const char*> names, Vec<SortKey>* order = nullptr);
  Rel compute_targets(Rel input, FunctionRef<bool(const Target&)> choose, Vec<SortKey>* order = nullptr);
  Rel compute_keys(Rel input, List* clauses);
  Vec<SortKey> sort_keys(List* clauses) const;
  void require_own_equality(const SortGroupClause* clause, ColumnId column) const;

  Statement& statement_;
  ir::Builder& build_;
  Query* query_;
  Scope* parent_;
  CteState* defines_recursion_ = nullptr;

  Vec<Source> sources_;  // One for each range-table entry.
  Vec<CteState> ctes_;
  Vec<SortKey> source_order_;  // The ORDER BY of the subquery in FROM that was translated last.
  bool has_sequence_ = false;  // The rows translated so far have an implicit order. See Block::is_sequence.
  bool is_existence_test_ = false;
  bool is_joined_ = false;  // The block is a subquery whose rows go into a join with other FROM items.
  Vec<Target> targets_;
  bool has_set_as_key_ = false;  // A sort, grouping or DISTINCT key of the block contains a set-returning call.

  // Whether expressions are now translated over groups instead of input rows. The next three members collect what the
  // Aggregate node must produce: its keys, its calls, and the ungrouped columns that the keys determine.
  bool grouped_ = false;
  Vec<GroupKey> group_keys_;
  Vec<ir::Item> aggregates_;
  ColumnSet carried_;
  Vec<WindowCall> window_calls_;
  // The output columns of the subquery whose test expression, as in `x = ANY (...)`, is being translated.
  Vec<ColumnId> sublink_outputs_;

  SplitWrite* write_ = nullptr;  // Set if the block is a write, of which `query_` then selects the rows.
  Vec<std::pair<int, ScalarRef>> assigned_values_;  // The value of each Param of `(a, b) = (SELECT ...)`, by its id.
  // Set if the block's rows are rechecked, or it is merged into one whose rows are.
  ir::RecheckedBlock* rechecked_ = nullptr;
  Vec<Marked> marked_;
  List* joined_subqueries_ = NIL;  // The Query of each IN and EXISTS that the recheck treats as a join.
  List* further_mentions_ = NIL;   // Expressions that a lock or a write reads, beside the block's own clauses.
};

}  // namespace pg
