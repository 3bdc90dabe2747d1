// The members of Scope (scope.h) that translate FROM: joins, and each kind of range-table entry.
#include "pg/access/generator.h"
#include "pg/catalog/table.h"
#include "pg/support/only_source.h"
#include "pg/translate/checked_blocks.h"
#include "pg/translate/scope.h"

extern "C" {
#include "funcapi.h"
#include "parser/parse_coerce.h"
#include "parser/parse_relation.h"
}

namespace pg {
namespace {

const char* column_name(const RangeTblEntry* entry, int attribute) {
  if (attribute > 0 && attribute <= list_length(entry->eref->colnames))
    return strVal(list_nth(entry->eref->colnames, attribute - 1));
  return attribute == 0 ? "*"
                        : get_rte_attribute_name(const_cast<RangeTblEntry*>(entry), static_cast<AttrNumber>(attribute));
}

// Builds the RowExpr for a whole-row reference to a subquery or a join. A null pointer in `fields` is a dropped column.
Node* make_row(const RangeTblEntry* entry, const Var* var, List* fields) {
  RowExpr* row = makeNode(RowExpr);
  row->row_typeid = var->vartype;
  row->row_format = COERCE_IMPLICIT_CAST;
  row->location = -1;
  int position = 0;
  for (Node* field : each<Node>(fields)) {
    void* name = list_nth(entry->eref->colnames, position++);
    if (field == nullptr) continue;
    row->args = lappend(row->args, field);
    if (var->vartype == RECORDOID) row->colnames = lappend(row->colnames, name);
  }
  return as_node(row);
}

// Puts a barrier above a join that keeps it from being reordered. Users ask for the written join order by setting
// `join_collapse_limit` or `from_collapse_limit` to 1.
Rel with_order_fixed(ir::Builder& build, Rel join) {
  return build.node(ir::Barrier{.for_security = false, .only_fixes_order = true}, {join});
}

// The value of a function in FROM that has been folded to one constant of a scalar type. Null for any other.
Node* constant_result(const RangeTblEntry* entry) {
  const auto* function = nth<RangeTblFunction>(entry->functions, 0);
  const bool is_one_value = list_length(entry->functions) == 1 && !entry->funcordinality &&
                            IsA(function->funcexpr, Const) && function->funccolnames == NIL &&
                            get_expr_result_type(function->funcexpr, nullptr, nullptr) == TYPEFUNC_SCALAR;
  return is_one_value ? function->funcexpr : nullptr;
}

constexpr double table_function_rows = 100;  // The stock planner's estimate for XMLTABLE and JSON_TABLE.

}  // namespace

Rel Scope::from_item(Node* item) {
  ir::check_interrupts();
  if (IsA(item, RangeTblRef)) return range_entry(as<RangeTblRef>(item)->rtindex);
  if (IsA(item, JoinExpr)) return join(as<JoinExpr>(item));
  Rel rel = nullptr;
  const List* items = as<FromExpr>(item)->fromlist;
  for (Node* child : each<Node>(items)) {
    const bool has_rows_before = rel != nullptr;
    const Rel next = from_item(child);
    if (has_rows_before) note_join(next);
    rel = rel == nullptr ? next : build_.join(ir::JoinKind::inner, build_.boolean(true), rel, next);
  }
  has_sequence_ |= rel == nullptr;
  if (rel == nullptr) rel = build_.one_row();
  const bool joins = list_length(items) > 1 || (items != NIL && IsA(linitial(items), JoinExpr));
  if (from_collapse_limit == 1 && parent_ != nullptr && joins) rel = with_order_fixed(build_, rel);
  note_joined_subqueries(as<FromExpr>(item)->quals);
  return where(condition(as<FromExpr>(item)->quals), rel);
}

Rel Scope::join(JoinExpr* join) {
  Rel left = from_item(join->larg);
  const Rel right = from_item(join->rarg);
  note_join(right);
  // Of an outer join's subqueries, only those on its nullable side become joins. Only a MERGE has a marked table there.
  const bool is_merge = write_ != nullptr && join == write_->merge_join;
  if (join->jointype == JOIN_INNER) note_joined_subqueries(join->quals);
  if (is_merge && join->jointype == JOIN_RIGHT) note_joined_subqueries(join->quals, query_->resultRelation);
  ScalarRef on = condition(join->quals);
  if (is_merge) {
    if (join->jointype == JOIN_INNER) {
      on = build_.all_of({on, merge_filter(build_.boolean(false), left->columns | right->columns)});
    } else {
      left = build_.filter(merge_filter(with_source_constants(on, right), left->columns), left);
    }
  }
  Rel rel = nullptr;
  switch (join->jointype) {
    // An inner join's condition becomes a filter above a cross join, where rules can turn its subqueries into joins.
    case JOIN_INNER:
      rel = build_.filter(on, build_.join(ir::JoinKind::inner, build_.boolean(true), left, right));
      break;
    case JOIN_LEFT: rel = build_.join(ir::JoinKind::left, on, left, right); break;
    case JOIN_RIGHT: rel = build_.join(ir::JoinKind::left, on, right, left); break;
    case JOIN_FULL: rel = build_.join(ir::JoinKind::full, on, left, right); break;
    default: throw Unsupported{Reason::unknown_construct};
  }

  if (join_collapse_limit == 1) rel = with_order_fixed(build_, rel);

  // Compute the join's own columns, such as those of USING, directly above it, so that an outer join further up can set
  // them to null.
  const RangeTblEntry* joined = entry(join->rtindex);
  Vec<ir::Item> items;
  for (const Var* var : each<Var>(source(join->rtindex).mentions)) {
    Node* value = var->varattno == 0 ? make_row(joined, var, joined->joinaliasvars)
                                     : nth<Node>(joined->joinaliasvars, var->varattno - 1);
    items.push_back(build_.new_item(expression(value), column_name(joined, var->varattno)));
    source(join->rtindex).columns.emplace_back(var->varattno, items.back().column);
  }
  return build_.project(std::move(items), rel);
}

Rel Scope::range_entry(int index) {
  source_order_.clear();
  has_sequence_ = entry(index)->rtekind != RTE_RELATION;  // Translating a subquery or a CTE replaces this default.
  switch (entry(index)->rtekind) {
    case RTE_RELATION: return table(index);
    case RTE_SUBQUERY: return subquery(index, entry(index)->subquery, this);
    case RTE_CTE: return cte_reference(index);
    case RTE_VALUES: return values(index);
    case RTE_FUNCTION:
    case RTE_TABLEFUNC:
    case RTE_NAMEDTUPLESTORE: return generator(index);
    case RTE_RESULT: return build_.one_row();
    default: throw Unsupported{Reason::unknown_construct};
  }
}

Vec<ir::Attribute> Scope::new_attributes(int index) {
  const RangeTblEntry* item = entry(index);
  Vec<const Var*> vars;
  for (const Var* var : each<Var>(source(index).mentions)) vars.push_back(var);
  std::ranges::sort(vars, {}, &Var::varattno);
  Vec<ir::Attribute> attributes;
  for (const Var* var : vars) {
    const int width =
        item->rtekind == RTE_RELATION && var->varattno > 0 ? get_attavgwidth(item->relid, var->varattno) : 0;
    const ir::Column column{statement_.catalog.type_of(as_node(var)), column_name(item, var->varattno),
                            item->eref->aliasname, width};
    attributes.push_back({build_.new_column(column), var->varattno});
    source(index).columns.emplace_back(var->varattno, attributes.back().column);
  }
  return attributes;
}

// Returns the type of a column of a VALUES or CTE entry, which lists its column types itself. `position` counts from
// zero.
const ir::Type* Scope::listed_type(const RangeTblEntry* item, int position) const {
  return statement_.catalog.type(list_nth_oid(item->coltypes, position), list_nth_int(item->coltypmods, position),
                                 list_nth_oid(item->colcollations, position));
}

Rel Scope::table(int index) {
  ServerTable* table = make_table(statement_, query_, index);
  add_policy_blocks(statement_, table->entry->securityQuals);
  table->in_union = parent_ != nullptr && parent_->query_->setOperations != nullptr;
  // Replace each virtual generated column with its expression over the stored columns. It goes in a projection above
  // the scan, so that it is computed only for the rows that need it.
  Vec<std::pair<const Var*, Node*>> generated;
  List*& mentions = source(index).mentions;
  for (Var* var : each<Var>(std::exchange(mentions, NIL))) {
    Node* definition = table->virtual_column(var->varattno, index);
    if (definition != nullptr) generated.emplace_back(var, definition);
    for (Var* stored : each<Var>(definition != nullptr ? pull_var_clause(definition, 0) : list_make1(var))) {
      if (!ir::contains(wanted_from(index), stored->varattno)) mentions = lappend(mentions, stored);
    }
  }
  Vec<ir::Attribute> attributes = new_attributes(index);
  const ColumnSet output = ir::columns_of(attributes);
  Vec<ir::Item> items;
  for (const auto& [var, definition] : generated) {
    const ir::Column column{statement_.catalog.type_of(as_node(var)), column_name(entry(index), var->varattno),
                            table->alias};
    items.push_back(
        {build_.new_column(column), folded_expression(eval_const_expressions(statement_.root, definition))});
    source(index).columns.emplace_back(var->varattno, items.back().column);
  }
  const Rel rows = build_.project(
      std::move(items), build_.node(ir::Scan{table, std::move(attributes), output, sample(entry(index)->tablesample)}));
  note_table(index, table, rows);
  return rows;
}

// Represents TABLESAMPLE as a condition of the scan, so that rewrites see any outer columns among its arguments.
// TableAccess takes it out of the filter again when it plans the scan.
ScalarRef Scope::sample(TableSampleClause* clause) {
  if (clause == nullptr) return build_.boolean(true);
  List* arguments = NIL;
  const ir::Function properties{.type = statement_.catalog.boolean_type(), .features = {Features::is_mutable}};
  const auto* function = ir::make<ServerFunction>(properties, cut_children(as_node(clause), &arguments));
  Vec<ScalarRef> args;
  for (Node* argument : each<Node>(arguments)) args.push_back(expression(argument));
  return build_.call(function, args);
}

Rel Scope::values(int index) {
  const RangeTblEntry* item = entry(index);
  ir::Values values;
  for (const List* row : each<List>(item->values_lists)) {
    Vec<ScalarRef>& cells = values.rows.emplace_back();
    for (Node* cell : each<Node>(row)) cells.push_back(expression(cell));
  }
  Block block;
  Vec<ir::Item> items;
  for (int i = 0; i < list_length(item->coltypes); ++i) {
    const ir::Type* type = listed_type(item, i);
    values.columns.push_back(build_.new_column({type, column_name(item, i + 1), item->eref->aliasname}));
    block.outputs.emplace_back(values.columns.back());
    items.push_back({values.columns.back(), values.rows[0][i]});
  }
  block.rel =
      values.rows.size() == 1 ? build_.project(std::move(items), build_.one_row()) : build_.node(std::move(values));
  return bind_outputs(index, std::move(block));
}

Rel Scope::generator(int index) {
  RangeTblEntry* item = flat_copy(entry(index));
  auto* generator = ir::make<ServerGenerator>(ir::Generator{item->eref->aliasname}, item);
  List* arguments = NIL;
  if (item->rtekind == RTE_FUNCTION) {
    item->functions = as<List>(fold(as_node(item->functions)));
    if (Node* value = constant_result(item); value != nullptr && !ir::contains(wanted_from(index), 0)) {
      const ir::Item result = build_.new_item(folded_expression(value), column_name(item, 1));
      return bind_outputs(index, {build_.project({result}, build_.one_row()), {result.column}});
    }
    Query* body = statement_.translates_folded ? nullptr : inline_set_returning_function(statement_.root, item);
    if (body != nullptr) return subquery(index, body, this);
    generator->shell = cut_children(as_node(item->functions), &arguments);
    if (item->funcordinality) generator->ordinality = list_length(item->eref->colnames);
  } else if (item->rtekind == RTE_TABLEFUNC) {
    generator->shell = cut_children(fold(as_node(item->tablefunc)), &arguments);
    generator->rows = table_function_rows;
    generator->features.add(Features::leader_only | Features::fallible);
  } else {
    generator->rows = item->enrtuples >= 0 ? item->enrtuples : 10 * table_function_rows;
    generator->features.add(Features::leader_only);
  }
  ir::Generate generate{generator, new_attributes(index)};
  for (Node* argument : each<Node>(arguments)) {
    const ScalarRef value = generate.args.emplace_back(folded_expression(argument));
    if (value->function != nullptr) generator->rows = std::max(generator->rows, value->function->rows);
  }
  return build_.node(std::move(generate));
}

Wanted Scope::wanted_from(int index) const {
  Wanted wanted;
  for (const Var* var : each<Var>(sources_[index - 1].mentions)) wanted.push_back(var->varattno);
  return wanted;
}

Rel Scope::subquery(int index, Query* query, Scope* parent) {
  Scope inner(statement_, query, parent);
  inner.is_joined_ =
      only_source(query_) == nullptr || (is_joined_ && passes_rows_on() && query_->limitCount == nullptr);
  Block block = translate_within(inner, /*may_merge=*/!entry(index)->security_barrier, wanted_from(index));
  if (!block.order.empty()) block.rel = build_.node(ir::Sort{block.order}, {block.rel});
  if (entry(index)->lateral && block.rel->has(Features::is_volatile)) block.rel = keep_lateral(block.rel, query);
  if (entry(index)->security_barrier) block.rel = build_.node(ir::Barrier{}, {block.rel});
  source_order_ = block.order;
  has_sequence_ = block.is_sequence;
  return bind_outputs(index, std::move(block));
}

ColumnId Scope::as_type(ColumnId column, Oid type, Oid collation, Vec<ir::Item>& casts) {
  if (build_.type(column).id == type && build_.type(column).collation == collation) return column;
  Node* value = coerce_to_common_type(nullptr, statement_.catalog.stand_in(build_.column(column)), type,
                                      "UNION/INTERSECT/EXCEPT");
  value = applyRelabelType(value, type, exprTypmod(value), collation, COERCE_IMPLICIT_CAST, -1, false);
  return casts
      .emplace_back(build_.new_item(statement_.catalog.to_scalar(build_, fold(value)), build_.info(column).name))
      .column;
}

// Makes the outputs of a translated block available as the columns of the range-table entry `index`.
Rel Scope::bind_outputs(int index, Block block) {
  Vec<ir::Item> casts;
  for (const Var* var : each<Var>(source(index).mentions)) {
    if (var->varattno != 0) {
      // Constant folding may have changed the output's collation, so restore the one that the referring Var has.
      const ColumnId column = block.outputs.at(var->varattno - 1).value();
      source(index).columns.emplace_back(var->varattno, as_type(column, build_.type(column).id, var->varcollid, casts));
      continue;
    }
    List* fields = NIL;
    for (const ColumnId column : block.columns())
      fields = lappend(fields, statement_.catalog.stand_in(build_.column(column)));
    // If a view has gained columns since this query was stored, its block has more outputs than the entry has names.
    fields = list_truncate(fields, list_length(entry(index)->eref->colnames));
    const ir::Item row = build_.new_item(statement_.catalog.to_scalar(build_, make_row(entry(index), var, fields)),
                                         entry(index)->eref->aliasname);
    block.rel = build_.project({row}, block.rel);
    source(index).columns.emplace_back(0, row.column);
  }
  return build_.project(std::move(casts), block.rel);
}

}  // namespace pg
