#include "tree/shallow/blocks.hpp"

#include <algorithm>
#include <cmath>

namespace certlearn::tree {
namespace {

// Bounding takes time for each block and class. Walking takes time for each row near a best cut,
// and there are more of those the longer a block is. This length about balances the two.
Index rows_a_block(const Node& node) {
  const Index balanced = 4 + Index(0.6 * std::sqrt(double(node.size()) * node.classes()));
  // Counting in bytes is worth up to twice the blocks. With many classes, more would fill memory.
  const bool in_bytes = balanced <= 2 * kShortBlock && node.size() <= kShortBlock * kMostBlocks;
  return in_bytes ? std::min(kShortBlock, balanced) : balanced;
}

// A higher cut cost makes no difference, and would not fit a lane.
Cost prohibitive_cost(const Node& node) { return node.weight() * node.prices().lane_scale(); }

Cost least_cut_cost(const Node& node, Split first, Index last) {
  if (!node.prices().has_cut_costs()) return 0;
  return std::min(prohibitive_cost(node), node.prices().cut_cost(node.cheapest_cut(first, last)));
}

}  // namespace

void Blocks::cut(const Node& node) {
  const Prices& prices = node.prices();
  const std::size_t stride = padded(node.size());
  BlockNumber* numbers = numbers_.reserve(stride * node.axes().size());
  const Index length = rows_a_block(node);
  axes_.clear();
  blocks_.clear();
  longest_ = 0;
  for (const Index a : node.axes()) {
    const Axis& axis = node.axis(a);
    const std::size_t before = blocks_.size();
    // Lanes on categories read their block numbers too, and ignore them.
    const std::size_t unwritten = axis.categorical ? 0 : node.size();
    std::fill(numbers + unwritten, numbers + stride, BlockNumber{0});
    if (axis.categorical)
      cut_categories(node, a);
    else
      cut_numbers(node, a, length, numbers);
    axes_.push_back({node.rows(a), node.ranks(a), nullptr, Index(blocks_.size() - before), numbers,
                     prices.has_cut_costs() ? prices.cut_costs()[a].data() : nullptr,
                     prices.has_cut_costs() ? prices.next_cheaper(a) : nullptr, axis.categorical,
                     axis.categorical && axis.missing_passes});
    numbers += stride;
  }
  const Block* next = blocks_.data();
  most_in_a_batch_ = 0;
  for (std::size_t a = 0, in_batch = 0; a < axes_.size(); ++a) {
    axes_[a].blocks = next;
    next += axes_[a].block_count;
    if (a % kAxesInBatch == 0) in_batch = 0;
    if (!axes_[a].categorical) in_batch += axes_[a].block_count;
    most_in_a_batch_ = std::max(most_in_a_batch_, in_batch);
  }
}

// A block ends where the value changes if it can, so a long run of one value is never walked.
void Blocks::cut_numbers(const Node& node, Index axis, Index rows_a_block, BlockNumber* numbers) {
  const Index *const rows = node.rows(axis), *const ranks = node.ranks(axis);
  const Index size = node.size();
  for (Index number = 0, begin = 0, end; begin < size; ++number, begin = end) {
    const Index left = size - begin, blocks_left = kMostBlocks - number;
    const Index wanted = std::uint64_t{rows_a_block} * blocks_left >= left
                             ? std::min(left, rows_a_block)
                             : (left - 1) / blocks_left + 1;
    end = begin + wanted;
    if (end < size && ranks[begin] != ranks[end]) {
      end = node.boundary_until(axis, end);
    } else {
      end = node.boundary_from(axis, end);
      if (wanted <= kShortBlock) end = std::min(end, begin + kShortBlock);
    }
#ifdef __GNUC__
#pragma GCC unroll 4
#endif
    for (std::size_t i = begin; i < end; ++i) numbers[rows[i]] = BlockNumber(number);

    Block block{end, ranks[begin] != ranks[end - 1], 0, prohibitive_cost(node)};
    if (block.has_cuts) block.inner_cut_cost = least_cut_cost(node, {axis, begin + 1}, end - 1);
    if (end < size && ranks[end - 1] != ranks[end])
      block.end_cut_cost = least_cut_cost(node, {axis, end}, end);
    blocks_.push_back(block);
    longest_ = std::max(longest_, end - begin);
  }
}

void Blocks::cut_categories(const Node& node, Index axis) {
  for (Index end = 0; end < node.size();) {
    end = node.boundary_from(axis, end + 1);
    blocks_.push_back({end, false, 0, least_cut_cost(node, {axis, end}, end)});
  }
}

}  // namespace certlearn::tree
