// scan.hpp: the best literal on a column, by histograms, for any measure of gain.
#pragma once
#include <algorithm>
#include <cmath>
#include <vector>

#include "common/budget.hpp"
#include "sparse/table.hpp"

namespace certlearn::sparse {

// What one row adds to a histogram entry: `base` to slot 0, and `amount` to `slot`.
struct RowValues {
  int row, slot;
  double base, amount;
};

struct ScoredLiteral {
  Literal literal;
  double gain = -kInfinity;  // Less the penalty.
  double penalty = 0;
  int left = 0, right = 0;  // For a cut: the filled entries on either side of it.

  bool found() const { return literal.column >= 0; }
};

// A Measure gives: width(), the slots of an entry; gain(inside, total) of taking the rows summed
// in `inside`; orders() and key(entry, order), the ways worth sorting categories;
// lean(inside, total), above 0 if the rows call for a higher answer than the rest; and kSymmetric,
// whether a set of rows and its complement gain alike.
template <class Measure>
class Scanner {
 public:
  // A literal picked from among N alike pays `per_nat` * ln N, as luck alone would gain that much.
  Scanner(const TrainingTable& table, const std::vector<RowValues>& items, Measure measure,
          double per_nat, WorkBudget& budget)
      : table_(table),
        items_(items),
        measure_(measure),
        width_(measure.width()),
        per_nat_(per_nat),
        budget_(budget),
        total_(width_),
        below_(width_),
        side_(width_) {
    for (const RowValues& item : items) add(total_.data(), item);
  }

  // The best literal of each column that has one, best first, with cuts only between bins.
  std::vector<ScoredLiteral> by_column() {
    std::vector<ScoredLiteral> all;
    for (int index = 0; index < static_cast<int>(table_.columns.size()); ++index)
      if (ScoredLiteral best = coarse(index); best.found()) all.push_back(std::move(best));
    std::stable_sort(all.begin(), all.end(), [](auto& a, auto& b) { return a.gain > b.gain; });
    return all;
  }

  ScoredLiteral coarse(int index) {
    const Column& column = table_.columns[index];
    clear(column.bins());
    for (const RowValues& item : items_) count(column.bin[item.row], item);
    ScoredLiteral best;
    if (column.text) {
      scan_sets(index, best);
    } else {
      scan_cuts(index, best);
      if (best.found()) best.literal.cut = column.first_rank[best.right] - 1;
    }
    if (filled_.back() && std::count(filled_.begin(), filled_.end(), 1) > 1) {
      std::fill(below_.begin(), below_.end(), 0.0);
      if (improves(best, index, 0.0, true)) best.literal.cut = -1, best.literal.members.clear();
    }
    return best;
  }

  // Moves a coarse cut to the best place within the two bins beside it.
  ScoredLiteral refined(const ScoredLiteral& rough) {
    if (rough.literal.cut < 0) return rough;
    const Column& column = table_.columns[rough.literal.column];
    const int first = column.first_rank[rough.left], missing = column.levels();
    const int end = rough.right + 1 < column.bins() ? column.first_rank[rough.right + 1] : missing;
    clear(end - first);
    for (const RowValues& item : items_) {
      const int rank = column.rank[item.row];
      if (rank < first)
        add(below_.data(), item);
      else if (rank < end)
        count(rank - first, item);
      else if (rank == missing)
        count(end - first, item);
    }
    ScoredLiteral best;
    scan_cuts(rough.literal.column, best);
    if (!best.found()) return rough;
    best.literal.cut = roundest_cut(column, first + best.left, first + best.right);
    return best;
  }

 private:
  static constexpr int kLargestSet = 25;  // Half of 50. A longer list is not readable.
  // Beyond the choice of a set, for each further name that a reader must take in.
  static constexpr double kNatsACategory = 1;

  static void add(double* sums, const RowValues& item) {
    sums[0] += item.base;
    sums[item.slot] += item.amount;
  }
  double* entry(int index) { return &sums_[static_cast<std::size_t>(index) * width_]; }
  void count(int index, const RowValues& item) { add(entry(index), item), filled_[index] = 1; }
  void take(int index) {
    for (int slot = 0; slot < width_; ++slot) below_[slot] += entry(index)[slot];
  }

  // Empties `size` entries, and one more for missing values.
  void clear(int size) {
    size_ = size;
    sums_.assign(static_cast<std::size_t>(size + 1) * width_, 0.0);
    filled_.assign(size + 1, 0);
    std::fill(below_.begin(), below_.end(), 0.0);
    budget_.spend(5 * items_.size() + size * (12 + 6 * width_) + 300);
  }

  // Tries the rows in `below_` and the other present rows, each with and without missing ones.
  bool improves(ScoredLiteral& best, int index, double penalty, bool only_missing = false) {
    const double* absent = entry(size_);
    bool improved = false;
    for (int negated = 0; negated < (Measure::kSymmetric ? 1 : 2); ++negated) {
      for (int missing = 0; missing <= filled_[size_]; ++missing) {
        if (only_missing && missing == negated) continue;  // That is every row, or none.
        for (int slot = 0; slot < width_; ++slot) {
          const double present =
              negated ? total_[slot] - absent[slot] - below_[slot] : below_[slot];
          side_[slot] = missing ? present + absent[slot] : present;
        }
        const double gain = measure_.gain(side_.data(), total_.data()) - penalty;
        if (!(gain > best.gain)) continue;
        const int direction = direction_of(table_.columns[index], !only_missing, negated);
        if (direction && direction * measure_.lean(side_.data(), total_.data()) < 0) continue;
        best.gain = gain, best.penalty = penalty, improved = true;
        best.literal.column = index, best.literal.negated = negated, best.literal.missing = missing;
      }
    }
    return improved;
  }

  void scan_cuts(int index, ScoredLiteral& best) {
    const double penalty = per_nat_ * std::log(std::max(1, table_.columns[index].bins() - 1));
    for (int right = 0, left = -1; right < size_; ++right) {
      if (!filled_[right]) continue;
      if (left >= 0 && improves(best, index, penalty)) best.left = left, best.right = right;
      take(left = right);
    }
  }

  // Lists the first or the last few categories of each order.
  void scan_sets(int index, ScoredLiteral& best) {
    const std::vector<int>& rank_of = table_.columns[index].first_rank;
    std::vector<std::pair<double, int>> order;
    for (int bin = 0; bin < size_; ++bin)
      if (filled_[bin] && rank_of[bin] >= 0) order.emplace_back(0.0, bin);
    const int held = static_cast<int>(std::count(filled_.begin(), filled_.end() - 1, 1));
    const int largest = std::min({kLargestSet, held / 2, static_cast<int>(order.size())});
    for (int way = 0; way < measure_.orders(); ++way) {
      for (auto& [key, bin] : order) key = measure_.key(entry(bin), total_.data(), way);
      std::sort(order.begin(), order.end());
      budget_.spend(40 * order.size());
      for (int end = 0; end < 2; ++end, std::reverse(order.begin(), order.end())) {
        std::fill(below_.begin(), below_.end(), 0.0);
        double sets = 1;
        for (int size = 1; size <= largest; ++size) {
          take(order[size - 1].second);
          sets *= (held - size + 1.0) / size;
          const double further = std::log(sets / held) + kNatsACategory * (size - 1);
          const double nats = std::log(held) + table_.inflation * further;
          if (!improves(best, index, per_nat_ * nats)) continue;
          std::vector<int>& members = best.literal.members;
          members.resize(size);
          for (int place = 0; place < size; ++place) members[place] = rank_of[order[place].second];
          std::sort(members.begin(), members.end());
        }
      }
    }
  }

  const TrainingTable& table_;
  const std::vector<RowValues>& items_;
  Measure measure_;
  int width_, size_ = 0;
  double per_nat_;
  WorkBudget& budget_;
  Vector total_, below_, side_, sums_;
  RowFlags filled_;
};

}  // namespace certlearn::sparse
