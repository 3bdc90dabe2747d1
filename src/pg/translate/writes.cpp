// The members of Scope (scope.h) that translate INSERT, UPDATE, DELETE and MERGE. The rows to write are translated as a
// SELECT (split_write.h), and get a Modify on top.
#include "ir/guards.h"
#include "ir/predicate.h"
#include "ir/properties.h"
#include "ir/rewrite.h"
#include "pg/translate/scope.h"

namespace pg {
namespace {

bool is_plain_constant(ScalarRef value) {
  return value->columns.empty() && !value->has(Features::is_volatile | Features::has_subquery | Features::fallible);
}

// The constant that a column of a MERGE's source equals in every row, by the source's select list, WHERE or VALUES.
// Null if there is none.
ScalarRef constant_of(Rel source, ColumnId column) {
  for (; source->is<ir::Project>() || source->is<ir::Filter>() || source->is<ir::Sort>(); source = source->input()) {
    for (const ScalarRef test :
         source->is<ir::Filter>() ? ir::conjuncts(source->as<ir::Filter>().predicate) : Span<ScalarRef>()) {
      const auto fixed = ir::restriction_on(test, {column});
      if (fixed && fixed->comparison == ir::Comparison::equal && is_plain_constant(fixed->value)) return fixed->value;
    }
    for (const ir::Item& item : source->is<ir::Project>() ? source->as<ir::Project>().items : Span<ir::Item>()) {
      if (item.column == column) return is_plain_constant(item.value) ? item.value : nullptr;
    }
  }
  const auto* values = source->try_as<ir::Values>();
  if (values == nullptr || !source->columns.contains(column)) return nullptr;
  const std::size_t position = ir::index_of(values->columns, column);
  const ScalarRef first = values->rows[0][position];
  const auto repeats_first = [&](const Vec<ScalarRef>& row) { return row[position] == first; };
  return is_plain_constant(first) && std::ranges::all_of(values->rows, repeats_first) ? first : nullptr;
}

}  // namespace

void Scope::begin_write() {
  if (query_->rowMarks != NIL) throw Unsupported{Reason::unknown_construct};
  write_ = ir::make<SplitWrite>(split_write(statement_, query_));
  const CmdType command = query_->commandType;
  query_ = write_->rows;
  further_mentions_ = list_make2(write_->assignments, write_->merge_conditions);
  if (command == CMD_INSERT || entry(query_->resultRelation)->relkind == RELKIND_VIEW) return;
  rechecked_ = ir::make<ir::RecheckedBlock>();
  rechecked_->is_merge = command == CMD_MERGE;
  mark_table(query_->resultRelation, nullptr);
}

// A MERGE's join condition, with each equality added that follows from a constant of its source.
ScalarRef Scope::with_source_constants(ScalarRef on, Rel source) {
  Vec<ScalarRef> tests{on};
  for (const ScalarRef test : ir::conjuncts(on)) {
    auto equality = ir::column_equality(test);
    if (equality && source->columns.contains(equality->left)) std::swap(equality->left, equality->right);
    const ScalarRef value = equality ? constant_of(source, equality->right) : nullptr;
    const ScalarRef fixed = value == nullptr ? nullptr : build_.compare(ir::Comparison::equal, equality->left, value);
    if (fixed != nullptr) tests.push_back(fixed);
  }
  return build_.all_of(tests);
}

// The condition under which a row of a MERGE's join may have an effect, as far as it reads only `columns`. `on` is that
// of an outer join, whose matched rows must all stay.
ScalarRef Scope::merge_filter(ScalarRef on, const ColumnSet& columns) {
  if (write_->merge_conditions == NIL || on->has(Features::is_volatile)) return build_.boolean(true);
  Vec<ScalarRef> cases{on};
  for (Node* test : each<Node>(write_->merge_conditions)) cases.push_back(condition(test));
  // The statement might never evaluate a constant that can fail.
  const ScalarRef filter = ir::implied_filter(build_, build_.any_of(cases), columns);
  return ir::has_fallible_constant(filter) ? build_.boolean(true) : filter;
}

// Joins the subquery of each `(a, b) = (SELECT ...)` to the rows, as if it were lateral.
Rel Scope::join_assignments(Rel rows) {
  for (const SubLink* link : each<SubLink>(write_->assignments)) {
    const Block block = Scope(statement_, as<Query>(link->subselect), this).translate({0});
    Rel source = block.rel;
    const bool is_one_row = source->properties().is_one_row();
    std::optional<ColumnId> count;
    if (source->properties().max_rows > 1) {
      const ScalarRef call = statement_.catalog.as_window(build_, build_.builtin(ir::Builtin::count_rows, {}));
      const ir::Item matches = build_.new_item(call, "matches");
      source = build_.node(ir::Window{{}, {}, statement_.catalog.frame(true), nullptr, nullptr, {matches}}, {source});
      count = matches.column;
    }
    // A subquery that may fail must see only the rows that are updated, and compute only the values that they ask for.
    const bool has_effects = source->has(Features::has_effects);
    if (has_effects || source->has(Features::fallible)) {
      rows = build_.node(ir::Barrier{.for_security = false}, {rows});
      if (!is_one_row) source = build_.node(ir::Limit{}, {source});
    }
    rows = build_.join(is_one_row && !has_effects ? ir::JoinKind::inner : ir::JoinKind::left, build_.boolean(true),
                       rows, source);
    Vec<ColumnId> read = ColumnSet(block.columns()).list();
    if (count) read.push_back(*count);
    if (rechecked_ != nullptr) rechecked_->assignments.push_back({source, read});
    // The parser numbers the Param for each column by its subquery and its position.
    int param = link->subLinkId << 16;
    for (const ColumnId column : block.columns())
      assigned_values_.emplace_back(++param, count ? ir::only_value(build_, column, *count) : build_.column(column));
  }
  return rows;
}

// Points the stub's subqueries at our CTEs, which they will find one query level up.
void Scope::share_ctes_with_stub() {
  Vec<StubCte>& shared = write_->write->ctes;
  for (const auto& [reference, depth] : stub_cte_references(write_->write->stub)) {
    const ir::Cte* cte = ancestor(reference->ctelevelsup - depth).find_cte(reference->ctename).cte;
    auto known = std::ranges::find(shared, cte, &StubCte::cte);
    const bool is_taken =
        std::ranges::any_of(shared, [&](const StubCte& other) { return strcmp(other.name, cte->name) == 0; });
    if (known == shared.end())
      known = shared.insert(known, {cte, is_taken ? psprintf("%s_%zu", cte->name, shared.size()) : reference->ctename});
    reference->ctename = known->name;
    reference->ctelevelsup = depth + 1;
  }
}

// Puts the Modify on top of the rows to write, which are the block's result so far.
Block Scope::modify(const Block& rows) {
  share_ctes_with_stub();
  const ServerWrite& write = *write_->write;
  ir::Modify modify{&write, rows.columns(), rows.order};
  if (rechecked_ != nullptr) {
    // Of a rechecked row, the executor reads the values to store and, in a MERGE, whether it still has a target row.
    ColumnSet wanted(Span<ColumnId>(modify.arguments.data(), list_length(write.values)));
    if (rechecked_->is_merge) wanted.add(rechecked_->targets.at(0).mark.identity[0]);
    modify.recheck = recheck(rows.rel, wanted);
  }
  Block block{.is_sequence = true};
  for (const TargetEntry* output : each<TargetEntry>(write.stub->returningList)) {
    const char* name = output->resname != nullptr ? output->resname : "?column?";
    modify.returning.push_back(build_.new_column({statement_.catalog.type_of(as_node(output->expr)), name}));
    block.outputs.emplace_back(modify.returning.back());
  }
  block.rel = build_.node(std::move(modify), {rows.rel});
  return block;
}

}  // namespace pg
