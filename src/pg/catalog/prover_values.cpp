// The part of ServerProver that knows about constants, sums and averages.
#include "pg/catalog/catalog.h"
#include "pg/support/in_list.h"

extern "C" {
#include "access/nbtree.h"
#include "utils/array.h"
#include "utils/datum.h"
#include "utils/fmgroids.h"
}

namespace pg {
namespace {

// The longest IN list that is expanded into its elements. Two lists are compared element by element, and the server's
// own prover has the same limit.
constexpr int longest_list = 100;

const Const* constant_of(ScalarRef scalar) { return as<Const>(shell_of(scalar->function)); }

}  // namespace

std::optional<int> ServerProver::order(ScalarRef a, ScalarRef b, Oid family, Oid collation) {
  const Oid left = server_type(a->type).operand;
  const Oid right = server_type(b->type).operand;
  // Refuse a cross-type comparison that is not immutable: the order of a date and a timestamptz depends on the time
  // zone.
  const Oid function = get_opfamily_proc(family, left, right, BTORDER_PROC);
  if (!OidIsValid(function) || (left != right && func_volatile(function) != 'i')) return std::nullopt;
  if (IsPolymorphicType(left) && a->type->id != b->type->id) return std::nullopt;
  return DatumGetInt32(
      OidFunctionCall2Coll(function, collation, constant_of(a)->constvalue, constant_of(b)->constvalue));
}

Vec<ScalarRef> ServerProver::elements(ir::Builder& build, ScalarRef array) {
  if (!array->is(ScalarKind::constant)) {
    const Node* shell = array->is(ScalarKind::call) ? shell_of(array->function) : nullptr;
    const bool is_list = shell != nullptr && IsA(shell, ArrayExpr) && !as<ArrayExpr>(shell)->multidims;
    return is_list && array->args.size() <= longest_list ? ir::to_vec(array->args) : Vec<ScalarRef>();
  }
  ArrayType* list = DatumGetArrayTypeP(constant_of(array)->constvalue);
  if (array_length(PointerGetDatum(list)) > longest_list) return {};
  int16 length = 0;
  bool by_value = false;
  get_typlenbyval(ARR_ELEMTYPE(list), &length, &by_value);
  Vec<ScalarRef> found;
  Datum value = 0;
  bool is_null = false;
  for (ArrayIterator next = array_create_iterator(list, 0, nullptr); array_iterate(next, &value, &is_null);) {
    if (is_null) continue;
    Const* element = makeConst(ARR_ELEMTYPE(list), -1, array->type->collation, length, value, false, by_value);
    const ScalarRef scalar = catalog_.to_scalar(build, as_node(element));
    if (!scalar->is(ScalarKind::constant)) return {};
    found.push_back(scalar);
  }
  return found;
}

std::uint32_t ServerProver::digest(ScalarRef constant) {
  const Const* node = constant_of(constant);
  // Mask a short by-value constant, because the Datum's remaining bits depend on how it was made.
  if (node->constbyval && node->constlen < 8) return node->constvalue & ((Datum{1} << 8 * node->constlen) - 1);
  return datum_image_hash(node->constvalue, node->constbyval, node->constlen);
}

// Classifies an aggregate for roll-up. This also accepts sums and averages of `double precision` and `interval`, and
// sums of `money`. It leaves out `real`, whose sum has too few digits to stay the same in another order.
ir::AggregateProperties::Name ServerProver::decomposable_name(const ir::Function* aggregate) {
  const Oid id = as<Aggref>(shell_of(aggregate))->aggfnoid;
  if (ir::contains(Span<Oid>{F_SUM_FLOAT8, F_SUM_MONEY, F_SUM_INTERVAL}, id)) return ir::AggregateProperties::Name::sum;
  if (ir::contains(Span<Oid>{F_AVG_FLOAT8, F_AVG_INTERVAL}, id)) return ir::AggregateProperties::Name::avg;
  return aggregate->aggregate.name;
}

// Builds `sum / count` with the same division that avg's final function uses. A count of zero comes with a null sum, so
// it raises no error.
ScalarRef ServerProver::average(ir::Builder& build, ScalarRef sum, ScalarRef count) {
  const Oid type = sum->type->id;
  if (type == NUMERICOID) return build.builtin(ir::Builtin::divide, {sum, count});
  List* args =
      list_make2(catalog_.stand_in(sum), catalog_.stand_in(catalog_.cast(build, count, catalog_.type(FLOAT8OID))));
  return catalog_.to_scalar(build, as_node(makeFuncExpr(type == FLOAT8OID ? F_FLOAT8DIV : F_INTERVAL_DIV, type, args,
                                                        InvalidOid, InvalidOid, COERCE_EXPLICIT_CALL)));
}

}  // namespace pg
