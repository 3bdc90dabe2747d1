#include "pipeline/trace.h"

#include "ir/print.h"
#include "stats/estimator.h"

namespace optimizer {
namespace {

String annotated(Rel tree, Estimator& estimator) {
  estimator.find_ctes(tree);
  return to_text(estimator.builder(), tree, [&](Rel rel) {
    return "  (rows=" + to_text(estimator.rows(rel)) + " cost=" + to_text(estimator.cumulative_rows(rel)) + ")";
  });
}

}  // namespace

String before_text(const Trace::Firing& firing, Estimator& estimator) {
  return firing.after == nullptr ? to_text(estimator.builder(), *firing.before->op)
                                 : annotated(firing.before, estimator);
}

String after_text(const Trace::Firing& firing, Estimator& estimator) {
  return firing.after == nullptr ? name_of(firing.algorithm) : annotated(firing.after, estimator);
}

}  // namespace optimizer
