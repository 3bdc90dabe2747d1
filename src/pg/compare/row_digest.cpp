#include "pg/compare/row_digest.h"

extern "C" {
#include "common/hashfn.h"
#include "executor/tuptable.h"
#include "fmgr.h"
#include "utils/memutils.h"
#include "utils/numeric.h"
}

namespace pg {
namespace {

struct DigestReceiver {
  DestReceiver self;
  RowDigest* digest;
  MemoryContext row_memory;
  FmgrInfo* printers;
};

DigestReceiver& digester(DestReceiver* receiver) { return *reinterpret_cast<DigestReceiver*>(receiver); }

// Returns the text by which a value is hashed. Adding zero to a float turns -0 into 0.
const char* comparable_text(Datum value, Oid type, FmgrInfo* printer) {
  switch (type) {
    case FLOAT4OID: return psprintf("%.4g", DatumGetFloat4(value) + 0.0);
    case FLOAT8OID: return psprintf("%.9g", DatumGetFloat8(value) + 0.0);
    case NUMERICOID: return numeric_normalize(DatumGetNumeric(value));
    default: return OutputFunctionCall(printer, value);
  }
}

void start(DestReceiver* receiver, int, TupleDesc columns) {
  digester(receiver).printers = new_array<FmgrInfo>(columns->natts);
  for (int i = 0; i < columns->natts; ++i) {
    Oid function = InvalidOid;
    bool is_varlena = false;
    getTypeOutputInfo(TupleDescAttr(columns, i)->atttypid, &function, &is_varlena);
    fmgr_info(function, &digester(receiver).printers[i]);
  }
}

bool receive(TupleTableSlot* row, DestReceiver* receiver) {
  const auto& [self, digest, row_memory, printers] = digester(receiver);
  slot_getallattrs(row);
  MemoryContext caller = MemoryContextSwitchTo(row_memory);
  uint64 hash = 1;
  for (int i = 0; i < row->tts_tupleDescriptor->natts; ++i) {
    const Oid type = TupleDescAttr(row->tts_tupleDescriptor, i)->atttypid;
    const char* text = row->tts_isnull[i] ? "" : comparable_text(row->tts_values[i], type, &printers[i]);
    // Hashing the terminating zero byte distinguishes an empty string from a null.
    const int length = row->tts_isnull[i] ? 0 : static_cast<int>(strlen(text)) + 1;
    hash = hash_bytes_extended(reinterpret_cast<const unsigned char*>(text), length, hash);
  }
  MemoryContextSwitchTo(caller);
  MemoryContextReset(row_memory);
  ++digest->rows;
  digest->sum_of_hashes += hash;
  return true;
}

}  // namespace

DestReceiver* make_digest_receiver(RowDigest& digest) {
  const auto nothing = [](DestReceiver*) {};
  const DigestReceiver receiver{{receive, start, nothing, nothing, DestNone},
                                &digest,
                                AllocSetContextCreate(CurrentMemoryContext, "optimizer row", ALLOCSET_DEFAULT_SIZES)};
  return &flat_copy(&receiver)->self;
}

}  // namespace pg
