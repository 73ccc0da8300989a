#include "stump.hpp"

#include <algorithm>
#include <set>

#include "each_split.hpp"

namespace certlearn::tree {
namespace {

// Calls `visit(position, then)` for each split of an axis, with the class weights of `then`.
template <class Visit>
void each_split(const Node& node, Index axis, Visit visit) {
  const auto add = [&node, labels = node.labels()](std::vector<Cost>& then, Index row) {
    then[labels[row]] += node.weight_of(row);
  };
  tree::each_split(node, axis, std::vector<Cost>(node.classes()), add, visit);
}

// Grows as the weighted Gini impurity of the two sides falls. Negative if one side is empty.
double purity(const Node& node, const std::vector<Cost>& then) {
  double weight = 0, squares = 0, other_squares = 0;
  for (Index label = 0; label < then.size(); ++label) {
    const double in = double(then[label]), out = double(node.class_weights()[label] - then[label]);
    weight += in;
    squares += in * in;
    other_squares += out * out;
  }
  const double other_weight = double(node.weight()) - weight;
  if (other_weight <= 0) return -1;
  return (squares * other_weight + other_squares * weight) / (weight * other_weight);
}

struct Candidate {
  double purity = -1;
  Split split{};
};

}  // namespace

Stump best_stump(const Node& node) {
  const Prices& prices = node.prices();
  const Cost* const totals = node.class_weights().data();
  Stump best{node.leaf_cost(), std::nullopt};
  for (const Index axis : node.axes())
    each_split(node, axis, [&](Index position, const std::vector<Cost>& then) {
      Cost in = 0, out = 0;
      for (std::size_t label = 0; label < then.size(); ++label) {
        in = std::max(in, then[label]);
        out = std::max(out, totals[label] - then[label]);
      }
      const Cost untolled = (node.weight() - in - out) * prices.unit() + prices.base();
      if (untolled >= best.cost) return;
      const Cost cost = untolled + prices.toll(node.cut_of({axis, position}));
      if (cost < best.cost) best = {cost, Split{axis, position}};
    });
  return best;
}

std::vector<Split> promising_splits(const Node& node, std::size_t count) {
  const std::size_t axes = node.axes().size();
  std::size_t pieces = 1;
  while (pieces * axes < count && pieces < node.size()) pieces *= 2;
  std::vector<Candidate> finest(axes * pieces);
  for (std::size_t a = 0; a < axes; ++a) {
    const Index axis = node.axes()[a];
    const double pieces_a_row = double(pieces) / node.size();
    each_split(node, axis, [&](Index position, const std::vector<Cost>& then) {
      Candidate& best = finest[a * pieces + std::size_t((position - 1) * pieces_a_row)];
      if (const double score = purity(node, then); score > best.purity)
        best = {score, {axis, position}};
    });
  }

  const auto purer = [](const Candidate& a, const Candidate& b) { return a.purity > b.purity; };
  std::vector<Split> splits;
  std::set<std::pair<Index, Index>> taken;
  for (auto group = std::ptrdiff_t(pieces); group >= 1; group /= 2) {
    std::vector<Candidate> round;
    for (auto first = finest.begin(); first != finest.end(); first += group)
      round.push_back(*std::min_element(first, first + group, purer));
    std::stable_sort(round.begin(), round.end(), purer);
    for (const auto& [score, split] : round)
      if (score >= 0 && splits.size() < count && taken.emplace(split.axis, split.position).second)
        splits.push_back(split);
  }
  return splits;
}

}  // namespace certlearn::tree
