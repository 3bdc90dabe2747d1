#include "algebra/alignment.h"

#include <algorithm>

#include "algebra/premises.h"
#include "base/interrupt.h"
#include "ir/predicate.h"
#include "ir/rewrite.h"

namespace optimizer {
namespace {

// 4!, which covers every pairing of a table that is joined four times.
constexpr int most_pairings = 24;

enum class Coverage : std::uint8_t { common_tables, all_tables };

const Vec<Attribute>& attributes_of(const BlockMember& table) {
  return table.scan != nullptr ? table.scan->attributes : table.rel->as<CteScan>().attributes;
}

void set_attributes(Builder& build, BlockMember& table, Vec<Attribute> attributes) {
  if (table.scan != nullptr) {
    auto* scan = make<Scan>(*table.scan);
    scan->attributes = std::move(attributes);
    table.scan = scan;
  } else {
    CteScan scan = table.rel->as<CteScan>();
    scan.attributes = std::move(attributes);
    table.rel = build.node(std::move(scan));
  }
}

// A backtracking search that finds a partner for each member of the source in turn.
class AlignmentSearch {
 public:
  AlignmentSearch(Builder& build, const Block& source, const Block& target, Coverage coverage, AlignmentTest accept)
      : build_(build), source_(source), target_(target), coverage_(coverage), accept_(accept) {}

  std::optional<Alignment> run() {
    extend();
    return std::move(accepted_);
  }

 private:
  bool may_pair(const BlockMember& a, const BlockMember& b) const {
    if (a.scan != nullptr && b.scan != nullptr) {
      return coverage_ == Coverage::all_tables ? a.scan->table->is_interchangeable_with(*b.scan->table)
                                               : a.scan->table->id == b.scan->table->id;
    }
    return coverage_ == Coverage::all_tables && a.rel->is<CteScan>() && b.rel->is<CteScan>() &&
           a.rel->as<CteScan>().cte == b.rel->as<CteScan>().cte;
  }

  // Tries every completion of the pairing so far. Returns whether the search is over.
  bool extend() {
    check_interrupts();
    if (pairing_.size() == source_.members.size()) return offer_pairing();
    const auto unpaired = Span<BlockMember>(source_.members).subspan(pairing_.size());
    const auto is_same_table = [&](const BlockMember& member) { return may_pair(unpaired[0], member); };
    std::ptrdiff_t partners = 0;
    for (const BlockMember& member : target_.members) {
      if (!is_same_table(member) || contains(pairing_, &member)) continue;
      ++partners;
      if (extend_with(&member)) return true;
    }
    // A member goes without a partner only if the source mentions its table more often than the target does.
    if (std::ranges::count_if(unpaired, is_same_table) <= partners) return false;
    return coverage_ == Coverage::all_tables || extend_with(nullptr);
  }

  bool extend_with(const BlockMember* partner) {
    pairing_.push_back(partner);
    const bool is_over = extend();
    pairing_.pop_back();
    return is_over;
  }

  bool offer_pairing() {
    Alignment alignment{pairing_, {}, target_.members};
    for (std::size_t i = 0; i < pairing_.size(); ++i) {
      if (pairing_[i] == nullptr) continue;
      BlockMember& partner = alignment.members[pairing_[i] - target_.members.data()];
      widen(partner, attributes_of(source_.members[i]));
      add_renaming(build_, attributes_of(source_.members[i]), attributes_of(partner), alignment.renaming);
    }
    if (accept_(alignment)) accepted_ = std::move(alignment);
    return accepted_ || ++tried_ == most_pairings;
  }

  void widen(BlockMember& table, Span<Attribute> wanted) const {
    Vec<Attribute> attributes = attributes_of(table);
    for (const auto& [column, number] : wanted) {
      if (std::ranges::count(attributes, number, &Attribute::number) == 0)
        attributes.push_back({coverage_ == Coverage::all_tables ? build_.new_column_like(column) : column, number});
    }
    if (attributes.size() > attributes_of(table).size()) set_attributes(build_, table, std::move(attributes));
  }

  Builder& build_;
  const Block& source_;
  const Block& target_;
  Coverage coverage_;
  AlignmentTest accept_;
  Pairing pairing_;
  int tried_ = 0;
  std::optional<Alignment> accepted_;
};

bool compares_counterparts(Builder& build, const Alignment& alignment, ScalarRef comparison) {
  if (!comparison->is(ScalarKind::comparison) || comparison->columns.size() != 2) return false;
  const ScalarRef restated = alignment.restate(build, comparison);
  return compared_column(restated, 0) && compared_column(restated, 0) == compared_column(restated, 1);
}

}  // namespace

ScalarRef Alignment::restate(Builder& build, ScalarRef scalar) const { return substitute(build, scalar, renaming); }

Vec<ScalarRef> Alignment::restate_all(Builder& build, Span<ScalarRef> scalars) const {
  Vec<ScalarRef> restated;
  for (const ScalarRef scalar : scalars) restated.push_back(restate(build, scalar));
  return restated;
}

std::optional<Alignment> align_common_tables(Builder& build, const Block& source, const Block& target,
                                             AlignmentTest accept) {
  return AlignmentSearch(build, source, target, Coverage::common_tables, accept).run();
}

bool joins_only_tables(const Block& block) {
  return std::ranges::all_of(block.members, [](const BlockMember& member) {
    const auto* cte = member.rel->try_as<CteScan>();
    return member.kind == JoinKind::inner && (member.scan != nullptr || (cte != nullptr && !cte->recursive));
  });
}

std::optional<Alignment> align_all_tables(Builder& build, const Block& source, const Block& target,
                                          AlignmentTest accept) {
  if (source.members.size() != target.members.size() || !joins_only_tables(source) || !joins_only_tables(target))
    return std::nullopt;
  return AlignmentSearch(build, source, target, Coverage::all_tables, accept).run();
}

std::optional<Alignment> align_self_correlation(Builder& build, const Block& subquery, const Block& outer,
                                                ScalarRef correlation) {
  if (subquery.is_grouped() || outer.is_grouped()) return std::nullopt;
  return align_all_tables(build, subquery, outer, [&](const Alignment& alignment) {
    const auto is_on_counterparts = [&](ScalarRef test) { return compares_counterparts(build, alignment, test); };
    return std::ranges::all_of(conjuncts(correlation), is_on_counterparts) &&
           Premises(build, outer.where).imply(build.all_of(alignment.restate_all(build, subquery.where)));
  });
}

void add_renaming(Builder& build, Span<Attribute> from, Span<Attribute> to, Vec<Item>& renaming) {
  for (const auto& [column, number] : from) {
    const auto counterpart = std::ranges::find(to, number, &Attribute::number);
    if (counterpart != to.end() && counterpart->column != column)
      renaming.push_back({column, build.column(counterpart->column)});
  }
}

}  // namespace optimizer
