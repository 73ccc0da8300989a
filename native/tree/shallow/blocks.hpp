// blocks.hpp: a node's sorted lists cut into blocks, once for all of its sweeps.
#pragma once
#include <vector>

#include "tree/rows/node.hpp"

namespace certlearn::tree {

class Blocks {
 public:
  void cut(const Node& node);

  // In the order of the node's axes.
  const std::vector<SweptAxis>& axes() const { return axes_; }
  std::size_t count() const { return blocks_.size(); }
  // These two leave categories out.
  std::size_t most_in_a_batch() const { return most_in_a_batch_; }
  Index longest() const { return longest_; }

 private:
  void cut_numbers(const Node& node, Index axis, Index rows_a_block, BlockNumber* numbers);
  void cut_categories(const Node& node, Index axis);

  std::vector<SweptAxis> axes_;
  std::vector<Block> blocks_;
  Buffer<BlockNumber> numbers_;
  std::size_t most_in_a_batch_ = 0;
  Index longest_ = 0;
};

}  // namespace certlearn::tree
