// Writes and reads the partial states of the server's exact `sum` and `avg`, so that either phase of a split aggregate
// can be a batch operator or the executor's own node.
#pragma once

#include "batch/aggregate_states.h"
#include "pg/batch/values.h"

namespace pg::batch {

enum class SumFormat : std::uint8_t {
  total,            // A bigint. For the sum of smallint and integer.
  count_and_total,  // An array of two bigints. For their average.
  of_bigints,       // A `bytea`, as int8_avg_serialize writes it.
  of_numerics,      // A `bytea`, as numeric_avg_serialize writes it.
};

// The partial state, in the current memory context. The sum must have at least one value.
Datum write_partial_sum(SumFormat format, const Sum& sum);

// Adds a partial state that is not null. Returns false and changes nothing if it is not finite or is too large.
bool add_partial_sum(SumFormat format, Datum partial, Sum& sum);

}  // namespace pg::batch
