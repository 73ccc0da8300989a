#include "centre.hpp"

#include <algorithm>
#include <numeric>

namespace certlearn::grow {
namespace {

// A row's loss in a leaf mixes the surprise of its label with whether it is answered wrongly.
constexpr double kBySurprise = 0.3, kByError = 0.7;

class Centring {
 public:
  Centring(const Table& table, const LeafCode& code, Tree& tree)
      : table_(table), code_(code), tree_(tree), losses_(tree.size() * table.label_count) {}

  // Labels the leaves below `at`, and notes what a row of each label loses in each.
  void fit_leaves(int at, const Rows& rows) {
    Node& node = tree_[at];
    if (!node.is_leaf()) {
      Rows left, right;
      divide(table_, node.split, rows, left, right);
      fit_leaves(at + 1, left);
      fit_leaves(node.right, right);
      return;
    }
    const Counts counts = count_labels(table_, rows);
    const int total = std::accumulate(counts.begin(), counts.end(), 0);
    const auto commonest = std::max_element(counts.begin(), counts.end());
    if (*commonest > counts[node.label]) node.label = int(commonest - counts.begin());
    for (int label = 0; label < table_.label_count; ++label)
      losses_[at * table_.label_count + label] =
          kBySurprise * code_.surprise(counts[label], total) + (label == node.label ? 0 : kByError);
  }

  void move_cuts(int at, const Rows& rows) {
    Node& node = tree_[at];
    if (node.is_leaf()) return;
    if (node.split.is_cut()) move_cut(at, rows);
    Rows left, right;
    divide(table_, node.split, rows, left, right);
    move_cuts(at + 1, left);
    move_cuts(node.right, right);
  }

 private:
  double loss(int at, std::uint32_t row) const {
    while (!tree_[at].is_leaf()) {
      const Split& split = tree_[at].split;
      at = split.left[table_.column(split.column)[row]] ? at + 1 : tree_[at].right;
    }
    return losses_[at * table_.label_count + table_.labels[row]];
  }

  void move_cut(int at, const Rows& rows) {
    Split& split = tree_[at].split;
    const std::uint8_t* cells = table_.column(split.column);
    double extra_on_left[kBins] = {};
    bool held[kBins] = {};
    for (const std::uint32_t row : rows) {
      const double extra = loss(at + 1, row) - loss(tree_[at].right, row);
      extra_on_left[cells[row]] += extra * table_.weights[row] / table_.unit;
      held[cells[row]] = true;
    }
    const double* places = table_.places_of(split.column);
    std::vector<Gap> gaps;
    double cost = 0;
    for (int bin = 0, last = -1; bin < kMissing; ++bin) {
      if (!held[bin]) continue;
      if (last >= 0) gaps.push_back({places[last], places[bin], cost});
      cost += extra_on_left[bin];
      last = bin;
    }
    if (!gaps.empty()) place_cut(table_, estimate_cut(gaps), split);
  }

  const Table& table_;
  const LeafCode& code_;
  Tree& tree_;
  std::vector<double> losses_;  // nodes x labels
};

}  // namespace

void centre_cuts(const Table& table, const LeafCode& code, Tree& tree) {
  Rows rows(table.rows);
  std::iota(rows.begin(), rows.end(), 0);
  Centring centring(table, code, tree);
  centring.fit_leaves(0, rows);
  centring.move_cuts(0, rows);
  centring.fit_leaves(0, rows);
}

}  // namespace certlearn::grow
