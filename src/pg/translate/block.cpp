// The members of Scope (scope.h) that translate a query block's clauses, in the order in which SQL applies them. Also
// defines the entry points of translate.h.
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

// Adds to `found` the set-returning calls in the scalar that have no set-returning call among their arguments.
void find_innermost_sets(ScalarRef scalar, Vec<ScalarRef>& found) {
  if (!scalar->has(Features::returns_set)) return;
  ir::check_interrupts();
  if (std::ranges::none_of(scalar->args, [](ScalarRef arg) { return arg->has(Features::returns_set); })) {
    if (!ir::contains(found, scalar)) found.push_back(scalar);
  }
  for (const ScalarRef arg : scalar->args) find_innermost_sets(arg, found);
}

// The order in which window clauses are evaluated. Windows with a common sort prefix become adjacent, with the longest
// sort order first, so that one sort serves them all.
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

// Whether the window's frame makes no difference: it computes only ranking functions, and has no offset to check.
bool ignores_frame(const ir::Window& window) {
  const auto is_rank = [](const ir::Item& call) { return call.value->function->rank != ir::Rank::none; };
  return window.start_offset == nullptr && window.end_offset == nullptr && std::ranges::all_of(window.calls, is_rank);
}

// Returns the frame options to run a window with. Where they make no difference it gets a ROWS frame, because RANGE
// makes the executor read ahead for peer rows.
int frame_options(const WindowClause* clause, const ir::Window& window) {
  if (!ignores_frame(window)) return clause->frameOptions;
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
  if (statement_.translates_folded && (query_->rowMarks != NIL || query_->commandType != CMD_SELECT))
    throw Unsupported{Reason::unknown_construct};
  if (!statement_.translates_folded) check_view_permissions(query_);
  if (auto block = hand_to_stock_planner(wanted, existence)) return *block;
  add_block(statement_, query_);
  if (query_->commandType != CMD_SELECT) begin_write();
  const bool locks = begin_locks();
  existence &= !locks;  // ORDER BY decides which row is locked.
  is_existence_test_ = existence;
  restate_query(existence);
  define_ctes();
  const Vec<bool> needed = needed_targets(write_ != nullptr ? Wanted{0} : wanted, existence);
  find_mentions(needed);

  Rel rel = nullptr;
  if (query_->setOperations != nullptr) {
    // The target list refers to a set operation's columns through Vars of its leftmost arm.
    Node* leftmost = query_->setOperations;
    while (IsA(leftmost, SetOperationStmt)) leftmost = as<SetOperationStmt>(leftmost)->larg;
    const Block arms = set_operation(query_->setOperations);
    has_sequence_ = arms.is_sequence;
    rel = bind_outputs(as<RangeTblRef>(leftmost)->rtindex, arms);
  } else {
    rel = keep_correlation(from_item(as_node(query_->jointree)));
    if (write_ != nullptr) rel = join_assignments(rel);
  }

  const ColumnSet kept = query_->setOperations == nullptr ? rel->outer : ColumnSet();
  const bool groups =
      query_->hasAggs || query_->groupClause != NIL || query_->groupingSets != NIL || query_->havingQual != nullptr;
  if (groups) rel = group_keys(rel);
  for (TargetEntry* entry : each<TargetEntry>(query_->targetList)) {
    Target& target = targets_.emplace_back(Target{entry});
    // Match grouping keys by their sort-group reference, not by expression: in `SELECT x, x ... GROUP BY CUBE (1, 2)`
    // the two columns are set to null independently.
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
  // Keep the order of a sorted subquery. SQL does not promise it for `SELECT * FROM (... ORDER BY x) s`, but users rely
  // on it.
  if (passes_rows_on()) block.order = source_order_;
  // A sorted block with a set-returning call has an implicit order too: the rows made from one input row tie on the
  // sort key.
  has_sequence_ = (has_sequence_ && passes_rows_on()) || (query_->hasTargetSRFs && !block.order.empty());
  block.is_sequence = has_sequence_;

  // The remaining outputs are computed last, only for the rows that pass the limit. But volatile and set-returning
  // calls are computed between the sort and the limit, and so is everything under OFFSET 0.
  // Junk columns are skipped after DISTINCT: one that is still uncomputed only named a grouping key, which DISTINCT has
  // since hidden.
  const auto all = [&](const Target& target) { return !target.entry->resjunk || query_->distinctClause == NIL; };
  const auto has_effects = [](const Target& target) {
    return target.value != nullptr && target.value->has(Features::is_volatile | Features::returns_set);
  };
  std::optional<ir::Limit> limit = limit_clause(block.order);
  if ((limit && ir::is_fence(*limit)) || std::ranges::any_of(targets_, has_effects)) {
    rel = compute_targets(block.order.empty() ? rel : build_.node(ir::Sort{block.order}, {rel}), all, &block.order);
    if (limit && !limit->with_ties) limit->order = block.order;
  }
  if (locks) {
    rel = lock(compute_targets(rel, all, &block.order), block);
    if (limit) limit->order = block.order;
  }
  if (limit) rel = build_.node(*limit, {rel});
  block.rel = compute_targets(rel, all, &block.order);
  for (const Target& target : targets_) {
    if (!target.entry->resjunk)
      block.outputs.push_back(target.value == nullptr ? std::nullopt : std::optional(target.value->column));
  }
  if (write_ != nullptr) block = modify(block);
  block.rel = wrap_in_ctes(block.rel);
  if (!block.rel->outer.is_subset_of(kept)) block.rel = keep_correlation(block.rel);
  return block;
}

// Returns, for each entry of the target list, whether it must be translated. As in the stock planner, an output that
// nothing reads is not even constant-folded, so `1/0` in it raises no error.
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

// Adds the projections that compute `values` over `input`, and replaces each value with a reference to its column.
Rel Scope::compute(Rel input, Span<ScalarRef*> values, Span<const char*> names, Vec<SortKey>* order) {
  const auto has_subplan = [](const ScalarRef* value) { return (*value)->has(Features::has_subplan); };
  const bool keeps_order = order != nullptr && keeps_sequence() && std::ranges::any_of(values, has_subplan);
  if (keeps_order && !order->empty() && !input->is<ir::Sort>()) input = build_.node(ir::Sort{*order}, {input});
  // Add one ProjectSet for each level of nested set-returning calls, because the executor runs such a call only at the
  // top level of a ProjectSet's target list.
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

// Computes the entries of the target list that `choose` selects.
Rel Scope::compute_targets(Rel input, FunctionRef<bool(const Target&)> choose, Vec<SortKey>* order) {
  // The set-returning calls of a target list advance in lockstep, so if one is computed now, all must be.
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

// Computes the GROUP BY keys as columns of `input`. Expressions translated afterwards are over the groups.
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

  // With grouping sets, each key gets a column of its own. A grouping set sets keys to null, and another key or an
  // aggregate that reads the same input column must not see that null.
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
  // The list is copied, because expand_grouping_sets sorts it in place.
  for (const List* set : each<List>(expand_grouping_sets(deep_copy(query_->groupingSets), query_->groupDistinct, -1))) {
    ColumnSet& columns = aggregate.grouping_sets.emplace_back();
    for (const GroupKey& key : group_keys_) {
      if (list_member_int(set, static_cast<int>(key.reference))) columns.add(key.column);
    }
  }
  // Without keys and aggregates there is exactly one group whatever the input holds, and the stock planner does not
  // read the input either. It does if there are aggregates that nothing reads, which matters if reading has effects.
  const bool must_read = query_->hasAggs && input->has(Features::has_effects);
  if (aggregate.keys.empty() && aggregate.calls.empty() && aggregate.grouping_sets.size() <= 1 && !must_read)
    return build_.filter(having, build_.one_row());
  return build_.filter(having, build_.node(std::move(aggregate), {input}));
}

// Computes the PARTITION BY and ORDER BY keys of all the windows at once, so that set-returning calls among them
// advance in lockstep. Any other set-returning call runs after the windows, unless it is inside a whole key that the
// select list repeats.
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
    const auto* below = clause != used[0] ? input->try_as<ir::Window>() : nullptr;
    if (below != nullptr && ignores_frame(*below) && ignores_frame(window) && below->partition == window.partition &&
        below->order == window.order) {
      ir::append(window.calls, below->calls);
      input = input->input();
    }
    const int options = frame_options(clause, window);
    const bool starts_at_first_row = (options & (FRAMEOPTION_START_UNBOUNDED_PRECEDING | FRAMEOPTION_EXCLUSION)) ==
                                     FRAMEOPTION_START_UNBOUNDED_PRECEDING;
    window.frame = ir::make<ServerFrame>(ir::WindowFrame{starts_at_first_row}, clause, options);
    input = build_.node(std::move(window), {input});
  }
  return input;
}

// Applies DISTINCT or DISTINCT ON, if the block has one, and sets `order` to the keys of its ORDER BY.
Rel Scope::distinct(Rel input, Vec<SortKey>& order) {
  // Match the stock planner in what is computed before DISTINCT ON. Without an ORDER BY, that includes volatile and
  // set-returning calls. If some key returns a set, it includes all set-returning calls.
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
  // Sort by the longer of ORDER BY and DISTINCT ON. The parser has made the shorter list a prefix of the longer.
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
