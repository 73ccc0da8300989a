#include "depth_two.hpp"

#include <algorithm>
#include <array>
#include <numeric>

namespace certlearn::tree {

void DepthTwo::solve(const Node& node, int depth, Cost limit, Answer& answer) {
  stops_.find(node);
  meter_.spend(node.entries() * (node.prices().has_tolls() ? 8 : 1));
  splits_.clear();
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
    sweep(node);
    const Cost stump = side_cost(node, kFullLane, kThen);
    frontier.know_shallower(stump);
    answer.offer(stump, nullptr);

    std::array<Anchor, kSplitLanes> anchors;
    std::optional<int> winner;
    for (int lane = 0; lane < int(splits_.size()); ++lane) {
      const Split split = splits_[std::size_t(lane)];
      const Cost then = side_cost(node, lane, kThen), otherwise = side_cost(node, lane, kOtherwise);
      anchors[std::size_t(lane)] = {split.position, {then, otherwise}};
      if (then + otherwise >= answer.cost) continue;
      const Cost cost = then + otherwise + node.prices().of(node.cut_of(split));
      if (cost < answer.cost) answer.cost = cost, winner = lane;
    }
    if (winner) answer.plan = plan_in(node, *winner);
    for (const Share& share : shares_)
      frontier.divide(share.interval, anchors.data() + share.first_lane, std::size_t(share.lanes),
                      best());
  } while (!answer.settles(limit) && !meter_.exhausted());
  answer.raise(frontier.lower(best()));
}

// Each of the most promising intervals gets a lane. Lanes left over go to the widest.
void DepthTwo::fill_lanes(Frontier& frontier, Cost best) {
  shares_.clear();
  splits_.clear();
  std::size_t width = 0;
  while (shares_.size() < kSplitLanes) {
    const std::optional<Interval> interval = frontier.take(best);
    if (!interval) break;
    shares_.push_back({*interval, 0, 0});
    width += interval->last - interval->first;
  }
  std::size_t spare = kSplitLanes - shares_.size();
  for (Share& share : shares_) {
    const Interval& interval = share.interval;
    const std::size_t span = interval.last - interval.first;
    const std::size_t wanted = 1 + (span ? (spare * span + width / 2) / width : 0);
    share.first_lane = int(splits_.size());
    for (std::size_t step = 1, previous = 0; step <= wanted; ++step) {
      const Index position =
          frontier.nearest(interval, interval.first + Index((span + 1) * step / (wanted + 1)));
      if (position != previous) splits_.push_back({interval.axis, position});
      previous = position;
    }
    share.lanes = int(splits_.size()) - share.first_lane;
    spare -= std::size_t(share.lanes) - 1;
    width -= span;
  }
}

void DepthTwo::write_masks(const Node& node) {
  Mask* const masks = masks_.reserve(node.size());
  std::fill(masks, masks + node.size(), Mask{1} << kFullLane);
  const auto mark = [&](Index axis, Span span, Mask bits) {
    const Index* const rows = node.rows(axis);
    for (std::size_t i = span.begin; i < span.end; ++i) masks[rows[i]] |= bits;
  };

  std::array<std::size_t, kSplitLanes> lanes;
  const auto lanes_end = lanes.begin() + std::ptrdiff_t(splits_.size());
  std::iota(lanes.begin(), lanes_end, std::size_t{0});
  std::sort(lanes.begin(), lanes_end, [&](std::size_t a, std::size_t b) {
    return std::make_pair(splits_[a].axis, splits_[a].position) <
           std::make_pair(splits_[b].axis, splits_[b].position);
  });

  inverted_ = 0;
  for (std::size_t begin = 0, end = 0; begin < splits_.size(); begin = end) {
    const Index axis = splits_[lanes[begin]].axis;
    while (end < splits_.size() && splits_[lanes[end]].axis == axis) ++end;
    if (node.axis(axis).categorical) {
      for (std::size_t i = begin; i < end; ++i)
        for (const Span span : node.spans(splits_[lanes[i]], kThen))
          mark(axis, span, Mask{1} << lanes[i]);
      continue;
    }
    // The splits of an axis cut its list into pieces. A lane may mark either of its sides, so
    // each marks the one away from the longest piece, whose rows are then never touched.
    const auto piece = [&](std::size_t i) {
      return Span{i == begin ? 0 : splits_[lanes[i - 1]].position,
                  i == end ? node.size() : splits_[lanes[i]].position};
    };
    std::size_t longest = begin;
    for (std::size_t i = begin; i <= end; ++i)
      if (piece(i).end - piece(i).begin > piece(longest).end - piece(longest).begin) longest = i;
    Mask before = 0, after = 0;
    for (std::size_t i = longest; i-- > begin;) mark(axis, piece(i), before |= Mask{1} << lanes[i]);
    for (std::size_t i = longest; i < end; ++i)
      mark(axis, piece(i + 1), after |= Mask{1} << lanes[i]);
    inverted_ |= after;
  }
}

void DepthTwo::sweep(const Node& node) {
  write_masks(node);
  // Tolls are fractions of an error, so with them the lanes count in units of cost.
  const bool tolled = node.prices().has_tolls();
  const Cost scale = tolled ? node.prices().unit() : 1;
  const Cost reach = node.weight() * scale * (tolled ? 2 : 1);
  job_ =
      Sweep{node.size(),
            node.classes(),
            node.class_ends().data(),
            node.weights(),
            scale,
            reach,
            stops_.axes().data(),
            Index(stops_.axes().size()),
            masks_.data(),
            scratch_.reserve(sweep_scratch_bytes(node.size(), node.classes(), node.axes().size()))};
  node.setting().kernels.sweep(job_, scores_);
  const std::size_t width = lane_bytes(reach) / 2;
  const std::size_t per_stop = node.classes() == 2 ? 2 : 4;
  meter_.spend(width * (node.entries() + per_stop * stops_.count()) + 200 * splits_.size());
}

Plan DepthTwo::plan_in(const Node& node, int lane) const {
  Branching plan{node.cut_of(splits_[std::size_t(lane)]), {}};
  for (const Side side : {kThen, kOtherwise})
    plan.stump_axes[side] =
        node.axes()[node.setting().kernels.best_axis(job_, lane, is_outside(lane, side))];
  return std::make_shared<Branching>(plan);
}

Cost DepthTwo::side_cost(const Node& node, int lane, Side side) const {
  const Prices& prices = node.prices();
  const Cost unit = prices.has_tolls() ? 1 : prices.unit();
  const bool outside = is_outside(lane, side);
  return std::min(scores_.leaf[outside][lane] * unit,
                  scores_.stump[outside][lane] * unit + prices.base());
}

}  // namespace certlearn::tree
