// blocks.hpp: a node's sorted lists cut into blocks, once for all of its sweeps.
#pragma once
#include <vector>

#include "node.hpp"

namespace certlearn::tree {

class Blocks {
 public:
  void cut(const Node& node);

  // In the order of the node's axes.
  const std::vector<SweptAxis>& axes() const { return axes_; }
  std::size_t count() const { return blocks_.size(); }
  std::size_t count_on_numbers() const { return on_numbers_; }
  Index longest_on_numbers() const { return longest_; }

 private:
  void cut_numbers(const Node& node, Index axis, Index rows_a_block, BlockNumber* numbers);
  void cut_categories(const Node& node, Index axis);

  std::vector<SweptAxis> axes_;
  std::vector<Block> blocks_;
  Buffer<BlockNumber> numbers_;
  std::size_t on_numbers_ = 0;
  Index longest_ = 0;
};

}  // namespace certlearn::tree
