// A query's rows as a multiset, in a few bytes however many there are.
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

// Values are compared as text, but for those that two right plans may print differently: a numeric loses its trailing
// zeros, and a floating-point number its last digits.
DestReceiver* make_digest_receiver(RowDigest& digest);

}  // namespace pg
