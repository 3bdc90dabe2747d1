// libFuzzer's target for the parser of `optimizer.rewrite_program`. Any text is either refused at a place within it,
// or gives a program that prints as a text with the same meaning.
#include <algorithm>
#include <cstdlib>

#include "hep/program_text.h"

namespace optimizer {
namespace {

struct IdleRule final : Rule {
  Pattern pattern() const override { return match<Filter, Join>(); }
  void transform(Rel, RuleContext&, Results&) const override {}
};

// One rule of each kind, under names that are short enough to be guessed.
Registry make_registry() {
  Registry registry;
  for (const RuleInfo& info :
       {RuleInfo{"A", "x", RuleKind::rewrite, ""}, RuleInfo{"B", "x", RuleKind::rewrite, "", Need::required},
        RuleInfo{"C", "y", RuleKind::converter, ""}, RuleInfo{"D", "y", RuleKind::common_subexpression, ""},
        RuleInfo{"E", "z", RuleKind::exploration, ""}, RuleInfo{"F", "z", RuleKind::implementation, ""}}) {
    registry.add(info, std::make_unique<IdleRule>());
  }
  return registry;
}

bool behaves(std::string_view text) {
  static const Registry registry = make_registry();
  const auto parsed = hep::parse_program(text, registry);
  if (const auto* mistake = std::get_if<hep::ProgramMistake>(&parsed)) {
    const auto lines = static_cast<std::size_t>(std::ranges::count(text, '\n')) + 1;
    return !mistake->message.empty() && mistake->line >= 1 && mistake->line <= lines && mistake->column >= 1;
  }
  const std::string printed = hep::to_text(std::get<hep::Program>(parsed));
  const auto again = hep::parse_program(printed, registry);
  const auto* program = std::get_if<hep::Program>(&again);
  return program != nullptr && hep::to_text(*program) == printed;
}

}  // namespace
}  // namespace optimizer

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  if (!optimizer::behaves({data, size})) std::abort();
  return 0;
}
