// Tells which executions may be compared with one another.
#pragma once

#include "pg/request.h"

namespace pg::autopilot {

struct Key {
  Oid database = InvalidOid;
  Oid role = InvalidOid;
  uint64 query_id = 0;  // The server's, as in pg_stat_statements, if it computes them.
  // A hash of what else decides how long the statement should take: the sizes of its skewed values and of its LIMIT,
  // its optional filters, whether its plan is generic, and the settings that steer the planners.
  uint64 value_class = 0;

  bool operator==(const Key&) const = default;
};

struct Identity {
  Key key;
  uint64 schema = 0;  // A hash of its tables' indexes and columns, which changes with DDL.
  bool is_generic = false;
  bool reads_foreign_table = false;
};

uint64 query_id_of(Query* query);
Identity identify(const Request& request);

}  // namespace pg::autopilot
