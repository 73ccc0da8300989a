#include "tree/binary/pair_search.hpp"

namespace certlearn::tree {

// Rows that join a side add at least their forced errors to its optimum, and at most their weight.
// Of two classes, a leaf gets at least the lighter right on equal rows, which takes that off.
void tighten_chain(Span chain, const Subset& rows, const Node& node, FeatureBounds* bounds) {
  const Cost unit = node.prices().unit();
  const bool two_classes = node.classes() == 2;
  const auto pass = [&](Index from, Index to, int grows) {
    const RowTotals moved = rows.totals(to, grows) - rows.totals(from, grows);
    const Cost most = moved.weight - (two_classes ? moved.forced : 0);
    Cost* const lower = bounds[to].lower;
    lower[grows] = std::max(lower[grows], bounds[from].lower[grows] + moved.forced * unit);
    lower[!grows] = std::max(lower[!grows], bounds[from].lower[!grows] - most * unit);
  };
  for (Index feature = chain.begin + 1; feature < chain.end; ++feature)
    pass(feature - 1, feature, 0);
  for (Index feature = chain.end - 1; feature > chain.begin; --feature)
    pass(feature, feature - 1, 1);
}

// Without the base price of its splits.
Cost PairSearch::cost_of(Cost score, Cost weight) const {
  const Prices& prices = node_->prices();
  const Cost lost = weight * prices.lane_scale() - score;
  return (lost >> (table_.shape().planes == 1)) * (prices.has_cut_costs() ? 1 : prices.unit());
}

Cost PairSearch::least_of(const PairScores& scores, Cost weight) const {
  Cost least = kUnbounded;
  for (int splits = 0; splits < 4; ++splits)
    least = std::min(least, cost_of(scores.best[splits], weight) + splits * node_->prices().base());
  return least;
}

Cost PairSearch::least_cost(Index feature, bool outside, int fewest_splits, int depth) {
  const Prices& prices = node_->prices();
  const Cost forced = rows_->totals(feature, outside).forced * prices.unit();
  const std::size_t planes = table_.shape().planes, lanes = table_.shape().words * kLanes;
  // With a leaf for every class, their weights add nothing to the bound.
  if (planes <= std::size_t(fewest_splits) + 1) return fewest_splits * prices.base() + forced;
  class_weights_.resize(planes);
  for (std::size_t plane = 0; plane < planes; ++plane) {
    const Cost* const inside = &by_lane_[(4 + plane) * lanes];
    const Cost amount =
        outside ? inside[table_.features().size()] - inside[feature] : inside[feature];
    class_weights_[plane] = prices.has_cut_costs() ? amount / prices.unit() : amount;
  }
  size_bound_.weigh(prices, class_weights_, forced);
  return size_bound_.least_cost(fewest_splits, depth);
}

Cost PairSearch::begin(const Node& node, Subset& rows) {
  node_ = &node, rows_ = &rows;
  const std::size_t lanes = table_.shape().words * kLanes;
  by_lane_.resize((4 + table_.shape().planes) * lanes);
  scores_.by_lane = by_lane_.data();
  table_.score({rows.matrix(), nullptr}, scores_);
  const Cost least = least_of(scores_, rows.totals().weight);

  bounds_.resize(table_.features().size());
  for (Index feature = 0; feature < bounds_.size(); ++feature)
    for (const bool outside : {false, true}) {
      const Cost weight = rows.totals(feature, outside).weight;
      const Cost stump = std::min(
          cost_of(by_lane_[outside * lanes + feature], weight),
          cost_of(by_lane_[(2 + outside) * lanes + feature], weight) + node.prices().base());
      bounds_[feature].upper[outside] = stump;
      // The best tree is that stump, or else it has two splits or more. And the similarity bound:
      // taking the other side's rows from the whole saves at most their weight.
      bounds_[feature].lower[outside] =
          std::max(std::min(stump, least_cost(feature, outside, 2, 2)),
                   least - (rows.totals().weight - weight) * node.prices().unit());
    }
  return least;
}

MatrixDifference PairSearch::side_of(Index feature, bool outside) {
  const void* const inside = rows_->matrix_with(feature);
  return {outside ? rows_->matrix() : inside, outside ? inside : nullptr};
}

void PairSearch::solve_side(Index feature, bool outside) {
  PairScores scores{};
  table_.score(side_of(feature, outside), scores);
  bounds_[feature].lower[outside] = bounds_[feature].upper[outside] =
      least_of(scores, rows_->totals(feature, outside).weight);
}

Answer PairSearch::solve(int depth, Cost known_lower, Cost limit) {
  const BinaryFeatures& features = table_.features();
  const Cost weight = rows_->totals().weight;
  BestRoot best{least_of(scores_, weight), kNoRoot};
  Cost lower = best.cost;
  // A tree of depth three pays for three splits. If that is too much, only shallower ones can win.
  const Cost least_if_deep = depth < 3 ? kUnbounded : least_cost(features.size(), false, 3, 3);
  if (std::max(known_lower, least_if_deep) >= std::min(limit, best.cost)) {
    lower = std::min(lower, least_if_deep);
  } else {
    // The chains with the best known trees go first, because a good tree rules out more.
    chains_.clear();
    for (Index feature = 0; feature < features.size(); ++feature) {
      const Cost cost =
          bounds_[feature].upper[0] + bounds_[feature].upper[1] + features[feature].price;
      if (cost < best.cost) best = {cost, feature};
      if (features.starts_chain(feature)) chains_.emplace_back(cost, feature);
      chains_.back().first = std::min(chains_.back().first, cost);
    }
    std::sort(chains_.begin(), chains_.end());
    for (const auto& [cost, first] : chains_)
      if (best.cost > known_lower) search_chain(features[first].chain, limit, best);
    for (Index feature = 0; feature < features.size(); ++feature)
      lower = std::min(
          lower, bounds_[feature].lower[0] + bounds_[feature].lower[1] + features[feature].price);
  }
  lower = std::max(lower, known_lower);
  if (best.cost >= limit) return {lower, kUnbounded, nullptr};
  if (best.feature == kNoRoot)
    return {lower, best.cost, plan_of_two_levels({rows_->matrix(), nullptr}, scores_, weight)};

  side_by_lane_.resize(by_lane_.size());
  PairScores scores{{}, side_by_lane_.data()};
  Plan sides[2];
  for (const bool outside : {false, true}) {
    const MatrixDifference side = side_of(best.feature, outside);
    table_.score(side, scores);
    sides[outside] = plan_of_two_levels(side, scores, rows_->totals(best.feature, outside).weight);
  }
  Branching root = branching(best.feature, sides[0], sides[1]);
  root.stump_axes[kThen] = root.stump_axes[kOtherwise] = root.cut.axis;  // A null side is a leaf.
  return {lower, best.cost, std::make_shared<Branching>(root)};
}

void PairSearch::search_chain(Span chain, Cost limit, BestRoot& best) {
  const BinaryFeatures& features = table_.features();
  const auto is_open = [&](Index feature) {
    const Cost* const lower = bounds_[feature].lower;
    return lower[0] + lower[1] + features[feature].price < std::min(limit, best.cost);
  };
  for (Index first = chain.begin; !budget_.exhausted();) {
    tighten_chain(chain, *rows_, *node_, bounds_.data());
    while (first < chain.end && !is_open(first)) ++first;
    if (first == chain.end) return;
    // Bisecting the open features scores fewer of them, but a matrix that moves back and forth
    // counts rows again. So it is done only where that costs less than scoring.
    Index last = first;
    while (last + 1 < chain.end && is_open(last + 1)) ++last;
    const Cost rows = rows_->totals(last, false).rows - rows_->totals(first, false).rows;
    const bool bisect =
        !rows_->moves_matrix() || rows * table_.row_work() < (last - first) * table_.copy_work();
    const Index feature = bisect ? (first + last + 1) / 2 : first;

    // The side that is less well known is the likelier to rule the feature out by itself.
    const FeatureBounds& own = bounds_[feature];
    solve_side(feature, own.upper[1] - own.lower[1] >= own.upper[0] - own.lower[0]);
    const Cost cost = own.upper[0] + own.upper[1] + features[feature].price;
    if (cost < best.cost) best = {cost, feature};
  }
}

// A root is taken only if it beats every shallower tree, so it is sure to divide the rows.
Plan PairSearch::plan_of_two_levels(MatrixDifference rows, const PairScores& scores, Cost weight) {
  const BinaryFeatures& features = table_.features();
  const std::size_t lanes = table_.shape().words * kLanes;
  BestRoot best{cost_of(scores.best[0], weight), kNoRoot};
  for (int stumps = 0; stumps <= 2; ++stumps)
    for (Index feature = 0; feature < features.size(); ++feature) {
      const Cost* const own = scores.by_lane + feature;
      const Cost leaf_in = own[0], leaf_out = own[lanes], in = own[2 * lanes], out = own[3 * lanes];
      const Cost score[] = {leaf_in + leaf_out, std::max(in + leaf_out, leaf_in + out), in + out};
      const Cost cost = cost_of(score[stumps], weight) + features[feature].price +
                        stumps * node_->prices().base();
      if (cost < best.cost) best = {cost, feature};
    }
  if (best.feature == kNoRoot) return nullptr;
  Branching root = branching(best.feature, nullptr, nullptr);
  const auto [inside, outside] = table_.best_stumps(rows, scores, best.feature);
  const Side side = features[best.feature].side;
  root.stump_axes[side] = features[inside].cut.axis;
  root.stump_axes[1 - side] = features[outside].cut.axis;
  return std::make_shared<Branching>(root);
}

Branching PairSearch::branching(Index feature, Plan inside, Plan outside) const {
  const BinaryFeature& root = table_.features()[feature];
  if (root.side == kOtherwise) std::swap(inside, outside);
  return {root.cut, {std::move(inside), std::move(outside)}};
}

}  // namespace certlearn::tree
