// The index over the views, after Goldstein and Larson's filter tree. A signature holds conditions that are necessary
// for a match and take only a few machine words to test. A view's definition is read only if its signature passes.
#pragma once

#include <bitset>

#include "algebra/block.h"
#include "algebra/premises.h"
#include "base/function_ref.h"
#include "views/verdict.h"

namespace optimizer::views {

// A set of columns and constants, each hashed to one bit, its token. A collision can let a view pass, but never rejects
// one.
using Tokens = std::bitset<512>;

// A summary of a view's definition. It is stored with the view as plain bytes, and so outlives the planning run.
struct Signature {
  static constexpr int layout = 1;  // To be raised when the fields or the tokens change.
  static constexpr std::size_t most_tables = 16;
  static constexpr std::size_t most_bounds = 4;

  struct TableEntry {
    ObjectId id;
    bool is_left;
  };
  struct BoundEntry {
    std::uint16_t column;  // The token of one column that the range predicate reads.
    bool on_column;        // The predicate bounds that column itself, not an expression over it.
    Range range;           // Without its constant, which is stored beside the signature.
  };

  int version = 0;  // The storage format, which pg/views/ sets and checks.
  std::array<TableEntry, most_tables> table_entries{};
  std::array<BoundEntry, most_bounds> bound_entries{};
  std::uint8_t table_count = 0;
  std::uint8_t bound_count = 0;
  bool is_grouped = false;
  bool is_finished = false;  // The view has a HAVING, or an expression over an aggregate.
  Tokens plain;              // The columns that the view returns or tests outside aggregate calls.
  Tokens aggregated;         // The columns and constants in all of its outputs, aggregate calls included.
  Tokens computed;           // The columns of which the view returns or tests a function.
  Tokens demanded;           // The constants that a query's predicates must mention to imply the view's.

  Span<TableEntry> tables() const { return {table_entries.data(), table_count}; }
  Span<BoundEntry> bounds() const { return {bound_entries.data(), bound_count}; }
};

// The reason why no query can match the view, for the user to read. Null if the view can be matched.
const char* unmatchable_part(const Block& view);

// Computes the view's signature, and appends the constant of each of its bounds to `constants`.
Signature sign(Builder& build, const Block& view, Vec<ScalarRef>& constants);

// Whether the view may return or test a function of this attribute.
bool computes_from(const Signature& view, ObjectId table, int attribute);

// The query's side of the index: a block, prepared for testing many signatures.
class SignatureFilter {
 public:
  SignatureFilter(Builder& build, const Block& query, const Premises& premises);

  // The rule that is responsible for matching this view with the block.
  RuleSet rule_set(const Signature& view) const;

  struct Result {
    std::optional<Refusal> refusal;
    bool is_partial = false;  // The view may hold only part of a range that the query reads.
  };
  // Tests the necessary conditions. `constant` fetches the constant of one of the signature's bounds.
  Result test(const Signature& view, FunctionRef<ScalarRef(std::size_t)> constant) const;

 private:
  // The columns that the query reads of one mention of a table.
  struct Needs {
    ObjectId table;
    Tokens plain;
    Tokens aggregated;
  };
  // The argument of one of the query's aggregate calls.
  struct Argument {
    Tokens columns;
    Tokens constants;
  };
  struct TokenBound {
    Tokens columns;
    Range range;
  };

  std::size_t mentions(ObjectId table) const;
  std::optional<Refusal> test_tables(const Signature& view) const;
  std::optional<Refusal> test_columns(const Signature& view) const;
  bool confines(std::size_t column, const Range& range) const;

  Builder& build_;
  bool is_grouped_;
  bool trusts_a_key_ = false;
  Vec<Needs> needs_;
  Vec<Argument> arguments_;
  Tokens tested_;
  Vec<TokenBound> bounds_;
};

}  // namespace optimizer::views
