#include "ir/fields.h"

#include <boost/container_hash/hash.hpp>
#include <boost/describe/class.hpp>
#include <boost/describe/members.hpp>
#include <boost/mp11/algorithm.hpp>

namespace optimizer {

BOOST_DESCRIBE_STRUCT(SortKey, (), (column, descending, nulls_first, custom_operator))
BOOST_DESCRIBE_STRUCT(Item, (), (column, value))
BOOST_DESCRIBE_STRUCT(Attribute, (), (column, number))
BOOST_DESCRIBE_STRUCT(JoinMember, (), (kind, on))
BOOST_DESCRIBE_STRUCT(Scan, (), (table, attributes, output, filter, computed, policy_use))
BOOST_DESCRIBE_STRUCT(Generate, (), (generator, attributes, args, filter))
BOOST_DESCRIBE_STRUCT(Values, (), (columns, rows))
BOOST_DESCRIBE_STRUCT(CteScan, (), (cte, attributes, depends_on, recursive))
BOOST_DESCRIBE_STRUCT(With, (), (cte, attributes))
BOOST_DESCRIBE_STRUCT(Filter, (), (predicate))
BOOST_DESCRIBE_STRUCT(Project, (), (items))
BOOST_DESCRIBE_STRUCT(ProjectSet, (), (items))
BOOST_DESCRIBE_STRUCT(Narrow, (), (columns))
BOOST_DESCRIBE_STRUCT(Join, (), (kind, on))
BOOST_DESCRIBE_STRUCT(Apply, (), (kind, on))
BOOST_DESCRIBE_STRUCT(IndexApply, (), (kind, on))
BOOST_DESCRIBE_STRUCT(MultiJoin, (), (members, where))
BOOST_DESCRIBE_STRUCT(Aggregate, (), (keys, carried, calls, grouping_sets, phase))
BOOST_DESCRIBE_STRUCT(Window, (), (partition, order, frame, start_offset, end_offset, calls, only_keeps_order))
BOOST_DESCRIBE_STRUCT(Sort, (), (order))
BOOST_DESCRIBE_STRUCT(Limit, (), (order, count, offset, with_ties))
BOOST_DESCRIBE_STRUCT(DistinctOn, (), (keys, order))
BOOST_DESCRIBE_STRUCT(SetOp, (), (kind, columns, input_columns))
BOOST_DESCRIBE_STRUCT(RecursiveUnion, (), (cte, distinct, round, columns, input_columns))
BOOST_DESCRIBE_STRUCT(Barrier, (), (for_security, only_fixes_order))
BOOST_DESCRIBE_STRUCT(RowMark, (), (marked, identity, latest))
BOOST_DESCRIBE_STRUCT(Rerun, (), (record, fields))
BOOST_DESCRIBE_STRUCT(Recheck, (), (marks, conditions, reruns, values))
BOOST_DESCRIBE_STRUCT(Lock, (), (columns, order, recheck))
BOOST_DESCRIBE_STRUCT(Modify, (), (write, arguments, order, recheck, returning))
BOOST_DESCRIBE_STRUCT(Output, (), (columns, order))

namespace {

template <class Field, class T>
constexpr bool is = std::is_same_v<std::remove_cvref_t<Field>, T>;

// Calls `visit` on every field that is neither a list nor a struct of further fields.
template <class T, class Visit>
void visit_fields(T& value, const Visit& visit) {
  using Plain = std::remove_const_t<T>;
  if constexpr (is<T, OperatorData>) {
    std::visit([&](auto& op) { visit_fields(op, visit); }, value);
  } else if constexpr (boost::describe::has_describe_members<Plain>::value) {
    using Members = boost::describe::describe_members<Plain, boost::describe::mod_public>;
    boost::mp11::mp_for_each<Members>([&](auto member) { visit_fields(value.*member.pointer, visit); });
  } else if constexpr (requires { value.capacity(); }) {
    for (auto& element : value) visit_fields(element, visit);
  } else {
    visit(value);
  }
}

}  // namespace

std::size_t hash_fields(const OperatorData& data) {
  std::size_t hash = data.index();
  visit_fields(data, [&](const auto& field) { boost::hash_combine(hash, field); });
  return hash;
}

std::size_t hash_fields(const OperatorData& data, FunctionRef<std::size_t(ColumnId)> column,
                        FunctionRef<std::size_t(ScalarRef)> scalar) {
  std::size_t hash = data.index();
  visit_fields(data, [&](const auto& field) {
    if constexpr (is<decltype(field), ColumnId>) {
      boost::hash_combine(hash, column(field));
    } else if constexpr (is<decltype(field), ColumnSet>) {
      std::size_t sum = 0;  // A sum, because renaming the columns may change their order.
      for (const ColumnId member : field) sum += (column(member) + 1) * (column(member) + 7919);
      boost::hash_combine(hash, sum);
    } else if constexpr (is<decltype(field), ScalarRef>) {
      boost::hash_combine(hash, field == nullptr ? 0 : scalar(field));
    } else if constexpr (is<decltype(field), const Table*>) {
      boost::hash_combine(hash, field->id);
    } else {
      boost::hash_combine(hash, field);
    }
  });
  return hash;
}

Vec<ScalarRef> scalar_fields(const OperatorData& data) {
  Vec<ScalarRef> scalars;
  visit_fields(data, [&](const auto& field) {
    if constexpr (is<decltype(field), ScalarRef>) {
      if (field != nullptr) scalars.push_back(field);
    }
  });
  return scalars;
}

ColumnSet column_fields(const OperatorData& data) {
  ColumnSet columns;
  visit_fields(data, [&](const auto& field) {
    if constexpr (is<decltype(field), ColumnId>) columns.add(field);
    if constexpr (is<decltype(field), ColumnSet>) columns |= field;
  });
  return columns;
}

OperatorData map_scalars(OperatorData data, FunctionRef<ScalarRef(ScalarRef)> scalar) {
  visit_fields(data, [&](auto& field) {
    if constexpr (is<decltype(field), ScalarRef>) {
      if (field != nullptr) field = scalar(field);
    }
  });
  return data;
}

OperatorData map_columns(OperatorData data, FunctionRef<ColumnId(ColumnId)> column) {
  visit_fields(data, [&](auto& field) {
    if constexpr (is<decltype(field), ColumnId>) {
      field = column(field);
    } else if constexpr (is<decltype(field), ColumnSet>) {
      Vec<ColumnId> members = field.list();
      for (ColumnId& member : members) member = column(member);
      field = ColumnSet(members);
    }
  });
  return data;
}

}  // namespace optimizer
