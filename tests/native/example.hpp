// example.hpp: seeded tables for the tree search.
#pragma once
#include <cmath>
#include <random>

#include "tree/search.hpp"

namespace certlearn::tree {

constexpr Index kMostClasses = 7;

struct Shape {
  Index rows, columns, levels;
  int depth;
  bool mixed;           // With categories and cut costs, now and then.
  bool yes_no = false;  // Numbers are cut up into yes/no columns, of which some repeat.
};

// A seeded table and request. Labels mostly follow the first two columns.
struct Example {
  Example(unsigned seed, Shape shape) : random(seed), table(shape.rows), labels(shape.rows) {
    for (Index column = 0; column < shape.columns; ++column) add_column(shape, column < 2);
    request.classes = 2 + below(2) * below(shape.yes_no ? kMostClasses - 1 : 3);
    if (shape.yes_no) plant_tree(shape.depth + int(below(2)));
    const Index noise = below(2) ? 40 : 3;
    const Cost heaviest = std::array<Cost, 5>{0, 0, 2, 1 << 14, Cost{1} << 34}[below(5)];
    for (std::int32_t& label : labels) {
      label = std::int32_t((below(noise) ? Index(label) : below(12)) % request.classes);
      weights.push_back(heaviest * below(3));
    }
    std::vector<std::vector<Cost>> cut_costs;
    if (shape.mixed && below(3) == 0)
      for (const Axis& axis : table.axes()) {
        cut_costs.emplace_back(axis.thresholds());
        for (Cost& cut_cost : cut_costs.back())
          cut_cost = (below(4) + 3 * axis.missing_passes) * (heaviest + 1);
      }
    request.labels = labels.data();
    request.weights = heaviest ? weights.data() : nullptr;
    request.depth = shape.depth;
    request.prices = Prices(3, below(3) ? 0 : (1 + below(5)) * (heaviest + 1), cut_costs);
  }

  Index below(Index limit) { return Index(random() % limit); }

  void add_column(Shape shape, bool decides) {
    const bool has_missing = below(4) == 0;
    std::vector<std::int32_t> codes;
    std::vector<double> numbers;
    for (std::int32_t& label : labels) {
      const Index code = below(shape.levels);
      const bool missing = has_missing && below(30 + shape.rows / 8) < 6;
      codes.push_back(missing ? -1 : std::int32_t(code));
      numbers.push_back(missing ? std::nan("") : std::pow(1.1, code));
      if (decides) label = (label + 1) * (3 * code > shape.levels);
    }
    if (shape.mixed && !decides && below(2))
      table.add_categories(codes.data(), shape.levels);
    else if (shape.yes_no && below(3))
      add_yes_no_columns(codes, shape.levels);
    else
      table.add_numbers(numbers.data(), 1, 1, 0);
  }

  void add_yes_no_columns(const std::vector<std::int32_t>& codes, Index levels) {
    const bool one_hot = below(3) == 0;
    for (std::int32_t level = 1; level < std::int32_t(levels); level += below(6) > 0) {
      const bool flipped = below(2);
      std::vector<double> column;
      for (const std::int32_t code : codes)
        column.push_back((one_hot ? code == level : code < level) != flipped);
      table.add_numbers(column.data(), 1, 1, 0);
    }
  }

  // Labels each row by its leaf in a random tree, so that many trees are nearly the best.
  void plant_tree(int depth) {
    std::vector<Cut> cuts(std::size_t{1} << depth);
    for (Cut& cut : cuts) {
      if (table.axes().empty()) return;
      cut.axis = below(Index(table.axes().size()));
      cut.threshold = below(table.axes()[cut.axis].thresholds());
    }
    std::vector<std::int32_t> leaves(2 * cuts.size());
    for (std::int32_t& leaf : leaves) leaf = std::int32_t(below(request.classes));
    for (Index row = 0; row < table.rows(); ++row) {
      std::size_t node = 1;
      while (node < cuts.size())
        node = 2 * node + table.axes()[cuts[node].axis].passes(row, cuts[node].threshold);
      labels[row] = leaves[node];
    }
  }

  std::mt19937 random;
  RankedTable table;
  std::vector<std::int32_t> labels;
  std::vector<Cost> weights;
  Request request;
};

}  // namespace certlearn::tree
