#include "ir/verify.h"

#include <algorithm>

#include "base/interrupt.h"
#include "ir/rewrite.h"

namespace optimizer {
namespace {

using Fault = const char*;

Fault unless(bool holds, Fault fault) { return holds ? nullptr : fault; }

Fault first_of(Span<Fault> faults) {
  const auto found = std::ranges::find_if(faults, [](Fault fault) { return fault != nullptr; });
  return found == faults.end() ? nullptr : *found;
}

// Whether each value of the column is null, or the address of a row that a scan of the table has read. `may_be_child`
// admits a scan of another table, which a rule has made for a partition.
bool is_address_in(Rel rel, ColumnId column, const Table& table, bool may_be_child) {
  check_interrupts();
  const auto is_address = [&](Rel input, ColumnId own) { return is_address_in(input, own, table, may_be_child); };
  if (const auto* scan = rel->try_as<Scan>())
    return contains(scan->attributes, Attribute{column, address_attribute}) &&
           (may_be_child || scan->table->id == table.id);
  if (const auto* set = rel->try_as<SetOp>()) {
    for (std::size_t arm = 0; arm < rel->inputs.size(); ++arm) {
      if (!is_address(rel->inputs[arm], set->input_columns[arm][index_of(set->columns, column)])) return false;
    }
    return true;
  }
  // Above a Lock, an address may be that of a version which the statement's snapshot does not see.
  if (rel->is<Lock>()) return false;
  if (rel->is_empty() || rel->is<CteScan>()) return true;
  for (const Rel input : rel->inputs) {
    if (input->columns.contains(column)) return is_address(input, column);
  }
  if (!rel->is<Project>()) return false;
  ScalarRef value = std::ranges::find(rel->as<Project>().items, column, &Item::column)->value;
  while (value->is(ScalarKind::call) && !value->function->strict) value = value->args.back();  // CASE WHEN ... THEN.
  return value->is(ScalarKind::null_value) ||
         (value->is(ScalarKind::column) && is_address(rel->input(), value->column));
}

// What each operator demands of its own fields and of its inputs.
struct OperatorCheck {
  const Builder& build;
  Rel rel;

  Fault supplied(const ColumnSet& columns, std::size_t input = 0) const {
    return unless(columns.is_subset_of(rel->inputs[input]->columns), "an operator names a column that its input lacks");
  }

  Fault boolean(ScalarRef predicate) const {
    return unless(predicate != nullptr && predicate->type->id == build.boolean(true)->type->id,
                  "a predicate is not a boolean");
  }

  Fault fresh(Span<Item> items) const {
    const ColumnSet columns = columns_of(items);
    const bool is_taken = !rel->inputs.empty() && columns.intersects(rel->input()->columns);
    return unless(columns.size() == items.size() && !is_taken, "a column is defined twice");
  }

  Fault defines(Span<Item> items) const {
    const auto fits = [&](const Item& item) { return build.type(item.column).id == item.value->type->id; };
    return first_of({fresh(items), unless(std::ranges::all_of(items, fits), "a column and its value differ in type"),
                     unless(!columns_read_by(items).intersects(columns_of(items)), "an item reads one beside it")});
  }

  Fault calls_are(ScalarKind kind, Span<Item> calls) const {
    return unless(std::ranges::all_of(calls, [&](const Item& call) { return call.value->is(kind); }),
                  "an aggregate or a window computes something that is not a call of its kind");
  }

  // Checks that a join's inputs return disjoint columns, and that none reads a later input. Only if `lateral` may one
  // read an earlier input.
  Fault separate_inputs(bool lateral) const {
    ColumnSet earlier;
    ColumnSet read;
    for (const Rel input : rel->inputs) {
      if (input->columns.intersects(earlier)) return "two inputs of a join return the same column";
      if (input->columns.intersects(read) || (!lateral && input->outer.intersects(earlier)))
        return "an input of a join reads another that does not run first";
      earlier |= input->columns;
      read |= input->outer;
    }
    return nullptr;
  }

  Fault arms(Span<ColumnId> columns, Span<Vec<ColumnId>> input_columns) const {
    if (input_columns.size() != rel->inputs.size()) return "a set operation has no column list for an input";
    for (std::size_t arm = 0; arm < input_columns.size(); ++arm) {
      const auto same_type = [&](ColumnId a, ColumnId b) { return build.type(a).id == build.type(b).id; };
      if (!std::ranges::equal(columns, input_columns[arm], same_type)) return "a set operation's arms differ in type";
      if (const Fault fault = supplied(ColumnSet(input_columns[arm]), arm)) return fault;
    }
    return unless(ColumnSet(columns).size() == columns.size(), "a column is defined twice");
  }

  // Checks row identity: the input still tells which row of each marked table it read.
  Fault identifies_rows(const Recheck& recheck) const {
    for (const RowMark& mark : recheck.marks) {
      if (const Fault fault = supplied(ColumnSet(mark.identity))) return fault;
      if (!is_address_in(rel->input(), mark.identity[0], *mark.marked->table, mark.identity.size() > 1))
        return "a locked or written row has lost its identity";
    }
    return supplied(columns_of(recheck.values));
  }

  Fault operator()(const Scan& scan) const {
    return first_of({boolean(scan.filter), defines(scan.computed),
                     unless(scan.output.is_subset_of(columns_of(scan.attributes)), "a scan returns a foreign column")});
  }
  Fault operator()(const Values& values) const {
    const auto fits = [&](const Vec<ScalarRef>& row) {
      return std::ranges::equal(values.columns, row, [&](ColumnId column, ScalarRef cell) {
        return build.type(column).id == cell->type->id;
      });
    };
    return unless(std::ranges::all_of(values.rows, fits), "a row of VALUES does not fit its columns");
  }
  Fault operator()(const With& with) const { return supplied(columns_of(with.attributes)); }
  Fault operator()(const Filter& filter) const { return boolean(filter.predicate); }
  Fault operator()(const Project& project) const {
    return first_of({defines(project.items),
                     unless(std::ranges::none_of(
                                project.items, [](const Item& item) { return item.value->has(Features::returns_set); }),
                            "a plain projection calls a function that returns a set")});
  }
  Fault operator()(const ProjectSet& project) const { return defines(project.items); }
  Fault operator()(const Narrow& narrow) const { return supplied(narrow.columns); }
  Fault operator()(const Join& join) const { return first_of({boolean(join.on), separate_inputs(/*lateral=*/false)}); }
  Fault operator()(const OneOf<Apply, IndexApply> auto& apply) const {
    return first_of({boolean(apply.on), separate_inputs(/*lateral=*/true)});
  }
  Fault operator()(const MultiJoin& join) const {
    return first_of({unless(join.members.size() == rel->inputs.size(), "a multi-join has no member for an input"),
                     boolean(join.where), separate_inputs(/*lateral=*/true)});
  }
  Fault operator()(const Aggregate& aggregate) const {
    const ColumnSet keys(aggregate.keys);
    const auto is_of_keys = [&](const ColumnSet& set) { return set.is_subset_of(keys); };
    // A partial call's column holds its state, which has a type of its own.
    return first_of(
        {supplied(keys | aggregate.carried), calls_are(ScalarKind::aggregate, aggregate.calls),
         aggregate.is_partial() ? fresh(aggregate.calls) : defines(aggregate.calls),
         unless(std::ranges::all_of(aggregate.grouping_sets, is_of_keys), "a grouping set has a stray key")});
  }
  Fault operator()(const Window& window) const {
    return first_of({supplied(columns_of(window.partition) | columns_of(window.order)), defines(window.calls),
                     calls_are(ScalarKind::window, window.calls)});
  }
  Fault operator()(const Sort& sort) const { return supplied(columns_of(sort.order)); }
  Fault operator()(const Limit& limit) const {
    return first_of({supplied(columns_of(limit.order)),
                     unless(!rel->op->reads.intersects(rel->input()->columns), "a limit depends on its own rows")});
  }
  Fault operator()(const DistinctOn& distinct) const { return supplied(distinct.keys | columns_of(distinct.order)); }
  Fault operator()(const SetOp& set) const { return arms(set.columns, set.input_columns); }
  Fault operator()(const RecursiveUnion& set) const { return arms(set.columns, set.input_columns); }
  Fault operator()(const Lock& lock) const {
    return first_of({supplied(lock.columns | columns_of(lock.order)), identifies_rows(lock.recheck)});
  }
  Fault operator()(const Modify& modify) const {
    return first_of(
        {supplied(ColumnSet(modify.arguments) | columns_of(modify.order)), identifies_rows(modify.recheck)});
  }
  Fault operator()(const Output& output) const {
    return supplied(ColumnSet(output.columns) | columns_of(output.order));
  }
  Fault operator()(const auto&) const { return nullptr; }
};

// Counts how often a tree mentions each volatile call, and each lock or write. Every call in the query text has a
// Function of its own, so a higher count after a rewrite means that a call was duplicated.
struct VolatileCalls {
  HashMap<const void*, int> counts;

  void add(Rel rel) {
    if (!rel->has(Features::is_volatile)) return;
    check_interrupts();
    if (const Recheck* recheck = recheck_of(rel); recheck != nullptr && !recheck->marks.empty())
      ++counts[recheck->marks[0].marked];
    for (const ScalarRef scalar : rel->op->scalars) add(scalar);
    for (const Rel input : rel->inputs) add(input);
  }
  void add(ScalarRef scalar) {
    if (!scalar->has(Features::is_volatile)) return;
    check_interrupts();
    if (scalar->function != nullptr && scalar->function->features.has(Features::is_volatile))
      ++counts[scalar->function];
    if (scalar->subquery != nullptr) add(scalar->subquery);
    for (const ScalarRef arg : scalar->args) add(arg);
  }
};

bool repeats_volatile_call(Rel before, Rel after) {
  VolatileCalls allowed;
  VolatileCalls found;
  allowed.add(before);
  found.add(after);
  return std::ranges::any_of(found.counts,
                             [&](const auto& call) { return call.second > std::max(1, allowed.counts[call.first]); });
}

bool needs_another_cte(Rel before, Rel after) {
  const Vec<const Cte*> in_scope = needed_ctes(before);
  return std::ranges::any_of(needed_ctes(after), [&](const Cte* cte) { return !contains(in_scope, cte); });
}

}  // namespace

const char* TreeChecker::fault_in(Rel tree) {
  if (std::exchange(seen_[tree], true)) return nullptr;
  check_interrupts();
  for (const Rel input : tree->inputs) {
    if (const Fault fault = fault_in(input)) return fault;
  }
  for (const ScalarRef scalar : tree->op->scalars) {
    if (const Fault fault = fault_in(scalar, tree->is<Aggregate>() || tree->is<Window>())) return fault;
  }
  return std::visit(OperatorCheck{build_, tree}, tree->op->data);
}

const char* TreeChecker::fault_in(ScalarRef scalar, bool may_be_aggregate) {
  if (!may_be_aggregate && (scalar->is(ScalarKind::aggregate) || scalar->is(ScalarKind::window)))
    return "an aggregate or a window call is outside its operator";
  if (std::exchange(seen_[scalar], true)) return nullptr;
  check_interrupts();
  for (const ScalarRef arg : scalar->args) {
    if (const Fault fault = fault_in(arg, /*may_be_aggregate=*/false)) return fault;
  }
  if (scalar->subquery == nullptr) return nullptr;
  return scalar->subquery->is<Output>() ? fault_in(scalar->subquery) : "a subquery has no Output";
}

const char* TreeChecker::fault_in_rewrite(Rel before, Rel after) {
  return first_of({fault_in(after), unless(before->columns.is_subset_of(after->columns), "the result lacks a column"),
                   unless(after->outer.is_subset_of(before->outer), "the result reads a column that nothing supplies"),
                   unless(!needs_another_cte(before, after), "the result reads a CTE outside its WITH"),
                   unless(!repeats_volatile_call(before, after), "the result repeats a volatile call")});
}

}  // namespace optimizer
