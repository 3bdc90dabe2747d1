#include "ir/builder.h"

#include <algorithm>

#include "base/hash_map.h"
#include "ir/fields.h"
#include "ir/properties.h"

namespace optimizer {

struct Builder::Pools {
  Interner<Scalar> scalars;
  Interner<Operator> operators;
  Interner<Node> nodes;
  HashMap<std::pair<ColumnId, ColumnId>, ScalarRef> equalities;
};

namespace {

// Fills in the columns and features that a subquery scalar gets from its tree.
void derive_subquery(Scalar& scalar) {
  const Rel output = scalar.subquery;
  scalar.columns = (scalar.columns - output->columns) | output->outer;
  const bool compares = scalar.subquery_kind == SubqueryKind::any || scalar.subquery_kind == SubqueryKind::all;
  if (compares || !output->outer.empty()) {
    scalar.features.add(output->features.bits & ~(Features::returns_set | Features::has_outer_join));
    scalar.features.add(Features::has_subplan | Features::leaky);
  } else {
    // An InitPlan runs once, in the leader, and is a plain parameter from then on. So the expression around it does not
    // inherit features such as volatility, provided that the subquery is never duplicated.
    scalar.features.add(output->features.bits & (Features::fallible | Features::reads_cte));
  }
  scalar.features.add(Features::has_subquery | Features::is_mutable);
  const bool wants_one_row = scalar.subquery_kind == SubqueryKind::value || scalar.subquery_kind == SubqueryKind::row;
  if (wants_one_row && output->properties().max_rows > 1) scalar.features.add(Features::fallible);
}

void derive_operator(Operator& op) {
  op.scalars = scalar_fields(op.data);
  for (const ScalarRef scalar : op.scalars) {
    op.reads |= scalar->columns;
    op.features.add(scalar->features);
  }
  if (const auto* scan = std::get_if<Scan>(&op.data)) op.features.add(scan->table->features);
  if (const auto* generate = std::get_if<Generate>(&op.data)) op.features.add(generate->generator->features);
  switch (op.kind()) {
    case kind_of<CteScan>():
      // A scan of a work table is marked unrepeatable so that no rule duplicates it: two scans would use one read
      // pointer.
      op.features.add(Features::reads_cte | (std::get<CteScan>(op.data).recursive ? Features::unrepeatable : 0));
      if (std::get<CteScan>(op.data).cte->has_effects) op.features.add(Features::drives_effects);
      [[fallthrough]];
    case kind_of<With>():
    case kind_of<RecursiveUnion>(): op.features.add(Features::leader_only); break;
    // These three may pick different rows in each process, and the workers would disagree.
    case kind_of<Limit>():
    case kind_of<DistinctOn>():
    case kind_of<Window>(): op.features.add(Features::leader_only | Features::unrepeatable); break;
    case kind_of<Lock>():
    case kind_of<Modify>():
      op.features.add(Features::is_volatile | Features::is_mutable | Features::leader_only | Features::unrepeatable);
      break;
    default: break;
  }
}

}  // namespace

Builder::Builder(Catalog& catalog)
    : catalog_(catalog),
      pools_(make<Pools>()),
      true_(intern(Scalar{.kind = ScalarKind::true_value, .type = catalog.boolean_type()})),
      false_(intern(Scalar{.kind = ScalarKind::false_value, .type = catalog.boolean_type()})) {}

std::size_t Builder::size() const { return pools_->scalars.size() + pools_->nodes.size(); }

ColumnId Builder::new_column(Column column) {
  if (column.width == 0) column.width = column.type->width;
  columns_.push_back({make<Column>(column), nullptr});
  return ColumnId(columns_.size() - 1);
}

ScalarRef Builder::intern(Scalar scalar) {
  scalar.hash = boost::hash_range(scalar.args.begin(), scalar.args.end());
  boost::hash_combine(scalar.hash, std::tuple(scalar.kind, scalar.column, scalar.function, scalar.subquery));
  return pools_->scalars.intern(std::move(scalar), [&](Scalar& kept) {
    kept.id = pools_->scalars.size();
    kept.self = &kept;
    kept.args = keep(kept.args);
    if (kept.is(ScalarKind::column)) kept.columns.add(kept.column);
    for (const ScalarRef arg : kept.args) {
      kept.columns |= arg->columns;
      kept.features.add(arg->features);
      kept.cost += arg->cost;
    }
    if (kept.function != nullptr) {
      // A call that reads no column can neither leak a row nor fail because of one.
      kept.features.add(kept.function->features.bits &
                        (kept.columns.empty() ? ~(Features::leaky | Features::fallible) : ~0));
      kept.cost += kept.function->cost;
    }
    if (kept.subquery != nullptr) derive_subquery(kept);
  });
}

ScalarRef Builder::column(ColumnId column) {
  ColumnEntry& entry = columns_[number(column)];
  if (entry.scalar == nullptr) {
    entry.scalar = intern(Scalar{.kind = ScalarKind::column, .column = column, .type = entry.info->type});
  }
  return entry.scalar;
}

ScalarRef Builder::null(const Type* type) { return intern(Scalar{.kind = ScalarKind::null_value, .type = type}); }

ScalarRef Builder::connective(ScalarKind kind, Span<ScalarRef> predicates) {
  if (predicates.size() == 1) return predicates[0];
  const ScalarRef neutral = boolean(kind == ScalarKind::and_of);
  const ScalarRef decisive = boolean(kind != ScalarKind::and_of);
  constexpr std::size_t most_to_compare = 64;  // Keeps a generated OR of thousands of arms linear.
  Vec<ScalarRef> args;
  args.reserve(predicates.size());
  for (const ScalarRef predicate : predicates) {
    for (const ScalarRef arg : predicate->is(kind) ? predicate->args : Span<ScalarRef>(&predicate->self, 1)) {
      if (arg == decisive) return decisive;
      if (arg != neutral && (args.size() > most_to_compare || !contains(args, arg))) args.push_back(arg);
    }
  }
  if (args.size() <= 1) return args.empty() ? neutral : args[0];
  return intern(Scalar{.kind = kind, .type = true_->type, .args = args});
}

ScalarRef Builder::negate(ScalarRef predicate) {
  switch (predicate->kind) {
    case ScalarKind::true_value: return false_;
    case ScalarKind::false_value: return true_;
    case ScalarKind::null_value: return predicate;
    case ScalarKind::not_of: return predicate->args[0];
    case ScalarKind::is_null: return is_not_null(predicate->args[0]);
    case ScalarKind::is_not_null: return is_null(predicate->args[0]);
    default: return intern(Scalar{.kind = ScalarKind::not_of, .type = true_->type, .args = {predicate}});
  }
}

ScalarRef Builder::null_test(ScalarKind kind, ScalarRef value) {
  if (value->is_literal()) return boolean(value->is(ScalarKind::null_value) == (kind == ScalarKind::is_null));
  return intern(Scalar{.kind = kind, .type = true_->type, .args = {value}});
}

ScalarRef Builder::call(const Function* function, Span<ScalarRef> args) {
  return intern(Scalar{.kind = function->kind, .type = function->type, .function = function, .args = args});
}

ScalarRef Builder::subquery(SubqueryKind kind, const Type* type, Rel output, ScalarRef test) {
  return intern(Scalar{.kind = ScalarKind::subquery,
                       .subquery_kind = kind,
                       .type = type,
                       .subquery = output,
                       .args = Span<ScalarRef>(&test, test == nullptr ? 0 : 1)});
}

ScalarRef Builder::compare(Comparison comparison, ColumnId column, ScalarRef value) {
  return catalog_.compare(*this, comparison, this->column(column), value);
}

ScalarRef Builder::equate(ColumnId a, ColumnId b) {
  if (b < a) std::swap(a, b);
  if (const auto found = pools_->equalities.find({a, b}); found != pools_->equalities.end()) return found->second;
  return pools_->equalities[{a, b}] = compare(Comparison::equal, a, column(b));
}

ScalarRef Builder::with_args(ScalarRef scalar, Span<ScalarRef> args) {
  if (args == scalar->args) return scalar;
  switch (scalar->kind) {
    case ScalarKind::and_of:
    case ScalarKind::or_of: return connective(scalar->kind, args);
    case ScalarKind::not_of: return negate(args[0]);
    case ScalarKind::is_null:
    case ScalarKind::is_not_null: return null_test(scalar->kind, args[0]);
    case ScalarKind::subquery: return subquery(scalar->subquery_kind, scalar->type, scalar->subquery, args[0]);
    case ScalarKind::aggregate:
    case ScalarKind::window: return call(scalar->function, args);
    default: break;
  }
  const ScalarRef result = call(scalar->function, args);
  const bool foldable =
      !scalar->function->features.has(Features::is_mutable | Features::fallible | Features::returns_set) &&
      std::ranges::all_of(args, &Scalar::is_literal);
  return foldable ? catalog_.evaluate(*this, result) : result;
}

const Operator* Builder::intern(OperatorData data) {
  const std::size_t hash = hash_fields(data);
  return pools_->operators.intern(Operator{std::move(data), hash}, derive_operator);
}

Rel Builder::node(const Operator* op, Span<Rel> inputs) {
  std::size_t hash = op->hash;
  boost::hash_range(hash, inputs.begin(), inputs.end());
  return pools_->nodes.intern(Node{op, inputs, hash}, [&](Node& kept) {
    kept.id = pools_->nodes.size();
    kept.inputs = keep(inputs);
    derive_columns(kept);
  });
}

Rel Builder::filter(ScalarRef predicate, Rel input) {
  return predicate == true_ ? input : node(Filter{predicate}, {input});
}

Rel Builder::project(Vec<Item> items, Rel input) {
  return items.empty() ? input : node(Project{std::move(items)}, {input});
}

Rel Builder::narrow(const ColumnSet& columns, Rel input) {
  return columns == input->columns ? input : node(Narrow{columns}, {input});
}

Rel Builder::join(JoinKind kind, ScalarRef on, Rel left, Rel right) {
  if (right->outer.intersects(left->columns)) return node(Apply{kind, on}, {left, right});
  return node(Join{kind, on}, {left, right});
}

}  // namespace optimizer
