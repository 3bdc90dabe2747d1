#include "ir/print.h"

#include <cctype>
#include <cstdio>

#include "base/interrupt.h"
#include "ir/rewrite.h"

namespace optimizer {
namespace {

template <class Range, class Show>
String join(const Range& items, const char* separator, Show show) {
  String text;
  for (const auto& item : items) text += (text.empty() ? "" : separator) + show(item);
  return text;
}

String clause(const char* keyword, const String& text) { return text.empty() ? text : keyword + text; }

const char* name_of(JoinKind kind) {
  constexpr const char* names[] = {"inner", "left", "full", "semi", "anti"};
  return names[static_cast<int>(kind)];
}

struct Printer {
  const Builder& build;

  String show(ColumnId id) const {
    const Column& column = build.info(id);
    return column.qualifier == nullptr ? column.name : String(column.qualifier) + "." + column.name;
  }
  String show(const Item& item) const { return show(item.column) + " := " + show(item.value); }
  String show(const SortKey& key) const { return show(key.column) + (key.descending ? " desc" : ""); }
  template <class Range>
  String list(const Range& items) const {
    return join(items, ", ", [&](const auto& item) { return show(item); });
  }
  String condition(const char* keyword, ScalarRef predicate) const {
    return predicate == nullptr || predicate->is(ScalarKind::true_value) ? "" : keyword + show(predicate);
  }

  String operand(ScalarRef scalar) const {
    const bool connective = scalar->is(ScalarKind::and_of) || scalar->is(ScalarKind::or_of);
    return connective || (scalar->is(ScalarKind::call) && is_infix(scalar)) ? "(" + show(scalar) + ")" : show(scalar);
  }
  bool is_infix(ScalarRef call) const {
    return call->args.size() == 2 &&
           std::isalpha(static_cast<unsigned char>(build.catalog().describe(call->function)[0])) == 0;
  }

  String show(ScalarRef scalar) const {
    check_interrupts();
    const auto nested = [&](ScalarRef arg) { return operand(arg); };
    switch (scalar->kind) {
      case ScalarKind::column: return show(scalar->column);
      case ScalarKind::true_value: return "true";
      case ScalarKind::false_value: return "false";
      case ScalarKind::null_value: return "null";
      case ScalarKind::and_of: return join(scalar->args, " and ", nested);
      case ScalarKind::or_of: return join(scalar->args, " or ", nested);
      case ScalarKind::not_of: return "not " + operand(scalar->args[0]);
      case ScalarKind::is_null: return operand(scalar->args[0]) + " is null";
      case ScalarKind::is_not_null: return operand(scalar->args[0]) + " is not null";
      case ScalarKind::relabel: return show(scalar->args[0]);
      case ScalarKind::subquery: {
        constexpr const char* names[] = {"exists", "value", "array", "any", "all", "row"};
        return names[static_cast<int>(scalar->subquery_kind)] + ("(subquery" + clause(": ", list(scalar->args)) + ")");
      }
      default: break;
    }
    String name = build.catalog().describe(scalar->function);
    if (is_infix(scalar)) return operand(scalar->args[0]) + " " + name + " " + operand(scalar->args[1]);
    if (scalar->args.empty() && scalar->kind < ScalarKind::aggregate) return name;
    return name + (scalar->function->aggregate.distinct ? "(distinct " : "(") + list(scalar->args) + ")";
  }

  String operator()(const Scan& scan) const {
    constexpr const char* policy_uses[] = {"", " by policy keys", " when exempt"};
    const String alias = String(scan.table->name) == scan.table->alias ? "" : scan.table->alias;
    return "scan " + (scan.table->name + clause(" ", alias)) + condition(" where ", scan.filter) +
           clause(" computing ", list(scan.computed)) + policy_uses[static_cast<int>(scan.policy_use)];
  }
  String operator()(const Generate& op) const {
    return "generate " + (op.generator->name + clause(" from ", list(op.args))) + condition(" where ", op.filter);
  }
  String operator()(const Values& op) const {
    if (op.rows.empty()) return "no-rows";
    return op.columns.empty() && op.rows.size() == 1 ? "one-row" : "values " + list(op.columns);
  }
  String operator()(const CteScan& op) const {
    return String(op.recursive ? "work-table " : "cte-scan ") + op.cte->name;
  }
  String operator()(const With& op) const { return String("with ") + op.cte->name; }
  String operator()(const Filter& op) const { return "filter " + show(op.predicate); }
  String operator()(const Project& op) const { return "project " + list(op.items); }
  String operator()(const ProjectSet& op) const { return "project-set " + list(op.items); }
  String operator()(const Narrow& op) const { return "narrow" + clause(" ", list(op.columns)); }
  String operator()(const Join& op) const { return name_of(op.kind) + ("-join" + condition(" ", op.on)); }
  String operator()(const OneOf<Apply, IndexApply> auto& op) const {
    return name_of(op.kind) + ("-apply" + condition(" ", op.on));
  }
  String operator()(const MultiJoin& op) const {
    const auto member = [&](const JoinMember& m) { return name_of(m.kind) + condition(" on ", m.on); };
    return "multi-join (" + join(op.members, ", ", member) + ")" + condition(" where ", op.where);
  }
  String operator()(const Aggregate& op) const {
    const char* phase = op.is_partial() ? "partial-" : op.phase == AggregatePhase::final ? "final-" : "";
    const auto set = [&](const ColumnSet& keys) { return "(" + list(keys) + ")"; };
    return phase + ("aggregate" + clause(" ", list(op.calls))) +
           clause(" by ", op.grouping_sets.empty() ? list(op.keys) : join(op.grouping_sets, ", ", set)) +
           clause(" carrying ", list(op.carried));
  }
  String operator()(const Window& op) const {
    return "window " + list(op.calls) + clause(" partition ", list(op.partition)) + clause(" order ", list(op.order));
  }
  String operator()(const Sort& op) const { return "sort " + list(op.order); }
  String operator()(const Limit& op) const {
    return "limit" + condition(" ", op.count) + condition(" offset ", op.offset) + (op.with_ties ? " with ties" : "") +
           clause(" order ", list(op.order));
  }
  String operator()(const DistinctOn& op) const { return "distinct-on " + list(op.keys) + " order " + list(op.order); }
  String operator()(const SetOp& op) const {
    constexpr const char* names[] = {"union-all", "intersect", "intersect-all", "except", "except-all"};
    return names[static_cast<int>(op.kind)] + clause(" ", list(op.columns));
  }
  String operator()(const RecursiveUnion& op) const { return String("recursive-union ") + op.cte->name; }
  String operator()(const Barrier&) const { return "barrier"; }
  String operator()(const Recheck& recheck) const {
    return clause(" recheck ", list(recheck.conditions)) + clause(" recomputing ", list(recheck.values));
  }
  String operator()(const Lock& op) const {
    const auto alias = [](const RowMark& mark) { return String(mark.marked->table->alias); };
    return "lock " + join(op.recheck.marks, ", ", alias) + clause(" order ", list(op.order)) + (*this)(op.recheck);
  }
  String operator()(const Modify& op) const {
    return op.write->command + (" " + String(op.write->target)) + clause(" from ", list(op.arguments)) +
           clause(" order ", list(op.order)) + (*this)(op.recheck);
  }
  String operator()(const Output& op) const {
    return "output" + clause(" ", list(op.columns)) + clause(" order ", list(op.order));
  }
};

void print_tree(Rel rel, FunctionRef<std::string_view(Rel)> line, std::size_t depth, String& text) {
  check_interrupts();
  if (depth > 0) text += '\n';
  text.append(2 * depth, ' ').append(line(rel));
  visit_children(rel, [&](Rel child) { print_tree(child, line, depth + 1, text); });
}

}  // namespace

String to_text(const Builder& build, ScalarRef scalar) { return Printer{build}.show(scalar); }

String to_text(const Builder& build, Span<SortKey> order) { return Printer{build}.list(order); }

String to_text(const Builder& build, const Operator& op) { return std::visit(Printer{build}, op.data); }

void visit_children(Rel rel, FunctionRef<void(Rel)> visit) {
  for (const Rel input : rel->inputs) visit(input);
  for (const ScalarRef scalar : rel->op->scalars) visit_subqueries(scalar, [&](ScalarRef s) { visit(s->subquery); });
}

void append_tree(Rel rel, FunctionRef<std::string_view(Rel)> line, String& text) { print_tree(rel, line, 0, text); }

String to_text(const Builder& build, Rel rel) {
  String text;
  String line;
  const auto operator_text = [&](Rel node) -> std::string_view { return line = to_text(build, *node->op); };
  append_tree(rel, operator_text, text);
  return text;
}

String to_text(double number) {
  char digits[32];
  const int length = std::snprintf(digits, sizeof digits, number < 1e15 ? "%.0f" : "%.3g", number);
  return {digits, static_cast<std::size_t>(length)};
}

}  // namespace optimizer
