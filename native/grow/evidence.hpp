// evidence.hpp: what a leaf costs, and where a cut is likely to lie. Costs are in nats.
#pragma once
#include <vector>

#include "grow/table.hpp"

namespace certlearn::grow {

// The length of a leaf's labels under a Dirichlet-multinomial code. Unlike entropy it charges
// for learning the leaf's rates, so a split that isolates a few rows gains little.
class LeafCode {
 public:
  explicit LeafCode(const ByteTable& table);

  // A leaf costs `of_total` of its weight, less `of_label` of each label's weight.
  double of_total(int weight) const { return of_total_[weight]; }
  double of_label(int weight) const { return of_label_[weight]; }
  double cost(const LabelWeights& counts) const;
  // What one more row of a label would cost in a leaf that holds `weight` of it, of `total`.
  double surprise(int weight, int total) const;

 private:
  double unit_, prior_;
  std::vector<double> of_total_, of_label_;
};

// The places between two neighbouring bins of a node, and the cost of cutting there.
struct Gap {
  double from, to, cost;
};

// The posterior of a cut, summarised.
struct CutEstimate {
  double cost;       // Of the column: -ln of the prior mean of exp(-cost). Wide margins lower it.
  double least;      // Of the best gap.
  double low, high;  // Places on either side of the posterior median.
};

// The median predicts better than the best gap, which follows the noise. `gaps` is not empty.
CutEstimate estimate_cut(const std::vector<Gap>& gaps);

// Makes `split` the cut of `estimate`, leaving missing values where they go.
void place_cut(const ByteTable& table, const CutEstimate& estimate, BinSplit& split);

}  // namespace certlearn::grow
