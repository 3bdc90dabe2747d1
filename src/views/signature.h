// The index over the views, after Goldstein and Larson's filter tree: conditions that are necessary for a match, and
// take a few machine words to test. Only a view that passes has its definition read.
#pragma once

#include <bitset>

#include "base/function_ref.h"
#include "views/block.h"
#include "views/premises.h"
#include "views/verdict.h"

namespace optimizer::views {

// Hashes of columns and constants. A collision only lets a view pass.
using Tokens = std::bitset<512>;

// Plain bytes, which are stored with the view and outlive every run.
struct Signature {
  static constexpr int layout = 1;  // To be raised when the fields or the tokens change.
  static constexpr std::size_t most_tables = 16;
  static constexpr std::size_t most_bounds = 4;

  struct TableEntry {
    ObjectId id;
    bool is_left;
  };
  struct BoundEntry {
    std::uint16_t column;  // The token of one that it reads.
    bool on_column;
    Range range;  // Its constant is stored beside the signature.
  };

  int version = 0;  // The host's business.
  std::array<TableEntry, most_tables> table_entries{};
  std::array<BoundEntry, most_bounds> bound_entries{};
  std::uint8_t table_count = 0;
  std::uint8_t bound_count = 0;
  bool is_grouped = false;
  bool is_finished = false;  // It has a HAVING, or an expression over an aggregate.
  Tokens plain;              // What it returns or tests, outside aggregates.
  Tokens aggregated;
  Tokens computed;  // The columns that it returns or tests a function of.
  Tokens demanded;  // What the query's predicates must mention.

  Span<TableEntry> tables() const { return {table_entries.data(), table_count}; }
  Span<BoundEntry> bounds() const { return {bound_entries.data(), bound_count}; }
};

// Why a definition cannot be matched with anything. Null if it can.
const char* unmatchable_part(const Block& view);

// Adds the constant of each bound to `constants`.
Signature sign(Builder& build, Algebra& algebra, const Block& view, Vec<ScalarRef>& constants);

bool computes_from(const Signature& view, ObjectId table, int attribute);

// A block of the query, prepared for testing many signatures against.
class Probe {
 public:
  Probe(Builder& build, Algebra& algebra, const Block& query, const Premises& premises);

  RuleSet rule_set(const Signature& view) const;

  struct Result {
    std::optional<Refusal> refusal;
    bool is_partial = false;  // The view may hold only part of a range.
  };
  Result test(const Signature& view, FunctionRef<ScalarRef(std::size_t)> constant) const;

 private:
  struct Needs {
    ObjectId table;
    Tokens plain;
    Tokens aggregated;
  };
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

  Algebra& algebra_;
  bool is_grouped_;
  bool trusts_a_key_ = false;
  Vec<Needs> needs_;
  Vec<Argument> arguments_;
  Tokens tested_;
  Vec<TokenBound> bounds_;
};

}  // namespace optimizer::views
