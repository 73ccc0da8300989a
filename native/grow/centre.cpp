#include "grow/centre.hpp"

#include <numeric>

namespace certlearn::grow {
namespace {

// A row's loss in a leaf mixes the surprise of its label with whether it is answered wrongly.
constexpr double kBySurprise = 0.3, kByError = 0.7;

class Centring {
 public:
  Centring(const ByteTable& table, const LeafCode& code, GrownTree& tree)
      : table_(table), code_(code), tree_(tree), losses_(tree.size() * table.label_count) {}

  // Labels the leaves below `at`, and notes what a row of each label loses in each.
  void fit_leaves(int at, const Rows& rows) {
    GrownNode& node = tree_[at];
    if (!node.is_leaf()) {
      Rows left, right;
      divide(table_, node.split, rows, left, right);
      fit_leaves(at + 1, left);
      fit_leaves(node.right, right);
      return;
    }
    const LabelWeights counts = count_labels(table_, rows);
    const int total = total_of(counts);
    const int commonest = argmax(counts.data(), table_.label_count);
    if (counts[commonest] > counts[node.label]) node.label = commonest;
    for (int label = 0; label < table_.label_count; ++label) {
      const double surprise = code_.surprise(counts[label], total);
      const double error = label == node.label ? 0 : kByError;
      losses_[at * table_.label_count + label] =
          table_.for_risk ? surprise : kBySurprise * surprise + error;
    }
  }

  void move_cuts(int at, const Rows& rows) {
    GrownNode& node = tree_[at];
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
      const BinSplit& split = tree_[at].split;
      at = split.left[table_.column(split.column)[row]] ? at + 1 : tree_[at].right;
    }
    return losses_[at * table_.label_count + table_.labels[row]];
  }

  void move_cut(int at, const Rows& rows) {
    BinSplit& split = tree_[at].split;
    const std::uint8_t* cells = table_.column(split.column);
    double extra_on_left[kBins] = {};
    bool filled[kBins] = {};
    for (const std::uint32_t row : rows) {
      const double extra = loss(at + 1, row) - loss(tree_[at].right, row);
      extra_on_left[cells[row]] += extra * table_.weights[row] / table_.unit;
      filled[cells[row]] = true;
    }
    const double* places = table_.places_of(split.column);
    std::vector<Gap> gaps;
    double cost = 0;
    for (int bin = 0, last = -1; bin < kMissing; ++bin) {
      if (!filled[bin]) continue;
      if (last >= 0) gaps.push_back({places[last], places[bin], cost});
      cost += extra_on_left[bin];
      last = bin;
    }
    if (!gaps.empty()) place_cut(table_, estimate_cut(gaps), split);
  }

  const ByteTable& table_;
  const LeafCode& code_;
  GrownTree& tree_;
  std::vector<double> losses_;  // nodes x labels
};

}  // namespace

void centre_cuts(const ByteTable& table, const LeafCode& code, GrownTree& tree) {
  Rows rows(table.rows);
  std::iota(rows.begin(), rows.end(), 0);
  Centring centring(table, code, tree);
  centring.fit_leaves(0, rows);
  centring.move_cuts(0, rows);
  centring.fit_leaves(0, rows);
}

}  // namespace certlearn::grow
