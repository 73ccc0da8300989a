#include "tree/exact/frontier.hpp"

#include <algorithm>
#include <stdexcept>
#include <tuple>

namespace certlearn::tree {
namespace {

// Least bound first, then the widest. The order is total, so no library's heap can change it.
struct TakenLater {
  bool operator()(const Interval& a, const Interval& b) const {
    if (a.bound != b.bound) return a.bound > b.bound;
    return std::make_tuple(b.last - b.first, a.axis, a.first) >
           std::make_tuple(a.last - a.first, b.axis, b.first);
  }
};

}  // namespace

Frontier::Frontier(const Node& node, Cost best, Index only_axis, const SideBounds* known)
    : node_(node),
      known_(known),
      row_cost_(node.heaviest() * node.prices().unit()),
      most_rows_(kUnbounded / row_cost_) {
  // An empty frontier would be mistaken for a proof that no split can win.
  if (only_axis != kAnyAxis && !node.has_axis(only_axis))
    throw std::logic_error("the search asked for an axis that its node lacks");
  const Index size = node.size();
  heap_.reserve(4 * node.axes().size() + 2 * kLanes);
  for (const Index axis : node.axes()) {
    if (only_axis != kAnyAxis && axis != only_axis) continue;
    if (known) {
      add_runs(axis, best);
      continue;
    }
    if (!node.axis(axis).categorical) {
      put_back({axis, 1, size - 1, {0, {0, 0}}, {size, {0, 0}}}, best);
      continue;
    }
    const Index first_end = node.boundary_from(axis, 1);
    const bool two_runs = node.boundary_from(axis, first_end + 1) == size;
    for (Index end = 0; end < size;) {
      end = node.boundary_from(axis, end + 1);
      // Skips repeats: "is missing" is on the plain axis too, and with only two categories
      // here, either test makes the same split.
      if (node.axis(axis).missing_passes && (two_runs || end == first_end)) continue;
      if (two_runs && end == size && !node.prices().has_cut_costs()) continue;
      put_back({axis, end, end, {end, {0, 0}}, {end, {0, 0}}}, best);
    }
  }
}

// An interval for each run of splits that the known bounds leave open, or for each such category.
void Frontier::add_runs(Index axis, Cost best) {
  const std::vector<ScoredSplit>& scored_splits = (*known_)[node_.place_of(axis)];
  const auto is_open = [&](const ScoredSplit& scored) {
    return !scored.repeats &&
           scored.sides[kThen] + scored.sides[kOtherwise] + node_.prices().base() < best;
  };
  for (auto end = scored_splits.begin();;) {
    const auto begin = std::find_if(end, scored_splits.end(), is_open);
    if (begin == scored_splits.end()) return;
    if (node_.axis(axis).categorical) {
      put_back({axis, begin->position, begin->position, *begin, *begin}, best);
      end = begin + 1;
      continue;
    }
    end = std::find_if_not(begin, scored_splits.end(), is_open);
    put_back({axis, begin->position, end[-1].position,
              begin == scored_splits.begin() ? ScoredSplit{0, {0, 0}} : begin[-1],
              end == scored_splits.end() ? ScoredSplit{node_.size(), {0, 0}} : *end},
             best);
  }
}

// The similarity bound: what is left of a lower bound when so many rows are removed.
Cost Frontier::less_rows(Cost cost, Index rows) const {
  return cost - std::min<Cost>(rows, most_rows_) * row_cost_;
}

Cost Frontier::inherited(const Interval& interval, Index position, Side side) const {
  const ScoredSplit &low = interval.low, &high = interval.high;
  const Index then_rows =
      interval.is_category() ? node_.then_size({interval.axis, position}) : position;
  Cost known = 0;
  if (known_) {
    const std::vector<ScoredSplit>& scored_splits = (*known_)[node_.place_of(interval.axis)];
    known = scored_splits[index_of(scored_splits, position)].sides[side];
  }
  if (side == kThen)
    return std::max({known, low.sides[kThen],
                     less_rows(high.sides[kThen], high.position - position),
                     less_rows(shallower_, node_.size() - then_rows)});
  return std::max({known, high.sides[kOtherwise], less_rows(shallower_, then_rows),
                   less_rows(low.sides[kOtherwise], position - low.position)});
}

// Narrows an interval and sets its bound. Returns whether any of its splits can beat `best`.
bool Frontier::tighten(Interval& interval, Cost best) const {
  Index &first = interval.first, &last = interval.last;
  const Index axis = interval.axis;
  const Prices& prices = node_.prices();
  // Every split here has the rows of `low` on its `then` side and those of `high` on the other.
  if (interval.low.sides[kThen] + interval.high.sides[kOtherwise] + prices.base() >= best)
    return false;

  if (!interval.is_category()) {
    // A split that is too costly by the weight of k rows rules out those within k rows of it:
    // moving a row across saves at most its weight.
    const auto ruled_out = [&](const ScoredSplit& scored) {
      const bool at_end = scored.position == 0 || scored.position == node_.size();
      const Cost sides = at_end ? shallower_ : scored.sides[kThen] + scored.sides[kOtherwise];
      const Cost excess = std::max(Cost{0}, sides + prices.base() - best);
      return row_cost_ == 1 ? excess : excess / row_cost_;
    };
    const Cost from = std::max<Cost>(first, interval.low.position + ruled_out(interval.low) + 1);
    const Cost to = std::min<Cost>(last, interval.high.position - ruled_out(interval.high) - 1);
    if (from > to) return false;
    first = node_.boundary_from(axis, Index(from));
    if (first > to) return false;
    last = node_.boundary_until(axis, Index(to));
  }

  // `then` is smallest at the first split, and `otherwise` at the last.
  interval.price =
      prices.has_cut_costs() ? prices.of(node_.cheapest_cut({axis, first}, last)) : prices.base();
  interval.bound =
      inherited(interval, first, kThen) + inherited(interval, last, kOtherwise) + interval.price;
  interval.narrowed_for = best;
  return interval.bound < best;
}

void Frontier::put_back(Interval interval, Cost best) {
  if (!tighten(interval, best)) return;
  heap_.push_back(interval);
  std::push_heap(heap_.begin(), heap_.end(), TakenLater{});
}

std::optional<Interval> Frontier::take(Cost best) {
  while (!heap_.empty() && heap_[0].bound < best) {
    std::pop_heap(heap_.begin(), heap_.end(), TakenLater{});
    Interval interval = heap_.back();
    heap_.pop_back();
    // `best` may have fallen since it was added.
    if (interval.narrowed_for == best || tighten(interval, best)) return interval;
  }
  return std::nullopt;
}

void Frontier::divide(const Interval& interval, const ScoredSplit* splits, std::size_t count,
                      Cost best) {
  Interval rest = interval;
  for (const ScoredSplit* scored = splits; scored != splits + count; ++scored) {
    if (rest.first < scored->position)
      put_back({rest.axis, rest.first, scored->position - 1, rest.low, *scored}, best);
    rest.low = *scored;
    rest.first = scored->position + 1;
  }
  if (rest.first <= rest.last) put_back(rest, best);
}

Index Frontier::nearest(const Interval& interval, Index position) const {
  position = std::clamp(position, interval.first, interval.last);
  const Index before = node_.boundary_until(interval.axis, position);
  const Index after = node_.boundary_from(interval.axis, position);
  return position - before <= after - position ? before : after;
}

}  // namespace certlearn::tree
