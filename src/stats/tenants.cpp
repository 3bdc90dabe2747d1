#include "stats/tenants.h"

namespace optimizer {
namespace {

// Whether the key consists of just these attributes, in any order.
bool consists_of(const Vec<int>& key, Span<int> attributes) {
  return key.size() == attributes.size() && std::ranges::all_of(attributes, [&](int a) { return contains(key, a); });
}

bool has_unique_key(const Table& table, Span<int> attributes) {
  return std::ranges::any_of(table.unique_keys, [&](const Vec<int>& key) { return consists_of(key, attributes); });
}

const ForeignKey* find_foreign_key(const Table& table, Span<int> attributes) {
  const auto found = std::ranges::find_if(
      table.foreign_keys, [&](const ForeignKey& key) { return consists_of(key.attributes, attributes); });
  return found == table.foreign_keys.end() ? nullptr : &*found;
}

// Whether the key of a B-tree starts with these attributes.
bool has_index_on(const Table& table, Span<int> leading) {
  return std::ranges::any_of(table.sorted, [&](const Vec<int>& key) {
    return key.size() >= leading.size() && std::equal(leading.begin(), leading.end(), key.begin());
  });
}

// Whether the column has the type of a surrogate key, and more values than there are tenants.
bool is_finer_key(const StoredStatistics& column, const FixedColumn& tenant) {
  return column.has_key_type && column.distinct > tenant.stored.distinct;
}

}  // namespace

Span<FixedColumn> Tenants::fixed_columns(Rel scan) {
  const Scan& op = scan->as<Scan>();
  if (op.filter->is_literal() && op.table->is_whole) return {};
  if (!slot(fixed_, scan->id)) fixed_[scan->id] = statistics_.fixed_columns(op);
  return *fixed_[scan->id];
}

const FixedColumn* Tenants::fixed(Rel scan, int attribute) {
  const Span<FixedColumn> columns = fixed_columns(scan);
  const auto found = std::ranges::find(columns, attribute, &FixedColumn::attribute);
  return found == columns.end() ? nullptr : &*found;
}

bool Tenants::fixes_key(Rel scan) {
  const auto has_one_value = [&](int attribute) {
    const FixedColumn* column = fixed(scan, attribute);
    return column != nullptr && column->is_one_value;
  };
  return std::ranges::any_of(scan->as<Scan>().table->unique_keys,
                             [&](const Vec<int>& key) { return std::ranges::all_of(key, has_one_value); });
}

const ReferencedTable& Tenants::parent(const ForeignKey& key) {
  const auto [known, is_new] = parents_.try_emplace(key.parent);
  if (is_new) known->second = make<ReferencedTable>(statistics_.referenced_table(key.parent));
  return *known->second;
}

StoredStatistics Tenants::stored(const Scan& scan, int attribute) {
  return statistics_.column(scan, *std::ranges::find(scan.attributes, attribute, &Attribute::number));
}

// Whether the schema marks the column as a tenant's: a policy filters by it, or it is a mandatory reference to the top
// of a hierarchy. A comment's `author_id` is not at the top, as both the comment and the author refer to a tenant.
bool Tenants::is_tenant(const Table& table, const FixedColumn& column) {
  if (column.by_policy) return column.stored.has_key_type || column.stored.distinct >= costs_.columns.fewest_tenants;
  const ForeignKey* key = find_foreign_key(table, {column.attribute});
  if (key == nullptr || key->parent == table.id || !contains(table.not_null, column.attribute)) return false;
  return std::ranges::none_of(table.foreign_keys, [&](const ForeignKey& other) {
    return other.parent != key->parent && contains(parent(*key).parents, other.parent);
  });
}

// Whether each value of the attribute names something that belongs to one tenant.
bool Tenants::is_identifier(const Scan& scan, int attribute, const FixedColumn& tenant) {
  const Table& table = *scan.table;
  if (has_unique_key(table, {attribute})) return true;
  const ForeignKey* key = find_foreign_key(table, {attribute});
  const ForeignKey* tenant_key = find_foreign_key(table, {tenant.attribute});
  // A table that does not refer to the tenants, such as a list of currencies, is shared by them all.
  if (key != nullptr && tenant_key != nullptr)
    return stored(scan, attribute).distinct > tenant.stored.distinct &&
           contains(parent(*key).parents, tenant_key->parent);
  // An index that starts with the tenant is no sign of a global identifier, unless the table's own key is global.
  const bool has_global_key = std::ranges::any_of(table.unique_keys, [](const auto& key) { return key.size() == 1; });
  const bool is_reference = key != nullptr || has_index_on(table, {attribute}) ||
                            (has_global_key && has_index_on(table, {tenant.attribute, attribute}));
  return is_reference && is_finer_key(stored(scan, attribute), tenant);
}

std::optional<Ownership> Tenants::ownership(const Scan& scan, int attribute, const FixedColumn& tenant) {
  const Table& table = *scan.table;
  // A composite key tells how many combinations of the two columns there are.
  const auto among = [&](double combinations) {
    return Ownership{&tenant, std::max(1.0, combinations / stored(scan, attribute).distinct)};
  };
  if (has_unique_key(table, {tenant.attribute, attribute})) return among(tenant.stored.rows);
  const ForeignKey* key = find_foreign_key(table, {tenant.attribute, attribute});
  if (key != nullptr && parent(*key).rows > 0) return among(parent(*key).rows);

  if (is_tenant(table, tenant) && is_identifier(scan, attribute, tenant)) return Ownership{&tenant};
  if (contains(statistics_.dependencies(table), StoredDependency{attribute, tenant.attribute}))
    return Ownership{.tenant = &tenant, .is_declared = false};
  return std::nullopt;
}

std::optional<Ownership> Tenants::owner(Rel scan, int attribute) {
  std::optional<Ownership> best;
  for (const FixedColumn& tenant : fixed_columns(scan)) {
    if (tenant.attribute == attribute || tenant.selectivity > costs_.estimates.largest_tenant_fraction) continue;
    const auto found = ownership(scan->as<Scan>(), attribute, tenant);
    if (found && found->value_fraction() < (best ? best->value_fraction() : 1)) best = found;
  }
  return best;
}

bool Tenants::may_determine(Rel scan, const FixedColumn& identifier, const FixedColumn& tenant) const {
  const Table& table = *scan->as<Scan>().table;
  if (tenant.selectivity > costs_.estimates.largest_tenant_fraction || !tenant.stored.has_key_type ||
      tenant.stored.distinct < costs_.columns.fewest_tenants || !is_finer_key(identifier.stored, tenant))
    return false;
  // The parts of a composite key are related as that key says.
  const Vec<int> both{tenant.attribute, identifier.attribute};
  if (has_unique_key(table, both) || find_foreign_key(table, both) != nullptr) return false;
  return has_index_on(table, {tenant.attribute}) && has_index_on(table, {identifier.attribute});
}

// Whether two tables' columns are fixed to the same value, and mean the same thing. Where the schema does not say so,
// both must lead an index and have about as many values, and too many for a list of states or kinds.
bool Tenants::is_same_tenant(const Table& a, const FixedColumn& in_a, const Table& b, const FixedColumn& in_b) {
  if ((in_a.values & in_b.values) == 0 ||
      std::max(in_a.selectivity, in_b.selectivity) > costs_.estimates.largest_tenant_fraction)
    return false;
  const ForeignKey* a_key = find_foreign_key(a, {in_a.attribute});
  const ForeignKey* b_key = find_foreign_key(b, {in_b.attribute});
  if (a_key != nullptr && b_key != nullptr && a_key->parent != b_key->parent) return false;
  const auto links = [](const Table& child, int from, const Table& parent, int to) {
    return std::ranges::any_of(child.foreign_keys, [&](const ForeignKey& key) {
      const std::size_t position = index_of(key.attributes, from);
      return key.parent == parent.id && position < key.attributes.size() && key.parent_attributes[position] == to;
    });
  };
  if (links(a, in_a.attribute, b, in_b.attribute) || links(b, in_b.attribute, a, in_a.attribute)) return true;

  const bool is_declared_in_a = is_tenant(a, in_a);
  const bool is_declared_in_b = is_tenant(b, in_b);
  if (is_declared_in_a && is_declared_in_b) return true;
  const auto [fewer, more] = std::minmax(in_a.stored.distinct, in_b.stored.distinct);
  return (is_declared_in_a || has_index_on(a, {in_a.attribute})) &&
         (is_declared_in_b || has_index_on(b, {in_b.attribute})) && fewer >= costs_.columns.fewest_tenants &&
         more <= costs_.columns.tenant_count_factor * fewer;
}

std::pair<const FixedColumn*, const FixedColumn*> Tenants::shared(Rel a, int a_attribute, Rel b, int b_attribute) {
  const auto identifies = [&](Rel scan, int attribute, const FixedColumn& tenant) {
    return key_values(scan, attribute, tenant) || is_finer_key(stored(scan->as<Scan>(), attribute), tenant) ||
           ownership(scan->as<Scan>(), attribute, tenant);
  };
  std::pair<const FixedColumn*, const FixedColumn*> best;
  for (const FixedColumn& in_a : fixed_columns(a)) {
    for (const FixedColumn& in_b : fixed_columns(b)) {
      if (in_a.attribute == a_attribute || in_b.attribute == b_attribute) continue;
      // Of several shared filters the coarsest is the tenant's. Two rows of one project need not have one assignee.
      if (best.first != nullptr && best.first->stored.distinct <= in_a.stored.distinct) continue;
      if (is_same_tenant(*a->as<Scan>().table, in_a, *b->as<Scan>().table, in_b) &&
          (identifies(a, a_attribute, in_a) || identifies(b, b_attribute, in_b)))
        best = {&in_a, &in_b};
    }
  }
  return best;
}

std::optional<double> Tenants::key_values(Rel scan, int attribute, const FixedColumn& tenant) const {
  const Table& table = *scan->as<Scan>().table;
  if (!has_unique_key(table, {attribute}) && !has_unique_key(table, {tenant.attribute, attribute})) return std::nullopt;
  return std::max(1.0, tenant.stored.rows * tenant.selectivity);
}

}  // namespace optimizer
