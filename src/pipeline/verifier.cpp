#include "pipeline/verifier.h"

#include "base/interrupt.h"

namespace optimizer {
namespace {

void raise_if(const char* fault, const char* when, const RuleEntry& rule) {
  if (fault != nullptr) throw InternalError{make<String>(String(when) + rule.name + ", " + fault)->c_str()};
}

}  // namespace

void Verifier::rewrote(const RuleEntry& rule, Rel before, Rel after) {
  check(rule, before, after);
  if (next_ != nullptr) next_->rewrote(rule, before, after);
}

void Verifier::explored(const RuleEntry& rule, Rel match, Rel result) {
  check(rule, match, result);
  if (next_ != nullptr) next_->explored(rule, match, result);
}

void Verifier::implemented(const RuleEntry& rule, const Implementation& implementation) {
  raise_if(checker_.fault_in(implementation.covered[0]), "before ", rule);
  if (next_ != nullptr) next_->implemented(rule, implementation);
}

void Verifier::added(Rel result, Rel tree) {
  if (next_ != nullptr) next_->added(result, tree);
}

void Verifier::enter(Activity activity, const RuleEntry* rule) {
  if (next_ != nullptr) next_->enter(activity, rule);
}

void Verifier::leave() {
  if (next_ != nullptr) next_->leave();
}

void Verifier::check(const RuleEntry& rule, Rel before, Rel after) {
  raise_if(checker_.fault_in(before), "before ", rule);
  raise_if(checker_.fault_in_rewrite(before, after), "after ", rule);
}

}  // namespace optimizer
