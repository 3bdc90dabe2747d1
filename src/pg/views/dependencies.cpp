#include "pg/views/dependencies.h"

#include "pg/compat/json_nodes.h"
#include "pg/compat/relations.h"
#include "pg/compat/time_zones.h"
#include "pg/support/tree_walk.h"
#include "pg/views/read_settings.h"

extern "C" {
#include "access/htup_details.h"
#include "access/table.h"
#include "access/transam.h"
#include "catalog/pg_aggregate.h"
#include "catalog/pg_proc.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/regproc.h"
#include "utils/rel.h"
#include "utils/syscache.h"
#include "utils/typcache.h"
}

namespace pg {
namespace {

using Kind = CatalogObject::Kind;

bool is_one_of(Oid id, Span<Oid> ids) { return ir::contains(ids, id); }

// Whether the node is a part of a query's structure that has no value of its own.
bool is_clause(const Node* node) {
  switch (nodeTag(node)) {
    case T_List:
    case T_TargetEntry:
    case T_FromExpr:
    case T_JoinExpr:
    case T_RangeTblRef:
    case T_RangeTblFunction:
    case T_CommonTableExpr:
    case T_SetOperationStmt:
    case T_SortGroupClause:
    case T_WindowClause:
    case T_CaseWhen: return true;
    default: return compat::is_json_clause(node);
  }
}

// Whether the node's value depends only on its children and on the functions that it names.
bool is_plain_expression(const Node* node) {
  switch (nodeTag(node)) {
    case T_Const:
    case T_Param:
    case T_FuncExpr:
    case T_OpExpr:
    case T_DistinctExpr:
    case T_NullIfExpr:
    case T_ScalarArrayOpExpr:
    case T_BoolExpr:
    case T_SubLink:
    case T_FieldSelect:
    case T_SubscriptingRef:
    case T_RelabelType:
    case T_ArrayCoerceExpr:
    case T_ConvertRowtypeExpr:
    case T_CollateExpr:
    case T_CaseExpr:
    case T_CaseTestExpr:
    case T_ArrayExpr:
    case T_RowExpr:
    case T_RowCompareExpr:
    case T_CoalesceExpr:
    case T_MinMaxExpr:
    case T_NullTest:
    case T_BooleanTest:
    case T_CoerceToDomain:
    case T_GroupingFunc: return true;
    default: return compat::is_json_predicate(node);
  }
}

class Finder {
 public:
  Dependencies finish() {
    found_.objects = {reinterpret_cast<const CatalogObject*>(objects_->data), objects_->len / sizeof(CatalogObject)};
    return found_;
  }

  void add(Node* node) {
    if (node == nullptr) return;
    const auto add_child = [this](Node* child) {
      add(child);
      return false;
    };
    if (IsA(node, Query)) {
      for (const RangeTblEntry* entry : each<RangeTblEntry>(as<Query>(node)->rtable)) add_entry(entry);
      walk_query(as<Query>(node), add_child, QTW_IGNORE_JOINALIASES);
    } else if (is_clause(node) || add_expression(node)) {
      walk_children(node, add_child);
    } else {
      give_up("it has a kind of expression that cannot be tracked");
    }
  }

 private:
  void give_up(const char* reason) {
    if (found_.unprovable == nullptr) found_.unprovable = reason;
  }

  bool add_object(Kind kind, Oid id) {
    const CatalogObject object{kind, id};
    if (ir::contains(finish().objects, object)) return false;
    appendBinaryStringInfo(objects_, reinterpret_cast<const char*>(&object), sizeof object);
    return true;
  }

  void add_settings(Span<const char*> names) {
    for (const char* name : names) found_.settings = note_setting(found_.settings, name);
  }

  void add_entry(const RangeTblEntry* entry) {
    if (entry->rtekind != RTE_RELATION) return;
    // Before 16, a view's stored query has entries for the view itself (OLD and NEW), which it never reads.
    if (entry->relkind == RELKIND_MATVIEW && !entry->inFromCl) return;
    if (!is_table(entry->relid) && entry->relkind != RELKIND_VIEW)
      return give_up(psprintf("\"%s\" is not a table, so no trigger can watch it", get_rel_name(entry->relid)));
    if (!compat::supports_virtual_columns) return;
    Relation relation = table_open(entry->relid, NoLock);
    for (int i = 0; i < RelationGetNumberOfAttributes(relation); ++i) {
      if (Node* expression = compat::virtual_column_expression(relation, i + 1))
        add(eval_const_expressions(nullptr, expression));
    }
    table_close(relation, NoLock);
  }

  // Records the dependencies of one expression node, without its children. Returns false for an unknown kind of node.
  bool add_expression(Node* node) {
    switch (nodeTag(node)) {
      case T_Var:
        // System columns can change without firing a trigger: locking a row changes its `xmax`.
        if (as<Var>(node)->varattno < 0) give_up("it reads a system column");
        break;
      case T_Aggref: add_aggregate(as<Aggref>(node)->aggfnoid); break;
      case T_WindowFunc:
        if (as<WindowFunc>(node)->winagg) add_aggregate(as<WindowFunc>(node)->winfnoid);
        break;
      case T_CoerceViaIO: add_text_of(exprType(as_node(as<CoerceViaIO>(node)->arg))); break;
      case T_XmlExpr:
        add_settings({"xmloption", "xmlbinary"});
        add_texts_of(list_concat_copy(as<XmlExpr>(node)->args, as<XmlExpr>(node)->named_args));
        break;
      default:
        if (!add_json_expression(node) && !is_plain_expression(node)) return false;
    }
    add_type(exprType(node));
    if (IsA(node, FuncExpr)) add_call(as<FuncExpr>(node)->funcid, as<FuncExpr>(node)->args, exprType(node));
    if (IsA(node, OpExpr)) add_call(get_opcode(as<OpExpr>(node)->opno), as<OpExpr>(node)->args, exprType(node));
    const auto note = [](Oid function, void* functions) noexcept {
      *static_cast<List**>(functions) = list_append_unique_oid(*static_cast<List**>(functions), function);
      return false;
    };
    check_functions_in_node(node, note, &found_.functions);
    return true;
  }

  // Checks that an aggregate's support functions are immutable. The server marks every user-defined aggregate as
  // immutable, whatever functions it calls.
  void add_aggregate(Oid aggregate) {
    HeapTuple tuple = SearchSysCacheCopy1(AGGFNOID, ObjectIdGetDatum(aggregate));
    if (tuple == nullptr) elog(ERROR, "cache lookup failed for aggregate %u", aggregate);
    const auto* form = as<FormData_pg_aggregate>(GETSTRUCT(tuple));
    for (const Oid support : {form->aggtransfn, form->aggfinalfn, form->aggcombinefn, form->aggserialfn,
                              form->aggdeserialfn, form->aggmtransfn, form->aggminvtransfn, form->aggmfinalfn}) {
      if (OidIsValid(support) && func_volatile(support) != PROVOLATILE_IMMUTABLE)
        give_up(psprintf("its aggregate %s calls %s, which is not immutable", format_procedure(aggregate),
                         format_procedure(support)));
    }
  }

  void add_call(Oid function, const List* args, Oid result) {
    if (function >= FirstGenbkiObjectId) {
      // A user's function may depend on the labels of an enum argument: wrapping the cast in one is the usual way to
      // get an immutable conversion of an enum to text.
      for (const Node* arg : each<Node>(args)) add_type(exprType(arg), true);
      return;
    }
    if (is_one_of(function,
                  {F_PG_PARTITION_ROOT, F_SATISFIES_HASH_PARTITION, F_PG_WALFILE_NAME, F_PG_WALFILE_NAME_OFFSET}))
      give_up(psprintf("%s reads the server's state", format_procedure(function)));
    if (function == F_AGE_TIMESTAMPTZ_TIMESTAMPTZ) add_settings({"TimeZone"});
    if (function == F_QUOTE_IDENT) add_settings({"quote_all_identifiers"});
    if (result == CSTRINGOID) add_texts_of(args);
    bool has_instant = result == TIMESTAMPTZOID;
    const Node* last_text = nullptr;
    for (const Node* arg : each<Node>(args)) {
      has_instant |= is_one_of(exprType(arg), {TIMESTAMPTZOID, TIMETZOID});
      if (exprType(arg) == TEXTOID) last_text = arg;
      if (exprType(arg) == XMLOID) add_settings({"xmloption", "extra_float_digits"});
      if (exprType(arg) == REGCONFIGOID) add_object(Kind::search_configuration, DatumGetObjectId(constant(arg)));
      if (is_one_of(exprType(arg), {REGCONFIGOID, REGDICTIONARYOID})) add_object(Kind::search_dictionaries, InvalidOid);
    }
    // If a built-in function takes or returns a time with a zone, its last text argument is assumed to name a
    // time zone.
    if (has_instant && last_text != nullptr) add_time_zone(last_text);
  }

  // Returns the value of a Const. Returns zero for a null constant and for any other node.
  static Datum constant(const Node* node) {
    return IsA(node, Const) && !as<Const>(node)->constisnull ? as<Const>(node)->constvalue : 0;
  }

  // Records the text conversions of an SQL/JSON constructor or query function. Returns false for any other node.
  bool add_json_expression(const Node* node) {
    if (const auto constructor = compat::as_json_constructor(node)) {
      add_texts_of(constructor->args);
      return true;
    }
    const auto query = compat::as_json_query(node);
    if (!query) return false;
    add_text_of(exprType(node), true);
    if (may_give_time(*query)) add_text_of(TIMESTAMPTZOID);
    return true;
  }

  // Whether an SQL/JSON query function may produce a date or a time. JSON has no such values, but a path can create one
  // with a method such as `.datetime()`, or receive one through PASSING.
  static bool may_give_time(const compat::JsonQuery& query) {
    const Datum path = constant(query.path);
    return query.passing_values != NIL || path == 0 ||
           strstr(OidOutputFunctionCall(F_JSONPATH_OUT, path), ".date") != nullptr ||
           strstr(OidOutputFunctionCall(F_JSONPATH_OUT, path), ".time") != nullptr;
  }

  void add_time_zone(const Node* zone) {
    if (constant(zone) != 0) {
      found_.settings = note_time_zone(found_.settings, TextDatumGetCString(constant(zone)));
      return;
    }
    add_settings({"timezone_abbreviations"});
    if (compat::abbreviations_depend_on_time_zone) add_settings({"TimeZone"});
  }

  // Records a user-defined type and the types it is made of, because ALTER TYPE changes the meaning of stored composite
  // values without rewriting them. `with_labels` also records the labels of any enum among them.
  void add_type(Oid type, bool with_labels = false) {
    if (type < FirstNormalObjectId || (!add_object(Kind::type, type) && !with_labels)) return;
    check_stack_depth();
    for (const Oid part :
         {getBaseType(type), get_element_type(type), get_range_subtype(type), get_multirange_range(type)}) {
      if (part != type) add_type(part, with_labels);
    }
    if (with_labels && type_is_enum(type)) add_object(Kind::labels, type);
    if (get_typtype(type) != TYPTYPE_COMPOSITE) return;
    add_object(Kind::attributes, get_typ_typrelid(type));
    const TupleDesc fields = lookup_rowtype_tupdesc_copy(type, -1);
    for (int i = 0; i < fields->natts; ++i) add_type(TupleDescAttr(fields, i)->atttypid, with_labels);
  }

  void add_texts_of(const List* values) {
    for (const Node* value : each<Node>(values)) add_text_of(exprType(value));
  }

  // Records the settings that affect the conversion of the type to text or, with `is_read`, from text.
  void add_text_of(Oid type, bool is_read = false) {
    type = getBaseType(type);
    if (OidIsValid(get_element_type(type))) return add_text_of(get_element_type(type), is_read);
    if (is_one_of(type, {BOOLOID,    INT2OID,     INT4OID, INT8OID,   OIDOID,      NUMERICOID, TEXTOID, VARCHAROID,
                         BPCHAROID,  NAMEOID,     CHAROID, UUIDOID,   JSONOID,     JSONBOID,   INETOID, CIDROID,
                         MACADDROID, MACADDR8OID, BITOID,  VARBITOID, TSVECTOROID, TSQUERYOID, XMLOID}))
      return;
    if (is_one_of(type, {FLOAT4OID, FLOAT8OID})) return add_settings({"extra_float_digits"});
    if (type == BYTEAOID) return add_settings({"bytea_output"});
    // Only output is accepted for dates and times. Their input can read the clock, as 'now' does.
    if (!is_read && is_one_of(type, {DATEOID, TIMEOID, TIMETZOID, TIMESTAMPOID, TIMESTAMPTZOID, INTERVALOID}))
      return add_settings({"DateStyle", "IntervalStyle", "TimeZone"});
    Oid output = InvalidOid;
    bool is_varlena = false;
    getTypeOutputInfo(type, &output, &is_varlena);
    // Other types with an immutable output function, such as points and vectors, are assumed to print floats and bytes.
    if (!is_read && func_volatile(output) == PROVOLATILE_IMMUTABLE)
      return add_settings({"extra_float_digits", "bytea_output"});
    give_up(psprintf("it converts between text and %s, which is not immutable", format_type_be(type)));
  }

  Dependencies found_;
  StringInfo objects_ = makeStringInfo();
};

}  // namespace

Dependencies find_dependencies(Query* definition) {
  Finder finder;
  finder.add(as_node(definition));
  return finder.finish();
}

}  // namespace pg
