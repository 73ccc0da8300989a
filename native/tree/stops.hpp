// stops.hpp: where a sweep must look at its counts, worked out once for all sweeps of a node.
#pragma once
#include <vector>

#include "node.hpp"

namespace certlearn::tree {

class Stops {
 public:
  void find(const Node& node);

  const std::vector<SweptAxis>& axes() const { return axes_; }
  std::size_t count() const { return count_; }

 private:
  Index find_along(const Node& node, Index axis, Index* stops, Index* stop_labels, Cost* tolls);
  void flag_useful_cuts(const Node& node, Index axis);
  void flag_cheap_cuts(const Node& node, Index axis, Index* boundaries);

  std::vector<SweptAxis> axes_;
  std::size_t count_ = 0;
  Buffer<Index> stops_, stop_labels_, labels_;
  Buffer<Cost> tolls_, toll_at_;
  Buffer<unsigned char> flags_;
};

}  // namespace certlearn::tree
