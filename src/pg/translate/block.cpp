// A block's clauses, in the order in which SQL applies them.
#include "ir/fence.h"
#include "ir/properties.h"
#include "ir/rewrite.h"
#include "pg/catalog/frame.h"
#include "pg/catalog/table.h"
#include "pg/compat/query_tree.h"
#include "pg/translate/checked_blocks.h"
#include "pg/translate/scope.h"
#include "pg/translate/translate.h"

extern "C" {
#include "parser/parse_agg.h"
}

namespace pg {
namespace {

bool mentions(const List* clauses, const TargetEntry* entry) {
  return entry->ressortgroupref != 0 &&
         get_sortgroupref_clause_noerr(entry->ressortgroupref, const_cast<List*>(clauses)) != nullptr;
}

// Adds the set-returning calls that have no other among their arguments.
void find_innermost_sets(ScalarRef scalar, Vec<ScalarRef>& found) {
  if (!scalar->has(Features::returns_set)) return;
  ir::check_interrupts();
  if (std::ranges::none_of(scalar->args, [](ScalarRef arg) { return arg->has(Features::returns_set); })) {
    if (!ir::contains(found, scalar)) found.push_back(scalar);
  }
  for (const ScalarRef arg : scalar->args) find_innermost_sets(arg, found);
}

// Windows that sort alike come together, with the longest order first, so that one sort serves them all.
bool runs_before(const WindowClause* a, const WindowClause* b) {
  const auto keys = [](const WindowClause* window) {
    Vec<std::tuple<Index, Oid, bool>> all;
    for (const List* clauses : {window->partitionClause, window->orderClause}) {
      for (const SortGroupClause* key : each<SortGroupClause>(clauses))
        all.emplace_back(key->tleSortGroupRef, key->sortop, key->nulls_first);
    }
    return all;
  };
  return keys(a) > keys(b);
}

// Ranks ignore the frame, and the default one makes the executor look ahead for peers.
int frame_options(const WindowClause* clause, Span<ir::Item> calls) {
  const bool ranks_only =
      std::ranges::all_of(calls, [](const ir::Item& call) { return call.value->function->rank != ir::Rank::none; });
  if (!ranks_only || clause->frameOptions != FRAMEOPTION_DEFAULTS) return clause->frameOptions;
  return FRAMEOPTION_NONDEFAULT | FRAMEOPTION_ROWS | FRAMEOPTION_START_UNBOUNDED_PRECEDING |
         FRAMEOPTION_END_CURRENT_ROW;
}

}  // namespace

Vec<ColumnId> Block::columns() const {
  Vec<ColumnId> all;
  for (const std::optional<ColumnId>& output : outputs) all.push_back(output.value());
  return all;
}

Rel translate(Statement& statement, Query* query) {
  const Block block = Scope(statement, query, nullptr).translate({0});
  return statement.build.node(ir::Output{block.columns(), block.order}, {block.rel});
}

Rel translate_folded(Statement& statement, Query* query) {
  const std::size_t blocks = statement.blocks.size();
  const auto restore = [&] {
    statement.translates_folded = false;
    statement.blocks.resize(blocks);
  };
  statement.translates_folded = true;
  try {
    const Rel output = translate(statement, query);
    restore();
    return output;
  } catch (const Unsupported&) {
    restore();
    throw;
  }
}

Block Scope::translate(const Wanted& wanted, bool existence) {
  ir::check_interrupts();
  if (query_->rowMarks != NIL) throw Unsupported{Reason::row_locks};
  if (!statement_.translates_folded) check_view_permissions(query_);
  if (auto block = hand_to_stock_planner()) return *block;
  add_block(statement_, query_);
  is_existence_test_ = existence;
  restate_query(existence);
  define_ctes();
  const Vec<bool> needed = needed_targets(wanted, existence);
  find_mentions(needed);

  Rel rel = nullptr;
  if (query_->setOperations != nullptr) {
    // The target list speaks of the operation's columns as those of its leftmost arm.
    Node* leftmost = query_->setOperations;
    while (IsA(leftmost, SetOperationStmt)) leftmost = as<SetOperationStmt>(leftmost)->larg;
    const Block arms = set_operation(query_->setOperations);
    has_sequence_ = arms.is_sequence;
    rel = bind_outputs(as<RangeTblRef>(leftmost)->rtindex, arms);
  } else {
    rel = keep_correlation(from_item(as_node(query_->jointree)));
  }

  const ColumnSet kept = query_->setOperations == nullptr ? rel->outer : ColumnSet();
  const bool groups =
      query_->hasAggs || query_->groupClause != NIL || query_->groupingSets != NIL || query_->havingQual != nullptr;
  if (groups) rel = group_keys(rel);
  for (TargetEntry* entry : each<TargetEntry>(query_->targetList)) {
    Target& target = targets_.emplace_back(Target{entry});
    // By reference, not by expression: in `SELECT x, x ... GROUP BY CUBE (1, 2)` each has nulls of its own.
    const auto key = std::ranges::find(group_keys_, entry->ressortgroupref, &GroupKey::reference);
    if (needed[entry->resno - 1])
      target.value = key != group_keys_.end() ? build_.column(key->column) : expression(as_node(entry->expr));
    if (entry->ressortgroupref != 0) has_set_as_key_ |= target.value->has(Features::returns_set);
  }
  if (groups) rel = grouping(rel, condition(query_->havingQual));
  rel = windows(rel);

  Block block;
  if (!existence || query_->limitOffset != nullptr || query_->hasTargetSRFs ||
      query_->limitOption == LIMIT_OPTION_WITH_TIES) {
    rel = distinct(compute_keys(rel, query_->sortClause), block.order);
  }
  // `SELECT * FROM (... ORDER BY x) s` promises no order, but people count on it.
  if (passes_rows_on()) block.order = source_order_;
  // The rows that a set-returning call makes of one row all have the same sort key.
  has_sequence_ = (has_sequence_ && passes_rows_on()) || (query_->hasTargetSRFs && !block.order.empty());
  block.is_sequence = has_sequence_;

  // The remaining outputs are computed last, for the rows that survive. Calls that have effects or multiply rows go
  // between the sort and the limit, and so does everything under OFFSET 0.
  // A junk column that is still to compute only named a grouping key, which a DISTINCT has hidden since.
  const auto all = [&](const Target& target) { return !target.entry->resjunk || query_->distinctClause == NIL; };
  const auto has_effects = [](const Target& target) {
    return target.value != nullptr && target.value->has(Features::is_volatile | Features::returns_set);
  };
  std::optional<ir::Limit> limit = limit_clause(block.order);
  if ((limit && ir::is_fence(*limit)) || std::ranges::any_of(targets_, has_effects)) {
    rel = compute_targets(block.order.empty() ? rel : build_.node(ir::Sort{block.order}, {rel}), all, &block.order);
    if (limit && !limit->with_ties) limit->order = block.order;
  }
  if (limit) rel = build_.node(*limit, {rel});
  block.rel = wrap_in_ctes(compute_targets(rel, all, &block.order));
  if (!block.rel->outer.is_subset_of(kept)) block.rel = keep_correlation(block.rel);
  for (const Target& target : targets_) {
    if (!target.entry->resjunk)
      block.outputs.push_back(target.value == nullptr ? std::nullopt : std::optional(target.value->column));
  }
  return block;
}

// An output that nobody reads is not even folded, so `1/0` in it raises no error. That is the stock planner's way too.
Vec<bool> Scope::needed_targets(const Wanted& wanted, bool existence) const {
  Vec<bool> needed;
  for (const TargetEntry* entry : each<TargetEntry>(query_->targetList)) {
    Node* value = as_node(entry->expr);
    needed.push_back(ir::contains(wanted, 0) || ir::contains(wanted, entry->resno) || entry->ressortgroupref != 0 ||
                     (query_->hasTargetSRFs && expression_returns_set(value)) ||
                     (!existence && !IsA(value, Var) && contain_volatile_functions(value)));
  }
  return needed;
}

// Makes each value a column of the result.
Rel Scope::compute(Rel input, Span<ScalarRef*> values, Span<const char*> names, Vec<SortKey>* order) {
  const auto has_subplan = [](const ScalarRef* value) { return (*value)->has(Features::has_subplan); };
  const bool keeps_order = order != nullptr && keeps_sequence() && std::ranges::any_of(values, has_subplan);
  if (keeps_order && !order->empty() && !input->is<ir::Sort>()) input = build_.node(ir::Sort{*order}, {input});
  // One ProjectSet for each depth of nesting, as the executor runs set-returning calls only at the top of one.
  for (;;) {
    Vec<ScalarRef> calls;
    for (const ScalarRef* value : values) find_innermost_sets(*value, calls);
    if (calls.empty()) break;
    ir::ProjectSet project;
    for (const ScalarRef call : calls) {
      project.items.push_back(build_.new_item(call, statement_.catalog.describe(call->function)));
      const ScalarRef column = build_.column(project.items.back().column);
      for (ScalarRef* value : values) *value = ir::replace(build_, *value, call, column);
    }
    input = build_.node(std::move(project), {input});
  }
  if (keeps_order && input->properties().max_rows > 1) input = number_rows(input, *order);
  Vec<ir::Item> items;
  for (std::size_t i = 0; i < values.size(); ++i) {
    ScalarRef& value = *values[i];
    if (value->is(ScalarKind::column) && input->columns.contains(value->column)) continue;
    items.push_back(build_.new_item(value, names[i] != nullptr ? names[i] : "?column?"));
    value = build_.column(items.back().column);
  }
  return build_.project(std::move(items), input);
}

Rel Scope::compute_targets(Rel input, FunctionRef<bool(const Target&)> choose, Vec<SortKey>* order) {
  // Set-returning calls run in step, so if one is computed now, all are.
  const auto has_sets = [](const Target& target) {
    return target.value != nullptr && target.value->has(Features::returns_set);
  };
  const bool sets_now =
      std::ranges::any_of(targets_, [&](const Target& target) { return has_sets(target) && choose(target); });
  Vec<ScalarRef*> values;
  Vec<const char*> names;
  for (Target& target : targets_) {
    if (target.value == nullptr || !(choose(target) || (sets_now && has_sets(target)))) continue;
    values.push_back(&target.value);
    names.push_back(target.entry->resname);
  }
  return compute(input, values, names, order);
}

Rel Scope::compute_keys(Rel input, List* clauses) {
  return clauses == NIL ? input
                        : compute_targets(input, [&](const Target& target) { return mentions(clauses, target.entry); });
}

Vec<SortKey> Scope::sort_keys(List* clauses) const {
  Vec<SortKey> keys;
  for (SortGroupClause* clause : each<SortGroupClause>(clauses)) {
    const ScalarRef value = targets_[get_sortgroupclause_tle(clause, query_->targetList)->resno - 1].value;
    const ServerType& type = server_type(value->type);
    if (!OidIsValid(clause->sortop)) throw Unsupported{Reason::no_plan};
    SortKey& key = keys.emplace_back(SortKey{value->column, clause->sortop == type.greater, clause->nulls_first});
    if (clause->sortop == type.less || clause->sortop == type.greater) continue;
    key.custom_operator = clause->sortop;
    get_equality_op_for_ordering_op(clause->sortop, &key.descending);
  }
  return keys;
}

void Scope::require_own_equality(const SortGroupClause* clause, ColumnId column) const {
  if (clause->eqop != server_type(&build_.type(column)).equal) throw Unsupported{Reason::unusual_grouping};
}

Rel Scope::group_keys(Rel input) {
  Vec<ScalarRef> values;
  Vec<const char*> names;
  for (SortGroupClause* clause : each<SortGroupClause>(query_->groupClause)) {
    const TargetEntry* target = get_sortgroupclause_tle(clause, query_->targetList);
    Node* key = as_node(target->expr);
    for (const RangeTblEntry* item : each<RangeTblEntry>(query_->rtable)) {
      if (compat::is_group_entry(item))
        key = nth<Node>(compat::group_expressions(item), static_cast<int>(values.size()));
    }
    group_keys_.push_back({fold(key), clause->tleSortGroupRef});
    values.push_back(folded_expression(group_keys_.back().expression));
    names.push_back(target->resname);
    has_set_as_key_ |= values.back()->has(Features::returns_set);
  }
  Vec<ScalarRef*> pointers;
  for (ScalarRef& value : values) pointers.push_back(&value);
  input = compute(input, pointers, names);

  // A grouping set makes a key null. Another key or an aggregate that reads the same column must not see that.
  Vec<ir::Item> copies;
  for (std::size_t i = 0; i < values.size(); ++i) {
    group_keys_[i].column = values[i]->column;
    require_own_equality(nth<SortGroupClause>(query_->groupClause, static_cast<int>(i)), values[i]->column);
    if (query_->groupingSets == NIL) continue;
    group_keys_[i].column = build_.new_column_like(values[i]->column);
    copies.push_back({group_keys_[i].column, values[i]});
  }
  grouped_ = true;
  return build_.project(std::move(copies), input);
}

Rel Scope::grouping(Rel input, ScalarRef having) {
  ir::Aggregate aggregate;
  for (const GroupKey& key : group_keys_) {
    if (!ir::contains(aggregate.keys, key.column)) aggregate.keys.push_back(key.column);
  }
  aggregate.carried = carried_ - ColumnSet(aggregate.keys);
  aggregate.calls = aggregates_;
  // The server sorts the list in place.
  for (const List* set : each<List>(expand_grouping_sets(deep_copy(query_->groupingSets), query_->groupDistinct, -1))) {
    ColumnSet& columns = aggregate.grouping_sets.emplace_back();
    for (const GroupKey& key : group_keys_) {
      if (list_member_int(set, static_cast<int>(key.reference))) columns.add(key.column);
    }
  }
  // With nothing to compute, the one group exists whatever the input holds, and the stock planner does not read it.
  if (aggregate.keys.empty() && aggregate.calls.empty() && aggregate.grouping_sets.empty())
    return build_.filter(having, build_.one_row());
  return build_.filter(having, build_.node(std::move(aggregate), {input}));
}

// The set-returning calls among the keys of all windows run in step. Any other runs after the windows, unless it is
// part of a key that the select list repeats whole.
Rel Scope::window_keys(Rel input, Span<const WindowClause*> windows) {
  Vec<ScalarRef*> keys;
  Vec<const char*> names;
  for (Target& target : targets_) {
    const auto has_as_key = [&](const WindowClause* window) {
      return mentions(window->partitionClause, target.entry) || mentions(window->orderClause, target.entry);
    };
    if (std::ranges::none_of(windows, has_as_key)) continue;
    keys.push_back(&target.value);
    names.push_back(target.entry->resname);
  }
  Vec<ScalarRef> written;
  for (const ScalarRef* key : keys) written.push_back(*key);
  input = compute(input, keys, names);

  for (std::size_t i = 0; i < keys.size(); ++i) {
    const ScalarRef key = written[i];
    if (!key->has(Features::returns_set)) continue;
    for (ScalarRef& other : written) other = ir::replace(build_, other, key, *keys[i]);
    for (Target& target : targets_) {
      if (target.value != nullptr) target.value = ir::replace(build_, target.value, key, *keys[i]);
    }
  }
  return input;
}

Rel Scope::windows(Rel input) {
  Vec<const WindowClause*> used;
  for (const WindowClause* clause : each<WindowClause>(query_->windowClause)) {
    if (std::ranges::count(window_calls_, clause->winref, &WindowCall::window) == 0) continue;
    used.insert(std::ranges::upper_bound(used, clause, runs_before), clause);
  }
  input = window_keys(input, used);
  const auto offset = [&](Node* node) { return node == nullptr ? nullptr : expression(node); };
  for (const WindowClause* clause : used) {
    ir::Window window{sort_keys(clause->partitionClause), sort_keys(clause->orderClause), nullptr,
                      offset(clause->startOffset), offset(clause->endOffset)};
    for (const WindowCall& call : window_calls_) {
      if (call.window == clause->winref) window.calls.push_back(call.item);
    }
    window.frame = ir::make<ServerFrame>(ir::WindowFrame{}, clause, frame_options(clause, window.calls));
    input = build_.node(std::move(window), {input});
  }
  return input;
}

// Applies DISTINCT or DISTINCT ON, if there is one, and finds the block's order.
Rel Scope::distinct(Rel input, Vec<SortKey>& order) {
  // Without an ORDER BY, nothing is put off until after the sort. Nor is any set, if some key is one.
  if (query_->hasDistinctOn && (query_->sortClause == NIL || has_set_as_key_)) {
    const unsigned early = Features::returns_set | (query_->sortClause == NIL ? Features::is_volatile : 0);
    input = compute_targets(input, [&](const Target& target) { return target.value->has(early); });
  }
  input = compute_keys(input, query_->distinctClause);
  order = sort_keys(query_->sortClause);
  if (query_->distinctClause == NIL) return input;

  Vec<ColumnId> keys;
  for (SortGroupClause* clause : each<SortGroupClause>(query_->distinctClause)) {
    const ColumnId column = targets_[get_sortgroupclause_tle(clause, query_->targetList)->resno - 1].value->column;
    require_own_equality(clause, column);
    if (!ir::contains(keys, column)) keys.push_back(column);
  }
  if (!query_->hasDistinctOn) return build_.distinct(std::move(keys), input);
  // The parser has made the shorter of the two lists a prefix of the longer.
  const bool order_is_longer = list_length(query_->sortClause) >= list_length(query_->distinctClause);
  return build_.node(ir::DistinctOn{ColumnSet(keys), order_is_longer ? order : sort_keys(query_->distinctClause)},
                     {input});
}

std::optional<ir::Limit> Scope::limit_clause(const Vec<SortKey>& order) {
  if (query_->limitCount == nullptr && query_->limitOffset == nullptr) return std::nullopt;
  const auto amount = [&](Node* node) {
    const ScalarRef value = node == nullptr ? nullptr : expression(node);
    return value != nullptr && value->is(ScalarKind::null_value) ? nullptr : value;
  };
  return ir::Limit{order, amount(query_->limitCount), amount(query_->limitOffset),
                   query_->limitOption == LIMIT_OPTION_WITH_TIES};
}

}  // namespace pg
