// Required physical properties: what a parent asks of the plan for one of its inputs.
#pragma once

#include "ir/column.h"

namespace optimizer {

namespace hints {
struct Outline;
}

// Which rows each process produces. The executor never repartitions rows, so there are only these three.
enum class Distribution : std::uint8_t {
  single,      // All rows, in the leader.
  replicated,  // All rows, in each process below a Gather.
  partial,     // An arbitrary part of the rows in each process below a Gather.
};

// How an operator hands its rows to the next.
enum class Format : std::uint8_t { rows, batches };

struct Required {
  Span<SortKey> order;
  Distribution distribution = Distribution::single;
  int workers = 0;  // Set only for a partial distribution.

  // How the plan will be used. With `fraction` and `loops` in the requirement, a plan's cost is one number, so branch
  // and bound stays sound under LIMIT and EXISTS, and inside nested loops. Both are rounded, so that a group is planned
  // for few distinct requirements.
  float fraction = 1;  // The fraction of its rows that will be read.
  float loops = 1;     // How often it will run. Its cost is the average, as later runs find their pages cached.
  float bound = 0;     // A Limit above will tell a Sort to keep only this many rows. Zero if none will.

  Format format = Format::rows;
  // The reader may stop early although `fraction` expects it not to, as under a generous LIMIT. An error in a later row
  // must then not be raised. It is set only for a relation that can raise one.
  bool may_stop_early = false;
  // WHERE CURRENT OF may ask a scan at the top of the plan which row it is on.
  bool needs_position = false;
  // An Incremental Sort right below a Limit asks for this. It is only a hint for rules, and so is not compared.
  bool is_presort_for_limit = false;
  // The one plan that will do, under a `Plan` hint. See hints/outline.h.
  const hints::Outline* outline = nullptr;

  // The order is compared last, as that takes the longest.
  bool operator==(const Required& other) const {
    return distribution == other.distribution && fraction == other.fraction && loops == other.loops &&
           workers == other.workers && bound == other.bound && format == other.format &&
           may_stop_early == other.may_stop_early && needs_position == other.needs_position &&
           outline == other.outline && order == other.order;
  }

  bool is_partial() const { return distribution == Distribution::partial; }
  bool wants_batches() const { return format == Format::batches; }
  // Whether the reader may stop early. One that wants an order may, as a merge join does.
  bool may_stop() const { return may_stop_early || fraction < 1 || !order.empty(); }
  // Whether any plan that returns all the rows will do.
  bool is_plain() const { return order.empty() && !is_partial(); }

  Required ordered_by(Span<SortKey> keys) const {
    Required result = *this;
    result.order = keys;
    result.is_presort_for_limit = false;
    result.bound = 0;
    return result;
  }
  Required in(Format wanted) const {
    Required result = *this;
    result.format = wanted;
    return result;
  }
  Required outlined(const hints::Outline& node) const;
  Required unordered() const { return ordered_by({}); }
  // This requirement, for an input that is read to its end.
  Required read_whole() const {
    Required result = *this;
    result.fraction = 1;
    result.may_stop_early = result.needs_position = false;
    result.bound = 0;
    return result;
  }
  // The requirement for an input that each process needs all of, in any order.
  Required all_rows() const {
    Required result = unordered().read_whole();
    if (is_partial()) result.distribution = Distribution::replicated;
    result.workers = 0;
    return result;
  }
};

// Rounds a fraction up to 1, 1/2 or a power of 1/4, which errs towards reading more.
float round_fraction(double fraction);
// Rounds a loop count to the nearest power of two.
float round_loops(double loops);

}  // namespace optimizer
