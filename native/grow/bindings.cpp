// bindings.cpp: certlearn._grow. Checks the arrays, releases the GIL and calls the kernels.
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <stdexcept>
#include <tuple>

#include "forest.hpp"
#include "grow.hpp"

namespace nb = nanobind;
using namespace certlearn::grow;

namespace {

template <typename Value, int Dimensions>
using Array = nb::ndarray<const Value, nb::ndim<Dimensions>, nb::c_contig, nb::device::cpu>;
using Cells = Array<std::uint8_t, 2>;
using Flags = Array<bool, 1>;
using Places = Array<double, 2>;
using Wholes = Array<std::int32_t, 1>;

// column (-1 in a leaf), label, low, high, whether missing values go left, the bins named.
using Step = std::tuple<int, int, double, double, bool, std::vector<int>>;

constexpr std::int64_t kHeaviest = 1 << 24;  // The leaf code has an entry for each total weight.

void require(bool holds, const char* fault) {
  if (!holds) throw std::invalid_argument(fault);
}

Table table_of(const Cells& cells, const Flags& is_text, const Places& places, const Wholes& labels,
               const Wholes& weights, int label_count, int unit) {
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

Step step_of(const Node& node) {
  const Split& split = node.split;
  std::vector<int> named;
  if (!node.is_leaf() && !split.is_cut())
    for (int bin = 0; bin < kUnnamed; ++bin)
      if (split.left[bin]) named.push_back(bin);
  return {split.column, node.label, split.low, split.high, split.left[kMissing], named};
}

std::vector<std::vector<Step>> grow(Cells cells, Flags is_text, Places places, Wholes labels,
                                    Wholes weights, int label_count, int unit, int max_depth,
                                    int max_splits, int rivals, std::int64_t work,
                                    nb::callable stopped) {
  const Table table = table_of(cells, is_text, places, labels, weights, label_count, unit);
  const Limits limits{max_depth, max_splits, work, [&stopped] {
                        nb::gil_scoped_acquire held;
                        return nb::cast<bool>(stopped());
                      }};
  nb::gil_scoped_release released;
  std::vector<std::vector<Step>> trees;
  for (const Tree& tree : grow_trees(table, limits, rivals)) {
    std::vector<Step>& steps = trees.emplace_back();
    for (const Node& node : tree) steps.push_back(step_of(node));
  }
  return trees;
}

auto votes(Cells cells, Flags is_text, Places places, Wholes labels, Wholes weights,
           int label_count, int unit, int trees) {
  const Table table = table_of(cells, is_text, places, labels, weights, label_count, unit);
  std::vector<float> found;
  {
    nb::gil_scoped_release released;
    found = forest_votes(table, trees);
  }
  using Votes = nb::ndarray<float, nb::numpy, nb::ndim<2>>;
  return Votes(found.data(), {table.rows, std::size_t(label_count)}).cast();  // It copies.
}

}  // namespace

NB_MODULE(_grow, module) {
  module.def("grow", &grow, nb::arg("cells"), nb::arg("is_text"), nb::arg("places"),
             nb::arg("labels"), nb::arg("weights"), nb::arg("label_count"), nb::arg("unit"),
             nb::arg("max_depth"), nb::arg("max_splits"), nb::arg("rivals"), nb::arg("work"),
             nb::arg("stopped"));
  module.def("votes", &votes, nb::arg("cells"), nb::arg("is_text"), nb::arg("places"),
             nb::arg("labels"), nb::arg("weights"), nb::arg("label_count"), nb::arg("unit"),
             nb::arg("trees"));
}
