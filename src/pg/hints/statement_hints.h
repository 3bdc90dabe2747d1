// The hints of one statement, from all their origins, and the report of what has become of them.
#pragma once

#include "hints/hint.h"
#include "pg/request.h"
#include "pipeline/pipeline.h"

namespace pg {

// It owns nothing but memory of the context in which it was made.
class StatementHints {
 public:
  StatementHints() = default;
  // Takes the request's own hints or else, in this order, those of `optimizer.hints`, of the comments in the
  // statement's part of `text`, and of its override. `text` may be null.
  StatementHints(const Request& request, const char* text);

  bool any_in_force() const;
  // Runs `work` under the settings of the `Set` hints.
  void while_set(FunctionRef<void()> work) const;
  // The current settings' steering, with these hints and without these rules.
  ir::Steering steering(const ir::RuleMask& also_disabled) const;
  // Withdraws the hints that only the optimizer could have used.
  void leave_to_stock_planner() const;

  // The rest are for when planning is over.
  bool any_is_used() const;
  bool has_failed_override() const;
  // The position of the first hint that has been withdrawn, and the reason. Null if none has.
  const char* first_objection() const;
  // The `Set` hints that were used, each followed by a line end.
  const char* used_settings() const;
  // A line for each hint, for EXPLAIN. Empty without hints.
  const char* report() const;
  // Raises a warning for each hint of a comment or an override that is not used.
  void warn() const;

 private:
  enum class Origin : std::uint8_t { setting, comment, override, request };

  void add(const Query* query, std::string_view text, std::string_view source, Origin origin);
  Span<ir::hints::Hint*> all() const { return {hints_, count_}; }
  const char* why_unused(std::size_t index) const;

  ir::hints::Hint** hints_ = nullptr;
  Origin* origins_ = nullptr;
  std::size_t count_ = 0;
};

}  // namespace pg
