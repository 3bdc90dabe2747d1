// The members of Scope (scope.h) that translate WITH. A CTE is inlined where the stock planner would inline it, and
// otherwise becomes a With node that is read by CteScans.
#include "pg/support/effects.h"
#include "pg/translate/scope.h"

namespace pg {
namespace {

// The leading keys of the block's ORDER BY that are among its outputs, by the numbers of those.
Span<SortKey> order_of_outputs(const Block& block) {
  const Vec<ColumnId> outputs = block.columns();
  Vec<SortKey> order;
  for (SortKey key : block.order) {
    if (!ir::contains(outputs, key.column)) break;
    key.column = ColumnId(ir::index_of(outputs, key.column));
    order.push_back(key);
  }
  return ir::keep(order);
}

Vec<ir::Attribute> numbered(Span<ColumnId> columns) {
  Vec<ir::Attribute> attributes;
  for (const ColumnId column : columns) attributes.push_back({column, static_cast<int>(attributes.size())});
  return attributes;
}

}  // namespace

void Scope::define_ctes() {
  // A recursive CTE's work table can be read only once per iteration. So inside a recursion, a CTE with several readers
  // is never inlined, in case it reads the work table.
  bool within_recursion = false;
  for (const Scope* scope = this; scope != nullptr; scope = scope->parent_)
    within_recursion |= scope->defines_recursion_ != nullptr;

  Vec<StubCteReference> read_by_stubs;
  if (write_ != nullptr) read_by_stubs = stub_cte_references(write_->write->stub);
  for (const CommonTableExpr* definition : each<CommonTableExpr>(query_->cteList))
    ir::append(read_by_stubs, stub_cte_references(as<Query>(definition->ctequery)));

  ctes_.reserve(list_length(query_->cteList));
  for (CommonTableExpr* definition : each<CommonTableExpr>(query_->cteList)) {
    auto* body = as<Query>(definition->ctequery);
    CteState& state = ctes_.emplace_back(CteState{definition});
    const auto is_reference = [&](const StubCteReference& r) {
      return strcmp(r.entry->ctename, definition->ctename) == 0;
    };
    const bool is_kept_whole = body->commandType != CMD_SELECT || std::ranges::any_of(read_by_stubs, is_reference);
    if (definition->cterefcount == 0 && !is_kept_whole) continue;
    const bool may_inline = !is_kept_whole && !locks_rows(body) &&
                            definition->ctematerialized != CTEMaterializeAlways && !definition->cterecursive &&
                            (definition->cterefcount == 1 || !within_recursion) &&
                            !contain_volatile_functions(as_node(body));
    if (may_inline && (definition->cterefcount == 1 || definition->ctematerialized == CTEMaterializeNever)) continue;

    auto* cte = ir::make<ir::Cte>(definition->ctename, may_inline);
    cte->is_kept_whole = is_kept_whole;
    state.cte = cte;
    Scope inner(statement_, body, this);
    if (definition->cterecursive) inner.defines_recursion_ = &state;
    state.producer = inner.translate({0});
    cte->has_effects = writes_rows(body) || locks_rows(body) || state.producer.rel->has(Features::drives_effects);
    cte->may_inline &= !cte->has_effects;
    if (!state.producer.order.empty())
      state.producer.rel = build_.node(ir::Sort{state.producer.order}, {state.producer.rel});
    if (!definition->cterecursive) cte->order = order_of_outputs(state.producer);
    state.round.reset();
  }
}

Scope::CteState& Scope::find_cte(const char* name) {
  const auto state =
      std::ranges::find_if(ctes_, [&](const CteState& c) { return strcmp(c.definition->ctename, name) == 0; });
  if (state == ctes_.end()) throw Unsupported{Reason::unknown_construct};
  return *state;
}

Rel Scope::cte_reference(int index) {
  const RangeTblEntry* item = entry(index);
  Scope& owner = ancestor(item->ctelevelsup);
  const CteState* state = &owner.find_cte(item->ctename);
  if (item->self_reference && !state->round) throw Unsupported{Reason::unknown_construct};
  if (state->cte == nullptr) return subquery(index, as<Query>(state->definition->ctequery), &owner);

  Block block;
  for (int i = 0; i < list_length(item->coltypes); ++i) {
    const ir::Type* type = listed_type(item, i);
    const int width = item->self_reference ? 0 : build_.info(*state->producer.outputs[i]).width;
    block.outputs.emplace_back(
        build_.new_column({type, strVal(list_nth(item->eref->colnames, i)), item->eref->aliasname, width}));
  }
  ir::CteScan scan{state->cte, numbered(block.columns()), {}, item->self_reference};
  for (const ColumnId column : item->self_reference ? ColumnSet{*state->round} : state->producer.rel->outer) {
    scan.depends_on.push_back(build_.column(column));
  }
  block.rel = build_.node(std::move(scan));
  has_sequence_ = is_sequence(*state, item->self_reference);
  return bind_outputs(index, std::move(block));
}

Rel Scope::wrap_in_ctes(Rel body) const {
  for (auto state = ctes_.rbegin(); state != ctes_.rend(); ++state) {
    if (state->cte != nullptr)
      body = build_.node(ir::With{state->cte, numbered(state->producer.columns())}, {state->producer.rel, body});
  }
  return body;
}

}  // namespace pg
