//   ... R ... R' ...  =>  With(R, ... read ... read ...)    where R' is R under other column ids
// R is an aggregate, uncorrelated and not volatile: storing the rows of a scan or a join seldom beats making them again
// in parallel. The stored rows are computed only as far as some reader asks, so a fallible R that no one runs still
// raises no error.
#include "base/interrupt.h"
#include "ir/rewrite.h"
#include "ir/same_tree.h"
#include "rule_api/registry.h"
#include "rules/cte/sharing.h"

namespace optimizer {
namespace {

bool has_subtree(Rel tree, Rel part) {
  check_interrupts();
  return tree == part || std::ranges::any_of(tree->inputs, [&](Rel input) { return has_subtree(input, part); });
}

// The trees whose digest occurs more than once, and which may therefore be repeats. Comparing digests first saves
// comparing every pair of trees.
Vec<Rel> with_equal_digests(Span<Rel> trees) {
  if (trees.size() < 2) return {};
  Vec<std::size_t> digests;
  for (const Rel tree : trees) digests.push_back(shape_digest(tree));
  Vec<Rel> found;
  for (std::size_t i = 0; i < trees.size(); ++i) {
    if (std::ranges::count(digests, digests[i]) > 1) found.push_back(trees[i]);
  }
  return found;
}

struct ShareRepeatedSubplans final : Rule {
  Pattern pattern() const override { return match<Output>(any_input()); }

  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    Vec<Rel> repeated = with_equal_digests(find_aggregates(rel));
    Vec<SharedRows> shared;
    HashMap<Rel, Rel> readers;
    while (!repeated.empty()) {
      const Rel first = repeated[0];
      Vec<std::pair<Rel, Vec<Item>>> copies;
      for (const Rel other : repeated) {
        if (auto columns = same_tree(build, first, other)) copies.emplace_back(other, std::move(*columns));
      }
      if (copies.size() < 2) {
        repeated.erase(repeated.begin());
        continue;
      }
      shared.emplace_back(context, first, "repeated");
      for (const auto& copy : copies) {
        readers[copy.first] = shared.back().read(copy.second);
        std::erase_if(repeated, [&](Rel other) { return has_subtree(copy.first, other); });
      }
    }
    if (!shared.empty()) out.add_unnormalized(with_shared_rows(build, rel, shared, readers));
  }
};

const Register<ShareRepeatedSubplans> share_repeated_subplans_rule(
    {"ShareRepeatedSubplans", "cte", RuleKind::exploration,
     "Computes a subplan that the statement repeats once, and stores its rows.", Need::optional, 0,
     Phase::whole_statement});

}  // namespace
}  // namespace optimizer
