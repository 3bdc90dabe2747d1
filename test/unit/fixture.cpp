#include "fixture.h"

namespace optimizer {

FakeTable& Fixture::table(const char* name, double rows, int columns) {
  FakeTable& table = *make<FakeTable>();
  table.id = static_cast<ObjectId>(std::hash<std::string_view>()(name));
  table.name = table.alias = name;
  table.rows = rows;
  table.distinct.assign(columns, rows);
  return table;
}

void Fixture::add_index(FakeTable& table, int attribute) {
  table.searchable.push_back({attribute});
  table.sorted.push_back({attribute});
}

void Fixture::add_primary_key(FakeTable& table, int attribute) {
  add_index(table, attribute);
  table.unique_keys.push_back({attribute});
  table.not_null.push_back(attribute);
}

Rel Fixture::scan(const FakeTable& table) {
  Scan scan{.table = &table, .filter = build.boolean(true)};
  for (int i = 0; i < std::ssize(table.distinct); ++i) {
    const char* name = make<String>(String("c") + std::to_string(i).c_str())->c_str();
    scan.attributes.push_back({build.new_column({server.integer_type(), name, table.alias}), i});
  }
  scan.output = columns_of(scan.attributes);
  return build.node(std::move(scan));
}

}  // namespace optimizer
