// LIKE, for a pattern whose only wildcard is `%`. It compares bytes, so it is right only under a deterministic
// collation, and in an encoding in which no character's bytes occur inside another's.
#pragma once

#include <algorithm>
#include <cstring>
#include <optional>
#include <string_view>

namespace optimizer::batch {

class LikePattern {
 public:
  // Nothing if the pattern has a `_` or an escape. The result refers to the pattern's bytes.
  static std::optional<LikePattern> of(std::string_view pattern) {
    if (pattern.find_first_of("_\\") != pattern.npos) return std::nullopt;
    return LikePattern(pattern);
  }

  bool matches(std::string_view text) const {
    if (middle_.empty()) return text == prefix_;
    if (text.size() < prefix_.size() + suffix_.size() || !text.starts_with(prefix_) || !text.ends_with(suffix_))
      return false;
    text = text.substr(prefix_.size(), text.size() - prefix_.size() - suffix_.size());
    // The earliest match of each literal leaves the most room for the others.
    for (std::string_view rest = middle_.substr(1); !rest.empty();) {
      const std::size_t length = std::ranges::find(rest, '%') - rest.begin();
      const auto* found = static_cast<const char*>(memmem(text.data(), text.size(), rest.data(), length));
      if (found == nullptr) return false;
      text.remove_prefix(found - text.data() + length);
      rest.remove_prefix(length + 1);
    }
    return true;
  }

 private:
  explicit LikePattern(std::string_view pattern) : prefix_(pattern.substr(0, pattern.find('%'))) {
    if (prefix_.size() == pattern.size()) return;
    suffix_ = pattern.substr(pattern.rfind('%') + 1);
    middle_ = pattern.substr(prefix_.size(), pattern.size() - prefix_.size() - suffix_.size());
  }

  std::string_view prefix_;
  std::string_view middle_;  // From the first `%` to the last.
  std::string_view suffix_;
};

}  // namespace optimizer::batch
