// bindings.cpp: certlearn._grow. Checks the arrays, releases the GIL and calls the kernels.
#include "common/python.hpp"
#include "common/ranking.hpp"
#include "grow/bins.hpp"
#include "grow/forest.hpp"
#include "grow/grow.hpp"

using namespace certlearn;
using namespace certlearn::grow;

namespace {

using Cells = Array<std::uint8_t, 2>;
using Flags = Array<bool>;
using Places = Array<double, 2>;
using Wholes = Array<std::int32_t>;

// column (-1 in a leaf), label, low, high, whether missing values go left, the bins named.
using Step = std::tuple<int, int, double, double, bool, std::vector<int>>;

constexpr std::int64_t kHeaviest = 1 << 24;  // The leaf code has an entry for each total weight.

ByteTable table_of(const Cells& cells, const Flags& is_text, const Places& places,
                   const Wholes& labels, const Wholes& weights, int label_count, int unit) {
  const std::size_t columns = cells.shape(0), rows = cells.shape(1);
  require(columns > 0 && label_count > 0 && unit > 0, "need a column, a label and a unit");
  require(is_text.shape(0) == columns && places.shape(0) == columns && places.shape(1) == kBins &&
              labels.shape(0) == rows && weights.shape(0) == rows,
          "the arrays' shapes do not match");
  std::int64_t total = 0;
  for (std::size_t row = 0; row < rows; ++row) {
    require(0 <= labels(row) && labels(row) < label_count, "a label is out of range");
    require(weights(row) >= 0, "a weight is negative");
    total += weights(row);
  }
  require(total <= kHeaviest, "the weights are too large");
  return {rows,          int(columns),  label_count,    cells.data(), is_text.data(),
          places.data(), labels.data(), weights.data(), unit};
}

Step step_of(const GrownNode& node) {
  const BinSplit& split = node.split;
  std::vector<int> named;
  if (!node.is_leaf() && !split.is_cut())
    for (int bin = 0; bin < kUnnamed; ++bin)
      if (split.left[bin]) named.push_back(bin);
  return {split.column, node.label, split.low, split.high, split.left[kMissing], named};
}

std::vector<std::vector<Step>> grow_steps(Cells cells, Flags is_text, Places places, Wholes labels,
                                          Wholes weights, int label_count, int unit, bool for_risk,
                                          std::vector<int> directions, int positive,
                                          std::vector<int> first_columns, double set_charge,
                                          int max_depth, int max_splits, int rivals,
                                          std::int64_t work, nb::callable stopped) {
  ByteTable table = table_of(cells, is_text, places, labels, weights, label_count, unit);
  require(int(directions.size()) == table.columns && 0 <= positive && positive < label_count,
          "need a direction for each column, and a label for them");
  table.for_risk = for_risk;
  table.directions = std::move(directions), table.positive = positive;
  table.first_columns = std::move(first_columns), table.set_charge = set_charge;
  WorkBudget budget = budget_of(work, std::move(stopped));
  nb::gil_scoped_release released;
  std::vector<std::vector<Step>> trees;
  for (const GrownTree& tree : grow_trees(table, {max_depth, max_splits}, rivals, budget)) {
    std::vector<Step>& steps = trees.emplace_back();
    for (const GrownNode& node : tree) steps.push_back(step_of(node));
  }
  return trees;
}

auto votes(Cells cells, Flags is_text, Places places, Wholes labels, Wholes weights,
           int label_count, int unit, int trees) {
  const ByteTable table = table_of(cells, is_text, places, labels, weights, label_count, unit);
  std::vector<float> found;
  {
    nb::gil_scoped_release released;
    found = forest_votes(table, trees);
  }
  return to_numpy(found, {table.rows, std::size_t(label_count)});
}

nb::tuple bin_numbers(Array<double> numbers, Wholes labels) {
  require(numbers.size() < kNewRank, "too many rows");
  require(labels.size() == numbers.size(), "the arrays' shapes do not match");
  const NumberBins bins = [&] {
    nb::gil_scoped_release released;
    return NumberBins(numbers.data(), labels.data(), numbers.size());
  }();
  const std::size_t count = bins.tops.size();
  return nb::make_tuple(to_numpy(bins.cells, {numbers.size()}), to_numpy(bins.places, {kBins}),
                        to_numpy(bins.bottoms, {count}), to_numpy(bins.tops, {count}), bins.whole);
}

}  // namespace

NB_MODULE(_grow, module) {
  module.def("bin_numbers", &bin_numbers, "numbers"_a, "labels"_a);
  module.def("grow", &grow_steps, "cells"_a, "is_text"_a, "places"_a, "labels"_a, "weights"_a,
             "label_count"_a, "unit"_a, "for_risk"_a, "directions"_a, "positive"_a,
             "first_columns"_a, "set_charge"_a, "max_depth"_a, "max_splits"_a, "rivals"_a, "work"_a,
             "stopped"_a);
  module.def("votes", &votes, "cells"_a, "is_text"_a, "places"_a, "labels"_a, "weights"_a,
             "label_count"_a, "unit"_a, "trees"_a);
}
