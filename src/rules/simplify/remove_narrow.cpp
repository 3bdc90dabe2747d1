//   Narrow(R)  =>  R
// Only the memo needs an exact set of columns. Elsewhere a Narrow would just stand between operators that rules match.
#include "rule/registry.h"

namespace optimizer {
namespace {

struct RemoveNarrow final : Rule {
  Pattern pattern() const override { return match<Narrow>(any_input()); }
  void transform(Rel rel, RuleContext&, Results& out) const override { out.add(rel->input()); }
};

const Register<RemoveNarrow> entry({"RemoveNarrow", "simplify", RuleKind::rewrite,
                                    "Drops the memo's column hiding from a tree that is rewritten again."});

}  // namespace
}  // namespace optimizer
