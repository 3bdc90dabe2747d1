// The Calendar interface, implemented for the server's built-in functions of dates and times.
#pragma once

#include "algebra/calendar.h"
#include "pg/server.h"

namespace pg {

class ServerCatalog;

class ServerCalendar final : public ir::Calendar {
 public:
  explicit ServerCalendar(ServerCatalog& catalog) : catalog_(catalog) {}

  ScalarRef from_bucket(ir::Builder& build, ScalarRef value, ScalarRef bucket, ScalarRef stored) override;
  std::optional<ir::BucketSplit> split(ir::Builder& build, ScalarRef bound, ScalarRef bucket) override;
  ScalarRef bounded_time(ScalarRef predicate) override;
  ScalarRef bucket_for(ir::Builder& build, ScalarRef value) override;

  // Whether an answer has held only for the present `TimeZone`, as that `t::date` is a function of the day in UTC.
  bool has_assumed_time_zone() const { return has_assumed_time_zone_; }

 private:
  ServerCatalog& catalog_;
  bool has_assumed_time_zone_ = false;
};

}  // namespace pg
