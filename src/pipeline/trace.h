// Records every rule firing of a run, and where its time goes, to be shown afterwards.
#pragma once

#include "cascades/alternatives.h"
#include "pipeline/profile.h"

namespace optimizer {

class Trace final : public Tracer {
 public:
  enum class Phase : std::uint8_t { heuristic, explore, implement };

  struct Firing {
    const RuleEntry* rule;
    Phase phase;
    Rel before;
    Rel after;                          // Null for an implementation.
    const PhysicalOperator* op;         // Null for any other firing.
    bool in_plan;                       // The chosen plan derives from it. See `mark_firings`.
    Rel added = nullptr;                // What an exploration added to the memo, if that was new.
    std::optional<std::size_t> served;  // For a heuristic firing: the exploration whose result it normalized.
  };

  void rewrote(const RuleEntry& rule, Rel before, Rel after) override;
  void explored(const RuleEntry& rule, Rel match, Rel result) override;
  void implemented(const RuleEntry& rule, const Implementation& implementation) override;
  void added(Rel result, Rel tree) override;
  void enter(Activity activity, const RuleEntry* rule) override;
  void leave() override { profile_.leave(); }

  // Sets `in_plan` on the firings that the plan derives from. Those that made the statement's normal form always count.
  void mark_firings(cascades::Memo& memo, const cascades::PlanNodes& plan);

  // Fills in each alternative's origin.
  void find_origins(cascades::Memo& memo, Rel normal_form, Vec<cascades::Alternative>& alternatives) const;

  Span<Firing> firings() const { return firings_; }
  const Profile& profile() const { return profile_; }

 private:
  void claim_rewrites(std::size_t exploration);

  Vec<Firing> firings_;
  HashMap<Rel, std::size_t> last_exploration_;  // The latest firing that made each result.
  Vec<std::size_t> unclaimed_;                  // Heuristic firings during the search whose `served` is not yet known.
  bool searching_ = false;
  Profile profile_;
};

const char* name_of(Trace::Phase phase);

// Prints the trees before and after a firing. Each line ends with the operator's rows and the cumulative rows below it,
// which is the heuristic planner's cost. A returned text is valid until the next call.
class FiringPrinter {
 public:
  explicit FiringPrinter(Estimator& estimator) : estimator_(estimator) {}

  std::string_view before(const Trace::Firing& firing);
  std::string_view after(const Trace::Firing& firing);

 private:
  std::string_view tree(Rel rel);

  Estimator& estimator_;
  HashMap<Rel, String> lines_;  // A cache, because successive trees have most of their nodes in common.
  String text_;
};

}  // namespace optimizer
