#include "pg/access/compared_values.h"

namespace pg {
namespace {

// Returns a smallint or integer constant as a bigint, and any other expression as it is.
Node* widened(Node* value) {
  if (!IsA(value, Const) || as<Const>(value)->constisnull) return value;
  const Const* constant = as<Const>(value);
  if (constant->consttype != INT2OID && constant->consttype != INT4OID) return value;
  const int64 number =
      constant->consttype == INT2OID ? DatumGetInt16(constant->constvalue) : DatumGetInt32(constant->constvalue);
  return as_node(makeConst(INT8OID, -1, InvalidOid, sizeof(int64), Int64GetDatum(number), false, FLOAT8PASSBYVAL));
}

}  // namespace

Node* ComparedValues::estimate(PlannerInfo* root, Node* value) {
  if (IsA(value, Const)) return value;
  for (const auto& [written, estimated] : estimates_) {
    if (equal(written, value)) return estimated;
  }
  Node* estimated = estimate_expression_value(root, value);
  if (estimates_.size() < capacity) estimates_.emplace_back(value, estimated);
  return estimated;
}

std::uint64_t ComparedValues::bit(Node* value) {
  value = widened(value);
  const auto found = std::ranges::find_if(numbered_, [&](Node* known) { return equal(known, value); });
  const std::size_t number = found - numbered_.begin();
  if (number == capacity) return 0;
  if (found == numbered_.end()) numbered_.push_back(value);
  return std::uint64_t{1} << number;
}

}  // namespace pg
