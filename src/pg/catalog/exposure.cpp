#include "pg/catalog/exposure.h"

#include "pg/support/tree_walk.h"

extern "C" {
#include "rewrite/rewriteManip.h"
#include "utils/fmgroids.h"
}

namespace pg {
namespace {

struct ColumnFinder {
  bool operator()(Node* node) const {
    return node != nullptr && (IsA(node, Var) || IsA(node, CaseTestExpr) || walk_children(node, *this));
  }
};

// The value that a column is compared with, if the node is such a comparison. The server evaluates that value to
// estimate the condition, so whatever its calls could do has happened before the statement starts.
Node* estimated_operand(Node* node) {
  if (!IsA(node, OpExpr) || list_length(as<OpExpr>(node)->args) != 2 || get_oprrest(as<OpExpr>(node)->opno) != F_EQSEL)
    return nullptr;
  for (const int side : {0, 1}) {
    Node* value = nth<Node>(as<OpExpr>(node)->args, side);
    if (IsA(strip_implicit_coercions(nth<Node>(as<OpExpr>(node)->args, 1 - side)), Var) && !varies_by_row(value) &&
        !checkExprHasSubLink(value))
      return value;
  }
  return nullptr;
}

struct ExposureFinder {
  Exposure& found;
  const Node* exempt = nullptr;

  bool operator()(Node* node) const {
    if (node == nullptr || node == exempt) return false;
    if (IsA(node, Query)) {
      // A LIMIT or a subquery's second row can raise an error too.
      if (as<Query>(node)->limitCount != nullptr) found = std::max(found, Exposure::own_calls);
      return walk_query(as<Query>(node), *this, QTW_IGNORE_JOINALIASES);
    }
    const auto may_fail = [](Oid function, void*) noexcept { return !is_harmless(function); };
    if (check_functions_in_node(node, may_fail, nullptr) || IsA(node, CoerceToDomain) ||
        (IsA(node, SubLink) && as<SubLink>(node)->subLinkType == EXPR_SUBLINK))
      found = std::max(found, varies_by_row(node) ? Exposure::rows : Exposure::own_calls);
    return walk_children(node, ExposureFinder{found, estimated_operand(node)});
  }
};

}  // namespace

Exposure exposure_of(Node* node) {
  Exposure found = Exposure::none;
  ExposureFinder{found}(node);
  return found;
}

// The built-in comparisons of enums and numerics are not marked leakproof, but cannot fail either.
bool is_harmless(Oid function) {
  return get_func_leakproof(function) ||
         ir::contains(Span<Oid>{F_ENUM_EQ, F_ENUM_NE, F_NUMERIC_EQ, F_NUMERIC_NE, F_NUMERIC_LT, F_NUMERIC_LE,
                                F_NUMERIC_GT, F_NUMERIC_GE, F_NOW},
                      function);
}

bool varies_by_row(Node* node) { return ColumnFinder{}(node) || contain_vars_of_level(node, 0); }

}  // namespace pg
