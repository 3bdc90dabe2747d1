// Decides which hints cannot hold together.
#include <algorithm>

#include "base/interrupt.h"
#include "hints/hint.h"

namespace optimizer::hints {
namespace {

// How many tables the two joins have in common.
std::size_t shared_tables(const Hint& a, HintedJoin of_a, const Hint& b, HintedJoin of_b) {
  std::size_t count = 0;
  for (std::size_t i = of_a.first; i < of_a.end; ++i) {
    for (std::size_t j = of_b.first; j < of_b.end; ++j) count += a.tables[i].is_same(b.tables[j]) ? 1 : 0;
  }
  return count;
}

std::size_t shared_tables(const Hint& a, const Hint& b) {
  return shared_tables(a, {0, a.tables.size()}, b, {0, b.tables.size()});
}

// Whether the hints ask for joins that no one tree has, as those of (a b) and of (b c).
bool have_crossing_joins(const Hint& a, const Hint& b) {
  if (a.is_negated || b.is_negated) return false;
  for (const HintedJoin of_a : a.joins) {
    for (const HintedJoin of_b : b.joins) {
      const std::size_t shared = shared_tables(a, of_a, b, of_b);
      if (shared > 0 && shared < of_a.end - of_a.first && shared < of_b.end - of_b.first) return true;
    }
  }
  return false;
}

bool are_in_conflict(const Hint& a, const Hint& b) {
  using Kind = Hint::Kind;
  // An outline leaves no choice to any other hint.
  const auto chooses = [](const Hint& hint) { return hint.is_binding() || hint.kind == Kind::rule; };
  if (a.kind == Kind::plan || b.kind == Kind::plan) return chooses(a) && chooses(b);
  if (a.kind == Kind::leading && b.kind == Kind::leading) return shared_tables(a, b) > 0;
  if (have_crossing_joins(a, b)) return true;
  if (a.kind != b.kind || a.tables.size() != b.tables.size() || shared_tables(a, b) != a.tables.size()) return false;
  switch (a.kind) {
    case Kind::scan:
    case Kind::join: return (a.methods & b.methods) == 0 || (!a.words.empty() && !b.words.empty());
    case Kind::set:
    case Kind::rule: return a.words[0].is_keyword(b.words[0].word);
    default: return a.kind != Kind::disable_index;
  }
}

}  // namespace

void resolve_conflicts(Span<Hint*> hints) {
  for (std::size_t earlier = hints.size(); earlier-- > 0;) {
    Hint& hint = *hints[earlier];
    hint.overruled_by = nullptr;
    check_interrupts();
    for (std::size_t later = earlier + 1; later < hints.size() && hint.is_in_force(); ++later) {
      if (hints[later]->is_in_force() && are_in_conflict(hint, *hints[later])) hint.overruled_by = hints[later];
    }
  }
}

}  // namespace optimizer::hints
