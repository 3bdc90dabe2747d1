#include "rules/join/join_removal.h"

#include <algorithm>

#include "base/interrupt.h"
#include "ir/predicate.h"
#include "ir/properties.h"
#include "ir/rewrite.h"
#include "join_graph/flatten.h"

namespace optimizer {
namespace {

class Remover {
 public:
  Remover(Builder& build, FlatJoin flat) : build_(build), flat_(std::move(flat)) {}

  const FlatJoin& flat() const { return flat_; }
  Rel result() const { return build_.project(removed_columns_, unflatten(build_, flat_)); }

  // `supplier` is the scan that would replace input `removed`. It is input `kept`, or lies within it.
  bool try_remove(std::size_t kept, Rel supplier, std::size_t removed, FindRemoval find) {
    const JoinMember member = flat_.members[removed];
    const JoinKind kept_kind = flat_.members[kept].kind;
    const bool inner = member.kind == JoinKind::inner;
    if (inner ? kept_kind != JoinKind::inner : kept > removed || !returns_right(kept_kind)) return false;
    const Scan& scan = flat_.inputs[removed]->as<Scan>();

    const Vec<ScalarRef> condition = inner ? flat_.where : to_vec(conjuncts(member.on));
    Vec<ColumnSet> classes;
    for (const ScalarRef conjunct : condition) {
      if (column_equality(conjunct)) add_equivalence(classes, conjunct->columns);
    }
    const auto removal = find(supplier->as<Scan>(), scan, [&](ColumnId a, ColumnId b) {
      return std::ranges::any_of(classes,
                                 [&](const ColumnSet& equal) { return equal.contains(a) && equal.contains(b); });
    });
    if (!removal) return false;
    const ScalarRef matches = restate(*removal, condition, scan.filter, member.kind == JoinKind::left);
    if (member.kind != JoinKind::inner && matches->has(Features::has_subplan | Features::fallible)) return false;

    Vec<Item> columns = removal->columns;
    std::erase_if(columns,
                  [&](const Item& item) { return !returns_right(member.kind) || !scan.output.contains(item.column); });
    if (inner) flat_.where.clear();
    if (member.kind == JoinKind::left) {
      for (Item& item : columns) item.value = when(build_, matches, item.value);
    } else {
      flat_.where.push_back(member.kind == JoinKind::anti ? is_not_true(build_, matches) : matches);
    }
    flat_.inputs[std::min(kept, removed)] =
        with_scan_replaced(flat_.inputs[kept], supplier, build_.node(removal->kept));
    erase(std::max(kept, removed));
    substitute_everywhere(columns);
    return true;
  }

 private:
  Rel with_scan_replaced(Rel rel, Rel from, Rel to) const {
    return rel == from ? to : map_inputs(build_, rel, [&](Rel input) { return with_scan_replaced(input, from, to); });
  }

  // The test of whether a kept row has a match: the join's condition and the removed table's filter, over the kept
  // table's columns, with IS NOT NULL in place of each key equality.
  ScalarRef restate(const Removal& removal, Vec<ScalarRef> condition, ScalarRef filter, bool is_left_join) const {
    for (const auto [own, other] : removal.keys) {
      std::erase_if(condition, [&, columns = ColumnSet{own, other}](ScalarRef c) {
        return column_equality(c) && c->columns == columns;
      });
      // A left join needs no test of a NOT NULL key. Only an outer join can make that key null, and then the columns
      // that are read from the kept table are null as well.
      if (!is_left_join || !build_.node(removal.kept)->properties().not_null.contains(own))
        condition.push_back(build_.is_not_null(build_.column(own)));
    }
    condition.push_back(filter);
    return substitute(build_, build_.all_of(condition), removal.columns);
  }

  void erase(std::size_t input) {
    flat_.inputs.erase(flat_.inputs.begin() + static_cast<std::ptrdiff_t>(input));
    flat_.members.erase(flat_.members.begin() + static_cast<std::ptrdiff_t>(input));
  }

  void substitute_everywhere(Span<Item> columns) {
    for (Rel& input : flat_.inputs) input = substitute(build_, input, columns);
    for (JoinMember& member : flat_.members) member.on = substitute(build_, member.on, columns);
    flat_.where = to_vec(conjuncts(substitute(build_, build_.all_of(flat_.where), columns)));
    for (Item& earlier : removed_columns_) earlier.value = substitute(build_, earlier.value, columns);
    append(removed_columns_, columns);
  }

  Builder& build_;
  FlatJoin flat_;
  Vec<Item> removed_columns_;
};

bool is_plain_table(Rel input, const ColumnSet& joined) {
  return input->is<Scan>() && input->as<Scan>().computed.empty() && !input->has(Features::is_volatile) &&
         !input->outer.intersects(joined);
}

// Adds the scans whose rows `rel` passes on, with any further columns that they might return.
void find_passed_scans(Rel rel, Vec<Rel>& scans) {
  check_interrupts();
  if (rel->is<Scan>() && rel->as<Scan>().computed.empty()) scans.push_back(rel);
  if (!is_flattenable(rel) && !rel->is<Limit>() && !rel->is<Sort>() && !rel->is<DistinctOn>() && !rel->is<Window>() &&
      !rel->is<Filter>() && !rel->is<Project>())
    return;
  for (const Rel input : rel->inputs) {
    if (input->columns.intersects(rel->columns)) find_passed_scans(input, scans);
  }
}

}  // namespace

std::optional<Removal> find_same_row(Builder& build, const Scan& kept, const Scan& removed, AreEquated are_equated) {
  for (const Vec<int>& key : kept.table->unique_keys) {
    auto keys = equated_attributes(kept, key, removed, key, are_equated);
    if (!keys) continue;
    Removal removal{kept, {}, std::move(*keys)};
    removal.columns = merge_attributes(build, removal.kept.attributes, removed.attributes);
    removal.kept.output = columns_of(removal.kept.attributes);
    return removal;
  }
  return std::nullopt;
}

Rel remove_join_with_subquery(Builder& build, Rel join) {
  Remover remover(build, flatten_joins(build, join));
  const Vec<Rel> inputs = remover.flat().inputs;
  const auto find = [&](const Scan& kept, const Scan& removed, AreEquated are_equated) {
    return find_same_row(build, kept, removed, are_equated);
  };
  for (std::size_t kept = 0; kept < inputs.size(); ++kept) {
    if (inputs[kept]->is<Scan>() || inputs[kept]->has(Features::is_volatile) ||
        inputs[kept]->outer.intersects(join->columns))
      continue;
    Vec<Rel> scans;
    find_passed_scans(inputs[kept], scans);
    for (const Rel supplier : scans) {
      for (std::size_t removed = 0; removed < inputs.size(); ++removed) {
        if (remover.flat().members[removed].kind == JoinKind::inner && is_plain_table(inputs[removed], join->columns) &&
            supplier->as<Scan>().table->is_interchangeable_with(*inputs[removed]->as<Scan>().table) &&
            remover.try_remove(kept, supplier, removed, find))
          return remover.result();
      }
    }
  }
  return nullptr;
}

std::optional<Vec<ColumnEquality>> equated_attributes(const Scan& kept, Span<int> own, const Scan& removed,
                                                      Span<int> other, AreEquated are_equated) {
  Vec<ColumnEquality> pairs;
  for (std::size_t i = 0; i < own.size(); ++i) {
    const auto a = std::ranges::find(kept.attributes, own[i], &Attribute::number);
    const auto b = std::ranges::find(removed.attributes, other[i], &Attribute::number);
    if (a == kept.attributes.end() || b == removed.attributes.end() || !are_equated(a->column, b->column))
      return std::nullopt;
    pairs.push_back({a->column, b->column});
  }
  return pairs;
}

Rel remove_joins(Builder& build, Rel rel, FunctionRef<bool(const Table&, const Table&)> are_related, FindRemoval find) {
  const auto below = [&](Rel input) { return remove_joins(build, input, are_related, find); };
  if (!is_flattenable(rel)) return map_inputs(build, rel, below);
  FlatJoin flat = flatten_joins(build, rel);
  bool changed = false;
  ColumnSet joined;
  for (Rel& input : flat.inputs) {
    const Rel before = std::exchange(input, below(input));
    changed |= input != before;
    joined |= input->columns;
  }

  Remover remover(build, std::move(flat));
  const Vec<Rel>& inputs = remover.flat().inputs;
  const auto try_pair = [&](std::size_t kept, std::size_t removed) {
    return kept != removed && is_plain_table(inputs[kept], joined) &&
           are_related(*inputs[kept]->as<Scan>().table, *inputs[removed]->as<Scan>().table) &&
           remover.try_remove(kept, inputs[kept], removed, find);
  };
  for (std::size_t removed = inputs.size(); removed-- > 0;) {
    check_interrupts();
    if (!is_plain_table(inputs[removed], joined)) continue;
    for (std::size_t kept = 0; kept < inputs.size(); ++kept) {
      if (!try_pair(kept, removed)) continue;
      changed = true;
      break;
    }
  }
  return changed ? remover.result() : rel;
}

}  // namespace optimizer
