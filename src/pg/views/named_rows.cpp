#include "pg/views/named_rows.h"

#include "pg/translate/translate.h"

extern "C" {
#include "catalog/pg_operator.h"
#include "rewrite/rewriteManip.h"
}

namespace pg {
namespace {

struct Column {
  const char* name;
  Oid type;
  int32 modifier;
  Oid collation;
};

RangeTblEntry* named_entry(const char* name, const char* alias, Span<Column> columns, double rows) {
  RangeTblEntry* entry = makeNode(RangeTblEntry);
  entry->rtekind = RTE_NAMEDTUPLESTORE;
  entry->enrname = pstrdup(name);
  entry->enrtuples = rows;
  entry->alias = makeAlias(alias, NIL);
  entry->eref = makeAlias(alias, NIL);
  for (const Column& column : columns) {
    entry->eref->colnames = lappend(entry->eref->colnames, makeString(pstrdup(column.name)));
    entry->coltypes = lappend_oid(entry->coltypes, column.type);
    entry->coltypmods = lappend_int(entry->coltypmods, column.modifier);
    entry->colcollations = lappend_oid(entry->colcollations, column.collation);
  }
  return entry;
}

// `SELECT * FROM entry WHERE condition`.
Query* select_from(RangeTblEntry* entry, Span<Column> columns, Node* condition) {
  Query* query = makeNode(Query);
  query->commandType = CMD_SELECT;
  query->rtable = list_make1(entry);
  RangeTblRef* reference = makeNode(RangeTblRef);
  reference->rtindex = 1;
  query->jointree = makeFromExpr(list_make1(reference), deep_copy(condition));
  query->hasSubLinks = checkExprHasSubLink(condition);
  for (const Column& column : columns) {
    const auto number = static_cast<AttrNumber>(list_length(query->targetList) + 1);
    Var* var = makeVar(1, number, column.type, column.modifier, column.collation, 0);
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
  Vec<Column> described;
  for (const ColumnId column : columns) {
    const ir::Type& type = build.type(column);
    described.push_back({build.info(column).name, type.id, type.modifier, type.collation});
  }
  RangeTblEntry* entry = named_entry(name, alias, described, rows);
  for (Node* policy : each<Node>(policies)) {
    RangeTblEntry* barrier = makeNode(RangeTblEntry);
    barrier->rtekind = RTE_SUBQUERY;
    barrier->subquery = select_from(entry, described, policy);
    barrier->security_barrier = true;
    barrier->eref = entry->eref;
    entry = barrier;
  }
  const Rel output = translate(statement, select_from(entry, described, nullptr));
  Vec<ir::Item> renaming;
  for (std::size_t i = 0; i < columns.size(); ++i)
    renaming.push_back({columns[i], build.column(output->as<ir::Output>().columns[i])});
  return build.project(std::move(renaming), output->input());
}

Node* is_at_none_of(const char* name, double addresses) {
  constexpr Column address[] = {{"ctid", TIDOID, -1, InvalidOid}};
  Param* listed = makeNode(Param);
  *listed = {{T_Param}, PARAM_SUBLINK, 1, TIDOID, -1, InvalidOid, -1};
  Var* own = makeVar(1, SelfItemPointerAttributeNumber, TIDOID, -1, InvalidOid, 0);
  SubLink* link = makeNode(SubLink);
  link->subLinkType = ANY_SUBLINK;
  link->testexpr =
      as_node(make_opclause(TIDEqualOperator, BOOLOID, false, as<Expr>(own), as<Expr>(listed), InvalidOid, InvalidOid));
  link->subselect = as_node(select_from(named_entry(name, "addresses", address, addresses), address, nullptr));
  link->location = -1;
  return as_node(make_notclause(as<Expr>(link)));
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
