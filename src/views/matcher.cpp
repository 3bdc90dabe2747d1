#include "views/matcher.h"

#include <algorithm>

#include "base/interrupt.h"
#include "ir/fields.h"

namespace optimizer::views {
namespace {

// Limits for one block. Each substitute is planned in full. The smallest view nearly always wins, but a larger one may
// have a useful index.
constexpr std::size_t most_substitutes = 3;
constexpr std::size_t most_attempts = 10;
// The limit for a statement. A substitute is matched again for its remaining tables and blocks, so the combinations
// would otherwise multiply.
constexpr std::size_t most_alternatives = 64;

// Whether the view rules fire on this operator themselves, so that a search from above may stop here.
bool is_matched_separately(Rel rel) { return rel->is<Aggregate>() || rel->is<SetOp>(); }

bool is_grouping(Rel rel) {
  return rel->is<Aggregate>() && rel->as<Aggregate>().phase == AggregatePhase::whole &&
         !rel->has(Features::is_volatile) && !rel->op->features.has(Features::has_subplan);
}

}  // namespace

Block definition_block(Builder& build, Rel definition) {
  return gather_block(build, definition->input(), Reach::all_operators, definition->as<Output>().columns);
}

Vec<Rel> Matcher::alternatives(Rel rel, RuleSet rule_set, RepaysCheck repays_check) {
  if (alternatives_ >= most_alternatives) return {};
  // The phases of a split aggregate come from a whole aggregate, which has already been matched.
  if (rel->is<Aggregate>() && rel->as<Aggregate>().phase != AggregatePhase::whole) return {};
  Vec<Rel> found = is_grouping(rel) ? substitutes(rel, rel->columns, rule_set, repays_check) : Vec<Rel>();
  append(found, replacements_of_inputs(rel, {}, rule_set, repays_check));
  alternatives_ += found.size();
  return found;
}

bool Matcher::claims_filter(const Scan& scan) {
  for (const EnabledView* view : source_.views_over(scan.table->id)) {
    const auto is_computed_from = [&](const Attribute& attribute) {
      return scan.filter->columns.contains(attribute.column) &&
             computes_from(view->signature, scan.table->id, attribute.number);
    };
    if (std::ranges::any_of(scan.attributes, is_computed_from) && source_.obstacle_at_a_glance(*view) == nullptr)
      return has_claimed_a_filter_ = true;
  }
  return false;
}

// Trees that return the `needed` columns of `rel`, and read a view at or below it.
Vec<Rel> Matcher::replacements(Rel rel, const ColumnSet& needed, bool starts_block, RuleSet rule_set,
                               RepaysCheck repays_check) {
  if (is_matched_separately(rel)) return {};
  check_interrupts();
  Vec<Rel> found;
  if (starts_block && is_block_operator(rel)) found = substitutes(rel, needed & rel->columns, rule_set, repays_check);
  append(found, replacements_of_inputs(rel, needed, rule_set, repays_check));
  return found;
}

// Copies of `rel` with one input replaced, led by one in which every input that can be is replaced.
Vec<Rel> Matcher::replacements_of_inputs(Rel rel, const ColumnSet& needed, RuleSet rule_set, RepaysCheck repays_check) {
  if (rel->inputs.empty()) return {};
  ColumnSet read = needed | rel->op->reads | column_fields(rel->op->data);
  for (const Rel input : rel->inputs) read |= input->outer;
  Vec<Rel> found;
  Vec<Rel> all_replaced = to_vec(rel->inputs);
  for (std::size_t i = 0; i < rel->inputs.size(); ++i) {
    Vec<Rel> inputs = to_vec(rel->inputs);
    for (const Rel replacement :
         replacements(inputs[i], read, !is_grouping(rel) && !block_extends_into(rel, i), rule_set, repays_check)) {
      inputs[i] = replacement;
      found.push_back(build_.with_inputs(rel, inputs));
      if (all_replaced[i] == rel->inputs[i]) all_replaced[i] = replacement;
    }
  }
  const Rel together = build_.with_inputs(rel, all_replaced);
  if (together != rel && !contains(found, together)) found.insert(found.begin(), together);
  return found;
}

// The substitutes for the block whose root is `rel`. The result is cached.
const Vec<Rel>& Matcher::substitutes(Rel rel, const ColumnSet& needed, RuleSet rule_set, RepaysCheck repays_check) {
  if (const auto known = substitutes_.find({rel, needed, rule_set}); known != substitutes_.end()) return *known->second;
  auto* found = make<Vec<Rel>>();
  substitutes_[{rel, needed, rule_set}] = found;
  const Block query = gather_block(build_, rel, Reach::all_operators, needed.list());
  const auto has_views = [&](const BlockMember& m) {
    return m.scan != nullptr && !source_.views_over(m.scan->table->id).empty();
  };
  if (std::ranges::none_of(query.members, has_views)) return *found;

  const Premises premises(build_, query.where, query.not_null());
  const MatchContext context{build_, query, premises};
  std::size_t attempts = 0;
  for (const auto& [view, is_partial] : candidates(context, rule_set)) {
    // A partial view needs a union with a second block, which is worth planning only if no view has all the rows.
    if (attempts == most_attempts || found->size() >= (is_partial ? 1 : most_substitutes)) {
      refuse(*view, Refusal::crowded_out);
    } else if (!repays_check(rel, source_.tracked_tables(*view))) {
      refuse(*view, Refusal::unavailable, "checking that it is fresh would take longer than reading the tables");
    } else if (const char* obstacle = source_.obstacle_at_a_glance(*view)) {
      refuse(*view, Refusal::unavailable, obstacle);
    } else {
      ++attempts;
      if (const Rel substitute = try_view(context, *view, rule_set)) found->push_back(substitute);
    }
  }
  return *found;
}

// The views whose signatures fit the block, in the order in which to try them.
Vec<Matcher::Candidate> Matcher::candidates(const MatchContext& context, RuleSet rule_set) {
  const SignatureFilter filter(build_, context.query, context.premises);
  Vec<Candidate> found;
  Vec<ObjectId> seen;
  for (const BlockMember& member : context.query.members) {
    if (member.scan == nullptr || contains(seen, member.scan->table->id)) continue;
    for (const EnabledView* view : source_.views_over(member.scan->table->id)) {
      const Signature& signature = view->signature;
      const auto is_seen = [&](const Signature::TableEntry& table) { return contains(seen, table.id); };
      // Above the Aggregate, try only views that have a HAVING or an expression over an aggregate. The others are tried
      // when the Aggregate itself is matched.
      if (context.query.continues_above_grouping && !signature.is_finished) continue;
      if (filter.rule_set(signature) != rule_set || std::ranges::any_of(signature.tables(), is_seen)) continue;
      const auto [refusal, is_partial] =
          filter.test(signature, [&](std::size_t i) { return source_.constant(*view, i); });
      if (refusal) {
        refuse(*view, *refusal);
      } else {
        found.push_back({view, is_partial});
      }
    }
    seen.push_back(member.scan->table->id);
  }
  // Complete views come first, the smallest leading. Among partial ones the largest leads, as it leaves the fewest rows
  // to be read from the tables.
  std::ranges::sort(found, {}, [](const Candidate& c) {
    return std::tuple(c.is_partial, c.is_partial ? -c.view->bytes : c.view->bytes, c.view->id);
  });
  return found;
}

Rel Matcher::try_view(const MatchContext& context, const EnabledView& view, RuleSet rule_set) {
  const Block* block = definition(view);
  if (block == nullptr) return nullptr;
  const auto outcome = substitute_view(context, {source_, view, *block});
  const auto* substitute = std::get_if<Substitute>(&outcome);
  refuse(view, substitute != nullptr ? Refusal::costlier : std::get<Refusal>(outcome));
  if (substitute == nullptr) return nullptr;
  offers_.push_back({&view, substitute->table, rule_set, substitute->compensations});
  return substitute->rel;
}

// The view's block, translated on first use. Null if the view is unavailable or cannot be matched.
const Block* Matcher::definition(const EnabledView& view) {
  if (std::exchange(progress_[view.id].is_checked, true)) return progress_[view.id].definition;
  const char* obstacle = source_.obstacle(view);
  if (const Rel tree = obstacle == nullptr ? source_.definition(view) : nullptr) {
    const auto* block = make<Block>(definition_block(build_, tree));
    obstacle = unmatchable_part(*block);
    if (obstacle == nullptr) return progress_[view.id].definition = block;
  }
  refuse(view, Refusal::unavailable, obstacle);
  return nullptr;
}

void Matcher::refuse(const EnabledView& view, Refusal refusal, const char* obstacle) {
  Progress& progress = progress_[view.id];
  progress.refusal = std::max(progress.refusal, refusal);
  if (obstacle != nullptr) progress.obstacle = obstacle;
}

const char* Matcher::why_unused(ObjectId view) const {
  const auto found = progress_.find(view);
  const Progress progress = found != progress_.end() ? found->second : Progress();
  return progress.obstacle != nullptr ? progress.obstacle : describe(progress.refusal);
}

}  // namespace optimizer::views
