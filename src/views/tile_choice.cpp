#include "views/tile_choice.h"

#include <algorithm>
#include <cmath>

#include "base/interrupt.h"

namespace optimizer::views {
namespace {

// Every tile has to be refreshed. Judged by bytes alone, hundreds of tiny tiles would be chosen, so each is also
// charged 1 / most_tiles of the budget.
constexpr std::size_t most_tiles = 16;
// A demand counts towards a tile's benefit only if the tile divides the demand's cost by at least this.
constexpr double least_gain = 2;
// How many pairs of demands one step of the hill climbing may compare.
constexpr std::size_t most_comparisons = 100000;

constexpr double row_header_bytes = 40;     // With its line pointer, null bitmap and padding.
constexpr double other_file_bytes = 49152;  // The free-space and visibility maps, and the TOAST index.
constexpr double page_bytes = 8192;

std::size_t first_of(const AttributeSet& attributes) {
  std::size_t position = 0;
  while (!attributes.test(position)) ++position;
  return position;
}

class Chooser {
 public:
  Chooser(const Lattice& lattice, const Sample& sample, double budget)
      : lattice_(lattice), sample_(sample), counter_(sample), left_(budget), charge_(budget / most_tiles) {
    for (const Demand& demand : lattice.demands()) {
      demands_.push_back({demand, sample.all_rows});
      full_cost_ += demand.weight * sample.all_rows;
    }
    for (const ScalarRef measure : lattice.measures()) fixed_width_ += std::min(measure->type->width, 12);
  }

  Vec<Tile> choose() {
    Vec<Tile> tiles;
    while (tiles.size() < most_tiles) {
      const std::optional<Tile> tile = next_tile();
      if (!tile) break;
      for (Open& open : demands_) {
        if (missing(open, *tile).none()) open.cost = std::min(open.cost, tile->rows);
      }
      left_ -= tile->bytes;
      tiles.push_back(*tile);
    }
    return tiles;
  }

 private:
  // A demand, and its cost with the tiles chosen so far.
  struct Open : Demand {
    double cost;
  };

  static AttributeSet missing(const Demand& demand, const Tile& tile) { return demand.attributes & ~tile.attributes; }
  double ratio(const Tile& tile) const { return tile.benefit / (tile.bytes + charge_); }

  // Climbs from the most expensive demand that a tile within the budget improves. Demands that no such tile improves
  // are dropped, so that later rounds do not try them again.
  std::optional<Tile> next_tile() {
    constexpr int most_seeds = 200;
    std::ranges::sort(demands_, {}, [](const Open& open) { return -open.weight * open.cost; });
    counter_.start_from(lattice_.markers());
    for (int i = 0; i < most_seeds && !demands_.empty(); ++i) {
      const Tile seed =
          sized(lattice_.markers() | demands_[0].attributes, counter_.groups_with(demands_[0].attributes));
      if (seed.bytes <= left_ && seed.rows * least_gain <= demands_[0].cost) return climb(seed);
      demands_.erase(demands_.begin());
    }
    return std::nullopt;
  }

  Tile climb(Tile tile) {
    tile.benefit = benefit(tile, demands_);
    Tile best = tile;
    Vec<double> rows_with;  // By attribute: the rows after adding it. Valid until the tile's row count changes.
    for (double grouped_rows = -1;;) {
      if (std::exchange(grouped_rows, tile.rows) != tile.rows) {
        counter_.start_from(tile.attributes);
        rows_with.assign(sample_.hashes.size(), 0);
      }
      const std::optional<Tile> next = best_step(tile, rows_with);
      if (!next) return best;
      tile = *next;
      if (ratio(tile) > ratio(best)) best = tile;
    }
  }

  // The best larger tile: one with a single further attribute, or with all the attributes that one demand lacks.
  std::optional<Tile> best_step(const Tile& tile, Vec<double>& rows_with) {
    classify_demands(tile);
    std::optional<Tile> best;
    const auto consider = [&](Tile larger, double gain) {
      if (larger.bytes > left_ || gain <= 0) return;
      larger.benefit = benefit(larger, answered_) + gain;
      if (!best || ratio(larger) > ratio(*best)) best = larger;
    };
    for (std::size_t i = 0; i < lacking_one_.size(); ++i) {
      if (lacking_one_[i].empty()) continue;
      if (rows_with[i] == 0) rows_with[i] = counter_.groups_with(AttributeSet().set(i));
      const Tile larger = sized(AttributeSet(tile.attributes).set(i), rows_with[i]);
      consider(larger, benefit(larger, lacking_one_[i]));
    }
    for (std::size_t i = 0; demands_.size() * demands_.size() <= most_comparisons && i < demands_.size(); ++i) {
      const AttributeSet more = missing(demands_[i], tile);
      if (more.count() < 2) continue;
      const Tile larger = sized(tile.attributes | more, counter_.groups_with(more));
      consider(larger, benefit(larger, demands_) - benefit(larger, answered_));
    }
    return best;
  }

  // Collects the demands that the tile answers, and those that it would answer with one more attribute.
  void classify_demands(const Tile& tile) {
    check_interrupts();
    answered_.clear();
    lacking_one_.resize(sample_.hashes.size());
    for (Vec<Open>& demands : lacking_one_) demands.clear();
    for (const Open& open : demands_) {
      const AttributeSet lacks = missing(open, tile);
      if (lacks.none()) add_to(answered_, open, {});
      if (lacks.count() == 1) add_to(lacking_one_[first_of(lacks)], open, lacks);
    }
  }

  // Adds a demand to a list whose demands all lack the same attributes. Those of equal cost are merged, which keeps the
  // list short: there is only one distinct cost for each tile chosen so far.
  static void add_to(Vec<Open>& demands, const Open& open, const AttributeSet& lacks) {
    auto same = std::ranges::find(demands, open.cost, &Open::cost);
    if (same == demands.end()) same = demands.insert(same, {{lacks, 0}, open.cost});
    same->weight += open.weight;
  }

  double benefit(const Tile& tile, Span<Open> demands) const {
    double saved = 0;
    for (const Open& open : demands) {
      if (tile.rows * least_gain <= open.cost && missing(open, tile).none())
        saved += open.weight * (open.cost - tile.rows);
    }
    return saved / full_cost_;
  }

  Tile sized(const AttributeSet& attributes, double rows) const {
    double width = fixed_width_;
    for (std::size_t i = 0; i < sample_.widths.size(); ++i) width += attributes.test(i) ? sample_.widths[i] : 0;
    const double rows_per_page = std::max(1.0, std::floor(page_bytes / width));
    return {attributes, rows, std::ceil(rows / rows_per_page) * page_bytes + other_file_bytes};
  }

  const Lattice& lattice_;
  const Sample& sample_;
  GroupCounter counter_;
  double left_;  // The bytes that remain of the budget.
  double charge_;
  double fixed_width_ = row_header_bytes;
  double full_cost_ = 0;
  Vec<Open> demands_;
  Vec<Open> answered_;
  Vec<Vec<Open>> lacking_one_;  // The demands that the current tile misses by one attribute, indexed by that attribute.
};

}  // namespace

Vec<Tile> choose_tiles(const Lattice& lattice, const Sample& sample, double budget) {
  return sample.rows == 0 ? Vec<Tile>() : Chooser(lattice, sample, budget).choose();
}

}  // namespace optimizer::views
