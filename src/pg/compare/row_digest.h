// A fixed-size hash of a query's result that ignores the order of the rows, for comparing the results of two plans.
#pragma once

#include "pg/server.h"

extern "C" {
#include "tcop/dest.h"
}

namespace pg {

struct RowDigest {
  uint64 rows = 0;
  uint64 sum_of_hashes = 0;
  bool operator==(const RowDigest&) const = default;
};

// Returns a receiver that adds each row to `digest`. Values are hashed as text. Two correct plans may print some
// numbers differently, so a numeric loses its trailing zeros and a floating-point number its last digits.
DestReceiver* make_digest_receiver(RowDigest& digest);

}  // namespace pg
