// Which reorderings of two joins keep their rows (Moerkotte, Fender and Eich, "On the Correct and Complete Enumeration
// of the Core Search Space", 2013). The caller checks that each condition still finds the columns that it reads.
#pragma once

#include "ir/operator.h"

namespace optimizer {

// Whether associativity holds, where `b` are the columns of B:
//   (A first B) second C  =  A first (B second C)
bool may_associate(JoinMember first, JoinMember second, const ColumnSet& b);

// Whether two joins with the same left input may swap places (the paper's l-asscom), where `a` are the columns of A:
//   (A first B) second C  =  (A second C) first B
bool may_exchange(JoinMember first, JoinMember second, const ColumnSet& a);

}  // namespace optimizer
