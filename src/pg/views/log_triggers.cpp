#include "pg/views/log_triggers.h"

#include "pg/views/row_log.h"
#include "pg/views/store.h"
#include "pg/views/triggers.h"

extern "C" {
#include "access/parallel.h"
#include "access/xact.h"
#include "catalog/pg_am.h"
#include "catalog/pg_inherits.h"
#include "catalog/pg_trigger.h"
#include "storage/lmgr.h"
#include "utils/builtins.h"
#include "utils/datum.h"
}

namespace pg {
namespace {

constexpr int16 row_events = TRIGGER_TYPE_ROW | TRIGGER_TYPE_INSERT | TRIGGER_TYPE_UPDATE | TRIGGER_TYPE_DELETE;
// It closes the log before any other trigger can see the empty table.
constexpr int16 truncation = TRIGGER_TYPE_BEFORE | TRIGGER_TYPE_TRUNCATE;

struct LogTrigger {
  Oid table;
  int16 type;
  Vec<Oid> arguments;
  bool operator==(const LogTrigger&) const = default;
};

struct ExistingTrigger : LogTrigger {
  Oid id;
  bool always_fires;
  bool is_new;  // The current transaction created it.
};

// A partition may number its columns in another way than its parent.
Vec<LogTrigger> wanted_triggers(Oid view, Span<LoggedTable> tables) {
  Vec<LogTrigger> wanted;
  for (std::size_t member = 0; member < tables.size(); ++member) {
    const List* family = find_all_inheritors(tables[member].id, AccessShareLock, nullptr);
    for (int i = 0; i < list_length(family); ++i) {
      const Oid table = list_nth_oid(family, i);
      if (get_rel_relkind(table) != RELKIND_RELATION) continue;
      Vec<Oid> arguments{view, static_cast<Oid>(member)};
      if (!ir::contains(wanted, LogTrigger{table, truncation, {view}})) wanted.push_back({table, truncation, {view}});
      for (const int attribute : tables[member].attributes)
        arguments.push_back(
            get_attnum(table, get_attname(tables[member].id, static_cast<AttrNumber>(attribute), false)));
      wanted.push_back({table, row_events, arguments});
    }
  }
  return wanted;
}

// The arguments are stored as strings, each with its terminating zero.
const char* first_argument(const Row& trigger) { return VARDATA_ANY(DatumGetByteaPP(trigger[Anum_pg_trigger_tgargs])); }

Vec<ExistingTrigger> existing_triggers(Oid view) {
  Vec<ExistingTrigger> existing;
  each_trigger_of(store().log_change, [&](const Row& row) {
    if (!is_log_trigger(row, view)) return;
    const auto& form = row.form<FormData_pg_trigger>();
    ExistingTrigger& trigger = existing.emplace_back(
        ExistingTrigger{{form.tgrelid, form.tgtype},
                        form.oid,
                        form.tgenabled == TRIGGER_FIRES_ALWAYS,
                        TransactionIdIsCurrentTransactionId(HeapTupleHeaderGetXmin(row.tuple->t_data))});
    for (const char* next = first_argument(row); std::ssize(trigger.arguments) < form.tgnargs; next += strlen(next) + 1)
      trigger.arguments.push_back(atooid(next));
  });
  return existing;
}

const ExistingTrigger* find_working(Span<ExistingTrigger> existing, const LogTrigger& wanted) {
  const auto found = std::ranges::find_if(existing, [&](const ExistingTrigger& t) {
    return t.always_fires && static_cast<const LogTrigger&>(t) == wanted;
  });
  return found != existing.end() ? &*found : nullptr;
}

void create_log_trigger(const LogTrigger& trigger) {
  CreateTrigStmt* statement = makeNode(CreateTrigStmt);
  statement->trigname = pstrdup("optimizer_log_change");
  statement->timing = static_cast<int16>(trigger.type & TRIGGER_TYPE_TIMING_MASK);
  statement->row = TRIGGER_FOR_ROW(trigger.type);
  statement->events = static_cast<int16>(trigger.type & TRIGGER_TYPE_EVENT_MASK);
  for (const Oid argument : trigger.arguments)
    statement->args = lappend(statement->args, makeString(psprintf("%u", argument)));
  create_own_trigger(statement, trigger.table, store().log_change, /*is_internal=*/true);
}

NullableDatum attribute_of(TupleTableSlot* row, const char* number) {
  NullableDatum value{};
  value.value = slot_getattr(row, pg_strtoint32(number), &value.isnull);
  return value;
}

Datum packed_row(TupleTableSlot* row, Span<char*> attributes) {
  Packer packer;
  for (const char* number : attributes) {
    const auto* column = TupleDescAttr(row->tts_tupleDescriptor, pg_strtoint32(number) - 1);
    packer.add(attribute_of(row, number), column->attbyval, column->attlen);
  }
  return packer.finish();
}

bool changes_any(const TriggerData& fired, Span<char*> attributes) {
  return std::ranges::any_of(attributes, [&](const char* number) {
    const auto* column = TupleDescAttr(RelationGetDescr(fired.tg_relation), pg_strtoint32(number) - 1);
    const NullableDatum before = attribute_of(fired.tg_trigslot, number);
    const NullableDatum after = attribute_of(fired.tg_newslot, number);
    return before.isnull != after.isnull ||
           (!before.isnull && !datumIsEqual(before.value, after.value, column->attbyval, column->attlen));
  });
}

// The command that wrote the row. Other triggers may have run later commands since, and a snapshot that one of them has
// kept must see the change if it sees the row.
CommandId writing_command(const TriggerData& fired) {
  const CommandId current = GetCurrentCommandId(true);
  if (fired.tg_relation->rd_rel->relam != HEAP_TABLE_AM_OID) return current;
  HeapTupleHeader header = fired.tg_trigtuple->t_data;
  if (!TRIGGER_FIRED_BY_INSERT(fired.tg_event)) return HeapTupleHeaderGetCmax(header);
  return HeapTupleHeaderXminFrozen(header) ? current : HeapTupleHeaderGetCmin(header);
}

}  // namespace

void set_log_triggers(Oid view, Span<LoggedTable> tables) {
  const Vec<LogTrigger> wanted = wanted_triggers(view, tables);
  const Vec<ExistingTrigger> existing = existing_triggers(view);
  Vec<const ExistingTrigger*> surplus;
  Vec<const LogTrigger*> missing;
  Vec<Oid> changed;
  for (const ExistingTrigger& trigger : existing) {
    if (trigger.always_fires && ir::contains(wanted, static_cast<const LogTrigger&>(trigger))) continue;
    surplus.push_back(&trigger);
    changed.push_back(trigger.table);
  }
  for (const LogTrigger& trigger : wanted) {
    if (find_working(existing, trigger) != nullptr) continue;
    missing.push_back(&trigger);
    changed.push_back(trigger.table);
  }
  // Lock in the order of Oids, or the concurrent refreshes of a parallel restore would deadlock.
  std::ranges::sort(changed);
  for (const Oid table : changed) LockRelationOid(table, ShareRowExclusiveLock);
  for (const ExistingTrigger* trigger : surplus) drop_trigger(trigger->table, trigger->id);
  for (const LogTrigger* trigger : missing) create_log_trigger(*trigger);
}

const char* why_unlogged(Oid view, Span<LoggedTable> tables) {
  const Vec<ExistingTrigger> existing = existing_triggers(view);
  for (const LogTrigger& wanted : wanted_triggers(view, tables)) {
    const ExistingTrigger* trigger = find_working(existing, wanted);
    if (trigger == nullptr) return psprintf("the trigger on \"%s\" is missing or disabled", get_rel_name(wanted.table));
    if (trigger->is_new && IsolationUsesXactSnapshot())
      return psprintf("the trigger on \"%s\" is newer than the snapshot of its refresh", get_rel_name(wanted.table));
  }
  return nullptr;
}

bool is_log_trigger(const Row& trigger, Oid view) {
  const auto& form = trigger.form<FormData_pg_trigger>();
  return form.tgfoid == store().log_change && form.tgisinternal && atooid(first_argument(trigger)) == view;
}

void log_write(const TriggerData& fired, FmgrInfo& cache) {
  const Span<char*> arguments(fired.tg_trigger->tgargs, fired.tg_trigger->tgnargs);
  const Oid view = atooid(arguments[0]);
  if (TRIGGER_FIRED_BY_TRUNCATE(fired.tg_event)) return close_log(view, "one of its tables has been truncated");
  const Span<char*> attributes(arguments.data() + 2, arguments.size() - 2);
  const bool is_update = TRIGGER_FIRED_BY_UPDATE(fired.tg_event);
  if (is_update && !changes_any(fired, attributes)) return;
  if (cache.fn_extra == nullptr)
    cache.fn_extra = new (MemoryContextAlloc(cache.fn_mcxt, sizeof(bool))) bool(!may_skip_log(view));
  bool& is_logging = *static_cast<bool*>(cache.fn_extra);
  if (!is_logging) return;

  Change change{pg_strtoint32(arguments[1]), RelationGetRelid(fired.tg_relation)};
  (TRIGGER_FIRED_BY_INSERT(fired.tg_event) ? change.added : change.removed) = packed_row(fired.tg_trigslot, attributes);
  if (is_update) change.added = packed_row(fired.tg_newslot, attributes);
  is_logging = append_change(view, change, writing_command(fired));
}

// A deferred trigger of any kind counts as pending too, but outside a write it cannot be one of ours. A parallel
// worker knows nothing of its leader's triggers.
bool has_unlogged_writes(Span<Oid> relations) {
  if (!TransactionIdIsValid(GetTopTransactionIdIfAny())) return false;
  return IsParallelWorker() ||
         (std::ranges::any_of(relations, is_being_written) && std::ranges::any_of(relations, AfterTriggerPendingOnRel));
}

}  // namespace pg
