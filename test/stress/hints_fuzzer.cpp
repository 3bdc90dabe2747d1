// libFuzzer's target for the parser of hints, and for the search for their comments. Each hint of any text is either
// refused at a place within it, or is whole enough for the planner to rely on.
#include <algorithm>
#include <cstdlib>

#include "hints/comments.h"
#include "hints/outline.h"

namespace optimizer::hints {
namespace {

bool is_whole(const Outline& node) {
  const auto are_whole = [](Span<const Outline*> nodes) {
    return std::ranges::all_of(nodes, [](const Outline* below) { return is_whole(*below); });
  };
  return are_whole(node.inputs) && are_whole(node.subplans) && (node.scan == nullptr || node.table) &&
         std::ranges::all_of(node.leaves, [](const Outline* leaf) { return leaf->table.has_value(); }) &&
         (node.adaptive == nullptr || (node.adaptive->number && node.adaptive->inputs.size() == 1));
}

bool is_whole(const Hint& hint) {
  const auto is_within = [&](const HintedJoin& join) {
    return join.first + 2 <= join.end && join.end <= hint.tables.size();
  };
  if (hint.kind == Hint::Kind::plan) return is_whole(*read_outline(hint.words).root);
  return hint.kind != Hint::Kind::unreadable && hint.tables.size() <= most_tables &&
         std::ranges::all_of(hint.joins, is_within);
}

bool reads_well(std::string_view text, std::string_view source) {
  const auto lines = std::ranges::count(source, '\n') + 1;
  const Vec<Hint*> hints = read_hints(text, source);
  resolve_conflicts(hints);
  return hints.size() <= most_hints + 1 && std::ranges::all_of(hints, [&](const Hint* hint) {
           return hint->line >= 1 && hint->line <= lines && hint->column >= 1 &&
                  (hint->objection != nullptr ? hint->objection[0] != '\0' : is_whole(*hint));
         });
}

// Any name can be written so that it reads back.
bool quotes_well(std::string_view name) {
  const String text = "SeqScan(" + quoted(name) + ")";
  const Vec<Hint*> hints = read_hints(text, text);
  return text.size() > most_bytes ||
         (hints.size() == 1 && hints[0]->objection == nullptr && hints[0]->tables[0].alias.word == name);
}

bool behaves(std::string_view text) {
  for (const auto offset : {std::optional<std::size_t>(), std::optional(text.size() / 2)}) {
    for (const std::string_view comment : hint_comments(text, offset, text.size() % 2 == 0)) {
      if (!reads_well(comment, text)) return false;
    }
  }
  return reads_well(text, text) && quotes_well(text);
}

}  // namespace
}  // namespace optimizer::hints

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  std::vector<std::unique_ptr<char[]>> blocks;
  const auto allocate = [](void* owner, std::size_t bytes) -> void* {
    return static_cast<decltype(blocks)*>(owner)->emplace_back(new char[bytes]).get();
  };
  optimizer::Arena arena(allocate, &blocks, /*pools=*/false);
  optimizer::Arena::current = &arena;
  if (!optimizer::hints::behaves({data, size})) std::abort();
  return 0;
}
