#include "sparse/exact/card.hpp"

#include <array>

namespace certlearn::sparse {
namespace {

using CellWeights = std::array<std::array<double, 2>, 1 << kLargestExactCard>;  // [cell][class]

class CardSearch {
 public:
  CardSearch(const LiteralPool& pool, const ExactCardOptions& options, double best,
             WorkBudget& budget)
      : pool_(pool), options_(options), best_(best), budget_(budget) {
    for (int row = 0; row < pool.rows; ++row) forced_ += least_errors(pool.weights_of(row), 2);
    for (const Chain& chain : pool.chains) {
      std::vector<int>& order = by_reach_.emplace_back(pool.rows);
      std::iota(order.begin(), order.end(), 0);
      std::sort(order.begin(), order.end(),
                [&](int a, int b) { return chain.reach[a] > chain.reach[b]; });
      budget.spend(60 * pool.rows);
    }
  }

  ExactCard run() {
    add_literal(std::vector<int>(pool_.rows), 0.0);
    return result_;
  }

 private:
  // Literals come in a fixed order: by chain, and within one from tight to loose. Loosening a
  // literal moves rows to the cell in which it holds, so all its levels take one pass.
  void add_literal(const std::vector<int>& before, double cost) {
    const int place = static_cast<int>(picks_.size()), later = options_.size - place - 1;
    const double to_come = later * pool_.cheapest + options_.prices[0];
    const Pick last = place ? picks_.back() : Pick{-1, 0};
    CellWeights start{};
    for (int row = 0; row < pool_.rows; ++row) move(start, row, before[row], 1);
    for (int index = std::max(last.first, 0); index < static_cast<int>(pool_.chains.size());
         ++index) {
      // Even the cheapest literals, with only the unavoidable errors, would cost too much.
      if (cost + pool_.cheapest + to_come + forced_ >= best_) return;
      if (budget_.exhausted()) return void(result_.finished = false);
      const Chain& chain = pool_.chains[index];
      std::vector<int> cell = later ? before : std::vector<int>();
      CellWeights counts = start;
      auto row = by_reach_[index].begin();
      for (int level = chain.top(); level > 0 && result_.finished; --level) {
        for (; row != by_reach_[index].end() && chain.reach[*row] >= level; ++row) {
          move(counts, *row, before[*row], -1), move(counts, *row, before[*row] | 1 << place, 1);
          if (later) cell[*row] |= 1 << place;
        }
        const double priced = cost + chain.price[level];
        if ((index == last.first && level >= last.second) || priced + to_come + forced_ >= best_)
          continue;
        picks_.emplace_back(index, level);
        later ? add_literal(cell, priced) : try_tables(counts, priced);
        picks_.pop_back();
      }
      budget_.spend(8 * pool_.rows + chain.top() * (8 + (2 << options_.size)) + 50);
    }
  }

  void move(CellWeights& counts, int row, int cell, double sign) const {
    for (int k = 0; k < 2; ++k) counts[cell][k] += sign * pool_.weights_of(row)[k];
  }

  void try_tables(const CellWeights& counts, double cost) {
    const int cells = 1 << options_.size;
    double least = cost;  // No table beats giving each cell its commoner class.
    for (int cell = 0; cell < cells; ++cell) least += std::min(counts[cell][0], counts[cell][1]);
    for (std::size_t at = 0; at < options_.tables.size() && least + options_.prices[at] < best_;
         ++at) {
      double total = cost + options_.prices[at];
      for (int cell = 0; cell < cells; ++cell)
        total += counts[cell][~options_.tables[at] >> cell & 1];
      if (total < best_) best_ = total, result_.card = {picks_, static_cast<int>(at)};
      budget_.spend(2 * cells);
    }
  }

  const LiteralPool& pool_;
  const ExactCardOptions& options_;
  double best_, forced_ = 0;
  WorkBudget& budget_;
  std::vector<std::vector<int>> by_reach_;  // For each chain, the rows by falling reach.
  std::vector<Pick> picks_;
  ExactCard result_;
};

}  // namespace

ExactCard exact_card(const LiteralPool& pool, const ExactCardOptions& options, double best,
                     WorkBudget& budget) {
  return CardSearch(pool, options, best, budget).run();
}

}  // namespace certlearn::sparse
