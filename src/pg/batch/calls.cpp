#include "pg/batch/calls.h"

#include "batch/like_pattern.h"
#include "pg/batch/server_evaluation.h"

extern "C" {
#include "access/detoast.h"
#include "access/transam.h"
#include "mb/pg_wchar.h"
#include "utils/array.h"
#include "utils/fmgroids.h"
}

namespace pg::batch {
namespace {

using Operands = KnownOperator::Operands;

bool is_integer(Oid type) { return type == INT2OID || type == INT4OID || type == INT8OID; }

const Const* as_constant(const Node* node) {
  return IsA(node, Const) && !as<Const>(node)->constisnull ? as<Const>(node) : nullptr;
}

std::string_view kept_bytes(Datum text, Bytes kind) {
  return with_bytes(static_cast<Word>(text), kind, [](std::string_view bytes) {
    return std::string_view(static_cast<char*>(memcpy(palloc(bytes.size()), bytes.data(), bytes.size())), bytes.size());
  });
}

Expression* compile_call(Formula& formula, Node* node, Oid function, const List* arguments, Oid collation) {
  const auto parts = new_span<Expression*>(list_length(arguments));
  for (std::size_t i = 0; i < parts.size(); ++i) parts[i] = formula.compile(nth<Node>(arguments, static_cast<int>(i)));
  const auto values = new_span<Vector>(parts.size());
  const ServerCall call(node, function, list_length(arguments), collation, formula.workspace);
  const Vector out = new_vector(formula.workspace.capacity);
  return expression_of([=](Selection rows) {
    for (std::size_t i = 0; i < parts.size(); ++i) values[i] = parts[i]->evaluate(rows);
    call.run({values.data(), values.size()}, rows, out);
    return out;
  });
}

// Runs `kernel(a, b, rows, out, leftover)`, and then the operator's own function on the rows that are left over.
template <class Kernel>
Expression* compile_binary(Formula& formula, OpExpr* node, bool has_numerics, Kernel kernel) {
  Expression* left = formula.compile(nth<Node>(node->args, 0));
  Expression* right = formula.compile(nth<Node>(node->args, 1));
  const ServerCall call(as_node(node), node->opfuncid, 2, node->inputcollid, formula.workspace);
  const Vector out = new_vector(formula.workspace.capacity);
  auto* leftover = create<RowList>();
  const bool decodes[] = {has_numerics && !IsA(linitial(node->args), Const),
                          has_numerics && !IsA(lsecond(node->args), Const)};
  return expression_of([=](Selection rows) {
    const Vector a = left->evaluate(rows);
    const Vector b = right->evaluate(rows);
    if (decodes[0]) decode_numerics(a, rows);
    if (decodes[1]) decode_numerics(b, rows);
    leftover->clear();
    kernel(a, b, rows, out, *leftover);
    call.run({a, b}, *leftover, out);
    return out;
  });
}

// Whether a text that is compressed or out of line is longer than `bytes`. That is known without expanding it.
bool is_large_and_longer(Word text, std::size_t bytes) {
  const auto* stored = reinterpret_cast<const varlena*>(text);
  return (VARATT_IS_EXTERNAL(stored) || VARATT_IS_COMPRESSED(stored)) &&
         toast_raw_datum_size(static_cast<Datum>(text)) - VARHDRSZ > bytes;
}

// Gives each value the result that `test` has for `is_found(bytes)`, which is false for more than `longest` bytes.
template <class IsFound>
Expression* compile_bytes_test(Formula& formula, Node* argument, Bytes kind, ListTest test, std::size_t longest,
                               IsFound is_found) {
  Expression* text = formula.compile(argument);
  const Vector out = new_vector(formula.workspace.capacity);
  return expression_of([=](Selection rows) {
    const Vector in = text->evaluate(rows);
    for (const RowIndex row : rows) {
      CHECK_FOR_INTERRUPTS();
      if (in.is_null(row)) {
        out.tags[row] = null_tag;
      } else {
        const auto value = static_cast<Word>(datum_of(in, row));
        test.set(out, row,
                 !(kind == Bytes::of_text && is_large_and_longer(value, longest)) && with_bytes(value, kind, is_found));
      }
    }
    return out;
  });
}

Expression* compile_like(Formula& formula, OpExpr* call, const Const* pattern) {
  const bool is_negated = call->opfuncid == F_TEXTNLIKE || call->opfuncid == F_BPCHARNLIKE;
  const bool can_search_bytes = GetDatabaseEncoding() == PG_UTF8 || pg_database_encoding_max_length() == 1;
  if (!(is_negated || call->opfuncid == F_TEXTLIKE || call->opfuncid == F_BPCHARLIKE) || !can_search_bytes ||
      !is_bytewise(call->inputcollid))
    return nullptr;
  const std::optional<LikePattern> like = LikePattern::of(kept_bytes(pattern->constvalue, Bytes::of_text));
  if (!like) return nullptr;
  return compile_bytes_test(formula, nth<Node>(call->args, 0), Bytes::of_text, {is_negated}, SIZE_MAX,
                            [like = *like](std::string_view text) { return like.matches(text); });
}

// Null if the operator has no kernel.
Expression* compile_kernel(Formula& formula, OpExpr* call) {
  const KnownOperator known(call->opno, call->inputcollid);
  if (known.test && (known.has_words() || known.operands == Operands::floats)) {
    const auto compare = known.has_words() ? compare_words : compare_floats;
    return compile_binary(formula, call, false,
                          [=, test = *known.test](Vector a, Vector b, Selection rows, Vector out, RowList&) {
                            compare(test, a, b, rows, out);
                          });
  }
  if (known.arithmetic && known.operands == Operands::floats)
    return compile_binary(formula, call, false, std::bind_front(compute_floats, *known.arithmetic));
  if (known.test && known.operands == Operands::numerics)
    return compile_binary(formula, call, true, std::bind_front(compare_decimals, *known.test));
  if (known.arithmetic && known.operands == Operands::numerics)
    return compile_binary(formula, call, true, std::bind_front(compute_decimals, *known.arithmetic));
  if (known.arithmetic && known.operands == Operands::integers) {
    return compile_binary(formula, call, false,
                          std::bind_front(compute_integers, *known.arithmetic, get_typlen(call->opresulttype)));
  }

  const Const* constant = as_constant(nth<Node>(call->args, 1));
  if (constant == nullptr) return nullptr;
  if (!known.bytes || (known.test != Test::equal && known.test != Test::not_equal))
    return compile_like(formula, call, constant);
  const std::string_view wanted = kept_bytes(constant->constvalue, *known.bytes);
  return compile_bytes_test(formula, nth<Node>(call->args, 0), *known.bytes, {known.test == Test::not_equal},
                            wanted.size(), [=](std::string_view text) { return text == wanted; });
}

Expression* compile_word_list(Formula& formula, Node* argument, std::span<Datum> list, Oid type, ListTest test) {
  const auto words = new_span<Word>(list.size());
  std::ranges::transform(list, words.begin(),
                         [element = ValueType::of(type)](Datum value) { return element.word(value); });
  std::ranges::sort(words);
  Expression* value = formula.compile(argument);
  const Vector out = new_vector(formula.workspace.capacity);
  return expression_of([=](Selection rows) {
    find_words(words, test, value->evaluate(rows), rows, out);
    return out;
  });
}

Expression* compile_bytes_list(Formula& formula, Node* argument, std::span<Datum> list, Bytes kind, ListTest test) {
  // Most comparisons are decided by the lengths.
  constexpr auto precedes = [](std::string_view a, std::string_view b) {
    return a.size() != b.size() ? a.size() < b.size() : a < b;
  };
  const auto texts = new_span<std::string_view>(list.size());
  std::ranges::transform(list, texts.begin(), [&](Datum value) { return kept_bytes(value, kind); });
  std::ranges::sort(texts, precedes);
  return compile_bytes_test(formula, argument, kind, test, texts.back().size(),
                            [=](std::string_view text) { return std::ranges::binary_search(texts, text, precedes); });
}

}  // namespace

KnownOperator::KnownOperator(Oid id, Oid collation) {
  if (id >= FirstGenbkiObjectId) return;
  Oid left = InvalidOid;
  Oid right = InvalidOid;
  op_input_types(id, &left, &right);
  if (is_integer(left) && is_integer(right)) {
    operands = Operands::integers;
  } else if (left == right) {
    if (is_word_type(left)) operands = Operands::words;
    if (left == NUMERICOID) operands = Operands::numerics;
    if (left == FLOAT8OID) operands = Operands::floats;
    if (left == UUIDOID) bytes = Bytes::of_uuid;
    if (left == TEXTOID && is_bytewise(collation)) bytes = Bytes::of_text;
    if (left == BPCHAROID && is_bytewise(collation)) bytes = Bytes::of_padded_text;
  }
  // The names are in the order of the enumerators.
  const std::string_view name = get_opname(id);
  const std::string_view tests[] = {"<", "<=", "=", ">=", ">", "<>"};
  const std::string_view operations[] = {"+", "-", "*"};
  if (ir::contains(tests, name)) test = static_cast<Test>(std::ranges::find(tests, name) - tests);
  if (ir::contains(operations, name))
    arithmetic = static_cast<Arithmetic>(std::ranges::find(operations, name) - operations);
}

Expression* compile_operator(Formula& formula, OpExpr* call) {
  set_opfuncid(call);
  if (call->opfuncid >= FirstGenbkiObjectId) return nullptr;
  require_right_to_call(call->opfuncid);
  Expression* kernel = list_length(call->args) == 2 ? compile_kernel(formula, call) : nullptr;
  return kernel != nullptr ? kernel
                           : compile_call(formula, as_node(call), call->opfuncid, call->args, call->inputcollid);
}

Expression* compile_function(Formula& formula, FuncExpr* call) {
  // pg_column_size must see a `numeric` with the header that it has in a row.
  if (call->funcid >= FirstGenbkiObjectId || call->funcid == F_PG_COLUMN_SIZE) return nullptr;
  require_right_to_call(call->funcid);
  if (!ir::contains(Span<Oid>{F_NUMERIC_INT2, F_NUMERIC_INT4, F_NUMERIC_INT8}, call->funcid))
    return compile_call(formula, as_node(call), call->funcid, call->args, call->inputcollid);
  Expression* integer = formula.compile(nth<Node>(call->args, 0));
  const Vector out = new_vector(formula.workspace.capacity);
  return expression_of([=](Selection rows) {
    integers_to_decimals(integer->evaluate(rows), rows, out);
    return out;
  });
}

Expression* compile_list_test(Formula& formula, ScalarArrayOpExpr* call) {
  const KnownOperator known(call->opno, call->inputcollid);
  const Const* constant = as_constant(nth<Node>(call->args, 1));
  if (constant == nullptr || known.test != (call->useOr ? Test::equal : Test::not_equal) ||
      !(known.has_words() || known.bytes))
    return nullptr;

  ArrayType* array = DatumGetArrayTypeP(constant->constvalue);
  const auto list = new_span<Datum>(ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array)));
  std::size_t count = 0;
  ListTest test{.is_negated = !call->useOr};
  ArrayIterator elements = array_create_iterator(array, 0, nullptr);
  for (NullableDatum element{}; array_iterate(elements, &element.value, &element.isnull);) {
    test.has_null |= element.isnull;
    if (!element.isnull) list[count++] = element.value;
  }
  if (count == 0) return nullptr;
  require_right_to_call(get_opcode(call->opno));
  Node* argument = nth<Node>(call->args, 0);
  return known.has_words() ? compile_word_list(formula, argument, list.first(count), ARR_ELEMTYPE(array), test)
                           : compile_bytes_list(formula, argument, list.first(count), *known.bytes, test);
}

}  // namespace pg::batch
