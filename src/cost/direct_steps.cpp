// The operators that have only one way to run.
#include <algorithm>
#include <cmath>

#include "base/interrupt.h"
#include "cost/executor_model.h"
#include "physical/order.h"

namespace optimizer {
namespace {

bool only_numbers_rows(const Window& window) {
  return window.partition.empty() && window.order.empty() && window.calls.size() == 1 &&
         window.calls[0].value->function->rank == Rank::row_number;
}

// The server takes `t = $1` to make t constant, and so sorted, even where two timestamps equal one timestamptz.
bool is_equated_after_conversion(const Scan& scan, const ColumnSet& columns) {
  return std::ranges::any_of(conjuncts(scan.filter), [&](ScalarRef test) {
    const auto is_converted = [&](std::size_t operand) {
      return test->function->converts[operand] && test->args[operand]->columns.intersects(columns);
    };
    return test->is(ScalarKind::comparison) && test->function->comparison == Comparison::equal &&
           (is_converted(0) || is_converted(1));
  });
}

struct DirectSteps : Costing {
  Step& add(Cost cost, Span<InputUse> inputs = {}) const { return Costing::add(Algorithm::direct, cost, inputs); }
  double input_rows() const { return model.rows_per_process(rel->input(), required); }
  bool is_plain_request() const { return required.order.empty() && !is_partial(); }

  // For an operator that handles its input row by row.
  Step* pass_through(double cost, bool keeps_every_row) const {
    std::optional<Required> input = passed_to(rel->input());
    if (!input) return nullptr;
    input->bounded = required.bounded && keeps_every_row;
    return &add({0, cost}, {{*input}});
  }

  // For an operator that needs all of its input in one order, and keeps that order.
  Step* over_sorted(Span<SortKey> order, double cost) const {
    if (is_partial() || !order_satisfies(group, order, required.order)) return nullptr;
    return &add({0, cost}, {{required.ordered_by(order)}});
  }

  // `row_number() OVER ()` streams its input, and returns it in the order of the numbers.
  void number_rows(const Window& window) const {
    if (is_partial() || !order_satisfies(group, {{window.calls[0].column}}, required.order)) return;
    add({0, rows() * costs().cpu_tuple}, {{required.unordered()}});
  }

  void operator()(const Scan& scan) const {
    if (!required.order.empty() && !model.estimator.repays_replanning(rel)) return;
    if (is_equated_after_conversion(scan, columns_of(required.order))) return;
    const AccessPath* path = model.paths.best_path(scan, required);
    if (path == nullptr) return;
    Step& step = add(path->cost);
    step.path = path;
    step.disabled = path->disabled;
    step.parallel_safe = path->parallel_safe;
    charge(step, scan.filter, 0);
  }

  void operator()(const Generate& generate) const {
    if (!is_plain_request()) return;
    Step& step = add({0, generate.generator->cost + rows() * costs().cpu_tuple});
    for (const ScalarRef arg : generate.args) charge(step, arg, 1);
  }

  void operator()(const Values&) const {
    if (!is_plain_request()) return;
    Step& step = add({0, rows() * costs().cpu_tuple});
    for (const ScalarRef cell : rel->op->scalars) charge(step, cell, 1);
  }

  void operator()(const CteScan&) const {
    if (is_plain_request()) add({0, 2 * rows() * costs().cpu_tuple});
  }

  void operator()(const With&) const {
    if (required.distribution != Distribution::single) return;
    const double storing = model.formulas.material(model.size(rel->left(), {}), 0);
    add({storing, storing}, {{required.all_rows(), InputUse::consumed}, {required}});
  }

  void operator()(const Filter& filter) const {
    Step* step = pass_through(0, false);
    if (step == nullptr) return;
    charge(*step, filter.predicate, input_rows());
    // A test that is made once keeps the input from running at all if it fails.
    for (const ScalarRef test : conjuncts(filter.predicate)) {
      if (test->is(ScalarKind::subquery) && test->subquery_kind == SubqueryKind::exists && test->columns.empty() &&
          model.estimator.may_be_empty(test->subquery->input()))
        step->inputs[0].runs *= 1 - chance_of_surprise;
    }
  }

  void operator()(const Project& project) const {
    // Above a Sort it needs a node of its own.
    const double own_node = required.order.empty() ? 0 : rows() * costs().cpu_operator;
    if (Step* step = pass_through(own_node, true)) charge(*step, project.items, rows());
  }

  void operator()(const ProjectSet& project) const {
    if (Step* step = pass_through(rows() * costs().cpu_tuple, false)) charge(*step, project.items, input_rows());
  }

  void operator()(const Narrow&) const { pass_through(0, true); }
  void operator()(const Barrier&) const { pass_through(0, true); }

  void operator()(const Output& output) const {
    if (!is_partial()) add({}, {{required.ordered_by(output.order)}});
  }

  void operator()(const Sort& sort) const {
    if (Step* step = over_sorted(sort.order, 0)) step->inputs[0].required.bounded = required.bounded;
  }

  void operator()(const DistinctOn& distinct) const {
    over_sorted(distinct.order, input_rows() * double(distinct.keys.size()) * costs().cpu_operator);
  }

  void operator()(const Window& window) const {
    if (only_numbers_rows(window)) return number_rows(window);
    Vec<SortKey> order = window.partition;
    append(order, window.order);
    const double per_row = 4 * costs().cpu_tuple + model.key_weight(columns_of(order)) * costs().cpu_operator;
    Step* step = over_sorted(keep(order), rows() * per_row);
    if (step == nullptr) return;
    charge(*step, window.calls, rows());
    if (order.empty()) step->inputs[0] = {required.all_rows(), InputUse::consumed};
  }

  void operator()(const Limit& limit) const {
    Step* step = over_sorted(limit.order, 0);
    if (step == nullptr) return;
    const auto skipped = static_cast<double>(integer_value(limit.offset).value_or(0));
    InputUse& input = step->inputs[0];
    input.mode = InputUse::repeated;
    input.required.fraction =
        round_fraction(std::max((skipped + rows() * required.fraction) / input_rows(),
                                model.estimator.min_scan_fraction_in_order(rel->input(), limit.order)));
    input.required.bounded = limit.count != nullptr && !limit.with_ties;
    for (const ScalarRef scalar : rel->op->scalars) charge(*step, scalar, 1);
  }

  void operator()(const SetOp& set) const {
    if (set.kind != SetKind::union_all) return;
    const double merging = required.order.empty() ? 0 : 2 * costs().cpu_operator * std::log2(rel->inputs.size());
    const double setup = required.order.empty() ? 0
                                                : double(rel->inputs.size()) * 5 *
                                                      costs().cpu_tuple;  // The heap, and a sort for most arms.
    Step step{Algorithm::direct, {setup, setup + rows() * (costs().cpu_tuple / 2 + merging)}};
    step.parallel_aware = is_partial() && required.order.empty() && enabled().parallel_append;
    for (std::size_t i = 0; i < rel->inputs.size(); ++i) {
      Vec<SortKey> order = to_vec(required.order);
      for (SortKey& key : order) key.column = set.input_columns[i][index_of(set.columns, key.column)];
      InputUse arm{required};
      arm.required.order = keep(order);
      if (is_partial() && model.estimator.stats(rel->inputs[i]).workers == 0) {
        // A Parallel Append gives such an arm to one of the processes.
        if (!step.parallel_aware) return;
        arm = {required.all_rows(), InputUse::streamed, 1 / model.processes(required)};
      }
      step.inputs.push_back(arm);
    }
    out.push_back(std::move(step));
  }

  void operator()(const RecursiveUnion& op) const {
    if (!is_plain_request()) return;
    const double rounds = op.cte->rounds;
    Required round = required.all_rows();
    round.loops = round_loops(required.loops * rounds);
    add({0, rows() * costs().cpu_tuple}, {{required.all_rows()}, {round, InputUse::repeated, rounds}});
  }

  void operator()(const auto&) const { throw InternalError{"an operator has no direct implementation"}; }
};

}  // namespace

void add_direct_steps(const Costing& costing) { std::visit(DirectSteps{costing}, costing.rel->op->data); }

}  // namespace optimizer
