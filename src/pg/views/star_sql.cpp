#include "pg/views/star_sql.h"

#include "pg/access/table_access.h"
#include "pg/catalog/table.h"
#include "pg/support/parse.h"
#include "pg/support/rights.h"
#include "pg/translate/translate.h"
#include "pg/views/definition.h"
#include "pg/views/sources.h"
#include "views/matcher.h"

extern "C" {
#include "access/table.h"
#include "lib/stringinfo.h"
#include "utils/builtins.h"
#include "utils/rel.h"
#include "utils/ruleutils.h"
}

namespace pg {
namespace {

[[noreturn]] void reject(const char* reason) {
  ereport(ERROR,
          (errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("the query is not a star: %s", reason),
           errhint("Write SELECT 1 FROM fact JOIN dimension ON ..., with each dimension joined by a unique key.")));
}

bool only_joins_tables(const Query* query) {
  for (const RangeTblEntry* entry : each<RangeTblEntry>(query->rtable)) {
    if (entry->rtekind != RTE_RELATION && entry->rtekind != RTE_JOIN) return false;
  }
  return query->rtable != NIL && !query->hasAggs && !query->hasWindowFuncs && !query->hasTargetSRFs &&
         !query->hasSubLinks && query->groupClause == NIL && query->groupingSets == NIL &&
         query->havingQual == nullptr && query->distinctClause == NIL && query->sortClause == NIL &&
         query->limitCount == nullptr && query->limitOffset == nullptr && query->rowMarks == NIL;
}

List* all_stored_columns(const Query* query) {
  List* targets = NIL;
  for (int index = 1; index <= list_length(query->rtable); ++index) {
    const RangeTblEntry* entry = rt_fetch(index, query->rtable);
    if (entry->rtekind != RTE_RELATION) continue;
    Relation relation = table_open(entry->relid, NoLock);
    for (int i = 0; i < RelationGetNumberOfAttributes(relation); ++i) {
      const auto* column = TupleDescAttr(RelationGetDescr(relation), i);
      if (column->attisdropped) continue;
      Var* var = makeVar(index, column->attnum, column->atttypid, column->atttypmod, column->attcollation, 0);
      targets = lappend(
          targets, makeTargetEntry(as<Expr>(var), static_cast<AttrNumber>(list_length(targets) + 1), nullptr, false));
    }
    table_close(relation, NoLock);
  }
  return targets;
}

}  // namespace

ir::views::Star parse_star(Statement& statement, const char* text) {
  Query* query = nullptr;
  without_users_functions([&] {
    query = parse_query(text);
    query->jointree = as<FromExpr>(eval_const_expressions(nullptr, as_node(query->jointree)));
  });
  if (!only_joins_tables(query)) reject("it does more than join tables");
  for (const RangeTblEntry* entry : each<RangeTblEntry>(query->rtable)) {
    if (const char* reason = entry->rtekind == RTE_RELATION ? why_untrackable(entry->relid) : nullptr) reject(reason);
  }
  if (reads_under_policy(query)) reject("a row security policy hides rows of its tables from you");
  query->targetList = all_stored_columns(query);
  const ir::Block join = ir::views::definition_block(statement.build, translate_folded(statement, query));
  if (const char* part = ir::views::unmatchable_part(join)) reject(part);
  auto star = ir::views::find_star(statement.build, join);
  if (const auto* fault = std::get_if<ir::views::NotAStar>(&star)) {
    reject(fault->unjoined != nullptr
               ? psprintf("\"%s\" is not joined by a unique key of its own", fault->unjoined->alias)
               : "it has a condition that is not an equality between columns of two tables");
  }
  return std::get<ir::views::Star>(std::move(star));
}

StarWriter::StarWriter(const ir::views::Star& star) : star_(star) {
  PlannedStmt* tables = makeNode(PlannedStmt);
  for (const ir::BlockMember& member : star) {
    RangeTblEntry* entry = flat_copy(server_table(member.scan->table).entry);
    entry->alias = makeAlias(entry->eref->aliasname, NIL);
    tables->rtable = lappend(tables->rtable, entry);
  }
  aliases_ = select_rtable_names_for_explain(tables->rtable, bms_add_range(nullptr, 1, list_length(tables->rtable)));
  context_ = deparse_context_for_plan_tree(tables, aliases_);
}

const char* StarWriter::expression(ScalarRef scalar) const {
  Node* node = ServerCatalog::to_node(scalar, [&](ScalarRef leaf) {
    for (std::size_t i = 0; i < star_.size(); ++i) {
      for (const auto& [column, number] : star_[i].scan->attributes) {
        if (column != leaf->column) continue;
        Var* var = make_table_var(number, *leaf->type);
        var->varnosyn = var->varno = static_cast<int>(i + 1);
        return as_node(var);
      }
    }
    throw ir::InternalError{"a tile reads a column outside its star"};
  });
  return deparse_expression(node, context_, true, false);
}

const char* StarWriter::table(std::size_t index) const {
  const Oid id = star_[index].scan->table->id;
  return psprintf("%s AS %s", quote_qualified_identifier(get_namespace_name(get_rel_namespace(id)), get_rel_name(id)),
                  quote_identifier(nth<char>(aliases_, static_cast<int>(index))));
}

const char* StarWriter::from_clause(const char* sampling) const {
  StringInfo sql = makeStringInfo();
  appendStringInfo(sql, "FROM %s%s", fact_table(), sampling);
  for (std::size_t i = 1; i < star_.size(); ++i)
    appendStringInfo(sql, " LEFT JOIN %s ON %s", table(i), expression(star_[i].on));
  return sql->data;
}

}  // namespace pg
