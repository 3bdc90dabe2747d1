// All that the core asks of a server, for tables of integers with evenly spread values.
#pragma once

#include <map>
#include <string>

#include "algebra/calendar.h"
#include "algebra/prover.h"
#include "ir/ranges.h"
#include "physical/access_paths.h"
#include "stats/statistics.h"

namespace optimizer {

// Attributes are numbered from zero.
struct FakeTable : Table {
  double rows = 1;
  Vec<double> distinct;                 // By attribute.
  Vec<const Frequencies*> frequencies;  // By attribute, for the columns that are not evenly spread.
};

class FakeServer final : public Catalog, public Statistics, public AccessPaths {
 public:
  const Type* integer_type() const { return &integer_; }

  // A boolean function about which nothing is known.
  const Function* opaque_predicate(const std::string& name);

  // An aggregate over integers. Only the name tells them apart.
  Function* aggregate(const std::string& name, AggregateProperties::Name known_as);

  const Type* boolean_type() override { return &boolean_; }
  ScalarRef bigint(Builder& build, std::int64_t value) override;
  ScalarRef builtin(Builder& build, Builtin function, Span<ScalarRef> args) override;
  ScalarRef compare(Builder& build, Comparison comparison, ScalarRef left, ScalarRef right) override;
  const Function* without_distinct(const Function* aggregate) override { return aggregate; }
  const Function* with_filter(const Function* aggregate, std::size_t) override;
  const Function* without_filter(const Function* aggregate) override;
  const Type* numeric_type() override { return nullptr; }
  ScalarRef compare_rows(Builder&, Comparison, Span<ScalarRef>, Span<ScalarRef>) override { return nullptr; }
  ScalarRef cast(Builder&, ScalarRef value, const Type* type) override { return value->type == type ? value : nullptr; }
  ScalarRef as_window(Builder&, ScalarRef) override { return nullptr; }
  const WindowFrame* frame(bool) override { return nullptr; }
  Prover& prover() override { return prover_; }
  RangeAnalyzer& ranges() override { return ranges_; }
  Calendar& calendar() override { return calendar_; }
  ScalarRef evaluate(Builder&, ScalarRef call) override { return call; }
  const char* describe(const Function* function) override;

  ScanEstimate estimate(const Scan& scan) override;
  StoredStatistics column(const Scan& scan, const Attribute& attribute) override;
  const Frequencies* frequencies(const Scan& scan, const Attribute& attribute) override;
  double selectivity(const Table& table, ScalarRef predicate, Span<Attribute> attributes) override;
  std::optional<double> combinations(const Table&, Span<ScalarRef>, Span<Attribute>) override { return std::nullopt; }
  Span<StoredDependency> dependencies(const Table&) override { return {}; }
  Span<FixedColumn> fixed_columns(const Scan&) override { return {}; }
  ReferencedTable referenced_table(ObjectId) override { return {}; }
  Sample sample(const Scan&) override { return {}; }
  Span<double> sampled_positions(const Scan&, const Attribute&) override { return {}; }
  Span<LookupResult> look_up_keys(const Scan&, const Attribute&, const Type&, Span<Value>) override { return {}; }

  const AccessPath* best_path(const Scan& scan, const Required& required) override;

 private:
  // Knows the order of integer constants, and nothing else.
  struct ProvesNothing final : Prover {
    bool implies(Span<ScalarRef>, ScalarRef) override { return false; }
    bool excludes(Span<ScalarRef>, ScalarRef) override { return false; }
    bool violates(Span<ScalarRef>, ScalarRef) override { return false; }
    bool lists_no_null(ScalarRef) override { return false; }
    bool is_index_key(Builder&, const Scan&, ScalarRef) override { return false; }
    Vec<ScalarRef> checks(Builder&, const Scan&) override { return {}; }
    std::optional<Preimage> preimage(Builder&, ScalarRef, Comparison, ScalarRef, Preimage::Precision) override {
      return {};
    }
    Vec<Branch> branches(Builder&, ScalarRef) override { return {}; }
    ScalarRef as_containment(Builder&, ScalarRef) override { return nullptr; }
    std::optional<int> order(ScalarRef a, ScalarRef b, ObjectId, ObjectId) override;
    Vec<ScalarRef> elements(Builder&, ScalarRef) override { return {}; }
    std::uint32_t digest(ScalarRef) override { return 0; }
    AggregateProperties::Name decomposable_name(const Function* f) override { return f->aggregate.name; }
    ScalarRef average(Builder& build, ScalarRef sum, ScalarRef count) override {
      return build.builtin(Builtin::divide, {sum, count});
    }
  } prover_;

  struct : RangeAnalyzer {
    Span<Inequality> implied_by(Builder&, ScalarRef) override { return {}; }
    bool is_series(ScalarRef) override { return false; }
    ScalarRef extreme(Builder&, const Series&, const Inequality&, End) override { return nullptr; }
    std::optional<Bucket> bucket(Builder&, const Series&, const Inequality&, const Inequality&) override { return {}; }
  } ranges_;

  struct : Calendar {
    ScalarRef from_bucket(Builder&, ScalarRef, ScalarRef, ScalarRef) override { return nullptr; }
    std::optional<BucketSplit> split(Builder&, ScalarRef, ScalarRef) override { return {}; }
    ScalarRef bounded_time(ScalarRef) override { return nullptr; }
    ScalarRef bucket_for(Builder&, ScalarRef) override { return nullptr; }
  } calendar_;

  Type boolean_{.id = 1, .family = 1, .hashable = true, .equal_is_identical = true};
  Type integer_{.id = 2, .family = 2, .hashable = true, .equal_is_identical = true};
  std::map<std::string, Function> functions_;  // By name.
};

}  // namespace optimizer
