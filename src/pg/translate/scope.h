// One query block while it is being translated. The files of this folder each hold one group of its clauses.
#pragma once

#include "pg/catalog/statement.h"

namespace pg {

// Which of a block's output columns its reader mentions, counted from one. Zero stands for all of them.
using Wanted = Vec<int>;

struct Block {
  Rel rel;
  Vec<std::optional<ColumnId>> outputs;  // One for each visible column; empty for one that was not wanted.
  Vec<SortKey> order;                    // Which `rel` does not enforce.

  // Its rows come in an order that no key states and people count on, as those of `unnest` do.
  bool is_sequence = false;

  Vec<ColumnId> columns() const;
};

class Scope {
 public:
  Scope(Statement& statement, Query* query, Scope* parent)
      : statement_(statement), build_(statement.build), query_(query), parent_(parent) {}

  // `existence` says that only the presence of a row matters, as under EXISTS.
  Block translate(const Wanted& wanted, bool existence = false);

 private:
  struct Source {
    List* mentions = NIL;  // One Var for each of its columns that the query reads.
    Vec<std::pair<int, ColumnId>> columns;
  };
  struct CteState {
    CommonTableExpr* definition;
    const ir::Cte* cte = nullptr;  // Null if it is inlined.
    Block producer{};
    std::optional<ColumnId> round{};  // While its recursive term is being translated.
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
  // An entry of the target list. Its value becomes a column at the first clause that needs one.
  struct Target {
    TargetEntry* entry;
    ScalarRef value = nullptr;  // Null if nothing needs it.
  };

  // restate.cpp
  void restate_query(bool existence);

  // mentions.cpp
  void find_mentions(const Vec<bool>& needed_targets);

  // from.cpp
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

  // correlation.cpp
  Rel keep_lateral(Rel subquery, Query* query);
  Rel keep_correlation(Rel rel);

  // sequences.cpp
  bool passes_rows_on() const;
  bool is_sequence(const CteState& cte, bool is_own_work_table) const;
  bool keeps_sequence() const;
  void note_join(Rel right);
  Rel where(ScalarRef predicate, Rel input);
  Rel number_rows(Rel input, Vec<SortKey>& order);

  // ctes.cpp
  void define_ctes();
  Rel cte_reference(int index);
  Rel wrap_in_ctes(Rel body) const;

  // set_operations.cpp
  Block set_operation(Node* node);
  Block set_operation_arm(Node* node, const SetOperationStmt* parent);
  void add_union_arms(Node* node, const SetOperationStmt* top, Vec<Block>& arms);

  // stock_block.cpp
  std::optional<Block> hand_to_stock_planner();

  // expressions.cpp
  ScalarRef expression(Node* node);
  ScalarRef condition(Node* node);
  ScalarRef folded_expression(Node* node);
  ScalarRef special(Node* node);
  ScalarRef variable(const Var* var);
  ScalarRef aggregate(Node* call, Index levels_up);
  ScalarRef window_call(WindowFunc* call);
  ScalarRef sublink(SubLink* link);
  Node* fold(Node* node) const {
    return statement_.translates_folded ? node : eval_const_expressions(statement_.root, node);
  }
  Scope& ancestor(Index levels_up);

  // block.cpp
  Vec<bool> needed_targets(const Wanted& wanted, bool existence) const;
  Rel group_keys(Rel input);
  Rel grouping(Rel input, ScalarRef having);
  Rel window_keys(Rel input, Span<const WindowClause*> windows);
  Rel windows(Rel input);
  Rel distinct(Rel input, Vec<SortKey>& order);
  std::optional<ir::Limit> limit_clause(const Vec<SortKey>& order);
  // If they are given an `order`, these keep a sequence in its order, and say how.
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

  Vec<Source> sources_;  // By range-table index.
  Vec<CteState> ctes_;
  Vec<SortKey> source_order_;  // Of the latest subquery in FROM.
  bool has_sequence_ = false;  // The rows so far are a sequence. See Block.
  bool is_existence_test_ = false;
  bool is_joined_ = false;  // It stands in a FROM beside other items.
  Vec<Target> targets_;
  bool has_set_as_key_ = false;  // A key of one of its clauses returns a set.

  // Whether expressions are now over groups, and what they have asked of the grouping so far.
  bool grouped_ = false;
  Vec<GroupKey> group_keys_;
  Vec<ir::Item> aggregates_;
  ColumnSet carried_;
  Vec<WindowCall> window_calls_;
  Vec<ColumnId> sublink_outputs_;  // Of the subquery whose test is being translated.
};

}  // namespace pg
