// What the view matcher asks of the server about times and their truncations.
//
// A *bucket* is an expression that truncates a time to a unit of the calendar, such as `date_trunc('day', t)` or
// `(t AT TIME ZONE 'UTC')::date`. A view that is grouped by a bucket has lost the time itself, and can still supply
// coarser functions of it, and the whole buckets within a range of it. A `date_bin` serves for ranges only.
#pragma once

#include "ir/builder.h"

namespace optimizer {

// Divides the rows that pass a bound on a time, such as `t >= '2026-10-15 12:00'`, in two.
struct BucketSplit {
  ScalarRef whole;   // A test of the bucket, true only for buckets whose every time passes the bound.
  ScalarRef ragged;  // Its complement, with a range of the time itself for an index to search by.
  double width;      // Of a bucket, in seconds.
};

// Each function returns null, or nothing, if its arguments have no form that it knows.
class Calendar {
 public:
  // Restates the call `value` over `stored`, which stands for the bucket, if the call has one result for all times of a
  // bucket. `date_trunc('month', t)` does for days, but not for weeks.
  virtual ScalarRef from_bucket(Builder& build, ScalarRef value, ScalarRef bucket, ScalarRef stored) = 0;

  virtual std::optional<BucketSplit> split(Builder& build, ScalarRef bound, ScalarRef bucket) = 0;

  // The timestamp that the predicate bounds on one side.
  virtual ScalarRef bounded_time(ScalarRef predicate) = 0;

  // An immutable bucket of a day or less, from which `value` follows. That is a call that from_bucket() knows, or else
  // a timestamp, which is truncated to its day.
  virtual ScalarRef bucket_for(Builder& build, ScalarRef value) = 0;

 protected:
  ~Calendar() = default;
};

}  // namespace optimizer
