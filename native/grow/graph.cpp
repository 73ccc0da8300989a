#include "grow/graph.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace certlearn::grow {
namespace {

constexpr std::size_t kOptions = 8;  // Splits kept for each region.
constexpr int kLargestAllowance = 8;
constexpr double kLeastGain = -0.5;  // A split that loses a little may open the way to a good one.
constexpr double kOvergrowth = 1.5;  // The greedy tree's size over the size allowed.
constexpr double kAnError = 2.5;     // Nats. A ceiling counts errors, so they cost extra.
constexpr double kPriceShare = 0.7;  // Of a split's price, when whole trees are compared.
constexpr double kWorthListing = 4;  // Nats by which a tree may be worse than a smaller one.

double logistic_noise(std::mt19937& random) {
  const double uniform = draw_uniform(random);
  return std::log(uniform / (1 - uniform));
}

}  // namespace

Graph::Graph(const ByteTable& table, const LeafCode& code, Limits limits, WorkBudget& budget)
    : table_(table),
      code_(code),
      limits_(limits),
      budget_(budget),
      splitter_(table, code, budget),
      least_gain_(kLeastGain) {
  Rows rows;
  for (std::uint32_t row = 0; row < table.rows; ++row)
    if (table.weights[row]) rows.push_back(row);
  add_region(rows, 0);
  grow_greedily(rows);
  for (int allowance = 1; allowance <= kLargestAllowance && !budget_.exhausted(); ++allowance)
    explore(0, rows, allowance);
}

int Graph::add_region(const Rows& rows, int depth) {
  const LabelWeights counts = count_labels(table_, rows);
  const int label = argmax(counts.data(), table_.label_count);
  const int errors = total_of(counts) - counts[label];
  Region region{depth, label, code_.cost(counts), 0, {}, -1, {}};
  region.cost = region.code_length + (table_.for_risk ? 0 : kAnError * errors / table_.unit);
  if (errors && depth < std::min(limits_.depth, limits_.splits))
    for (const Candidate& candidate : splitter_.candidates(rows, counts, depth))
      if (region.options.size() < kOptions) region.options.push_back({candidate});
  regions_.push_back(std::move(region));
  return int(regions_.size()) - 1;
}

void Graph::open(Option& option, int depth, const Rows& rows, Rows& left, Rows& right) {
  divide(table_, option.candidate.split, rows, left, right);
  if (option.left) return;
  option.left = add_region(left, depth + 1);
  option.right = add_region(right, depth + 1);
}

// Best first, to well past the size allowed. A split that gains less than those left over is
// unlikely to earn a place in any tree, which sets `least_gain_`.
void Graph::grow_greedily(const Rows& rows) {
  std::multimap<double, std::pair<int, Rows>, std::greater<>> waiting;
  const auto offer = [&](int index, const Rows& its_rows) {
    const Region& region = regions_[index];
    if (region.options.empty()) return;
    const double gain = region.code_length - region.options[0].candidate.cost;
    if (gain > least_gain_ || is_forced(region)) waiting.emplace(gain, std::pair(index, its_rows));
  };
  offer(0, rows);
  for (int splits = 0; splits < kOvergrowth * limits_.splits && !waiting.empty(); ++splits) {
    const auto [index, its_rows] = std::move(waiting.extract(waiting.begin()).mapped());
    Option& option = regions_[index].options[0];
    Rows left, right;
    open(option, regions_[index].depth, its_rows, left, right);
    offer(option.left, left);
    offer(option.right, right);
  }
  if (!waiting.empty()) least_gain_ = waiting.begin()->first;
}

// Limited discrepancy search: taking a region's k-th best split uses k - 1 of the allowance.
void Graph::explore(int index, const Rows& rows, int allowance) {
  Region& region = regions_[index];
  if (region.explored >= allowance) return;
  region.explored = allowance;
  Rows left, right;
  const int ranks = std::min(allowance + 1, int(region.options.size()));
  for (int rank = ranks - 1; rank >= 0 && !budget_.exhausted(); --rank) {
    Option& option = region.options[rank];
    // The root is split whatever it gains: two columns may tell together what neither tells alone.
    const double gain = region.code_length - option.candidate.cost;
    if (index && !option.left && gain <= least_gain_) continue;
    open(option, region.depth, rows, left, right);
    explore(option.left, left, allowance - rank);
    explore(option.right, right, allowance - rank);
  }
}

void Graph::choose(Region& region, double noise, std::mt19937& random) {
  region.best.assign(1, {region.cost, 0, 0});
  const std::size_t most = limits_.splits - region.depth;
  for (std::size_t rank = 0; rank < region.options.size(); ++rank) {
    const Option& option = region.options[rank];
    if (!option.left) continue;
    const Region &left = regions_[option.left], &right = regions_[option.right];
    const double price = kPriceShare * option.candidate.price + noise * logistic_noise(random);
    const std::size_t reach = std::min(most, left.best.size() + right.best.size() - 1);
    if (region.best.size() <= reach) region.best.resize(reach + 1, {kInfinity, 0, 0});
    for (std::size_t a = 0; a < left.best.size(); ++a)
      for (std::size_t b = 0; b < right.best.size() && a + b < reach; ++b) {
        // Two leaves of one label would change no answer.
        if (a + b == 0 && left.label == right.label && !table_.for_risk) continue;
        const double cost = left.best[a].cost + right.best[b].cost + price;
        if (Choice& best = region.best[a + b + 1]; cost < best.cost)
          best = {cost, int(rank), int(a)};
      }
  }
}

void Graph::write(int index, int splits, GrownTree& tree) const {
  const Region& region = regions_[index];
  const std::size_t at = tree.size();
  tree.push_back({{}, 0, region.label});
  if (!splits) return;
  const Choice& choice = region.best[splits];
  const Option& option = region.options[choice.option];
  tree[at].split = option.candidate.split;
  write(option.left, choice.left_splits, tree);
  tree[at].right = int(tree.size());
  write(option.right, splits - 1 - choice.left_splits, tree);
}

std::vector<GrownTree> Graph::best_trees(double noise, std::mt19937& random) {
  for (auto region = regions_.rbegin(); region != regions_.rend(); ++region)
    choose(*region, noise, random);
  std::vector<GrownTree> trees;
  double least = kInfinity;
  for (std::size_t splits = 0; splits < regions_[0].best.size(); ++splits) {
    const double cost = regions_[0].best[splits].cost;
    if (cost < least + kWorthListing) write(0, int(splits), trees.emplace_back());
    least = std::min(least, cost);
  }
  return trees;
}

}  // namespace certlearn::grow
