// What matching asks of the server about constants and aggregates, beyond what the Catalog knows.
#pragma once

#include "ir/builder.h"

namespace optimizer::views {

using AggregateName = AggregateProperties::Name;

class Algebra {
 public:
  // Negative, zero or positive. Empty if the family cannot compare the two constants.
  virtual std::optional<int> order(ScalarRef a, ScalarRef b, ObjectId family, ObjectId collation) = 0;

  // The elements of a constant array, without its nulls. Empty if it is too long to be worth reasoning about.
  virtual Vec<ScalarRef> elements(ScalarRef array) = 0;

  // Of a constant's bytes, and the same in every run.
  virtual std::uint32_t digest(ScalarRef constant) = 0;

  // Names the further sums and averages whose parts may be added up, as parallel plans do: those of `float8`, say.
  virtual AggregateName name_of(const Function* aggregate) = 0;

  virtual ScalarRef average(ScalarRef sum, ScalarRef count) = 0;

 protected:
  ~Algebra() = default;
};

}  // namespace optimizer::views
