// features.hpp: a node's splits as yes/no features.
#pragma once
#include <vector>

#include "tree/binary/row_sets.hpp"
#include "tree/rows/node.hpp"

namespace certlearn::tree {

// The smaller side of a split. Splits that divide the node's rows alike share one feature.
struct BinaryFeature {
  Split split;  // The cheapest of them, and the first among equals.
  Cut cut;
  Cost price;
  Side side;   // Which side of that split has the feature.
  Span chain;  // The features of its chain.
};

// A split, and its feature.
struct SplitFeature {
  Split split;
  Side side;  // Which side has the feature.
  Index feature;
};

// The features are ordered in chains, in which each holds all the rows of the one before. Chains
// are found from the rows, so the columns of a number that was cut up beforehand form them too.
class BinaryFeatures {
 public:
  // Takes every split of a sorted node.
  void load(const Node& node);

  Index size() const { return Index(features_.size()); }
  const BinaryFeature& operator[](Index feature) const { return features_[feature]; }
  bool starts_chain(Index feature) const { return features_[feature].chain.begin == feature; }
  // By axis, then position.
  const std::vector<SplitFeature>& splits() const { return splits_; }
  const SplitFeature& find(Split split) const;

  // Calls `visit(row)` for the node's rows that a feature adds to the one before it in its chain.
  template <class Visit>
  void each_new_row(Index feature, Visit visit) const {
    const Word* const own = sides_[sources_[feature]];
    const Word* const before = starts_chain(feature) ? nullptr : sides_[sources_[feature - 1]];
    each_row(
        sides_.words(), [=](std::size_t i) { return own[i] & ~(before ? before[i] : 0); }, visit);
  }

 private:
  void list_splits(const Node& node);
  void mark_sides(const Node& node);
  void form_chains(const Node& node);

  std::vector<SplitFeature> splits_;
  std::vector<Index> sizes_;  // By split: the rows of its smaller side,
  RowSets sides_;             // and which they are.
  std::vector<BinaryFeature> features_;
  std::vector<Index> sources_;  // By feature: its split.
};

}  // namespace certlearn::tree
