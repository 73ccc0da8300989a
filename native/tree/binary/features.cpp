#include "tree/binary/features.hpp"

#include <numeric>
#include <tuple>

namespace certlearn::tree {
namespace {

// Bounds are passed along a whole chain after each step of the search, so a longer one is slow.
constexpr std::size_t kLongestChain = 128;

}  // namespace

void BinaryFeatures::load(const Node& node) {
  list_splits(node);
  mark_sides(node);
  form_chains(node);
}

const SplitFeature& BinaryFeatures::find(Split split) const {
  return *std::partition_point(splits_.begin(), splits_.end(), [split](const SplitFeature& other) {
    return std::tie(other.split.axis, other.split.position) < std::tie(split.axis, split.position);
  });
}

void BinaryFeatures::list_splits(const Node& node) {
  splits_.clear();
  sizes_.clear();
  for (const Index axis : node.axes())
    for (Index end = 0; end < node.size();) {
      const Split split{axis, end = node.boundary_from(axis, end + 1)};
      const Index then = node.then_size(split);
      if (then == node.size()) continue;
      splits_.push_back({split, node.smaller_side(split), 0});
      sizes_.push_back(std::min(then, node.size() - then));
    }
}

// Along an axis of numbers, each side is its neighbour's and the rows between them. So the `then`
// sides are marked upwards, and the others downwards.
void BinaryFeatures::mark_sides(const Node& node) {
  sides_.reset(splits_.size(), node.size());
  const auto mark = [&](std::size_t own, std::size_t neighbour) {
    const auto [split, side, feature] = splits_[own];
    std::array<Span, 2> spans = node.spans(split, side);
    if (neighbour < splits_.size() && splits_[neighbour].split.axis == split.axis &&
        !node.axis(split.axis).categorical) {
      std::copy_n(sides_[neighbour], sides_.words(), sides_[own]);
      const Index reached = splits_[neighbour].split.position;
      spans[1] = {std::min(reached, split.position), std::max(reached, split.position)};
    }
    const Index* const rows = node.rows(split.axis);
    Word* const set = sides_[own];
    for (const Span span : spans)
      for (Index i = span.begin; i < span.end; ++i) add_row(set, rows[i]);
  };
  for (std::size_t i = 0; i < splits_.size(); ++i)
    if (splits_[i].side == kThen) mark(i, i - 1);
  for (std::size_t i = splits_.size(); i-- > 0;)
    if (splits_[i].side == kOtherwise) mark(i, i + 1);
}

// From the smallest up, each side joins the chain that ends in the largest subset of it.
void BinaryFeatures::form_chains(const Node& node) {
  std::vector<Index> order(splits_.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [this](Index a, Index b) { return sizes_[a] < sizes_[b]; });
  const auto price_of = [&](Index i) { return node.prices().of(node.cut_of(splits_[i].split)); };

  std::vector<std::vector<Index>> chains;        // Of splits, in order of the size of their last.
  std::vector<std::pair<Index, Index>> repeats;  // A split, and one with the same rows.
  for (const Index own : order) {
    const auto chain = std::find_if(chains.rbegin(), chains.rend(), [&](const auto& other) {
      return other.size() < kLongestChain && sides_.is_subset(other.back(), own);
    });
    if (chain == chains.rend()) {
      chains.push_back({own});
    } else if (sizes_[chain->back()] < sizes_[own]) {
      chain->push_back(own);
      std::rotate(chain.base() - 1, chain.base(), chains.end());
    } else if (price_of(own) < price_of(chain->back())) {
      repeats.emplace_back(chain->back(), own);
      chain->back() = own;
    } else {
      repeats.emplace_back(own, chain->back());
    }
  }

  features_.clear();
  sources_.clear();
  for (const std::vector<Index>& chain : chains) {
    const Span span{size(), size() + Index(chain.size())};
    for (const Index i : chain) {
      splits_[i].feature = size();
      const Cut cut = node.cut_of(splits_[i].split);
      features_.push_back({splits_[i].split, cut, node.prices().of(cut), splits_[i].side, span});
      sources_.push_back(i);
    }
  }
  // Backwards, because a split may repeat one that a cheaper one replaced later.
  for (auto repeat = repeats.rbegin(); repeat != repeats.rend(); ++repeat)
    splits_[repeat->first].feature = splits_[repeat->second].feature;
}

}  // namespace certlearn::tree
