// Makes the fingerprints of one key of a join or a grouping (see batch/keys.h), by the key's equality operator.
// Integers and the like are their own fingerprints, and uuids and, where the collation allows, texts are compared as
// bytes. Any other type goes through the operator's hash function and the operator itself.
#pragma once

#include "batch/keys.h"
#include "pg/batch/calls.h"

namespace pg::batch {

class HashKey final : KeyEquality {
 public:
  // `operand` is 0 for the values that are looked up, and 1 for those that are stored. Their types may differ.
  HashKey(Oid equality, Oid collation, int operand, Workspace& workspace);

  // Whether a value is its own fingerprint.
  bool is_word() const { return known_.has_words(); }
  // The result's `value_column` is left to the caller. Its values are plain Datums, and must be stored as such.
  KeyColumn prepare(Vector values, Selection rows);

 private:
  bool equal(Word given, Word stored) override;

  KnownOperator known_;
  Workspace& workspace_;
  Vector fingerprints_;
  Vector datums_;
  FunctionCallInfo hash_ = nullptr;
  FunctionCallInfo equality_ = nullptr;
};

}  // namespace pg::batch
