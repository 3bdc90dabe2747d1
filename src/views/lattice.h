// What a star may be grouped by, what its tiles store, and which roll-ups are asked of them.
#pragma once

#include "views/algebra.h"
#include "views/sample.h"
#include "views/star.h"

namespace optimizer::views {

// A roll-up, which any tile with these attributes can answer.
struct Demand {
  AttributeSet attributes;
  double weight = 1;
};

class Lattice {
 public:
  Lattice(Builder& build, Algebra& algebra, Star star);

  // Adds a demand for each grouping in the tree that tiles could answer. Returns whether there is any.
  bool add_query(Rel tree);

  // For want of queries: every column, and the counts and sums of the fact's numeric ones.
  void add_columns(Span<ColumnId> numeric);

  // After that: all roll-ups by up to three columns. Each table is as likely as another, a column of a few dozen
  // values more likely than a flag or one of thousands, and a short list more likely than a long one.
  void guess_demands(const Sample& sample);

  const Star& star() const { return star_; }
  Span<ScalarRef> attributes() const { return attributes_; }
  Span<ScalarRef> measures() const { return measures_; }
  Span<Demand> demands() const { return demands_; }

  // Every tile tells which dimensions each of its groups has a row of, for queries that join those inner.
  const AttributeSet& markers() const { return markers_; }

 private:
  bool add_block(const Block& query);
  Vec<Item> renaming_to_star(const Block& query, Vec<ScalarRef>& predicates) const;
  bool add_attribute(ScalarRef value, AttributeSet& set);
  bool add_call(ScalarRef call, AttributeSet& set, Vec<ScalarRef>& measures);
  Vec<double> attribute_weights(const Sample& sample) const;

  Builder& build_;
  Algebra& algebra_;
  Star star_;
  ColumnSet columns_;
  ColumnSet summed_;
  Vec<ScalarRef> attributes_;
  AttributeSet markers_;
  Vec<ScalarRef> measures_;
  Vec<Demand> demands_;
};

}  // namespace optimizer::views
