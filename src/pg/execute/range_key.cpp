#include "pg/execute/range_key.h"

#include "pg/support/error_kinds.h"

extern "C" {
#include "common/hashfn.h"
}

namespace pg {
namespace {

// Returns false if the expression fails for its values, as by an overflow. The query may never evaluate it for
// this row, as in `x >= lo AND x < lo + length`. The planner has made sure that it calls only built-in functions that
// hold nothing but memory, so there is nothing to roll back.
bool try_to_evaluate(ExprState* expression, ExprContext* context, NullableDatum* result) {
  MemoryContext caller = CurrentMemoryContext;
  volatile bool has_succeeded = true;
  PG_TRY();
  { result->value = ExecEvalExpr(expression, context, &result->isnull); }
  PG_CATCH();
  {
    MemoryContextSwitchTo(caller);
    if (!is_caused_by_values(geterrcode())) PG_RE_THROW();
    FlushErrorState();
    has_succeeded = false;
  }
  PG_END_TRY();
  return has_succeeded;
}

}  // namespace

void RangeKeyReader::init(CustomScanState* join, bool is_build, RangeOrder* low, RangeOrder* high) {
  PlanState* node = &join->ss.ps;
  const auto settings = stored_settings<RangeJoinSettings>(join);
  const auto expressions = RangeJoinExpressions::of(join);
  context_ = CreateExprContext(node->state);

  auto* low_end = nth<Expr>(expressions.ends, is_build ? 2 : 0);
  auto* high_end = nth<Expr>(expressions.ends, is_build ? 3 : 1);
  low_ = {ExecInitExpr(low_end, node), (is_build ? settings.starts : settings.reaches).lesser.catches_errors, low};
  high_ = {equal(low_end, high_end) ? nullptr : ExecInitExpr(high_end, node),
           (is_build ? settings.reaches : settings.starts).greater.catches_errors, high};

  hashed_ = new_array<HashedKey>(list_length(expressions.hash_clauses));
  for (const OpExpr* clause : each<OpExpr>(expressions.hash_clauses)) {
    Oid functions[2] = {};
    if (!get_op_hash_functions(clause->opno, &functions[0], &functions[1]))
      elog(ERROR, "could not find hash function for hash operator %u", clause->opno);
    HashedKey& key = hashed_[hashed_count_++];
    key.expression = ExecInitExpr(nth<Expr>(clause->args, is_build ? 1 : 0), node);
    fmgr_info(functions[is_build ? 1 : 0], &key.function);
    key.collation = clause->inputcollid;
  }
}

uint32 RangeKeyReader::hash() {
  uint32 code = 0;
  for (HashedKey& key : std::span(hashed_, hashed_count_)) {
    bool is_null = false;
    const Datum value = ExecEvalExpr(key.expression, context_, &is_null);
    if (is_null) return RangeKey::unmatchable;
    code = hash_combine(code, DatumGetUInt32(FunctionCall1Coll(&key.function, key.collation, value)));
  }
  return std::max(code, RangeKey::unmatchable + 1);
}

std::optional<NullableDatum> RangeKeyReader::evaluate(const End& end) {
  NullableDatum result;
  if (!end.catches_errors) {
    result.value = ExecEvalExpr(end.expression, context_, &result.isnull);
  } else if (!try_to_evaluate(end.expression, context_, &result)) {
    return std::nullopt;
  }
  return result;
}

RangeKey RangeKeyReader::read(TupleTableSlot* row) {
  ResetExprContext(context_);
  context_->ecxt_outertuple = context_->ecxt_innertuple = row;
  MemoryContext caller = MemoryContextSwitchTo(context_->ecxt_per_tuple_memory);
  RangeKey key{{RangeEnd::absent}, {RangeEnd::absent}, hash(), false};
  if (key.hash != RangeKey::unmatchable) {
    const auto low = evaluate(low_);
    const auto high = high_.expression == nullptr ? low : evaluate(high_);
    key.low = low ? low_.order->read(RangeOrder::lesser, low->value, low->isnull) : RangeEnd{RangeEnd::open};
    key.high = high ? high_.order->read(RangeOrder::greater, high->value, high->isnull) : RangeEnd{RangeEnd::open};
    key.has_failed = !low || !high;
  }
  MemoryContextSwitchTo(caller);
  return key;
}

}  // namespace pg
