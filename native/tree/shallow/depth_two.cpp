#include "tree/shallow/depth_two.hpp"

#include <algorithm>
#include <array>

namespace certlearn::tree {

void DepthTwo::solve(const Node& node, int depth, Cost limit, Answer& answer) {
  if (node.axes().empty()) return answer.merge({node.leaf_cost(), node.leaf_cost(), nullptr});
  prepare(node);
  if (depth == 1) {
    sweep(node);
    const Cost cost = side_cost(node, kFullLane, kThen);
    answer.merge({cost, cost, nullptr});
    return;
  }

  const auto best = [&] { return std::min(limit, answer.cost); };
  Frontier frontier(node, best());
  do {
    fill_lanes(frontier, best());
    if (splits_.empty()) break;
    std::array<ScoredSplit, kSplitLanes> scored_splits;
    score(node, scored_splits.data(), answer);
    frontier.know_shallower(side_cost(node, kFullLane, kThen));
    for (const LaneRange& range : ranges_)
      frontier.divide(range.interval, scored_splits.data() + range.first_lane,
                      std::size_t(range.lanes), best());
  } while (!answer.settles(limit) && !budget_.exhausted());
  answer.raise(frontier.lower(best()));
}

std::vector<ScoredSplit> DepthTwo::score_all(const Node& node, const std::vector<Split>& splits,
                                             Answer& answer) {
  prepare(node);
  std::vector<ScoredSplit> scored_splits(splits.size());
  for (std::size_t first = 0; first < splits.size(); first += kSplitLanes) {
    splits_.assign(splits.data() + first,
                   splits.data() + std::min(first + kSplitLanes, splits.size()));
    score(node, scored_splits.data() + first, answer);
  }
  answer.raise(answer.cost);
  return scored_splits;
}

void DepthTwo::prepare(const Node& node) {
  blocks_.cut(node);
  budget_.spend(node.entries() + 10 * blocks_.count());
  splits_.clear();
}

// Writes the exact cost of both sides of each lane's split, and offers the best of those trees.
void DepthTwo::score(const Node& node, ScoredSplit* scored_splits, Answer& answer) {
  sweep(node);
  answer.offer(side_cost(node, kFullLane, kThen), nullptr);
  std::optional<int> winner;
  for (int lane = 0; lane < int(splits_.size()); ++lane) {
    const Split split = splits_[std::size_t(lane)];
    const Cost then = side_cost(node, lane, kThen), otherwise = side_cost(node, lane, kOtherwise);
    scored_splits[lane] = {split.position, {then, otherwise}};
    if (then + otherwise >= answer.cost) continue;  // Too costly even before its price.
    const Cost cost = then + otherwise + node.prices().of(node.cut_of(split));
    if (cost < answer.cost) answer.cost = cost, winner = lane;
  }
  if (winner) answer.plan = plan_in(node, *winner);
}

// Each of the most promising intervals gets a lane. Lanes left over go to the widest.
void DepthTwo::fill_lanes(Frontier& frontier, Cost best) {
  ranges_.clear();
  splits_.clear();
  std::size_t width = 0;
  while (ranges_.size() < kSplitLanes) {
    const std::optional<Interval> interval = frontier.take(best);
    if (!interval) break;
    ranges_.push_back({*interval, 0, 0});
    width += interval->last - interval->first;
  }
  std::size_t spare = kSplitLanes - ranges_.size();
  for (LaneRange& range : ranges_) {
    const Interval& interval = range.interval;
    const std::size_t span = interval.last - interval.first;
    const std::size_t wanted = 1 + (span ? (spare * span + width / 2) / width : 0);
    range.first_lane = int(splits_.size());
    for (std::size_t step = 1, previous = 0; step <= wanted; ++step) {
      const Index position =
          frontier.nearest(interval, interval.first + Index((span + 1) * step / (wanted + 1)));
      if (position != previous) splits_.push_back({interval.axis, position});
      previous = position;
    }
    range.lanes = int(splits_.size()) - range.first_lane;
    spare -= std::size_t(range.lanes) - 1;
    width -= span;
  }
}

// A lane holds the `then` side of its split: first whole blocks, up to the nearest block edge, and
// then the rows between that edge and the split are flipped.
void DepthTwo::write_masks(const Node& node) {
  std::array<BlockTest, kLanes> tests;
  std::array<std::array<Span, 2>, kSplitLanes> wrong;
  tests.fill({blocks_.axes()[0].numbers, kMostBlocks});
  for (std::size_t lane = 0; lane < splits_.size(); ++lane) {
    const Split split = splits_[lane];
    const SweptAxis& axis = blocks_.axes()[node.place_of(split.axis)];
    if (axis.categorical) {
      tests[lane].below = 0;
      wrong[lane] = node.spans(split, kThen);
      continue;
    }
    const BlockNumber block = axis.numbers[axis.rows[split.position]];
    const Index begin = block ? axis.blocks[block - 1].end : 0, end = axis.blocks[block].end;
    const bool nearer_end = end - split.position < split.position - begin;
    tests[lane] = {axis.numbers, BlockNumber(block + nearer_end)};
    wrong[lane] = {nearer_end ? Span{split.position, end} : Span{begin, split.position}, {0, 0}};
  }

  Mask* const masks = masks_.reserve(padded(node.size()));
  node.context().kernels.mask_blocks(tests.data(), node.size(), masks);
  for (std::size_t lane = 0; lane < splits_.size(); ++lane) {
    const Index* const rows = node.rows(splits_[lane].axis);
    for (const Span span : wrong[lane])
      for (std::size_t i = span.begin; i < span.end; ++i) masks[rows[i]] ^= Mask{1} << lane;
  }
}

void DepthTwo::sweep(const Node& node) {
  write_masks(node);
  const Cost scale = node.prices().lane_scale();
  job_ = Sweep{node.size(),
               node.classes(),
               node.class_ends().data(),
               node.labels(),
               node.weights(),
               scale,
               node.weight() * scale,
               blocks_.axes().data(),
               Index(blocks_.axes().size()),
               blocks_.most_in_a_batch(),
               blocks_.longest(),
               masks_.data(),
               nullptr};
  job_.scratch = scratch_.reserve(sweep_scratch_bytes(job_));
  node.context().kernels.sweep(job_, scores_);

  const std::size_t width = lane_bytes(job_.max_value) / 2;
  const std::size_t counting = node.entries() * (node.weights() ? 3 * width : 2) / 3;
  const std::size_t bounding = 4 * width * blocks_.count() * node.classes();
  const std::size_t walking = (node.classes() == 2 ? 3 : 5) * width * scores_.walked;
  budget_.spend(counting + bounding + walking + 170 * splits_.size());
}

Plan DepthTwo::plan_in(const Node& node, int lane) const {
  Branching plan{node.cut_of(splits_[std::size_t(lane)]), {}};
  for (const Side side : {kThen, kOtherwise})
    plan.stump_axes[side] =
        node.axes()[node.context().kernels.best_axis(job_, lane, side == kOtherwise)];
  return std::make_shared<Branching>(plan);
}

Cost DepthTwo::side_cost(const Node& node, int lane, Side side) const {
  const Prices& prices = node.prices();
  const Cost unit = prices.has_cut_costs() ? 1 : prices.unit();
  return std::min(scores_.leaf[side][lane] * unit,
                  scores_.stump[side][lane] * unit + prices.base());
}

}  // namespace certlearn::tree
