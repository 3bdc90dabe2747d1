// A lattice describes the ways to aggregate a star: the attributes that it may be grouped by, the measures that are
// aggregated, and the groupings that queries demand. A tile is a materialized view for one set of attributes.
#pragma once

#include "views/sample.h"
#include "views/star.h"

namespace optimizer::views {

// A grouping that queries ask for. Any tile that has all of its attributes can answer it.
struct Demand {
  AttributeSet attributes;
  double weight = 1;
};

class Lattice {
 public:
  Lattice(Builder& build, Star star);

  // Gives every tile a column that a row security policy reads.
  void add_policy_column(ColumnId column) { add_attribute(build_.column(column), markers_); }

  // Adds a demand for each Aggregate in the tree that a tile could answer. Returns whether there was one.
  bool add_query(Rel tree);

  // For a lattice without example queries: makes every column an attribute, and makes measures of the counts and sums
  // of the fact table's `numeric` columns.
  void add_columns(Span<ColumnId> numeric);

  // Follows add_columns(), and adds a demand for every grouping by up to three columns. The weights assume that all
  // tables are equally likely, that a column of a few dozen values is more likely than a flag or one of thousands, and
  // that a short list of columns is more likely than a long one.
  void guess_demands(const Sample& sample);

  const Star& star() const { return star_; }
  Span<ScalarRef> attributes() const { return attributes_; }
  Span<ScalarRef> measures() const { return measures_; }
  Span<Demand> demands() const { return demands_; }

  // The attributes that every tile has: for each dimension, whether the left join found a match. Queries that join a
  // dimension inner filter on them. The columns of policies are among them too.
  const AttributeSet& markers() const { return markers_; }

 private:
  bool add_block(const Block& query);
  Vec<Item> renaming_to_star(const Block& query, Vec<ScalarRef>& predicates) const;
  bool add_attribute(ScalarRef value, AttributeSet& set);
  ScalarRef bucket_for_bound(ScalarRef predicate, Span<ScalarRef> keys) const;
  bool add_call(ScalarRef call, AttributeSet& set, Vec<ScalarRef>& measures);
  Vec<double> attribute_weights(const Sample& sample) const;

  Builder& build_;
  Star star_;
  ColumnSet columns_;
  ColumnSet summed_;
  Vec<ScalarRef> attributes_;
  AttributeSet markers_;
  Vec<ScalarRef> measures_;
  Vec<Demand> demands_;
};

}  // namespace optimizer::views
