#include "tree/binary/binary_solver.hpp"

namespace certlearn::tree {
namespace {

constexpr std::size_t kLargestMatrix = std::size_t{12} << 20;  // Up to six are in use.
constexpr std::size_t kMostKeptBytes = std::size_t{64} << 20;
constexpr std::size_t kMostCells = std::size_t{2} << 20;
// Loading cannot be interrupted. So many words of masks take about half a second.
constexpr std::size_t kMostMaskWords = std::size_t{8} << 20;
constexpr std::size_t kPromisingSplits = 3;

}  // namespace

std::optional<Cost> BinarySolver::work_for(const Node& node, int depth) {
  const std::size_t axes = node.axes().size();
  // At depth two one matrix is counted for one use. That pays only against several sweeps.
  if (axes == 0 || depth < 2 || (depth == 2 && axes < kLanes)) return std::nullopt;
  // Solving one side by sweeps takes about this long, and a matrix 1 ns for each 24 bytes.
  const std::size_t sweeping = node.entries() * (2 + axes / 48) * lane_bytes(node.weight()) / 2;
  const std::size_t most_bytes = std::min(kLargestMatrix, 24 * sweeping);
  // With more cuts than this, ruling out intervals of them is quicker.
  const std::size_t most_cuts = axes * (depth < 4 ? 48 : 96);
  std::size_t splits = 0, cuts = 0;
  double bins_a_row = 1;  // A row is in a bin of each axis, unless it has the commonest value.
  for (const Index axis : node.axes()) {
    Index longest_run = 0;
    for (Index begin = 0, end; begin < node.size(); begin = end) {
      end = node.boundary_from(axis, begin + 1);
      longest_run = std::max(longest_run, end - begin);
      splits += end < node.size() || node.axis(axis).categorical;
      cuts += end < node.size() && !node.axis(axis).categorical;
      if (splits * splits > most_bytes || cuts > most_cuts) return std::nullopt;
    }
    bins_a_row += 1 - double(longest_run) / node.size();
  }
  const MatrixShape shape(node, splits);
  if (shape.bytes > most_bytes || (depth == 2 && splits > 4 * axes)) return std::nullopt;
  if (node.size() * (shape.words - 1) > std::max(kMostMaskWords, node.entries()))
    return std::nullopt;

  const double counting = node.size() * bins_a_row * bins_a_row * double(shape.words) / 3;
  double work = double(splits * shape.bytes) / 24 + counting;
  for (int level = 3; level < depth; ++level) work = std::min(work * double(splits + 2) / 2, 1e18);
  return Cost(work);
}

Answer BinarySolver::solve(const Node& node, int depth, Cost known_lower, Cost limit) {
  table_.load(node);
  all_.hold_all(false);
  search_.begin(node, all_);
  return search_.solve(depth, known_lower, limit);
}

Answer BinarySolver::load(const Node& node, int depth, Cost limit) {
  node_ = &node;
  table_.load(node);
  const std::size_t features = table_.features().size(), sides = 2 * features;
  // Keeping the matrices saves counting the larger side of each root, and costs a copy of each.
  all_.hold_all(depth == 4 && sides * table_.shape().bytes <= kMostKeptBytes &&
                table_.bin_work() > table_.copy_work());
  held_.reset();
  answers_.assign(sides, {});
  searched_.assign(sides, false);
  cells_.assign(depth == 4 && sides * sides <= kMostCells ? sides * sides : 0, 0);
  budget_.spend(Cost(cells_.size()));

  search_.begin(node, all_);
  const Answer answer = search_.solve(3, 0, limit);
  bound_sides(depth - 1, std::min(limit, answer.cost));
  return answer;
}

// A side's best tree has depth two, or else three splits or more. So where splits have a price, the
// optimum of depth two is worth finding for each side that might still be part of a better tree.
void BinarySolver::bound_sides(int depth, Cost best) {
  const BinaryFeatures& features = table_.features();
  std::vector<FeatureBounds>& shallow = search_.bounds();
  sides_.resize(features.size());
  for (Index feature = 0; feature < features.size(); ++feature) {
    const Span chain = features[feature].chain;
    const Cost if_deep[2] = {search_.least_cost(feature, false, 3, depth),
                             search_.least_cost(feature, true, 3, depth)};
    const auto lower = [&](bool outside) {
      return std::min(shallow[feature].lower[outside], if_deep[outside]);
    };
    for (const bool outside : {true, false}) {
      const bool may_rise =
          lower(outside) < std::min(shallow[feature].upper[outside], if_deep[outside]);
      if (!may_rise || lower(false) + lower(true) + features[feature].price >= best ||
          budget_.exhausted())
        continue;
      search_.solve_side(feature, outside);
      tighten_chain(chain, all_, *node_, shallow.data());
    }
    sides_[feature] = {{lower(false), lower(true)},
                       {shallow[feature].upper[0], shallow[feature].upper[1]}};
    if (feature + 1 == chain.end) tighten_chain(chain, all_, *node_, sides_.data());
  }
}

SideBounds BinarySolver::side_bounds() const {
  SideBounds bounds(node_->axes().size());
  for (const auto& [split, side, feature] : table_.features().splits()) {
    const Cost* const lower = sides_[feature].lower;
    bounds[node_->place_of(split.axis)].push_back({split.position,
                                                   {lower[side != kThen], lower[side == kThen]},
                                                   !(table_.features()[feature].split == split)});
  }
  return bounds;
}

void BinarySolver::try_promising(Cost limit, Answer& answer) {
  const BinaryFeatures& features = table_.features();
  std::vector<std::pair<Cost, Index>> chains;  // The best known tree of each, and its root.
  for (Index feature = 0; feature < features.size(); ++feature) {
    const std::pair own(sides_[feature].upper[0] + sides_[feature].upper[1], feature);
    if (features.starts_chain(feature)) chains.push_back(own);
    chains.back() = std::min(chains.back(), own);
  }
  std::sort(chains.begin(), chains.end());
  chains.resize(std::min(chains.size(), kPromisingSplits));
  for (const auto& [known, feature] : chains) {
    const Cost room = std::min(limit, answer.cost) - features[feature].price;
    const Answer inside = solve_side(feature, false, 0, room - sides_[feature].lower[1]);
    if (inside.cost >= room) continue;
    const Answer outside = solve_side(feature, true, 0, room - inside.cost);
    if (inside.cost + outside.cost < room)
      answer.offer(
          inside.cost + outside.cost + features[feature].price,
          std::make_shared<Branching>(search_.branching(feature, inside.plan, outside.plan)));
  }
}

Answer BinarySolver::solve_side(Split split, Side side, Cost known_lower, Cost limit) {
  const SplitFeature& found = table_.features().find(split);
  return solve_side(found.feature, side != found.side, known_lower, limit);
}

Answer BinarySolver::solve_side(Index feature, bool outside, Cost known_lower, Cost limit) {
  Answer& answer = answers_[2 * feature + outside];
  answer.raise(std::max(known_lower, sides_[feature].lower[outside]));
  if (answer.settles(limit) || budget_.exhausted()) return answer;

  if (held_ != feature) inside_.hold_feature(all_, *(held_ = feature));
  if (outside) outside_.hold_rest(all_, inside_);
  search_.begin(*node_, outside ? outside_ : inside_);
  if (!cells_.empty()) recall_cells(feature, outside);
  answer.merge(search_.solve(3, answer.lower, std::min(limit, answer.cost)));
  if (!cells_.empty()) remember_cells(feature, outside);
  sides_[feature].lower[outside] = answer.lower;
  tighten_chain(table_.features()[feature].chain, all_, *node_, sides_.data());
  return answer;
}

// Takes what is known of this side's own cells, and the lower bounds of the largest side within it
// that has been searched: each of that one's cells is a subset of the matching cell here.
void BinarySolver::recall_cells(Index feature, bool outside) {
  const Span chain = table_.features()[feature].chain;
  const Index step = outside ? 1 : Index(-1), end = outside ? chain.end : chain.begin - 1;
  Index within = feature + step;
  while (within != end && !searched_[2 * within + outside]) within += step;
  if (within == end) within = feature;

  const std::size_t sides = answers_.size();
  const Cost* const own = &cells_[(2 * feature + outside) * sides];
  const Cost* const smaller = &cells_[(2 * within + outside) * sides];
  for (std::size_t side = 0; side < sides; ++side) {
    FeatureBounds& bounds = search_.bounds()[side / 2];
    bounds.lower[side % 2] = std::max({bounds.lower[side % 2], own[side] / 2, smaller[side] / 2});
    if (own[side] % 2) bounds.upper[side % 2] = own[side] / 2;
  }
}

void BinarySolver::remember_cells(Index feature, bool outside) {
  const std::size_t sides = answers_.size(), own = 2 * feature + outside;
  searched_[own] = true;
  for (std::size_t side = 0; side < sides; ++side) {
    const FeatureBounds& bounds = search_.bounds()[side / 2];
    const Cost lower = bounds.lower[side % 2];
    cells_[own * sides + side] = cells_[side * sides + own] =
        2 * lower + (lower == bounds.upper[side % 2]);
  }
}

}  // namespace certlearn::tree
