#include "hints/guide.h"

#include <algorithm>

#include "base/interrupt.h"

namespace optimizer::hints {
namespace {

InputSet positions(std::size_t first, std::size_t end) { return InputSet::first_n(end) - InputSet::first_n(first); }

void visit_nodes(const Outline& node, FunctionRef<void(const Outline&)> visit) {
  for (const Outline* input : node.inputs) visit_nodes(*input, visit);
  for (const Outline* subplan : node.subplans) visit_nodes(*subplan, visit);
  visit(node);
  if (node.adaptive != nullptr) visit_nodes(*node.adaptive, visit);
}

// Calls `visit` for each aggregate at or below the node, with the nearest aggregate above it, or else `enclosing`.
void visit_aggregates(const Outline& node, const Outline& enclosing,
                      FunctionRef<void(const Outline&, const Outline&)> visit) {
  if (node.is_aggregate()) visit(node, enclosing);
  for (const Outline* input : node.inputs) visit_aggregates(*input, node.is_aggregate() ? node : enclosing, visit);
  for (const Outline* subplan : node.subplans) visit_aggregates(*subplan, *subplan, visit);
  if (node.adaptive != nullptr) visit_aggregates(*node.adaptive, enclosing, visit);
}

std::size_t times_read(const Outline& node, const Source& source) {
  return std::ranges::count_if(node.leaves, [&](const Outline* leaf) { return source.is_exactly(*leaf->table); });
}

// The most workers that a Gather gives to a scan of the source. Nothing if it is never read below a Gather.
std::optional<int> workers_of(const Source& source, const Outline& node, std::optional<int> gathered) {
  if (node.scan != nullptr && source.is_exactly(*node.table) && gathered) return node.is_parallel_scan ? *gathered : 0;
  std::optional<int> most;
  if (node.adaptive != nullptr) most = workers_of(source, *node.adaptive, gathered);
  for (const Outline* subplan : node.subplans) most = std::max(most, workers_of(source, *subplan, std::nullopt));
  if (node.is("Gather") || node.is("GatherMerge")) gathered = static_cast<int>(*node.number);
  for (const Outline* input : node.inputs) most = std::max(most, workers_of(source, *input, gathered));
  return most;
}

}  // namespace

Guide::Guide(const Builder& build, Span<Hint*> hints) : build_(build) {
  resolve_conflicts(hints);
  for (Hint* hint : hints) {
    if (!hint->is_in_force() || hint->kind == Hint::Kind::set) continue;
    hint->is_used = false;
    hints_.push_back(hint);
    binds_joins_ |= !hint->joins.empty();
    if (hint->kind == Hint::Kind::plan) outline_ = read_outline(hint->words);
  }
}

bool Guide::has(Hint::Kind kind) const { return std::ranges::count(hints_, kind, &Hint::kind) > 0; }

bool Guide::binds() const { return std::ranges::any_of(hints_, &Hint::is_binding); }

bool Guide::withdraw_strangers(Rel statement) {
  const Vec<Source> sources = sources_of(build_, statement, Subqueries::included);
  bool has_strangers = false;
  for (Hint* hint : hints_) {
    for (const TableName& name : hint->tables) {
      if (std::ranges::any_of(sources, [&](const Source& source) { return source.answers_to(name); })) continue;
      hint->object(
          {"the plan reads no table called \"", name.alias.word, "\"", name.mention > 1 ? " that many times" : ""});
      has_strangers = true;
      break;
    }
  }
  return has_strangers;
}

const ScanChoice* Guide::outlined_workers(const Table& table) const {
  const std::optional<int> workers = workers_of(Source::of(table), *outline_.root, std::nullopt);
  return workers ? make<ScanChoice>(ScanChoice{.workers = *workers, .forces_workers = true}) : nullptr;
}

const ScanChoice* Guide::scan_choice(const Table& table) {
  if (const auto known = scan_choices_.find(&table); known != scan_choices_.end()) return known->second;
  if (outline_.root != nullptr) return scan_choices_[&table] = outlined_workers(table);
  ScanChoice* choice = nullptr;
  for (const Hint* hint : hints_) {
    if (!hint->is_binding() || hint->tables.size() != 1 || !Source::of(table).answers_to(hint->tables[0])) continue;
    if (choice == nullptr) choice = make<ScanChoice>();
    choice->methods &= hint->methods;
    if (hint->kind == Hint::Kind::scan && !hint->words.empty()) choice->indexes = hint->words;
    if (hint->kind == Hint::Kind::disable_index) append(choice->disabled_indexes, hint->words);
    if (hint->kind != Hint::Kind::parallel) continue;
    choice->workers = static_cast<int>(hint->number);
    choice->forces_workers = hint->is_hard;
  }
  return scan_choices_[&table] = choice;
}

Coverage Guide::coverage(Rel rel) {
  if (const auto known = coverages_.find(rel); known != coverages_.end()) return known->second;
  check_interrupts();
  Vec<InputSet> covered(hints_.size());
  for (const Rel input : rel->inputs) covered = to_vec(both(covered, coverage(input)));
  for (std::size_t i = 0; rel->inputs.empty() && i < hints_.size(); ++i) {
    const Source source = Source::of(build_, rel);
    for (std::size_t position = 0; position < hints_[i]->tables.size(); ++position) {
      if (source.answers_to(hints_[i]->tables[position])) covered[i] |= InputSet::only(position);
    }
    if (covered[i].empty()) covered[i] = InputSet::only(most_tables);
  }
  return coverages_[rel] = keep(covered);
}

Coverage Guide::both(Coverage a, Coverage b) const {
  auto* covered = make<Vec<InputSet>>(to_vec(a));
  for (std::size_t i = 0; i < hints_.size(); ++i) (*covered)[i] |= b[i];
  return *covered;
}

void Guide::judge(const JoinCandidate& join, FunctionRef<void(std::size_t, std::size_t, bool)> visit) const {
  for (std::size_t i = 0; i < hints_.size(); ++i) {
    const Hint& hint = *hints_[i];
    const InputSet outer = join.outer[i];
    const InputSet inner = join.inner[i];
    for (std::size_t j = 0; j < hint.joins.size(); ++j) {
      const HintedJoin& hinted = hint.joins[j];
      const InputSet tables = positions(hinted.first, hinted.end);
      const auto has_part = [&](InputSet side) { return side.intersects(tables) && !tables.is_subset_of(side); };
      if (!has_part(outer) && !has_part(inner)) continue;
      if (!(outer | inner).is_subset_of(tables)) {
        if (!hint.is_negated) visit(i, j, false);  // Another table joins before the hinted ones are together.
      } else if ((outer | inner) == tables) {
        const bool has_sides = !hinted.inner || inner == positions(*hinted.inner, hinted.end);
        visit(i, j, has_sides && (hint.methods & join.method) != 0);
      }
    }
  }
}

JoinAdvice Guide::advise(const JoinCandidate& join) const {
  JoinAdvice advice;
  judge(join, [&](std::size_t hint, std::size_t, bool complies) {
    advice.is_hinted = true;
    advice.is_defiant |= !complies;
    advice.is_wanted |= complies && hints_[hint]->kind == Hint::Kind::join && !hints_[hint]->is_negated;
  });
  return advice;
}

// The inputs that together read just the tables of a hinted join. Nothing if there are no such inputs, or only one.
std::optional<InputSet> Guide::inputs_of(Span<Rel> inputs, std::size_t hint, const HintedJoin& join) {
  const InputSet tables = positions(join.first, join.end);
  InputSet found;
  InputSet covered;
  for (std::size_t input = 0; input < inputs.size(); ++input) {
    const InputSet own = coverage(inputs[input])[hint];
    if (!own.is_subset_of(tables)) continue;
    found |= InputSet::only(input);
    covered |= own;
  }
  return covered == tables && found.size() > 1 ? std::optional(found) : std::nullopt;
}

Vec<InputSet> Guide::wanted_joins(const JoinGraph& graph) {
  Vec<InputSet> wanted;
  for (std::size_t i = 0; i < hints_.size(); ++i) {
    for (const HintedJoin& join : hints_[i]->joins) {
      const auto inputs = hints_[i]->is_negated ? std::nullopt : inputs_of(graph.inputs(), i, join);
      if (inputs) wanted.insert(std::ranges::upper_bound(wanted, inputs->size(), {}, &InputSet::size), *inputs);
    }
  }
  return wanted;
}

Vec<std::pair<InputSet, Hint*>> Guide::row_corrections(Span<Rel> inputs) {
  Vec<std::pair<InputSet, Hint*>> found;
  const auto size = [](const auto& correction) { return correction.first.size(); };
  for (std::size_t i = 0; i < hints_.size(); ++i) {
    if (hints_[i]->kind != Hint::Kind::rows || hints_[i]->tables.size() < 2) continue;
    if (const auto set = inputs_of(inputs, i, {0, hints_[i]->tables.size()}))
      found.emplace(std::ranges::upper_bound(found, set->size(), {}, size), *set, hints_[i]);
  }
  return found;
}

double Guide::corrected_rows(Rel rel, double rows) {
  for (std::size_t i = 0; i < hints_.size(); ++i) {
    const std::size_t tables = hints_[i]->tables.size();
    if (hints_[i]->kind == Hint::Kind::rows && (tables == 1) == rel->inputs.empty() &&
        coverage(rel)[i] == InputSet::first_n(tables))
      rows = apply_rows_hint(*hints_[i], rows);
  }
  return rows;
}

Vec<InputSet> Guide::outlined_aggregates(Span<Rel> inputs) {
  Vec<InputSet> sets;
  visit_aggregates(*outline_.root, *outline_.root, [&](const Outline& aggregate, const Outline& enclosing) {
    // A table that is read both inside the aggregate and beside it may be inside only as a copy that filters its rows.
    InputSet inside;
    InputSet only_inside;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      for (const Source& source : sources_of(build_, inputs[i])) {
        const std::size_t count = times_read(aggregate, source);
        if (count > 0) inside |= InputSet::only(i);
        if (count > 0 && count == times_read(enclosing, source)) only_inside |= InputSet::only(i);
      }
    }
    for (const InputSet set : {inside, only_inside}) {
      if (!set.empty() && !contains(sets, set)) sets.push_back(set);
    }
  });
  return sets;
}

bool Guide::outlines_initplan_of(Rel rel) {
  const Vec<Source> sources = sources_of(build_, rel, Subqueries::included);
  bool is_found = false;
  visit_outline([&](const Outline& node) {
    is_found |= node.is("InitPlan") && node.leaves.size() == sources.size() &&
                std::ranges::all_of(sources, [&](const Source& source) { return times_read(node, source) > 0; });
  });
  return is_found;
}

bool Guide::outlines_copy_of(Rel rel) {
  return std::ranges::all_of(sources_of(build_, rel),
                             [&](const Source& source) { return times_read(*outline_.root, source) > 1; });
}

void Guide::visit_outline(FunctionRef<void(const Outline&)> visit) const { visit_nodes(*outline_.root, visit); }

double apply_rows_hint(Hint& hint, double rows) {
  hint.is_used = true;
  switch (hint.operation) {
    case '+': return rows + hint.number;
    case '-': return rows - hint.number;
    case '*': return rows * hint.number;
    default: return hint.number;
  }
}

}  // namespace optimizer::hints
