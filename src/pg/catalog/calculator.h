// Builds arithmetic on numbers and times from the server's built-in functions, and folds it where it is constant.
#pragma once

#include "pg/catalog/catalog.h"

extern "C" {
#include "datatype/timestamp.h"
}

namespace pg {

// The function that a call or an operator runs. Invalid for any other scalar.
Oid function_of(ScalarRef scalar);

Datum datum_of(ScalarRef constant);

// A call on literals is evaluated at once, so the caller must know that it cannot fail.
class Calculator {
 public:
  Calculator(ServerCatalog& catalog, ir::Builder& build) : catalog_(catalog), build_(build) {}

  ir::Builder& build() const { return build_; }

  ScalarRef constant(Oid type, Datum value) const;
  ScalarRef parsed(Oid type, const char* text) const;
  ScalarRef number(const char* text) const { return parsed(NUMERICOID, text); }
  ScalarRef interval(Interval length) const;

  ScalarRef call(Oid function, Span<ScalarRef> args) const;
  ScalarRef cast(ScalarRef value, Oid type) const { return catalog_.cast(build_, value, catalog_.type(type)); }
  ScalarRef compare(ScalarRef left, ir::Comparison comparison, ScalarRef right) const;

  // `value + amount` or `value - amount`, for two numerics, or a timestamp of either kind and a constant interval.
  ScalarRef add(ScalarRef value, ScalarRef amount, bool subtracts = false) const;

  // `CASE WHEN condition THEN chosen ELSE otherwise END`.
  ScalarRef choose(ScalarRef condition, ScalarRef chosen, ScalarRef otherwise) const;

 private:
  ScalarRef folded(ScalarRef call) const;

  ServerCatalog& catalog_;
  ir::Builder& build_;
};

}  // namespace pg
