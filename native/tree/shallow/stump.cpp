#include "tree/shallow/stump.hpp"

#include <algorithm>
#include <set>

#include "tree/rows/each_split.hpp"

namespace certlearn::tree {
namespace {

// The `then` side of a split, and the sums of squared class weights on each side.
struct GiniSums {
  std::vector<Cost> weights;
  Cost weight = 0;
  double squares = 0, other_squares = 0;

  explicit GiniSums(const Node& node) : weights(node.classes()) {
    for (const Cost total : node.class_weights()) other_squares += double(total) * double(total);
  }

  void add(Index label, Cost added, Cost class_weight) {
    const Cost twice_midway = 2 * weights[label] + added;
    squares += double(added) * double(twice_midway);
    other_squares -= double(added) * double(2 * class_weight - twice_midway);
    weights[label] += added;
    weight += added;
  }
};

// A row's class. Rows are numbered class by class, so two classes need no look-up, which on a long
// table would miss the processor's cache.
auto label_finder(const Node& node) {
  const Index* const labels = node.classes() == 2 ? nullptr : node.labels();
  const Index second = labels ? 0 : node.class_ends()[0];
  return [=](Index row) { return labels ? labels[row] : Index(row >= second); };
}

struct GiniSplit {
  double purity = -1;  // Grows as the weighted Gini impurity of the two sides falls.
  Split split{};
};

}  // namespace

Stump best_stump(const Node& node) {
  const Prices& prices = node.prices();
  const Cost* const totals = node.class_weights().data();
  Stump best{node.leaf_cost(), std::nullopt};
  const std::vector<Cost> empty(node.classes());
  const auto add = [&node, label_of = label_finder(node)](std::vector<Cost>& then, Index row) {
    then[label_of(row)] += node.weight_of(row);
  };
  for (const Index axis : node.axes())
    each_split(node, axis, empty, add, [&](Index position, const std::vector<Cost>& then) {
      Cost in = 0, out = 0;
      for (std::size_t label = 0; label < then.size(); ++label) {
        in = std::max(in, then[label]);
        out = std::max(out, totals[label] - then[label]);
      }
      const Cost before_cut_cost = (node.weight() - in - out) * prices.unit() + prices.base();
      if (before_cut_cost >= best.cost) return;
      const Cost cost = before_cut_cost + prices.cut_cost(node.cut_of({axis, position}));
      if (cost < best.cost) best = {cost, Split{axis, position}};
    });
  return best;
}

std::vector<Split> promising_splits(const Node& node, std::size_t count) {
  const std::size_t axes = node.axes().size();
  std::size_t pieces = 1;
  while (pieces * axes < count && pieces < node.size()) pieces *= 2;
  std::vector<GiniSplit> finest(axes * pieces);
  const auto add = [&node, label_of = label_finder(node), totals = node.class_weights().data()](
                       GiniSums& then, Index row) {
    const Index label = label_of(row);
    then.add(label, node.weight_of(row), totals[label]);
  };
  for (std::size_t a = 0; a < axes; ++a) {
    const Index axis = node.axes()[a];
    const double pieces_a_row = double(pieces) / node.size();
    each_split(node, axis, GiniSums(node), add, [&](Index position, const GiniSums& then) {
      GiniSplit& best = finest[a * pieces + std::size_t((position - 1) * pieces_a_row)];
      const double weight = double(then.weight), other = double(node.weight() - then.weight);
      const double scaled = then.squares * other + then.other_squares * weight;
      if (other > 0 && scaled > best.purity * weight * other)
        best = {scaled / (weight * other), {axis, position}};
    });
  }

  const auto purer = [](const GiniSplit& a, const GiniSplit& b) { return a.purity > b.purity; };
  std::vector<Split> splits;
  std::set<std::pair<Index, Index>> taken;
  for (auto group = std::ptrdiff_t(pieces); group >= 1; group /= 2) {
    std::vector<GiniSplit> round;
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
