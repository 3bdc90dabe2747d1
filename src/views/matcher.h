// Finds the blocks of a statement that views can answer. The rules of rules/view/ put what it finds into the memo.
//
// It knows nothing of freshness beyond skipping a view that is stale now: the host guards the finished plan.
#pragma once

#include "base/hash_map.h"
#include "views/source.h"
#include "views/substitute.h"

namespace optimizer::views {

// The block of a view's definition, which is an Output.
Block definition_block(Builder& build, Rel definition);

class Matcher {
 public:
  Matcher(Builder& build, Algebra& algebra, ViewSource& source) : build_(build), algebra_(algebra), source_(source) {}

  // Drafts of an Output, an Aggregate or a SetOp, with views in place of blocks at or below it. Only these operators
  // say which columns are read: a join offers its keys whether anybody wants them or not, and a view need not.
  Vec<Rel> alternatives(Rel rel, RuleSet rule_set);

  // Whether a view may hold a function of a column that the scan's filter reads, such as its date. A rewrite that takes
  // such a call away would hide the match. The host then has to plan the statement with that rewrite too.
  bool claims_filter(const Scan& scan);
  bool has_claimed_a_filter() const { return has_claimed_a_filter_; }

  struct Offer {
    const EnabledView* view;
    const Table* table;  // Of its scan, which tells whether this offer is in the final plan.
    RuleSet rule_set;
    Compensations compensations;
  };
  Span<Offer> offers() const { return offers_; }

  const char* why_unused(ObjectId view) const;

 private:
  struct Progress {
    Refusal refusal = Refusal::other_tables;
    const char* obstacle = nullptr;
    bool is_checked = false;
    const Block* definition = nullptr;
  };
  struct Candidate {
    const EnabledView* view;
    bool is_partial;
  };

  Vec<Rel> replacements(Rel rel, const ColumnSet& needed, bool starts_block, RuleSet rule_set);
  Vec<Rel> replacements_of_inputs(Rel rel, const ColumnSet& needed, RuleSet rule_set);
  const Vec<Rel>& substitutes(Rel rel, const ColumnSet& needed, RuleSet rule_set);
  Vec<Candidate> candidates(const MatchContext& context, RuleSet rule_set);
  Rel try_view(const MatchContext& context, const EnabledView& view, RuleSet rule_set);
  const Block* definition(const EnabledView& view);
  void refuse(const EnabledView& view, Refusal refusal, const char* obstacle = nullptr);

  Builder& build_;
  Algebra& algebra_;
  ViewSource& source_;
  HashMap<ObjectId, Progress> progress_;
  HashMap<std::tuple<Rel, ColumnSet, RuleSet>, const Vec<Rel>*> substitutes_;
  Vec<Offer> offers_;
  std::size_t alternatives_ = 0;
  bool has_claimed_a_filter_ = false;
};

}  // namespace optimizer::views
