// Works out what a live view's pending changes do to its rows. A reader uses the result for one statement, and a fold
// stores it.
#pragma once

#include "pg/live/ledger.h"

namespace pg::live {

struct PendingEdits {
  Vec<Edit> edits;
  std::uint64_t layout;
};

// Computes the edits under the active snapshot, inside as_owner_of(). Returns nothing if that would cost more than
// `budget`, in the planner's units. See Groups::edits for `with_ledger`.
std::optional<PendingEdits> find_edits(const ViewState& view, Ledger& ledger, double budget, bool with_ledger);

}  // namespace pg::live
