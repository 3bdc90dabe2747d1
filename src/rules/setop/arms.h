// Takes a UNION ALL apart and puts one together.
#pragma once

#include "ir/builder.h"

namespace optimizer {

inline bool is_union_all(Rel rel) { return rel->is<SetOp>() && rel->as<SetOp>().kind == SetKind::union_all; }

// Input number `index` of a set operation, with a projection that renames its columns to the operation's.
Rel as_arm(Builder& build, Rel set_operation, std::size_t index);

// The UNION ALL of trees that each return `columns`. Each arm is copied, and so gets column ids of its own.
Rel unite(Builder& build, const ColumnSet& columns, Span<Rel> arms);

}  // namespace optimizer
