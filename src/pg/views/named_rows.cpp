#include "pg/views/named_rows.h"

#include "pg/access/table_access.h"
#include "pg/translate/translate.h"

extern "C" {
#include "rewrite/rewriteManip.h"
}

namespace pg {
namespace {

// `SELECT * FROM entry WHERE condition`.
Query* select_from(const ir::Builder& build, RangeTblEntry* entry, Span<ColumnId> columns, Node* condition) {
  Query* query = makeNode(Query);
  query->commandType = CMD_SELECT;
  query->rtable = list_make1(entry);
  RangeTblRef* reference = makeNode(RangeTblRef);
  reference->rtindex = 1;
  query->jointree = makeFromExpr(list_make1(reference), deep_copy(condition));
  query->hasSubLinks = checkExprHasSubLink(condition);
  for (const ColumnId column : columns) {
    const auto number = static_cast<AttrNumber>(list_length(query->targetList) + 1);
    Var* var = make_table_var(number, build.type(column));
    query->targetList = lappend(query->targetList, makeTargetEntry(as<Expr>(var), number, nullptr, false));
  }
  return query;
}

}  // namespace

NamedRows::NamedRows(const char* name, TupleDesc columns, int kilobytes)
    : name(name), columns(columns), rows(tuplestore_begin_heap(false, false, kilobytes)) {}

void NamedRows::add(Span<NullableDatum> values) const {
  auto* datums = new_array<Datum>(values.size());
  bool* nulls = new_array<bool>(values.size());
  for (std::size_t i = 0; i < values.size(); ++i)
    std::tie(datums[i], nulls[i]) = std::pair(values[i].value, values[i].isnull);
  tuplestore_putvalues(rows, columns, datums, nulls);
  pfree(datums);
  pfree(nulls);
}

void NamedRows::offer_to(QueryEnvironment* environment) const {
  auto* relation = new_array<EphemeralNamedRelationData>(1);
  *relation = {{pstrdup(name), InvalidOid, columns, ENR_NAMED_TUPLESTORE, 0}, rows};
  register_ENR(environment, relation);
}

Rel scan_named_rows(Statement& statement, const char* name, const char* alias, Span<ColumnId> columns, double rows,
                    const List* policies) {
  ir::Builder& build = statement.build;
  RangeTblEntry* entry = makeNode(RangeTblEntry);
  entry->rtekind = RTE_NAMEDTUPLESTORE;
  entry->enrname = pstrdup(name);
  entry->enrtuples = rows;
  entry->alias = makeAlias(alias, NIL);
  entry->eref = makeAlias(alias, NIL);
  for (const ColumnId column : columns) {
    entry->eref->colnames = lappend(entry->eref->colnames, makeString(pstrdup(build.info(column).name)));
    entry->coltypes = lappend_oid(entry->coltypes, build.type(column).id);
    entry->coltypmods = lappend_int(entry->coltypmods, build.type(column).modifier);
    entry->colcollations = lappend_oid(entry->colcollations, build.type(column).collation);
  }
  for (Node* policy : each<Node>(policies)) {
    RangeTblEntry* barrier = makeNode(RangeTblEntry);
    barrier->rtekind = RTE_SUBQUERY;
    barrier->subquery = select_from(build, entry, columns, policy);
    barrier->security_barrier = true;
    barrier->eref = entry->eref;
    entry = barrier;
  }
  const Rel output = translate(statement, select_from(build, entry, columns, nullptr));
  Vec<ir::Item> renaming;
  for (std::size_t i = 0; i < columns.size(); ++i)
    renaming.push_back({columns[i], build.column(output->as<ir::Output>().columns[i])});
  return build.project(std::move(renaming), output->input());
}

TupleDesc describe_columns(const ir::Builder& build, Span<ColumnId> columns) {
  TupleDesc description = CreateTemplateTupleDesc(static_cast<int>(columns.size()));
  AttrNumber number = 0;
  for (const ColumnId column : columns) {
    const ir::Type& type = build.type(column);
    TupleDescInitEntry(description, ++number, nullptr, type.id, type.modifier, 0);
    TupleDescInitEntryCollation(description, number, type.collation);
  }
  return description;
}

}  // namespace pg
