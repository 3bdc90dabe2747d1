// Derives each operator's logical properties from those of its inputs.
#include <algorithm>

#include "base/interrupt.h"
#include "ir/predicate.h"
#include "ir/properties.h"

namespace optimizer {
namespace {

// The most keys that a join keeps. Further keys seldom prove anything, and their number would grow with each join.
constexpr std::size_t max_keys = 8;

// Multiplies two bounds on row counts. Zero times infinity is zero.
double times(double a, double b) { return a == 0 || b == 0 ? 0 : a * b; }

// Adds the properties that follow if every row has passed `predicate`. `own` are the relation's columns, as opposed to
// outer columns, which are constant.
void assume(Properties& properties, ScalarRef predicate, const ColumnSet& own) {
  for (const ScalarRef conjunct : conjuncts(predicate)) {
    properties.min_rows = 0;
    if (conjunct->is(ScalarKind::false_value)) properties.max_rows = 0;
    for (const ColumnId column : (conjunct->columns & own) - properties.not_null) {
      if (rejects_nulls(conjunct, {column})) properties.not_null.add(column);
    }
    if (const auto restriction = restriction_on(conjunct, own)) {
      if (restriction->comparison == Comparison::equal) properties.constant.add(restriction->column);
    } else if (const auto equality = column_equality(conjunct); equality && conjunct->columns.is_subset_of(own)) {
      add_equivalence(properties.equivalent, {equality->left, equality->right});
    }
  }
  for (const ColumnSet& members : properties.equivalent) {
    if (members.intersects(properties.constant)) properties.constant |= members;
    if (members.intersects(properties.not_null)) properties.not_null |= members;
  }
  if (!properties.constant.empty() && properties.is_key({})) properties.max_rows = std::min(properties.max_rows, 1.0);
}

// What remains true of an input when a join adds rows in which all its columns are null.
Properties null_extended(Properties properties) {
  std::erase_if(properties.dependencies, [&](const Dependency& d) { return !d.from.intersects(properties.not_null); });
  properties.not_null = properties.constant = {};
  return properties;
}

void add_keys(Properties& properties, Span<Key> keys) {
  for (const Key& key : keys) {
    if (properties.keys.size() < max_keys) properties.keys.push_back(key);
  }
}

// Whether the node returns the same rows each time that it runs. Only then may its rows give rise to a functional
// dependency, because an Apply keeps the dependencies of its right input across executions.
bool is_same_each_run(const Node& node) {
  return node.outer.empty() && !node.has(Features::is_volatile | Features::unrepeatable | Features::reads_cte);
}

// The left columns whose values alone decide which right rows match. Empty if the match depends on anything else, or if
// a left column is used other than in an equality of two columns.
ColumnSet deciding_columns(ScalarRef on, const ColumnSet& left, const ColumnSet& right) {
  if (on->has(Features::is_volatile | Features::has_subquery) || !on->columns.is_subset_of(left | right)) return {};
  const auto is_plain = [&](ScalarRef c) { return !c->columns.intersects(left) || column_equality(c); };
  return std::ranges::all_of(conjuncts(on), is_plain) ? on->columns & left : ColumnSet{};
}

// The properties of a join. `lateral` says that the right input reads columns of the left.
Properties join_properties(const Properties& left, const ColumnSet& left_columns, Rel right_input, JoinMember join,
                           bool lateral) {
  const ColumnSet own = left_columns | right_input->columns;
  if (!returns_right(join.kind)) {
    Properties properties = left;
    properties.min_rows = 0;
    if (join.kind == JoinKind::anti) return properties;
    for (const ColumnId column : join.on->columns& left_columns) {
      if (rejects_nulls(join.on, {column})) properties.not_null.add(column);
    }
    return properties;
  }

  const Properties& right = right_input->properties();
  const Properties kept_right = join.kind == JoinKind::inner ? right : null_extended(right);
  Properties properties = join.kind == JoinKind::full ? null_extended(left) : left;
  properties.not_null |= kept_right.not_null;
  if (!lateral) properties.constant |= kept_right.constant;
  append(properties.equivalent, kept_right.equivalent);
  append(properties.dependencies, kept_right.dependencies);
  properties.keys.clear();
  if (join.kind == JoinKind::full) {
    properties.min_rows = std::max(left.min_rows, right.min_rows);
    properties.max_rows = times(left.max_rows + 1, right.max_rows + 1);
    return properties;
  }

  const bool keeps_left_keys = matches_at_most_once(right_input, join.on);
  const bool keeps_right_keys =
      join.kind == JoinKind::inner && !lateral && left.has_one_match(equated_columns(join.on, left_columns));
  if (keeps_left_keys && join.kind == JoinKind::left && is_same_each_run(*right_input)) {
    const ColumnSet deciding = deciding_columns(join.on, left_columns, right_input->columns);
    if (!deciding.empty()) properties.dependencies.push_back({deciding, right_input->columns});
  }
  if (keeps_left_keys) add_keys(properties, left.keys);
  if (keeps_right_keys) add_keys(properties, right.keys);
  if (properties.keys.empty() && !left.keys.empty() && !right.keys.empty()) {
    const Key& a = left.keys[0];
    const Key& b = right.keys[0];
    properties.keys.push_back({a.columns | b.columns, a.nulls_repeat || b.nulls_repeat});
  }
  const double matches = keeps_left_keys ? std::min(1.0, right.max_rows) : right.max_rows;
  properties.max_rows = times(left.max_rows, join.kind == JoinKind::left ? std::max(1.0, matches) : matches);
  if (join.kind == JoinKind::inner) {
    properties.min_rows = std::min(left.min_rows, right.min_rows);
    assume(properties, join.on, own);
  }
  return properties;
}

// Adds the properties of a projection's computed columns. `own` are the columns of its input.
void add_items(Properties& properties, Span<Item> items, const ColumnSet& own) {
  for (const auto& [column, value] : items) {
    if (is_never_null(value, properties.not_null)) properties.not_null.add(column);
    if (!value->columns.intersects(own) && !value->has(Features::is_volatile)) properties.constant.add(column);
    // A value that is computed only from dependent columns is dependent too.
    for (Dependency& dependency : properties.dependencies) {
      if (!value->has(Features::is_volatile | Features::has_subplan) && value->columns.is_subset_of(dependency.to))
        dependency.to.add(column);
    }
    if (value->is(ScalarKind::column) && own.contains(value->column)) {
      add_equivalence(properties.equivalent, {column, value->column});
    }
  }
}

// Whether the filter at the top of `rel` equates the expression with a value that is the same for all its rows.
bool is_equated_with_constant(Rel rel, ScalarRef value) {
  const auto* scan = rel->try_as<Scan>();
  if ((scan == nullptr && !rel->is<Filter>()) || value->has(Features::is_volatile)) return false;
  return std::ranges::any_of(
      conjuncts(scan != nullptr ? scan->filter : rel->as<Filter>().predicate), [&](ScalarRef test) {
        if (!test->is(ScalarKind::comparison) || !contains(test->args, value) || test->has(Features::is_volatile))
          return false;
        return test->args[test->args[0] == value ? 1 : 0]->columns.empty() && has_merge_order(test) &&
               test->function->merge_operator == 0;
      });
}

struct Derive {
  const Node& node;

  Properties input() const { return node.input()->properties(); }

  Properties operator()(const Scan& scan) const {
    Properties properties;
    const ColumnSet own = columns_of(scan.attributes);
    for (const Attribute& attribute : scan.attributes) {
      if (contains(scan.table->not_null, attribute.number)) properties.not_null.add(attribute.column);
    }
    for (const Vec<int>& numbers : scan.table->unique_keys) {
      ColumnSet key;
      for (const Attribute& attribute : scan.attributes) {
        if (contains(numbers, attribute.number)) key.add(attribute.column);
      }
      if (key.size() == numbers.size()) properties.keys.push_back({.columns = key, .nulls_repeat = true});
    }
    assume(properties, scan.filter, own);
    for (Key& key : properties.keys) {
      key.nulls_repeat = !key.columns.is_subset_of(properties.not_null);
      if (!key.nulls_repeat) properties.dependencies.push_back({key.columns, own});
    }
    return properties;
  }

  Properties operator()(const Values& values) const {
    Properties properties;
    properties.max_rows = static_cast<double>(values.rows.size());
    properties.min_rows = std::min(properties.max_rows, 1.0);
    for (std::size_t i = 0; i < values.columns.size(); ++i) {
      const auto has_value = [&](const Vec<ScalarRef>& row) { return is_never_null(row[i], {}); };
      if (std::ranges::all_of(values.rows, has_value)) properties.not_null.add(values.columns[i]);
    }
    return properties;
  }

  Properties operator()(const With&) const { return node.right()->properties(); }

  Properties operator()(const Filter& filter) const {
    Properties properties = input();
    assume(properties, filter.predicate, node.columns);
    return properties;
  }

  Properties operator()(const Project& project) const {
    Properties properties = input();
    add_items(properties, project.items, node.input()->columns);
    for (const auto& [column, value] : project.items) {
      if (value->function != nullptr && is_equated_with_constant(node.input(), value)) properties.constant.add(column);
    }
    return properties;
  }

  Properties operator()(const ProjectSet&) const {
    const Properties& below = node.input()->properties();
    return {below.not_null, below.constant, below.equivalent, {}, below.dependencies};
  }

  Properties operator()(const Join& join) const {
    return join_properties(node.left()->properties(), node.left()->columns, node.right(), {join.kind, join.on},
                           /*lateral=*/false);
  }

  Properties operator()(const OneOf<Apply, IndexApply> auto& apply) const {
    return join_properties(node.left()->properties(), node.left()->columns, node.right(), {apply.kind, apply.on},
                           /*lateral=*/true);
  }

  Properties operator()(const MultiJoin& join) const {
    Properties properties = input();
    ColumnSet joined = node.input()->columns;
    for (std::size_t i = 1; i < node.inputs.size(); ++i) {
      const Rel next = node.inputs[i];
      properties = join_properties(properties, joined, next, join.members[i], next->outer.intersects(joined));
      joined |= next->columns;
    }
    assume(properties, join.where, node.columns);
    // Now that all the equalities are known, a key of one input may turn out to be a key of the whole join.
    constexpr std::size_t most_inputs = 32;  // The test takes cubic time.
    if (node.inputs.size() <= most_inputs &&
        std::ranges::none_of(node.inputs, [&](Rel input) { return input->outer.intersects(joined); })) {
      for (std::size_t i = 0; i < node.inputs.size(); ++i) {
        if (join.members[i].kind == JoinKind::inner) add_keys(properties, surviving_keys(join, i, properties));
      }
    }
    return properties;
  }

  // The keys of input `index` that are keys of the whole join, because they determine one row of every other input.
  Vec<Key> surviving_keys(const MultiJoin& join, std::size_t index, const Properties& joined) const {
    Vec<Key> keys;
    for (const Key& key : node.inputs[index]->properties().keys) {
      if (key.nulls_repeat) continue;
      const ColumnSet known = joined.closure(key.columns);
      bool survives = true;
      for (std::size_t i = 0; survives && i < node.inputs.size(); ++i) {
        const Rel other = node.inputs[i];
        if (i == index || !returns_right(join.members[i].kind)) continue;
        survives = join.members[i].kind == JoinKind::inner ? other->properties().is_key(known & other->columns)
                                                           : matches_at_most_once(other, join.members[i].on);
      }
      if (survives) keys.push_back(key);
    }
    return keys;
  }

  Properties operator()(const Aggregate& aggregate) const {
    if (!aggregate.grouping_sets.empty()) return {};
    const Properties& below = node.input()->properties();
    Properties properties{below.not_null, below.constant, below.equivalent, {}, below.dependencies};
    if (aggregate.is_partial()) return properties;
    const ColumnSet keys(aggregate.keys);
    if (keys.empty()) {
      properties = {.min_rows = 1, .max_rows = 1};
    } else {
      properties.keys.push_back({keys});
      if (!aggregate.calls.empty() && is_same_each_run(node)) properties.dependencies.push_back({keys, node.columns});
      properties.min_rows = below.min_rows;
      properties.max_rows = std::min(below.max_rows, keys.is_subset_of(below.constant) ? 1.0 : below.max_rows);
    }
    for (const Item& call : aggregate.calls) {
      if (is_never_null(call.value, {})) properties.not_null.add(call.column);
    }
    return properties;
  }

  Properties operator()(const Window& window) const {
    Properties properties = input();
    for (const Item& call : window.calls) {
      if (is_never_null(call.value, {})) properties.not_null.add(call.column);
    }
    return properties;
  }

  Properties operator()(const Limit& limit) const {
    Properties properties = input();
    properties.min_rows = 0;
    const auto count = integer_value(limit.count);
    if (count && *count >= 0 && !limit.with_ties) properties.max_rows = std::min(properties.max_rows, double(*count));
    return properties;
  }

  Properties operator()(const DistinctOn& distinct) const {
    Properties properties = input();
    properties.keys.push_back({distinct.keys});
    return properties;
  }

  Properties operator()(const SetOp& set) const {
    Properties properties;
    if (set.kind == SetKind::intersect || set.kind == SetKind::except) properties.keys.push_back({node.columns});
    for (std::size_t i = 0; i < set.columns.size(); ++i) {
      bool not_null = true;
      for (std::size_t k = 0; not_null && k < node.inputs.size(); ++k) {
        not_null = node.inputs[k]->properties().not_null.contains(set.input_columns[k][i]);
      }
      if (not_null) properties.not_null.add(set.columns[i]);
    }
    return properties;
  }

  Properties operator()(const Generate& generate) const {
    Properties properties;
    if (generate.filter != nullptr) assume(properties, generate.filter, node.columns);
    return properties;
  }

  // A recheck may change any value of a locked row.
  Properties operator()(const Lock&) const { return {.max_rows = node.input()->properties().max_rows}; }

  Properties operator()(const OneOf<CteScan, RecursiveUnion, Modify> auto&) const { return {}; }
  Properties operator()(const Narrow&) const { return input(); }
  Properties operator()(const Sort&) const { return input(); }
  Properties operator()(const Barrier&) const { return input(); }
  Properties operator()(const Output&) const { return input(); }
};

}  // namespace

const Properties& Node::properties() const {
  if (known_properties == nullptr) {
    check_interrupts();
    known_properties = make<Properties>(std::visit(Derive{*this}, op->data));
  }
  return *known_properties;
}

}  // namespace optimizer
