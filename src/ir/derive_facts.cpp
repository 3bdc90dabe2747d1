// Derives each operator's Facts from those of its inputs.
#include <algorithm>

#include "base/interrupt.h"
#include "ir/facts.h"
#include "ir/predicate.h"

namespace optimizer {
namespace {

// More keys than this prove little more, and joins multiply them.
constexpr std::size_t max_keys = 8;

double times(double a, double b) { return a == 0 || b == 0 ? 0 : a * b; }

// Learns from a predicate that every row has passed. `own` are the columns that vary from row to row.
void assume(Facts& facts, ScalarRef predicate, const ColumnSet& own) {
  for (const ScalarRef conjunct : conjuncts(predicate)) {
    facts.min_rows = 0;
    if (conjunct->is(ScalarKind::false_value)) facts.max_rows = 0;
    for (const ColumnId column : (conjunct->columns & own) - facts.not_null) {
      if (rejects_nulls(conjunct, {column})) facts.not_null.add(column);
    }
    if (const auto restriction = restriction_on(conjunct, own)) {
      if (restriction->comparison == Comparison::equal) facts.constant.add(restriction->column);
    } else if (const auto equality = column_equality(conjunct); equality && conjunct->columns.is_subset_of(own)) {
      add_equivalence(facts.equivalent, {equality->left, equality->right});
    }
  }
  for (const ColumnSet& members : facts.equivalent) {
    if (members.intersects(facts.constant)) facts.constant |= members;
    if (members.intersects(facts.not_null)) facts.not_null |= members;
  }
  if (!facts.constant.empty() && facts.is_key({})) facts.max_rows = std::min(facts.max_rows, 1.0);
}

// What remains true of an input when a join adds rows in which all its columns are null.
Facts null_extended(Facts facts) {
  std::erase_if(facts.dependencies, [&](const Dependency& d) { return !d.from.intersects(facts.not_null); });
  facts.not_null = facts.constant = {};
  return facts;
}

void add_keys(Facts& facts, Span<Key> keys) {
  for (const Key& key : keys) {
    if (facts.keys.size() < max_keys) facts.keys.push_back(key);
  }
}

// Dependencies outlive one execution, so they are only drawn from rows that would be the same in the next.
bool is_same_each_run(const Node& node) {
  return node.outer.empty() && !node.has(Traits::is_volatile | Traits::unrepeatable | Traits::reads_cte);
}

// The left columns whose values alone decide which right rows match. Empty if anything else has a say.
ColumnSet deciding_columns(ScalarRef on, const ColumnSet& left, const ColumnSet& right) {
  if (on->has(Traits::is_volatile | Traits::has_subquery) || !on->columns.is_subset_of(left | right)) return {};
  const auto is_plain = [&](ScalarRef c) { return !c->columns.intersects(left) || column_equality(c); };
  return std::ranges::all_of(conjuncts(on), is_plain) ? on->columns & left : ColumnSet{};
}

Facts join_facts(const Facts& left, const ColumnSet& left_columns, Rel right_input, JoinMember join, bool lateral) {
  const ColumnSet own = left_columns | right_input->columns;
  if (!returns_right(join.kind)) {
    Facts facts = left;
    facts.min_rows = 0;
    if (join.kind == JoinKind::anti) return facts;
    for (const ColumnId column : join.on->columns& left_columns) {
      if (rejects_nulls(join.on, {column})) facts.not_null.add(column);
    }
    return facts;
  }

  const Facts& right = right_input->facts();
  const Facts kept_right = join.kind == JoinKind::inner ? right : null_extended(right);
  Facts facts = join.kind == JoinKind::full ? null_extended(left) : left;
  facts.not_null |= kept_right.not_null;
  if (!lateral) facts.constant |= kept_right.constant;
  append(facts.equivalent, kept_right.equivalent);
  append(facts.dependencies, kept_right.dependencies);
  facts.keys.clear();
  if (join.kind == JoinKind::full) {
    facts.min_rows = std::max(left.min_rows, right.min_rows);
    facts.max_rows = times(left.max_rows + 1, right.max_rows + 1);
    return facts;
  }

  const bool keeps_left_keys = matches_at_most_once(right_input, join.on);
  const bool keeps_right_keys =
      join.kind == JoinKind::inner && !lateral && left.has_one_match(equated_columns(join.on, left_columns));
  if (keeps_left_keys && join.kind == JoinKind::left && is_same_each_run(*right_input)) {
    const ColumnSet deciding = deciding_columns(join.on, left_columns, right_input->columns);
    if (!deciding.empty()) facts.dependencies.push_back({deciding, right_input->columns});
  }
  if (keeps_left_keys) add_keys(facts, left.keys);
  if (keeps_right_keys) add_keys(facts, right.keys);
  if (facts.keys.empty() && !left.keys.empty() && !right.keys.empty()) {
    const Key& a = left.keys[0];
    const Key& b = right.keys[0];
    facts.keys.push_back({a.columns | b.columns, a.nulls_repeat || b.nulls_repeat});
  }
  const double matches = keeps_left_keys ? std::min(1.0, right.max_rows) : right.max_rows;
  facts.max_rows = times(left.max_rows, join.kind == JoinKind::left ? std::max(1.0, matches) : matches);
  if (join.kind == JoinKind::inner) {
    facts.min_rows = std::min(left.min_rows, right.min_rows);
    assume(facts, join.on, own);
  }
  return facts;
}

void add_items(Facts& facts, Span<Item> items, const ColumnSet& own) {
  for (const auto& [column, value] : items) {
    if (is_never_null(value, facts.not_null)) facts.not_null.add(column);
    if (!value->columns.intersects(own) && !value->has(Traits::is_volatile)) facts.constant.add(column);
    // What is computed from one row is as much that row's as its columns are.
    for (Dependency& dependency : facts.dependencies) {
      if (!value->has(Traits::is_volatile | Traits::has_subplan) && value->columns.is_subset_of(dependency.to))
        dependency.to.add(column);
    }
    if (value->is(ScalarKind::column) && own.contains(value->column)) {
      add_equivalence(facts.equivalent, {column, value->column});
    }
  }
}

struct Derive {
  const Node& node;

  Facts input() const { return node.input()->facts(); }

  Facts operator()(const Scan& scan) const {
    Facts facts;
    const ColumnSet own = columns_of(scan.attributes);
    for (const Attribute& attribute : scan.attributes) {
      if (contains(scan.table->not_null, attribute.number)) facts.not_null.add(attribute.column);
    }
    for (const Vec<int>& numbers : scan.table->unique_keys) {
      ColumnSet key;
      for (const Attribute& attribute : scan.attributes) {
        if (contains(numbers, attribute.number)) key.add(attribute.column);
      }
      if (key.size() == numbers.size()) facts.keys.push_back({key, true});
    }
    assume(facts, scan.filter, own);
    for (Key& key : facts.keys) {
      key.nulls_repeat = !key.columns.is_subset_of(facts.not_null);
      if (!key.nulls_repeat) facts.dependencies.push_back({key.columns, own});
    }
    return facts;
  }

  Facts operator()(const Values& values) const {
    Facts facts;
    facts.max_rows = static_cast<double>(values.rows.size());
    facts.min_rows = std::min(facts.max_rows, 1.0);
    for (std::size_t i = 0; i < values.columns.size(); ++i) {
      const auto has_value = [&](const Vec<ScalarRef>& row) { return is_never_null(row[i], {}); };
      if (std::ranges::all_of(values.rows, has_value)) facts.not_null.add(values.columns[i]);
    }
    return facts;
  }

  Facts operator()(const With&) const { return node.right()->facts(); }

  Facts operator()(const Filter& filter) const {
    Facts facts = input();
    assume(facts, filter.predicate, node.columns);
    return facts;
  }

  Facts operator()(const Project& project) const {
    Facts facts = input();
    add_items(facts, project.items, node.input()->columns);
    return facts;
  }

  Facts operator()(const ProjectSet&) const {
    const Facts& below = node.input()->facts();
    return {below.not_null, below.constant, below.equivalent, {}, below.dependencies};
  }

  Facts operator()(const Join& join) const {
    return join_facts(node.left()->facts(), node.left()->columns, node.right(), {join.kind, join.on}, false);
  }

  Facts operator()(const Apply& apply) const {
    return join_facts(node.left()->facts(), node.left()->columns, node.right(), {apply.kind, apply.on}, true);
  }

  Facts operator()(const MultiJoin& join) const {
    Facts facts = input();
    ColumnSet joined = node.input()->columns;
    for (std::size_t i = 1; i < node.inputs.size(); ++i) {
      const Rel next = node.inputs[i];
      facts = join_facts(facts, joined, next, join.members[i], next->outer.intersects(joined));
      joined |= next->columns;
    }
    assume(facts, join.where, node.columns);
    // With every equality known, the first input's keys may be seen to determine all the other inputs' rows.
    constexpr std::size_t most_inputs = 32;  // It takes cubic time.
    if (node.inputs.size() <= most_inputs &&
        std::ranges::none_of(node.inputs, [&](Rel input) { return input->outer.intersects(joined); })) {
      for (std::size_t i = 0; i < node.inputs.size(); ++i) {
        if (join.members[i].kind == JoinKind::inner) add_keys(facts, surviving_keys(join, i, facts));
      }
    }
    return facts;
  }

  Vec<Key> surviving_keys(const MultiJoin& join, std::size_t index, const Facts& joined) const {
    Vec<Key> keys;
    for (const Key& key : node.inputs[index]->facts().keys) {
      if (key.nulls_repeat) continue;
      const ColumnSet known = joined.closure(key.columns);
      bool survives = true;
      for (std::size_t i = 0; survives && i < node.inputs.size(); ++i) {
        const Rel other = node.inputs[i];
        if (i == index || !returns_right(join.members[i].kind)) continue;
        survives = join.members[i].kind == JoinKind::inner ? other->facts().is_key(known & other->columns)
                                                           : matches_at_most_once(other, join.members[i].on);
      }
      if (survives) keys.push_back(key);
    }
    return keys;
  }

  Facts operator()(const Aggregate& aggregate) const {
    if (!aggregate.grouping_sets.empty()) return {};
    const Facts& below = node.input()->facts();
    Facts facts{below.not_null, below.constant, below.equivalent, {}, below.dependencies};
    if (aggregate.is_partial()) return facts;
    const ColumnSet keys(aggregate.keys);
    if (keys.empty()) {
      facts = {.min_rows = 1, .max_rows = 1};
    } else {
      facts.keys.push_back({keys});
      if (!aggregate.calls.empty() && is_same_each_run(node)) facts.dependencies.push_back({keys, node.columns});
      facts.min_rows = below.min_rows;
      facts.max_rows = std::min(below.max_rows, keys.is_subset_of(below.constant) ? 1.0 : below.max_rows);
    }
    for (const Item& call : aggregate.calls) {
      if (is_never_null(call.value, {})) facts.not_null.add(call.column);
    }
    return facts;
  }

  Facts operator()(const Window& window) const {
    Facts facts = input();
    for (const Item& call : window.calls) {
      if (is_never_null(call.value, {})) facts.not_null.add(call.column);
    }
    return facts;
  }

  Facts operator()(const Limit& limit) const {
    Facts facts = input();
    facts.min_rows = 0;
    const auto count = integer_value(limit.count);
    if (count && *count >= 0 && !limit.with_ties) facts.max_rows = std::min(facts.max_rows, double(*count));
    return facts;
  }

  Facts operator()(const DistinctOn& distinct) const {
    Facts facts = input();
    facts.keys.push_back({distinct.keys});
    return facts;
  }

  Facts operator()(const SetOp& set) const {
    Facts facts;
    if (set.kind == SetKind::intersect || set.kind == SetKind::except) facts.keys.push_back({node.columns});
    for (std::size_t i = 0; i < set.columns.size(); ++i) {
      bool not_null = true;
      for (std::size_t k = 0; not_null && k < node.inputs.size(); ++k) {
        not_null = node.inputs[k]->facts().not_null.contains(set.input_columns[k][i]);
      }
      if (not_null) facts.not_null.add(set.columns[i]);
    }
    return facts;
  }

  Facts operator()(const Generate&) const { return {}; }
  Facts operator()(const CteScan&) const { return {}; }
  Facts operator()(const RecursiveUnion&) const { return {}; }
  Facts operator()(const Narrow&) const { return input(); }
  Facts operator()(const Sort&) const { return input(); }
  Facts operator()(const Barrier&) const { return input(); }
  Facts operator()(const Output&) const { return input(); }
};

}  // namespace

const Facts& Node::facts() const {
  if (known_facts == nullptr) {
    check_interrupts();
    known_facts = make<Facts>(std::visit(Derive{*this}, op->data));
  }
  return *known_facts;
}

}  // namespace optimizer
