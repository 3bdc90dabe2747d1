// Turns a physical plan into the executor's nodes.
//
// The nodes are made in their final form, with each column a position in a child's output. The server's own
// set_plan_references binds columns by structural equality, and would confuse a COALESCE below a left join with one
// above it; it runs only on the scans that the server planned.
#pragma once

#include "cost/subquery_plans.h"
#include "pg/access/table_access.h"

namespace pg {

using ir::PhysicalPlan;

// A finished node, and the column at each position of its output.
struct Emitted {
  Plan* plan;
  Vec<ColumnId> layout;
  bool sealed = false;  // Its target list must stay as it is.

  AttrNumber position(ColumnId column) const;
};

// Where an expression finds its columns. Any other column is a Param.
struct Inputs {
  const Emitted* outer = nullptr;
  const Emitted* inner = nullptr;
  bool fused = false;  // The expression goes into `outer` itself, and so repeats its target list's expressions.
};

class Emitter {
 public:
  Emitter(Statement& statement, TableAccess& tables, ir::SubqueryPlans& subqueries, ir::Estimator& estimator)
      : statement_(statement),
        build_(statement.build),
        tables_(tables),
        subqueries_(subqueries),
        estimator_(estimator) {}

  // The statement's top node, complete with its subplans and the Params that each node depends on.
  Plan* emit_statement(const PhysicalPlan& plan, bool scrolls);

 private:
  // A nested loop or a subquery's caller, which passes columns down as Params. Each has Params of its own: were they
  // shared, a loop further up could overwrite one that a suspended loop below still needs.
  struct ParamSource {
    ColumnSet columns;
    Vec<ParamUse> uses;
  };
  struct CteSlot {
    const ir::Cte* cte;
    bool recursive;
    int plan_id;
    int param;
    Vec<int> stored;  // The attribute at each position.
  };

  // emitter.cpp. The result has at least the needed columns.
  Emitted emit(const PhysicalPlan& plan, const ColumnSet& needed);
  Emitted emit_operator(const PhysicalPlan& plan, const ColumnSet& needed);
  Emitted emit_input(const PhysicalPlan& plan, std::size_t index, const ColumnSet& needed);
  // For a parent that stores or ships the rows: without further columns, where dropping them is free.
  Emitted emit_narrow(const PhysicalPlan& plan, std::size_t index, const ColumnSet& needed);
  Emitted emit_exactly(const PhysicalPlan& plan, Span<ColumnId> columns);
  template <class T>
  T* new_node(NodeTag tag, Plan* input) {
    return as<T>(allocate_node(sizeof(T), tag, input));
  }
  Plan* allocate_node(std::size_t bytes, NodeTag tag, Plan* input);
  void set_estimates(Emitted& emitted, const PhysicalPlan& plan) const;
  void number_aggregates() const;
  void find_param_dependencies(Plan* top);

  // targets.cpp
  Node* expression(ScalarRef scalar, const Inputs& inputs);
  Node* column_reference(ColumnId column, const Inputs& inputs);
  List* conditions(Span<ScalarRef> predicates, const Inputs& inputs);
  Emitted with_targets(Plan* plan, Span<ir::Item> outputs, const Inputs& inputs);
  Emitted passing_through(Plan* plan, const Emitted& input);
  Vec<ir::Item> outputs_for(const ColumnSet& needed, Span<ir::Item> computed = {}) const;
  bool can_fuse(const Emitted& input, const ColumnSet& repeated) const;
  Emitted project(Emitted input, Span<ir::Item> outputs);
  Emitted scanned(const Emitted& input);
  Emitted joined_to_one_row(const Emitted& input);
  Emitted filter(Emitted input, Span<ScalarRef> predicates);
  Emitted gate(Emitted input, Span<ScalarRef> predicates);
  Emitted emit_project(const PhysicalPlan& plan, const ColumnSet& needed);
  Emitted emit_project_set(const PhysicalPlan& plan, const ColumnSet& needed);

  // scans.cpp
  Emitted emit_scan(const PhysicalPlan& plan);
  Emitted emit_generate(const ir::Generate& generate);
  Emitted emit_values(const ir::Values& values);
  Emitted emit_cte_scan(const ir::CteScan& scan, const ColumnSet& needed);
  Emitted scanning(Scan* scan, RangeTblEntry* entry, Span<ir::Attribute> attributes);
  RangeTblEntry* make_entry(RTEKind kind, const char* name, Span<ColumnId> columns) const;
  void skip_projection(Emitted& scan) const;

  // joins.cpp
  Emitted emit_join(const PhysicalPlan& plan, const ColumnSet& needed);
  struct JoinParts;
  Join* nested_loop(JoinParts& parts);
  Join* hash_join(JoinParts& parts);
  Join* merge_join(JoinParts& parts);
  Emitted materialize(const Emitted& input);
  Emitted memoize(const Emitted& input, const PhysicalPlan& join);

  // aggregates.cpp
  Emitted emit_aggregate(const PhysicalPlan& plan, const ColumnSet& needed);
  Node* aggregate_call(ScalarRef call, ir::AggregatePhase phase, const Emitted& input);
  Agg* make_grouping(AggStrategy strategy, Span<ColumnId> keys, const Emitted& input, double groups);
  Agg* make_grouping_sets(const PhysicalPlan& plan, const Emitted& input);
  Emitted unique(const Emitted& input, Span<ColumnId> keys);
  Emitted emit_window(const PhysicalPlan& plan, const ColumnSet& needed);
  void add_run_conditions(Emitted& window, Span<ScalarRef> predicates);

  // ordering.cpp
  Emitted emit_enforcer(const PhysicalPlan& plan, const ColumnSet& needed);
  Emitted emit_limit(const PhysicalPlan& plan, const ColumnSet& needed);

  // set_operations.cpp
  Emitted emit_union(const PhysicalPlan& plan, const ColumnSet& needed);
  Emitted emit_recursive_union(const PhysicalPlan& plan);
  Emitted emit_with(const PhysicalPlan& plan, const ColumnSet& needed);

  // subplans.cpp
  Node* subquery(ScalarRef scalar, const Inputs& inputs);
  void require_initplan(ScalarRef scalar);
  SubPlan* make_subplan(ScalarRef scalar, Plan* plan, bool is_initplan);
  int add_subplan(Plan* plan);
  ParamSource& source_of(ColumnId column);

  Statement& statement_;
  ir::Builder& build_;
  TableAccess& tables_;
  ir::SubqueryPlans& subqueries_;
  ir::Estimator& estimator_;

  Vec<ParamSource*> param_sources_;  // Innermost last.
  Vec<CteSlot> ctes_;
  Span<ColumnId> result_columns_;
  bool in_worker_ = false;
  bool carries_states_ = false;  // The nearest aggregate above combines partial states.
  List* statement_initplans_ = NIL;
  List* local_initplans_ = NIL;  // For the node that is being made.
  Vec<int> own_subplans_;
  Vec<Agg*> aggregates_;
  Vec<Plan*> gathers_;
  Index windows_ = 0;
  ColumnSet ranks_;  // The columns that row_number() and its kin have made.
};

// The arrays by which the executor's nodes describe their keys.
struct KeyArrays {
  KeyArrays(const ir::Builder& build, Span<SortKey> keys, const Emitted& input);

  int count;
  AttrNumber* positions;
  Oid* sort_operators;
  Oid* equality_operators;
  Oid* collations;
  bool* nulls_first;

  template <class SortingNode>
  void describe(SortingNode* node) const {
    node->numCols = count;
    node->sortColIdx = positions;
    node->sortOperators = sort_operators;
    node->collations = collations;
    node->nullsFirst = nulls_first;
  }
};

#define NEW_PLAN(Type, input) new_node<Type>(T_##Type, input)

}  // namespace pg
