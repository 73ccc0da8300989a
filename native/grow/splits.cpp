#include "grow/splits.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace certlearn::grow {
namespace {

constexpr std::size_t kLongestSet = 32;    // A longer list of categories is not readable.
constexpr std::size_t kLabelsForSets = 4;  // Categories are ordered by each of the commonest.
constexpr double kShrinkRows = 4;          // Average rows added to each category, to order them.
constexpr double kSetPrice = 0.7;          // Below 1, since many sets divide the rows alike.
constexpr double kNatsACategory = 0.7;     // For each further name that a reader must take in.
constexpr double kMissingAlonePrice = 1;

}  // namespace

std::vector<Candidate> Splitter::candidates(const Rows& rows, const LabelWeights& counts,
                                            int depth) {
  std::vector<int> commonest, renumbered(counts.size());
  for (int label = 0; label < table_.label_count; ++label)
    if (counts[label]) commonest.push_back(label);
  std::stable_sort(commonest.begin(), commonest.end(),
                   [&](int a, int b) { return counts[a] > counts[b]; });
  totals_.clear();
  for (const int label : commonest) {
    renumbered[label] = int(totals_.size());
    totals_.push_back(counts[label]);
  }
  total_ = total_of(totals_);
  positive_ = counts[table_.positive] ? renumbered[table_.positive] : -1;
  histogram_.assign(kBins * totals_.size(), 0);
  labels_.clear();
  weights_.clear();
  for (const std::uint32_t row : rows) {
    labels_.push_back(renumbered[table_.labels[row]]);
    weights_.push_back(table_.weights[row]);
  }

  std::vector<Candidate> found;
  const std::size_t labels = totals_.size();
  for (int column = 0; column < table_.columns; ++column) {
    if (depth < int(table_.first_columns.size()) && column != table_.first_columns[depth]) continue;
    fill_histogram(column, rows);
    Candidate best{{column, {}}, kInfinity, 0};
    if (filled_.size() > 1 && table_.is_text[column]) {
      const int orders = labels == 2 ? 1 : int(std::min(labels, kLabelsForSets));
      for (int label = 0; label < orders; ++label) try_sets(label, best);
    } else if (filled_.size() > 1) {
      try_cuts(false, best);
      if (filled_.back() == kMissing) {
        try_cuts(true, best);
        try_missing_alone(best);
      }
    }
    if (best.cost < kInfinity) found.push_back(best);
    for (const int bin : filled_) std::fill_n(&histogram_[bin * labels], labels, 0);
    budget_.spend(500 + 2 * rows.size() + filled_.size() * (20 + 4 * labels));
  }
  std::stable_sort(found.begin(), found.end(),
                   [](const Candidate& a, const Candidate& b) { return a.cost < b.cost; });
  return found;
}

void Splitter::fill_histogram(int column, const Rows& rows) {
  const std::uint8_t* cells = table_.column(column);
  const std::size_t labels = totals_.size();
  std::uint8_t seen[kBins] = {};
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const int bin = cells[rows[i]];
    histogram_[bin * labels + labels_[i]] += weights_[i];
    seen[bin] = 1;
  }
  int filled[kBins + 1], count = 0;
  for (int bin = 0; bin < kBins; ++bin) {
    filled[count] = bin;
    count += seen[bin];
  }
  filled_.assign(filled, filled + count);
}

void Splitter::add_bin(int bin) {
  const std::size_t labels = totals_.size();
  for (std::size_t label = 0; label < labels; ++label)
    left_[label] += histogram_[bin * labels + label];
}

double Splitter::cost_of_sides() const {
  double cost = 0;
  int weight = 0;
  for (std::size_t label = 0; label < totals_.size(); ++label) {
    cost -= code_.of_label(left_[label]) + code_.of_label(totals_[label] - left_[label]);
    weight += left_[label];
  }
  return cost + code_.of_total(weight) + code_.of_total(total_ - weight);
}

// Whether the positive label is commoner on the side where it should be rarer.
bool Splitter::is_against(int direction) const {
  if (!direction || positive_ < 0) return false;
  const double expected = double(totals_[positive_]) * total_of(left_) / total_;
  return direction * (left_[positive_] - expected) > 0;
}

void Splitter::try_cuts(bool missing_left, Candidate& best) {
  const double* places = table_.places_of(best.split.column);
  left_.assign(totals_.size(), 0);
  if (missing_left) add_bin(kMissing);
  const int direction = table_.directions.empty() ? 0 : table_.directions[best.split.column];
  gaps_.clear();
  for (std::size_t i = 0; i + 1 < filled_.size() && filled_[i + 1] != kMissing; ++i) {
    add_bin(filled_[i]);
    if (is_against(direction)) continue;
    gaps_.push_back({places[filled_[i]], places[filled_[i + 1]], cost_of_sides()});
  }
  if (gaps_.empty()) return;
  const CutEstimate estimate = estimate_cut(gaps_);
  if (estimate.cost >= best.cost) return;
  best.cost = estimate.cost;
  best.price = estimate.cost - estimate.least;
  best.split.left[kMissing] = missing_left;
  place_cut(table_, estimate, best.split);
}

void Splitter::try_missing_alone(Candidate& best) {
  left_.assign(totals_.size(), 0);
  add_bin(kMissing);
  const BinSplit split{best.split.column, BinSet().set(kMissing)};
  const double cost = cost_of_sides() + kMissingAlonePrice;
  if (cost < best.cost) best = {split, cost, kMissingAlonePrice};
}

// The left side is the one that the condition names. Its categories come from either end of the
// order by their rate of `label`, shrunk so that a rare category is not named on thin evidence.
void Splitter::try_sets(int label, Candidate& best) {
  const std::size_t labels = totals_.size();
  const double mean = double(totals_[label]) / total_;
  std::vector<std::pair<double, int>> order;
  for (const int bin : filled_) {
    if (bin == kUnnamed) continue;
    const int* counts = &histogram_[bin * labels];
    const int weight = std::accumulate(counts, counts + labels, 0);
    const double excess = counts[label] - mean * weight;
    order.emplace_back(excess / (weight + kShrinkRows * table_.unit), bin);
  }
  std::sort(order.begin(), order.end());
  const std::size_t longest = std::min(kLongestSet, filled_.size() - 1);
  for (int end = 0; end < 2; ++end) {
    left_.assign(labels, 0);
    BinSet named;
    double price = 0;  // By the logarithm of the number of sets of this size.
    for (std::size_t size = 1; size <= longest; ++size) {
      add_bin(order[size - 1].second);
      named.set(order[size - 1].second);
      const double choice = kSetPrice * std::log(double(filled_.size() - size + 1) / size);
      price += size == 1 ? choice : table_.set_charge * (choice + kNatsACategory);
      // Of a set and its complement, name the lighter, so that a new category joins the heavier;
      // unless its list is much longer.
      const double share = double(total_of(left_)) / total_;
      const double cost = cost_of_sides() + price + 0.01 * share + 0.002 * size;
      if (cost < best.cost) best = {{best.split.column, named}, cost, price};
    }
    std::reverse(order.begin(), order.end());
  }
}

}  // namespace certlearn::grow
