// The settings with which a developer tries other numbers without rebuilding: `optimizer.cost_parameters` and
// `optimizer.assumed_rows`. Each is a list of `name=number`.
#pragma once

#include "base/cost_parameters.h"
#include "pg/server.h"
#include "stats/relation_key.h"

namespace pg {

void define_experiment_settings();

// The built-in parameters, with those of `optimizer.cost_parameters` in their place.
const ir::CostParameters& chosen_cost_parameters();

// A copy of `optimizer.assumed_rows` for one run, or null if the setting is empty.
ir::RowCountSource* assumed_rows();

// A key as `optimizer.assumed_rows` and `optimizer.relation_keys` spell it: its two halves in hexadecimal, with a slash
// between.
const char* key_text(ir::RelationKey key);

}  // namespace pg
