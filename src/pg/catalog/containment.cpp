// ServerProver::as_containment (prover.h): spells `x = ANY (array)` with the operator that a GIN index serves.
#include "pg/catalog/calculator.h"

extern "C" {
#include "catalog/pg_operator.h"
}

namespace pg {
namespace {

// The parser compares with a `varchar[]` as a `text[]`. Returns the array under that cast, which is what is indexed.
ScalarRef without_text_cast(ScalarRef array) {
  const bool is_cast = array->is(ScalarKind::call) && IsA(shell_of(array->function), ArrayCoerceExpr);
  return is_cast && array->type->id == TEXTARRAYOID && array->args[0]->type->id == VARCHARARRAYOID ? array->args[0]
                                                                                                   : array;
}

// Whether both collations call the same strings equal.
bool agree_on_equality(Oid a, Oid b) {
  return a == b ||
         (OidIsValid(a) && OidIsValid(b) && get_collation_isdeterministic(a) && get_collation_isdeterministic(b));
}

// The element that equals `value`, or SQL NULL where there is none. Null if no such conversion is known.
ScalarRef as_element(const Calculator& calculator, ScalarRef value, const ir::Type* element) {
  const auto are_both = [&](Span<Oid> types) {
    return ir::contains(types, value->type->id) && ir::contains(types, element->id);
  };
  if (value->type->id == element->id) return value;
  if (are_both({TEXTOID, VARCHAROID, NAMEOID}) && element->id != NAMEOID)
    return calculator.build().catalog().cast(calculator.build(), value, element);
  if (!are_both({INT2OID, INT4OID, INT8OID})) return nullptr;
  if (value->type->width < element->width) return calculator.cast(value, element->id);

  ir::Builder& build = calculator.build();
  const std::int64_t largest = element->id == INT2OID ? PG_INT16_MAX : PG_INT32_MAX;
  const ScalarRef fits =
      build.all_of({calculator.compare(value, ir::Comparison::greater_or_equal, build.bigint(-largest - 1)),
                    calculator.compare(value, ir::Comparison::less_or_equal, build.bigint(largest))});
  if (fits->is_literal() && !fits->is(ScalarKind::true_value)) return build.null(element);
  return calculator.choose(fits, calculator.cast(value, element->id), build.null(element));
}

}  // namespace

ScalarRef ServerProver::as_containment(ir::Builder& build, ScalarRef in_list) {
  const ir::Function& equality = *in_list->function;
  const ScalarRef array = without_text_cast(in_list->args[1]);
  const Oid element_id = get_element_type(array->type->id);
  if (element_id == InvalidOid || get_array_type(element_id) != array->type->id || type_is_rowtype(element_id))
    return nullptr;
  // Containment compares by the elements' own equality, and the index by the array's collation.
  const ServerType* element = catalog_.type(element_id, -1, array->type->collation);
  if (equality.family != element->family || equality.features.has(Features::is_mutable) ||
      !agree_on_equality(equality.collation, element->collation))
    return nullptr;
  const ScalarRef sought = as_element(Calculator(catalog_, build), in_list->args[0], element);
  if (sought == nullptr) return nullptr;

  ArrayExpr* one = makeNode(ArrayExpr);
  one->array_typeid = array->type->id;
  one->array_collid = element->collation;
  one->element_typeid = element_id;
  one->elements = list_make1(catalog_.stand_in(sought));
  one->location = -1;
  return catalog_.to_scalar(
      build, as_node(make_opclause(OID_ARRAY_CONTAINS_OP, BOOLOID, false, as<Expr>(catalog_.stand_in(array)),
                                   as<Expr>(one), InvalidOid, element->collation)));
}

}  // namespace pg
