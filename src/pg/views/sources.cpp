#include "pg/views/sources.h"

#include "pg/compat/relations.h"
#include "pg/views/log_triggers.h"
#include "pg/views/store.h"

extern "C" {
#include "access/transam.h"
#include "catalog/pg_attrdef.h"
#include "catalog/pg_class.h"
#include "catalog/pg_constraint.h"
#include "catalog/pg_depend.h"
#include "catalog/pg_enum.h"
#include "catalog/pg_index.h"
#include "catalog/pg_inherits.h"
#include "catalog/pg_language.h"
#include "catalog/pg_operator.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_rewrite.h"
#include "catalog/pg_subscription_rel.h"
#include "catalog/pg_trigger.h"
#include "catalog/pg_ts_config_map.h"
#include "catalog/pg_ts_dict.h"
#include "common/hashfn.h"
#include "parser/scansup.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/catcache.h"
#include "utils/syscache.h"
}

namespace pg {
namespace {

constexpr IndexedTable classes{RelationRelationId, ClassOidIndexId};
constexpr IndexedTable links_by_parent{InheritsRelationId, InheritsParentIndexId};
constexpr IndexedTable links_by_child{InheritsRelationId, InheritsRelidSeqnoIndexId};
constexpr IndexedTable rules{RewriteRelationId, RewriteRelRulenameIndexId};
constexpr IndexedTable pg_proc{ProcedureRelationId, ProcedureOidIndexId};
constexpr IndexedTable subscriptions{SubscriptionRelRelationId, SubscriptionRelSrrelidSrsubidIndexId};

bool add_new(List*& list, Oid id) {
  if (list_member_oid(list, id)) return false;
  check_stack_depth();
  list = lappend_oid(list, id);
  return true;
}

Span<Oid> to_span(const List* list) {
  Oid* ids = new_array<Oid>(list_length(list));
  for (int i = 0; i < list_length(list); ++i) ids[i] = list_nth_oid(list, i);
  return {ids, static_cast<std::size_t>(list_length(list))};
}

class SourceFinder {
 public:
  void add_definition(Oid view) {
    each_row(rules, {view}, nullptr, [&](const Row& row) {
      const auto& rule = row.form<FormData_pg_rewrite>();
      if (rule.ev_type == '0' + CMD_SELECT) add_references(RewriteRelationId, rule.oid, view);
    });
  }

  void add_function(Oid function) {
    if (function < FirstNormalObjectId || !add_new(functions_, function)) return;
    add_references(ProcedureRelationId, function);
    each_row(pg_proc, {function}, nullptr, [&](const Row& row) {
      const Oid language = row.form<FormData_pg_proc>().prolang;
      if (language != ClanguageId && language != INTERNALlanguageId)
        add_names_in(TextDatumGetCString(row[Anum_pg_proc_prosrc]));
    });
  }

  Sources finish() {
    for (int i = 0; i < list_length(relations_); ++i) {
      each_row(links_by_child, {list_nth_oid(relations_, i)}, nullptr,
               [&](const Row& row) { add_new(relations_, row.form<FormData_pg_inherits>().inhparent); });
    }
    return {to_span(relations_), to_span(functions_)};
  }

 private:
  void add_references(Oid catalog, Oid object, Oid owner = InvalidOid) {
    each_row({DependRelationId, DependDependerIndexId}, {catalog, object}, nullptr, [&](const Row& row) {
      const auto& link = row.form<FormData_pg_depend>();
      if (link.refclassid == RelationRelationId && link.refobjid != owner) add_relation(link.refobjid);
      if (link.refclassid == ProcedureRelationId) add_function(link.refobjid);
      if (link.refclassid == OperatorRelationId) add_function(get_opcode(link.refobjid));
    });
  }

  void add_relation(Oid relation) {
    if (!add_new(relations_, relation)) return;
    if (get_rel_relkind(relation) == RELKIND_VIEW) add_definition(relation);
    each_row(links_by_parent, {relation}, nullptr,
             [&](const Row& row) { add_relation(row.form<FormData_pg_inherits>().inhrelid); });
  }

  // Adds every function whose name occurs as a word in a function's body. The server records no dependencies for a body
  // given as a string, so any word might be a call.
  void add_names_in(const char* body) {
    const auto is_letter = [](char c) {
      return isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || IS_HIGHBIT_SET(c);
    };
    for (const char* word = body; *word != '\0'; ++word) {
      const bool is_quoted = word > body && word[-1] == '"';
      if (!is_letter(*word) || (word > body && is_letter(word[-1]))) continue;
      int length = 0;
      while (length < NAMEDATALEN - 1 && word[length] != '\0' &&
             (is_quoted ? word[length] != '"' : is_letter(word[length])))
        ++length;
      add_namesakes(is_quoted ? pnstrdup(word, length) : downcase_identifier(word, length, false, false));
    }
  }

  void add_namesakes(const char* name) {
    CatCList* namesakes = SearchSysCacheList1(PROCNAMEARGSNSP, CStringGetDatum(name));
    for (int i = 0; i < namesakes->n_members; ++i)
      add_function(as<FormData_pg_proc>(GETSTRUCT(&namesakes->members[i]->tuple))->oid);
    ReleaseSysCacheList(namesakes);
  }

  List* relations_ = NIL;
  List* functions_ = NIL;
};

class Fingerprint {
 public:
  Fingerprint(Snapshot snapshot, Oid live_view, Oid new_child)
      : snapshot_(snapshot), live_view_(live_view), new_child_(new_child) {}

  std::uint64_t value = 0;

  void add_relation(Oid relation) {
    // Hash only some columns of pg_class, because VACUUM and CREATE INDEX change the row too. A new `relfilenode` means
    // a table rewrite or a TRUNCATE, which affects older snapshots as well.
    each_row(classes, {relation}, snapshot_, [&](const Row& row) {
      const auto& entry = row.form<FormData_pg_class>();
      add({entry.oid, entry.relfilenode, static_cast<uint32>(entry.relrowsecurity)});
    });
    each_row(links_by_parent, {relation}, snapshot_, [&](const Row& row) {
      if (row.form<FormData_pg_inherits>().inhrelid != new_child_) add_version(row);
    });
    for (const IndexedTable catalog : {links_by_child, rules, subscriptions}) add_rows(catalog, relation);
    each_row({TriggerRelationId, TriggerRelidNameIndexId}, {relation}, snapshot_, [&](const Row& row) {
      if (OidIsValid(live_view_) ? is_log_trigger(row, live_view_)
                                 : row.form<FormData_pg_trigger>().tgfoid == store().track_change)
        add_version(row);
    });
    if (!compat::supports_virtual_columns) return;
    each_row({AttrDefaultRelationId, AttrDefaultIndexId}, {relation}, snapshot_, [&](const Row& row) {
      if (is_generated(relation, row.form<FormData_pg_attrdef>().adnum)) add_version(row);
    });
  }

  void add_object(CatalogObject object) {
    const auto add_rows_of = [&](IndexedTable catalog) {
      if (OidIsValid(object.id)) return add_rows(catalog, object.id);
      each_row(catalog, {}, snapshot_, [&](const Row& row) { add_version(row); });
    };
    switch (object.kind) {
      case CatalogObject::Kind::type:
        return each_row({TypeRelationId, TypeOidIndexId}, {object.id}, snapshot_,
                        [&](const Row&) { add({object.id}); });
      case CatalogObject::Kind::attributes:
        return each_row({AttributeRelationId, AttributeRelidNumIndexId}, {object.id}, snapshot_, [&](const Row& row) {
          const auto& attribute = row.form<FormData_pg_attribute>();
          add({attribute.atttypid, attribute.attcollation, string_hash(NameStr(attribute.attname), NAMEDATALEN)});
        });
      case CatalogObject::Kind::labels: return add_rows_of({EnumRelationId, EnumTypIdLabelIndexId});
      case CatalogObject::Kind::search_configuration: return add_rows_of({TSConfigMapRelationId, TSConfigMapIndexId});
      case CatalogObject::Kind::search_dictionaries:
        return add_rows_of({TSDictionaryRelationId, TSDictionaryOidIndexId});
      case CatalogObject::Kind::constraints: return add_constraints(object.id);
    }
  }

  void add_rows(IndexedTable catalog, Oid key) {
    each_row(catalog, {key}, snapshot_, [&](const Row& row) { add_version(row); });
  }

 private:
  void add_constraints(Oid table) {
    each_row({ConstraintRelationId, ConstraintRelidTypidNameIndexId}, {table}, snapshot_, [&](const Row& row) {
      if (row.form<FormData_pg_constraint>().convalidated) add({row.form<FormData_pg_constraint>().oid});
    });
    each_row({AttributeRelationId, AttributeRelidNumIndexId}, {table}, snapshot_, [&](const Row& row) {
      const auto& attribute = row.form<FormData_pg_attribute>();
      if (attribute.attnotnull) add({static_cast<uint32>(attribute.attnum)});
    });
    each_row({IndexRelationId, IndexIndrelidIndexId}, {table}, snapshot_, [&](const Row& row) {
      const auto& index = row.form<FormData_pg_index>();
      if (index.indisunique && index.indisvalid) add({index.indexrelid});
    });
  }

  // Whether the column is generated, or no longer exists. A virtual column's expression can change without a table
  // rewrite, so it has to be part of the fingerprint.
  static bool is_generated(Oid relation, AttrNumber number) {
    HeapTuple tuple = SearchSysCacheCopyAttNum(relation, number);
    return tuple == nullptr || as<FormData_pg_attribute>(GETSTRUCT(tuple))->attgenerated != '\0';
  }

  // Hashes the identity of a row version (xmin and ctid) instead of its values, so that a change is noticed even if it
  // was later reverted.
  void add_version(const Row& row) {
    add({HeapTupleHeaderGetRawXmin(row.tuple->t_data), ItemPointerGetBlockNumber(&row.tuple->t_self),
         ItemPointerGetOffsetNumber(&row.tuple->t_self)});
  }

  void add(std::array<uint32, 3> words) {
    value = hash_bytes_extended(reinterpret_cast<const unsigned char*>(words.data()), sizeof words, value);
  }

  Snapshot snapshot_;
  Oid live_view_;
  Oid new_child_;
};

const char* untrackable_property(Oid relation) {
  const auto has_row = [&](IndexedTable catalog, FunctionRef<bool(const Row&)> test) {
    return any_row(catalog, {relation}, nullptr, test);
  };
  if (get_rel_relkind(relation) == RELKIND_FOREIGN_TABLE) return "is a foreign table";
  if (get_rel_relkind(relation) == RELKIND_MATVIEW) return "is a materialized view";
  if (!is_table(relation)) return nullptr;
  if (get_rel_persistence(relation) != RELPERSISTENCE_PERMANENT) return "is unlogged or temporary";
  // A subscription applies its changes without firing statement triggers, so the change log would miss them.
  if (has_row(subscriptions, [](const Row&) { return true; })) return "is written by a subscription";
  if (has_row(links_by_child, [](const Row& row) { return row.form<FormData_pg_inherits>().inhdetachpending; }))
    return "is being detached";
  return nullptr;
}

}  // namespace

Sources find_sources(Oid view, const List* called) {
  SourceFinder finder;
  finder.add_definition(view);
  for (int i = 0; i < list_length(called); ++i) finder.add_function(list_nth_oid(called, i));
  return finder.finish();
}

std::uint64_t fingerprint(const Sources& sources, Snapshot snapshot, Oid new_child) {
  Fingerprint print(snapshot, sources.live_view, new_child);
  for (const Oid relation : sources.relations) print.add_relation(relation);
  for (const Oid function : sources.functions) print.add_rows(pg_proc, function);
  for (const CatalogObject object : sources.objects) print.add_object(object);
  return print.value;
}

const char* why_untrackable(Oid relation) {
  const char* property = untrackable_property(relation);
  return property == nullptr ? nullptr : psprintf("\"%s\" %s", get_rel_name(relation), property);
}

const char* why_beyond_owner(Oid view, const Sources& sources) {
  if (std::ranges::none_of(sources.relations, [](Oid id) { return get_rel_relkind(id) == RELKIND_VIEW; }))
    return nullptr;
  const Oid owner = owner_of(view);
  for (const Oid relation : sources.relations) {
    // Partitions are skipped, because their root table is among the relations and is checked instead.
    if (is_table(relation) && !get_rel_relispartition(relation) &&
        pg_class_aclcheck(relation, owner, ACL_TRIGGER) != ACLCHECK_OK)
      return psprintf("it reads a plain view, so its owner needs the TRIGGER privilege on \"%s\"",
                      get_rel_name(relation));
  }
  return nullptr;
}

Oid owner_of(Oid relation) {
  Oid owner = InvalidOid;
  each_row(classes, {relation}, nullptr, [&](const Row& row) { owner = row.form<FormData_pg_class>().relowner; });
  return owner;
}

bool is_table(Oid relation) {
  const char kind = get_rel_relkind(relation);
  return kind == RELKIND_RELATION || kind == RELKIND_PARTITIONED_TABLE;
}

}  // namespace pg
