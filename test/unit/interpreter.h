// Runs a logical tree of scans, filters and joins over a few rows, straight from the operators' definitions.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "ir/node.h"

namespace optimizer {

using Cell = std::optional<std::int64_t>;
using Row = std::map<ColumnId, Cell>;
using TableRows = std::map<const Table*, std::vector<std::vector<Cell>>>;  // Each row's cells by attribute.

// The rows in sorted order, so that equal multisets compare equal.
std::vector<Row> interpret(const TableRows& tables, Rel tree);

}  // namespace optimizer
