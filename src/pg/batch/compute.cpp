// The Batch Compute node: a filter and a projection.
#include "pg/batch/input.h"

namespace pg::batch {
namespace {

class ComputeNode final : public BatchNode {
 public:
  ComputeNode(CustomScanState* scan, int flags)
      : BatchNode(scan),
        input_(&scan->ss.ps, plan()->scan.plan.lefttree, flags),
        conditions_(compile_all(expressions(Part::conditions), input_, workspace)),
        outputs_(compile_all(expressions(Part::outputs), input_, workspace)) {
    scan->ss.ps.lefttree = input_.child();
  }

  void end() override { ExecEndNode(input_.child()); }
  void explain(List* ancestors, ExplainState* explain) const override {
    explain_conditions("Batch Filter", ancestors, explain);
  }

 private:
  std::optional<Selection> produce(int limit) override {
    const Selection rows = input_.next(limit);
    return rows.empty() ? std::nullopt : std::optional(filter(conditions_, rows, passing_));
  }
  Vector output(int index, Selection rows) override { return outputs_[index]->evaluate(rows); }
  void take_key_filter(const Var* var, KeyFilter* filter, bool is_own) override {
    input_.offer_key_filter(var, filter, is_own && conditions_.empty());
  }
  void restart() override { input_.rescan(); }

  Input input_;
  Formulas conditions_;
  Formulas outputs_;
  RowList passing_;
};

constexpr CustomExecMethods compute_execution = execution_of<ComputeNode>("Batch Compute");

}  // namespace

const CustomScanMethods compute_methods{compute_execution.CustomName,
                                        [](CustomScan*) { return new_custom_state<NodeState>(compute_execution); }};

}  // namespace pg::batch
