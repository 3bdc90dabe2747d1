// Plans and runs one query over a live view's definition, with the optimizer and under the active snapshot.
//
// These queries call the view's functions on rows that a reader may have no right to see. So they run as the view's
// owner, under the restrictions of a REFRESH, and the executor checks the owner's rights on the tables each time.
#pragma once

#include "pg/access/table_access.h"
#include "pg/live/model.h"
#include "pg/views/state.h"
#include "pipeline/pipeline.h"

extern "C" {
#include "executor/tuptable.h"
#include "utils/queryenvironment.h"
}

namespace pg::live {

using Values = Span<NullableDatum>;

// Fills `values` with the slot's, which last as long as its row.
Values read_slot(TupleTableSlot* slot, std::span<NullableDatum> values);

// Runs `work` as the view's owner, with the settings of its refresh, and inside the error boundary. Where planning
// gives up, it raises an error.
void as_owner_of(const ViewState& view, FunctionRef<void()> work);

// The object lives in the arena.
class ViewRun {
 public:
  // `definition` is the view's folded query.
  explicit ViewRun(Query* definition);

  Statement& statement() { return statement_; }
  ir::Builder& build() { return statement_.build; }
  const Model& model() const { return model_; }

  // Plans a tree over the model's columns, and returns its cost. To be called once.
  double plan(Rel output);
  // Passes on each row of the plan, until `visit` returns false. Its values, and whatever `visit` allocates, last until
  // the next row.
  void run(FunctionRef<bool(Values)> visit, QueryEnvironment* environment = nullptr);

 private:
  Statement statement_;
  Model model_;
  PlannedStmt* plan_ = nullptr;
};

}  // namespace pg::live
