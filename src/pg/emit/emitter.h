// Turns a physical plan into the executor's nodes. Each physical operator has an emitter function (see registry.h),
// which builds its nodes with the tools of this class.
//
// The nodes are made in their final form, with each column a position in a child's output. The server's own
// set_plan_references binds columns by structural equality, and would confuse a COALESCE below a left join with one
// above it; it runs only on the scans that the server planned.
#pragma once

#include "pg/access/table_access.h"
#include "pg/emit/relation_map.h"
#include "physical/cost_model.h"

namespace pg {

using ir::PhysicalPlan;

// A finished node, and the column at each position of its output.
struct Emitted {
  Plan* plan;
  Vec<ColumnId> layout;
  bool sealed = false;  // Its target list must not be rewritten, for example because it has a volatile call.

  AttrNumber position(ColumnId column) const;
};

// The nodes from which an expression reads its columns. A column that neither has is read from a Param.
struct Inputs {
  const Emitted* outer = nullptr;
  const Emitted* inner = nullptr;
  // The expression goes into the node `outer` itself, not into its parent. A column is then replaced by the expression
  // that computes it in that node's target list.
  bool fused = false;
};

// A nested loop or a subquery's caller, which passes columns down as Params. Each source has Params of its own. If they
// were shared, a loop further up could overwrite one that a suspended loop below still needs.
struct ParamSource {
  ColumnSet columns;
  Vec<ParamUse> uses;
};

// Where the readers of a CTE, or of a recursion's work table, find its rows.
struct CteSlot {
  const ir::Cte* cte;
  bool recursive;
  int plan_id;
  int param;
  Vec<int> stored;  // The attribute number at each position of a stored row.

  SubPlan* producer() const;  // The InitPlan through which the readers find the CTE.
};

// Where the two plans of an adaptive join find its outer rows, and the column at each position of such a row.
struct BufferedRows {
  int param;
  Vec<ColumnId> layout{};
};

class Emitter {
 public:
  Emitter(Statement& statement, TableAccess& tables, ir::SubqueryPlans& subqueries, ir::Estimator& estimator)
      : statement(statement), build(statement.build), tables(tables), estimator(estimator), subqueries_(subqueries) {}

  // Returns the statement's top node, complete with its subplans and the Params that each node depends on. With
  // `scrolls`, the plan can also run backwards, for a scrollable cursor.
  Plan* emit_statement(const PhysicalPlan& plan, bool scrolls);
  // The relation that each node returns.
  Span<NodeRelation> relations() const { return relations_; }

  // Emitting an operator's inputs (emitter.cpp).
  // Emits input number `index`. The result has those of the needed columns that the input has, and perhaps others.
  Emitted emit_input(const PhysicalPlan& plan, std::size_t index, const ColumnSet& needed);
  // Like `emit_input`, but drops the other columns if that takes no further node. For a parent that stores the rows, or
  // sends them between processes.
  Emitted emit_narrow(const PhysicalPlan& plan, std::size_t index, const ColumnSet& needed);
  // Emits a plan with exactly these columns, in this order.
  Emitted emit_exactly(const PhysicalPlan& plan, Span<ColumnId> columns);

  // Makes a node over `input`, which may be null. Use the macro NEW_PLAN.
  Plan* allocate_node(std::size_t bytes, NodeTag tag, Plan* input);
  // Gives a node the plan's cost and rows. This is done automatically for the top node of each operator.
  void set_estimates(Emitted& emitted, const PhysicalPlan& plan);

  // Expressions and target lists (targets.cpp).
  Node* expression(ScalarRef scalar, const Inputs& inputs);
  Node* column_reference(ColumnId column, const Inputs& inputs);
  // The predicates as a node's filter, in the order in which to test them.
  List* conditions(Span<ScalarRef> predicates, const Inputs& inputs);
  // The outputs of a node that can compute the items `computed`: the needed columns, and any volatile or set-returning
  // item, which must run even if nothing reads it.
  Vec<ir::Item> outputs_for(const ColumnSet& needed, Span<ir::Item> computed = {}) const;
  // Gives a node its target list.
  Emitted with_targets(Plan* plan, Span<ir::Item> outputs, const Inputs& inputs);
  // Gives a node that cannot project, such as a Sort, a target list that repeats its input's columns.
  Emitted passing_through(Plan* plan, const Emitted& input);

  // Adding work on top of finished nodes (targets.cpp). `project` and `filter` put it into the input's top node if that
  // can do it, and otherwise add a node.
  Emitted project(Emitted input, Span<ir::Item> outputs);
  Emitted filter(Emitted input, Span<ScalarRef> predicates);
  // Adds a Result node with a One-Time Filter, which tests predicates that read no input column before the input runs.
  Emitted gate(Emitted input, Span<ScalarRef> predicates);
  Emitted materialize(const Emitted& input);

  // Scans (scans.cpp).
  // Adds the range-table entry of a scan node, and gives the node these attributes as its target list.
  Emitted finish_scan(Scan* scan, RangeTblEntry* entry, Span<ir::Attribute> attributes);
  // Makes a range-table entry with the names of these columns, from which EXPLAIN takes a scan's column names.
  RangeTblEntry* make_entry(RTEKind kind, const char* name, Span<ColumnId> columns) const;
  // Widens a table scan's target list to all the table's columns, so that it returns its tuples without projecting
  // them. For a parent that reads each row once and stores none. Any other node is left alone.
  void skip_projection(Emitted& scan) const;

  // Subqueries and Params (subplans.cpp).
  // Makes the InitPlan of an uncorrelated subquery, unless it exists. It runs once, in the leader.
  void require_initplan(ScalarRef scalar);
  // Moves a node's uncorrelated InitPlans to the top of the statement, from where a Gather passes their results on.
  void lift_initplans(Plan* plan) {
    statement_initplans_ = list_concat(statement_initplans_, std::exchange(plan->initPlan, NIL));
  }
  // Replaces the expensive stable calls in the filters of a finished scan with InitPlans. See access/stable_calls.h.
  void call_stable_functions_once(Plan* scan);
  // Adds a plan to the statement's subplans, and returns its id.
  int add_subplan(Plan* plan);
  // The innermost loop or caller that supplies an outer column.
  ParamSource& source_of(ColumnId column);

  Statement& statement;
  ir::Builder& build;
  TableAccess& tables;
  ir::Estimator& estimator;

  // The context that the operators above have set up for the one that is being emitted.
  Vec<ParamSource*> param_sources;        // Innermost last.
  Vec<CteSlot> ctes;                      // Innermost last.
  BufferedRows* buffered_rows = nullptr;  // Those of the innermost adaptive join.
  bool in_worker = false;
  bool carries_states = false;  // The nearest aggregate above combines partial states.

  // What has been emitted so far. `emit_statement` completes the aggregates, Gathers and Rechecks at the end.
  Vec<Agg*> aggregates;
  Vec<Plan*> gathers;
  Vec<CustomScan*> rechecks;
  Index windows = 0;  // The number of WindowAgg nodes.
  ColumnSet rising;   // The results of window functions that never decrease within a partition.
  ColumnSet falling;  // Those that never increase.

 private:
  Emitted emit(const PhysicalPlan& plan, const ColumnSet& needed);
  void number_aggregates() const;
  void find_param_dependencies(Plan* top);

  double expense(ScalarRef predicate) const;
  bool can_fuse(const Emitted& input, const ColumnSet& repeated) const;
  Emitted under_subquery_scan(const Emitted& input);
  Emitted joined_to_one_row(const Emitted& input);
  void add_run_conditions(Emitted& window, Span<ScalarRef> predicates);

  Node* subquery(ScalarRef scalar, const Inputs& inputs);
  SubPlan* make_subplan(SubLinkType type, Plan* plan, bool is_initplan);
  Param* initplan_for(Node* value, Plan* scan);

  ir::SubqueryPlans& subqueries_;
  const PhysicalPlan* current_ = nullptr;  // The operator that is being emitted.
  Span<ColumnId> result_columns_;          // The columns of the innermost `emit_exactly`.
  List* statement_initplans_ = NIL;
  List* local_initplans_ = NIL;  // The InitPlans to attach to the top node of the current operator.
  Vec<int> own_subplans_;        // The ids of the subplans made here, and not by the stock planner.
  Vec<NodeRelation> relations_;
  Vec<std::pair<Node*, Param*>> stable_calls_;  // Those that the leader computes, with their results.
  bool calls_volatile_ = false;                 // A volatile call may change a setting that a stable one reads.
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

  // Sets the sort keys of a Sort, MergeAppend or GatherMerge.
  template <class SortingNode>
  void describe(SortingNode* node) const {
    node->numCols = count;
    node->sortColIdx = positions;
    node->sortOperators = sort_operators;
    node->collations = collations;
    node->nullsFirst = nulls_first;
  }
};

#define NEW_PLAN(emitter, Type, input) as<Type>((emitter).allocate_node(sizeof(Type), T_##Type, input))

}  // namespace pg
