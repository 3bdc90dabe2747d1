// Turns the text of a query that a user passed to one of our SQL functions into a Query.
#pragma once

#include "pg/server.h"

namespace pg {

// Parses, analyzes and rewrites the text. Raises an error unless it is exactly one SELECT.
Query* parse_query(const char* text);

// A query that may have placeholders such as `$1`, with the types that the parser inferred for them.
struct GenericQuery {
  Query* query = nullptr;
  Oid* parameter_types = nullptr;
  int parameter_count = 0;
};

enum class Accepts : std::uint8_t { queries, writes_too };

// Like parse_query, but the text may have placeholders, and may be an INSERT, UPDATE, DELETE or MERGE.
GenericQuery parse_generic_query(const char* text, Accepts accepts = Accepts::writes_too);

}  // namespace pg
