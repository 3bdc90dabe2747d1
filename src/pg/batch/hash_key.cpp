#include "pg/batch/hash_key.h"

#include "pg/batch/server_evaluation.h"

namespace pg::batch {

HashKey::HashKey(Oid equality, Oid collation, int operand, Workspace& workspace)
    : known_(equality, collation), workspace_(workspace) {
  require_right_to_call(get_opcode(equality));
  if (is_word()) return;
  fingerprints_ = new_vector(workspace.capacity);
  datums_ = new_vector(workspace.capacity);
  if (known_.bytes) return;
  Oid hash_functions[2] = {};
  if (!get_op_hash_functions(equality, &hash_functions[0], &hash_functions[1]))
    elog(ERROR, "could not find hash function for hash operator %u", equality);
  hash_ = prepare_call(hash_functions[operand], 1, collation);
  equality_ = prepare_call(get_opcode(equality), 2, collation);
}

KeyColumn HashKey::prepare(Vector values, Selection rows) {
  if (is_word()) return {values};
  const Vector fingerprints = fingerprints_;
  for (const RowIndex row : rows) {
    if (values.is_null(row)) {
      fingerprints.tags[row] = datums_.tags[row] = null_tag;
      continue;
    }
    const Datum value = is_decimal(values.tags[row])
                            ? in_context(workspace_.memory, [&] { return datum_of(values, row); })
                            : static_cast<Datum>(values.values[row]);
    datums_.set(row, static_cast<Word>(value));
    if (hash_ == nullptr) {
      CHECK_FOR_INTERRUPTS();
      with_bytes(static_cast<Word>(value), *known_.bytes, [&](std::string_view bytes) {
        set_fingerprint(bytes, fingerprints, row);
        return true;
      });
    } else {
      hash_->args[0] = {value, false};
      fingerprints.set(row, DatumGetUInt32(workspace_.in_scratch([&] { return invoke(hash_).value; })), inexact_tag);
    }
  }
  return {fingerprints, datums_, 0, this};
}

bool HashKey::equal(Word given, Word stored) {
  if (equality_ == nullptr) {
    return with_bytes(given, *known_.bytes, [&](std::string_view a) {
      return with_bytes(stored, *known_.bytes, [&](std::string_view b) { return a == b; });
    });
  }
  equality_->args[0] = {static_cast<Datum>(given), false};
  equality_->args[1] = {static_cast<Datum>(stored), false};
  const NullableDatum result = workspace_.in_scratch([&] { return invoke(equality_); });
  return !result.isnull && DatumGetBool(result.value);
}

}  // namespace pg::batch
