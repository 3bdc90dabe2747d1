#include "fake_server.h"

#include <algorithm>

#include "base/interrupt.h"
#include "ir/predicate.h"
#include "stats/estimator.h"

namespace optimizer {
namespace {

constexpr double range_selectivity = 1.0 / 3;
constexpr double sequential_row_cost = 0.02;
constexpr double indexed_row_cost = 0.1;
constexpr double index_descent_cost = 0.3;

const FakeTable& fake(const Table& table) { return static_cast<const FakeTable&>(table); }

}  // namespace

const Function* FakeServer::opaque_predicate(const std::string& name) {
  Function& function = functions_[name];
  function.type = &boolean_;
  return &function;
}

ScalarRef FakeServer::bigint(Builder& build, std::int64_t value) {
  Function& constant = functions_[std::to_string(value)];
  constant.kind = ScalarKind::constant;
  constant.type = &integer_;
  constant.integer = value;
  constant.digest = static_cast<decltype(constant.digest)>(value);
  return build.call(&constant, {});
}

Function* FakeServer::aggregate(const std::string& name, AggregateProperties::Name known_as) {
  using OnNoRows = AggregateProperties::OnNoRows;
  Function& function = functions_[name];
  function.kind = ScalarKind::aggregate;
  function.type = &integer_;
  function.aggregate.name = known_as;
  function.aggregate.on_no_rows = name.starts_with("count") ? OnNoRows::zero : OnNoRows::null;
  return &function;
}

const Function* FakeServer::with_filter(const Function* aggregate, std::size_t) {
  Function& filtered = functions_[describe(aggregate) + std::string(" filter")] = *aggregate;
  filtered.aggregate.filtered = true;
  return &filtered;
}

const Function* FakeServer::without_filter(const Function* aggregate) {
  const std::string name = describe(aggregate);
  return &functions_.at(name.substr(0, name.find(" filter")));
}

ScalarRef FakeServer::builtin(Builder& build, Builtin function, Span<ScalarRef> args) {
  using Name = AggregateProperties::Name;
  const auto scalar = [&](const char* name) { return build.call(&(functions_[name] = {.type = &integer_}), args); };
  switch (function) {
    case Builtin::coalesce: return scalar("coalesce");
    case Builtin::multiply: return scalar("*");
    case Builtin::divide: return scalar("/");
    case Builtin::count_rows: return build.call(aggregate("count(*)", Name::count_rows), args);
    case Builtin::count: return build.call(aggregate("count", Name::count), args);
    case Builtin::sum: return build.call(aggregate("sum", Name::sum), args);
    default: throw InternalError{"the fake server lacks this built-in function"};
  }
}

std::optional<int> FakeServer::ProvesNothing::order(ScalarRef a, ScalarRef b, ObjectId, ObjectId) {
  return (integer_value(a) > integer_value(b)) - (integer_value(a) < integer_value(b));
}

ScalarRef FakeServer::compare(Builder& build, Comparison comparison, ScalarRef left, ScalarRef right) {
  constexpr const char* symbols[] = {"?", "<", "<=", "=", ">=", ">"};
  Function& function = functions_[symbols[static_cast<int>(comparison)]];
  function.kind = ScalarKind::comparison;
  function.type = &boolean_;
  function.strict = function.never_null = true;
  function.eager_args = 2;
  function.cost = CostParameters().cpu_operator;
  function.comparison = comparison;
  function.family = integer_.family;
  function.hashable = comparison == Comparison::equal;
  return build.call(&function, {left, right});
}

const char* FakeServer::describe(const Function* function) {
  for (const auto& [name, known] : functions_) {
    if (&known == function) return name.c_str();
  }
  throw InternalError{"the fake server did not make this function"};
}

ScanEstimate FakeServer::estimate(const Scan& scan) {
  ScanEstimate estimate;
  estimate.table_rows = fake(*scan.table).rows;
  estimate.rows = clamp_rows(estimate.table_rows * selectivity(*scan.table, scan.filter, scan.attributes));
  estimate.workers = estimate.table_rows >= 1e6 ? 4 : estimate.table_rows >= 1e5 ? 2 : 0;
  return estimate;
}

StoredStatistics FakeServer::column(const Scan& scan, const Attribute& attribute) {
  return {fake(*scan.table).distinct[attribute.number], 0, fake(*scan.table).rows};
}

const Frequencies* FakeServer::frequencies(const Scan& scan, const Attribute& attribute) {
  const Vec<const Frequencies*>& known = fake(*scan.table).frequencies;
  return attribute.number < std::ssize(known) ? known[attribute.number] : nullptr;
}

double FakeServer::selectivity(const Table& table, ScalarRef predicate, Span<Attribute> attributes) {
  double kept = 1;
  for (const ScalarRef conjunct : conjuncts(predicate)) {
    const ColumnSet equated = equated_columns(conjunct, columns_of(attributes));
    if (equated.empty()) {
      kept *= range_selectivity;
    } else {
      kept /= fake(table).distinct[std::ranges::find(attributes, equated.first(), &Attribute::column)->number];
    }
  }
  return kept;
}

// A sequential scan, or an index on one column that serves an equality or an ascending order.
const AccessPath* FakeServer::best_path(const Scan& scan, const Required& required) {
  const FakeTable& table = fake(*scan.table);
  AccessPath* best = nullptr;
  const auto offer = [&](double startup, double reading) {
    const Cost cost{startup, startup + reading / parallel_divisor(required.workers, {})};
    if (best != nullptr && best->price.at(required.fraction) <= cost.at(required.fraction)) return;
    best = make<AccessPath>();
    best->price = {cost};
    best->parallel_safe = true;
  };
  if (required.order.empty()) offer(0, table.rows * sequential_row_cost);
  const ColumnSet equated = equated_columns(scan.filter, columns_of(scan.attributes));
  for (const Attribute& attribute : scan.attributes) {
    if (!contains(table.searchable, Vec<int>{attribute.number})) continue;
    if (!required.order.empty() && required.order != Span<SortKey>{SortKey{attribute.column}}) continue;
    const double rows = table.rows / (equated.contains(attribute.column) ? table.distinct[attribute.number] : 1);
    offer(index_descent_cost, rows * indexed_row_cost);
  }
  return best;
}

}  // namespace optimizer
