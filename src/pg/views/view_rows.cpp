#include "pg/views/view_rows.h"

#include "ir/rewrite.h"
#include "pg/catalog/plain_policies.h"
#include "pg/compat/permissions.h"
#include "pg/views/named_rows.h"

extern "C" {
#include "access/table.h"
#include "optimizer/clauses.h"
#include "parser/parse_node.h"
#include "parser/parse_relation.h"
}

namespace pg {
namespace {

// A plan outlives many folds, so it expects as many touched rows as there may be just before one.
constexpr double expected_pending_rows = 100;

// Returns a query whose range table has only the view, and requires no privilege on it. The privileges on the
// statement's own tables are checked instead.
Query* query_over(Oid view) {
  ParseState* parser = make_parsestate(nullptr);
  Relation relation = table_open(view, NoLock);
  const ParseNamespaceItem* item =
      addRangeTableEntryForRelation(parser, relation, AccessShareLock, nullptr, false, true);
  table_close(relation, NoLock);
  Query* query = makeNode(Query);
  query->rtable = parser->p_rtable;
  compat::require_no_permissions(query, parser, item);
  return query;
}

Rel with_pending_changes(Statement& statement, Oid view, ir::Scan scan, const List* policies) {
  ir::Builder& build = statement.build;
  Vec<ColumnId> columns;
  for (const ir::Attribute& attribute : scan.attributes) columns.push_back(attribute.column);
  const char* alias = scan.table->alias;
  const ColumnId address = build.new_column({statement.catalog.type(TIDOID), "ctid", alias});
  const ColumnId outdated = build.new_column_like(address);
  scan.attributes.insert(scan.attributes.begin(), {address, ir::address_attribute});
  scan.output.add(address);
  const Rel current = build.join(ir::JoinKind::anti, build.equate(address, outdated), build.node(std::move(scan)),
                                 scan_named_rows(statement, outdated_rows_name(view), psprintf("%s_outdated", alias),
                                                 {outdated}, expected_pending_rows));
  ir::UnionBuilder both(build, columns);
  // An outdated row may have values that the tables no longer do, and on which the query's own conditions would fail.
  both.add_copy(build.node(ir::Barrier{.for_security = policies != NIL}, {current}), columns);
  both.add_copy(scan_named_rows(statement, recent_rows_name(view), psprintf("%s_recent", alias), columns,
                                expected_pending_rows, policies),
                columns);
  return both.finish();
}

}  // namespace

Vec<ColumnId> new_view_columns(ir::Builder& build, Oid view, Span<ir::Item> outputs) {
  Vec<ColumnId> columns;
  const char* alias = get_rel_name(view);
  for (const ir::Item& output : outputs) {
    const auto number = static_cast<AttrNumber>(columns.size() + 1);
    columns.push_back(
        build.new_column({output.value->type, get_attname(view, number, false), alias, get_attavgwidth(view, number)}));
  }
  return columns;
}

views::StoredRows read_view(Statement& statement, const ViewState& view, Span<ColumnId> columns,
                            Span<views::AppliedPolicy> policies) {
  Query* query = query_over(view.id);
  List* conditions = NIL;
  for (const views::AppliedPolicy& policy : policies)
    conditions = list_concat(conditions, renumbered_policies(server_table(policy.table), policy.numbers));
  List*& tested = nth<RangeTblEntry>(query->rtable, 0)->securityQuals = list_copy(conditions);
  // A policy could fail on an outdated row, and so tell of a value that the tables no longer have.
  if (view.is_live() && contain_leaked_vars(as_node(conditions)))
    tested = lcons(is_at_none_of(outdated_rows_name(view.id), expected_pending_rows), tested);
  const ServerTable* table = make_table(statement, query, 1);
  ir::Scan scan{table, {}, ColumnSet(columns), statement.build.boolean(true)};
  for (const ColumnId column : columns)
    scan.attributes.push_back({column, static_cast<int>(scan.attributes.size()) + 1});
  if (!view.is_live()) return {statement.build.node(std::move(scan)), table};
  return {with_pending_changes(statement, view.id, std::move(scan), conditions), table};
}

}  // namespace pg
