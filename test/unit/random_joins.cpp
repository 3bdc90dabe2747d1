#include "random_joins.h"

#include <cmath>
#include <random>

#include "ir/push_down.h"

namespace optimizer {
namespace {

// Input i refers to input j by its attribute 1 + j, so no two predicates share a column other than a key.
class JoinMaker {
 public:
  JoinMaker(Fixture& fixture, unsigned seed, GraphShape shape) : fixture_(fixture), random_(seed), shape_(shape) {}

  FlatJoin run() {
    for (int i = 0; i < shape_.inputs; ++i) add_input(i);
    return join_;
  }

 private:
  // The standard's distributions differ between libraries; the engine does not.
  int below(std::size_t limit) { return static_cast<int>(random_() % limit); }
  bool one_in(std::size_t count) { return below(count) == 0; }
  ColumnId column(int input, int attribute) const { return Fixture::column(join_.inputs[input], attribute); }

  Rel random_scan(int input) {
    const char* name = make<String>(String("t") + std::to_string(input).c_str())->c_str();
    FakeTable& table = fixture_.table(name, std::round(std::pow(10, 1 + below(54) / 10.0)), shape_.inputs + 1);
    Fixture::add_primary_key(table, 0);
    for (int attribute = 1; attribute <= shape_.inputs; ++attribute) {
      table.distinct[attribute] = std::ceil(table.rows / (1 + below(20)));
      if (one_in(3)) Fixture::add_index(table, attribute);
    }
    const Rel scan = fixture_.scan(table);
    if (!one_in(3)) return scan;
    return with_filter(fixture_.build, scan->as<Scan>(), fixture_.equals(Fixture::column(scan, 1 + input), 7));
  }

  ScalarRef reference(int from, int to) {
    const bool by_key = one_in(2) && (shape_.shares_keys || !contains(referenced_keys_, to));
    if (by_key) referenced_keys_.push_back(to);
    return fixture_.build.equate(column(from, 1 + to), column(to, by_key ? 0 : 1 + from));
  }

  void add_input(int input) {
    join_.inputs.push_back(random_scan(input));
    join_.members.push_back({JoinKind::inner, fixture_.build.boolean(true)});
    if (input == 0) return inner_.push_back(input);

    const int partner = inner_[below(inner_.size())];
    if (!shape_.inner_only && one_in(4)) {
      constexpr JoinKind kinds[] = {JoinKind::left, JoinKind::semi, JoinKind::anti};
      join_.members.back() = {kinds[below(3)], reference(input, partner)};
      return;
    }
    join_.where.push_back(reference(input, partner));
    for (const int other : inner_) {
      if (other == partner || !one_in(4)) continue;
      join_.where.push_back(one_in(2) ? reference(input, other)
                                      : fixture_.less(column(input, 1 + other), column(other, 1 + input)));
    }
    inner_.push_back(input);
  }

  Fixture& fixture_;
  std::mt19937 random_;
  GraphShape shape_;
  FlatJoin join_;
  Vec<int> inner_;
  Vec<int> referenced_keys_;
};

}  // namespace

FlatJoin random_join(Fixture& fixture, unsigned seed, GraphShape shape) {
  return JoinMaker(fixture, seed, shape).run();
}

Rel as_multi_join(Builder& build, const FlatJoin& join) {
  return build.node(MultiJoin{join.members, build.all_of(join.where)}, join.inputs);
}

RealSearch::RealSearch(Fixture& fixture, const cascades::Options& options)
    : pipeline_({fixture.build, fixture.server, fixture.server, fixture.clock}, fixture.settings, {}),
      subqueries_(*this, pipeline_.estimator(), fixture.settings),
      cost_model_(pipeline_.estimator(), fixture.server, subqueries_, fixture.settings),
      join_orders_(cost_model_, *this),
      context_{fixture.build, pipeline_.estimator(), fixture.settings, *this, *this, &join_orders_},
      search_(rules_, context_, cost_model_, fixture.clock, options) {}

std::size_t RealSearch::goals() const {
  std::size_t count = 0;
  for (const cascades::Group* group : search_.memo.groups()) {
    if (group->merged_into == nullptr) count += group->winners.size();
  }
  return count;
}

}  // namespace optimizer
