// Finds the blocks of a statement that materialized views can answer. The rules of rules/view/ add the substitutes to
// the memo.
//
// The matcher skips a view that is stale while planning, and knows no more of freshness: pg/views/ checks again when
// the finished plan starts.
#pragma once

#include "base/function_ref.h"
#include "base/hash_map.h"
#include "views/source.h"
#include "views/substitute.h"

namespace optimizer::views {

// The block of a view's definition, whose root is an Output.
Block definition_block(Builder& build, Rel definition);

class Matcher {
 public:
  Matcher(Builder& build, ViewSource& source) : build_(build), source_(source) {}

  // Whether replacing a block could save more than it takes to check the freshness of this many tables.
  using RepaysCheck = FunctionRef<bool(Rel block, std::size_t tables)>;

  // Unnormalized alternatives to an Output, an Aggregate or a SetOp, with views in place of blocks at or below that
  // operator. Only these operators say which columns are read: a join returns its keys whether or not they are needed,
  // and a view need not store them.
  Vec<Rel> alternatives(Rel rel, RuleSet rule_set, RepaysCheck repays_check);

  // Whether a view may store a function of a column that the scan's filter reads, such as a timestamp's date. A rewrite
  // that removes such a call would hide the match, and so skips the filter. If has_claimed_a_filter(), the caller has
  // to plan the statement with that rewrite as well.
  bool claims_filter(const Scan& scan);
  bool has_claimed_a_filter() const { return has_claimed_a_filter_; }

  // A substitute that was handed to the search.
  struct Offer {
    const EnabledView* view;
    const Table* table;  // The table of the substitute's scan, by which to tell whether the final plan uses this offer.
    RuleSet rule_set;
    Compensations compensations;
  };
  Span<Offer> offers() const { return offers_; }

  // The reason to show a user for a view that the final plan does not read.
  const char* why_unused(ObjectId view) const;

 private:
  // What is known of one view in this statement.
  struct Progress {
    Refusal refusal = Refusal::other_tables;
    const char* obstacle = nullptr;
    bool is_checked = false;
    const Block* definition = nullptr;
  };
  struct Candidate {
    const EnabledView* view;
    bool is_partial;  // The view may hold only part of a range that the query reads.
  };

  Vec<Rel> replacements(Rel rel, const ColumnSet& needed, bool starts_block, RuleSet rule_set,
                        RepaysCheck repays_check);
  Vec<Rel> replacements_of_inputs(Rel rel, const ColumnSet& needed, RuleSet rule_set, RepaysCheck repays_check);
  const Vec<Rel>& substitutes(Rel rel, const ColumnSet& needed, RuleSet rule_set, RepaysCheck repays_check);
  Vec<Candidate> candidates(const MatchContext& context, RuleSet rule_set);
  Rel try_view(const MatchContext& context, const EnabledView& view, RuleSet rule_set);
  const Block* definition(const EnabledView& view);
  void refuse(const EnabledView& view, Refusal refusal, const char* obstacle = nullptr);

  Builder& build_;
  ViewSource& source_;
  HashMap<ObjectId, Progress> progress_;
  HashMap<std::tuple<Rel, ColumnSet, RuleSet>, const Vec<Rel>*> substitutes_;
  Vec<Offer> offers_;
  std::size_t alternatives_ = 0;
  bool has_claimed_a_filter_ = false;
};

}  // namespace optimizer::views
