// The bounds of all the tables together cut the key's domain into cells, each of which lies within one partition of
// every table. The partitions of a cell are merged into one set of a union-find structure, and each set is a slice.
//
// Null keys form no cell, because they match nothing.
#include "pg/access/partition_bounds.h"

#include <numeric>

extern "C" {
#include "partitioning/partbounds.h"
}

namespace pg {
namespace {

class PartitionMatcher {
 public:
  explicit PartitionMatcher(Span<const RelOptInfo*> tables) : tables_(tables), scheme_(tables[0]->part_scheme) {
    for (const RelOptInfo* table : tables) {
      first_member_.push_back(leaders_.size());
      leaders_.resize(leaders_.size() + table->nparts);
    }
    std::iota(leaders_.begin(), leaders_.end(), 0);
  }

  Vec<ir::Slice> slices() {
    if (tables_.size() > 1) scheme_->strategy == PARTITION_STRATEGY_HASH ? merge_by_remainder() : merge_by_bound();
    Vec<ir::Slice> found;
    ir::HashMap<std::size_t, std::size_t> positions;
    for (std::size_t table = 0; table < tables_.size(); ++table) {
      for (int partition = 0; partition < tables_[table]->nparts; ++partition) {
        if (!is_live_partition(tables_[table], partition)) continue;
        const auto [position, is_new] = positions.try_emplace(leader(first_member_[table] + partition), found.size());
        if (is_new) found.emplace_back(tables_.size());
        found[position->second][table].push_back(partition);
      }
    }
    return found;
  }

 private:
  // The partitions of one cell. It remembers the first live one, and merges each later one with that.
  using Cell = std::optional<std::size_t>;

  const PartitionBoundInfoData& bounds(std::size_t table) const { return *tables_[table]->boundinfo; }

  std::size_t leader(std::size_t member) {
    while (leaders_[member] != member) member = leaders_[member] = leaders_[leaders_[member]];
    return member;
  }

  // A negative `partition` says that no bound of the table covers the cell, which then belongs to any default
  // partition.
  void add(Cell& cell, std::size_t table, int partition) {
    if (partition < 0) partition = bounds(table).default_index;
    if (partition < 0 || !is_live_partition(tables_[table], partition)) return;
    const std::size_t member = first_member_[table] + partition;
    if (!cell) cell = member;
    leaders_[leader(member)] = leader(*cell);
  }

  // Equal keys have equal hashes, and so equal remainders modulo any common divisor of the tables' largest moduli.
  void merge_by_remainder() {
    int divisor = 0;
    for (std::size_t table = 0; table < tables_.size(); ++table) divisor = std::gcd(divisor, bounds(table).nindexes);
    Vec<Cell> cells(divisor);
    for (std::size_t table = 0; table < tables_.size(); ++table) {
      for (int remainder = 0; remainder < bounds(table).nindexes; ++remainder)
        add(cells[remainder % divisor], table, bounds(table).indexes[remainder]);
    }
  }

  // Walks the tables' sorted bounds in step. Under LIST a cell is a listed value, and under RANGE it is the interval
  // that ends at a bound. A last cell holds the values that are left.
  void merge_by_bound() {
    const bool is_range = scheme_->strategy == PARTITION_STRATEGY_RANGE;
    next_.assign(tables_.size(), 0);
    Vec<bool> is_lowest(tables_.size());
    for (bool has_bound = true; has_bound;) {
      ir::check_interrupts();
      std::size_t lowest = 0;
      for (std::size_t table = 1; table < tables_.size(); ++table) {
        if (compare_next(table, lowest) < 0) lowest = table;
      }
      has_bound = has_next(lowest);
      Cell cell;
      for (std::size_t table = 0; table < tables_.size(); ++table) {
        is_lowest[table] = has_bound && compare_next(table, lowest) == 0;
        add(cell, table, is_range || is_lowest[table] ? bounds(table).indexes[next_[table]] : -1);
      }
      for (std::size_t table = 0; table < tables_.size(); ++table) next_[table] += is_lowest[table] ? 1 : 0;
    }
  }

  bool has_next(std::size_t table) const { return next_[table] < bounds(table).ndatums; }

  // Compares the next bounds of two tables. A table that has none left comes last.
  int compare_next(std::size_t a, std::size_t b) const {
    if (!has_next(a) || !has_next(b)) return int{has_next(b)} - int{has_next(a)};
    for (int column = 0; a != b && column < scheme_->partnatts; ++column) {
      if (scheme_->strategy == PARTITION_STRATEGY_RANGE) {
        // MINVALUE and MAXVALUE have no datum, and make the later columns irrelevant.
        const int kind = bounds(a).kind[next_[a]][column];
        const int other_kind = bounds(b).kind[next_[b]][column];
        if (kind != PARTITION_RANGE_DATUM_VALUE || other_kind != PARTITION_RANGE_DATUM_VALUE) return kind - other_kind;
      }
      const int order =
          DatumGetInt32(FunctionCall2Coll(&scheme_->partsupfunc[column], scheme_->partcollation[column],
                                          bounds(a).datums[next_[a]][column], bounds(b).datums[next_[b]][column]));
      if (order != 0) return order;
    }
    return 0;
  }

  Span<const RelOptInfo*> tables_;
  PartitionScheme scheme_;
  Vec<std::size_t> first_member_;  // For each table, the position of its first partition in `leaders_`.
  Vec<std::size_t> leaders_;
  Vec<int> next_;  // For each table, the position of its next bound.
};

}  // namespace

bool is_live_partition(const RelOptInfo* table, int partition) {
  return table->part_rels[partition] != nullptr && !IS_DUMMY_REL(table->part_rels[partition]);
}

Vec<ir::Slice> match_partitions(Span<const RelOptInfo*> tables) { return PartitionMatcher(tables).slices(); }

}  // namespace pg
