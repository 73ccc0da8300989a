#include "sparse/exact/list.hpp"

#include <cmath>
#include <map>

namespace certlearn::sparse {
namespace {

constexpr std::size_t kMemoBytes = 64 << 20;

using RowNumbers = std::vector<int>;

class ListSearch {
 public:
  ListSearch(const LiteralPool& pool, const ExactListOptions& options, double best,
             WorkBudget& budget)
      : pool_(pool), options_(options), best_(best), budget_(budget) {}

  ExactList run() {
    RowNumbers all(pool_.rows);
    std::iota(all.begin(), all.end(), 0);
    open_rule(all, 0, 0.0);
    return result_;
  }

 private:
  // The rows that no finished rule has taken.
  struct Rest {
    const RowNumbers& rows;
    std::vector<double> weights;  // By class.
    double forced;                // Errors that no list avoids on them.
  };

  double joining(std::size_t length) const {
    return options_.per_literal - options_.per_bit * std::log2(length + 1);
  }

  // What follows depends only on the rows left, so of two prefixes that leave the same rows, one
  // that is no cheaper and no shorter can be dropped.
  bool seen_better(const RowNumbers& rows, int used, double cost) {
    std::vector<bool> key(pool_.rows);
    for (int row : rows) key[row] = true;
    budget_.spend(20 * pool_.rows + 500);
    const auto known = memo_.find(key);
    if (known != memo_.end())
      for (const auto& [other_used, other_cost] : known->second)
        if (other_used <= used && other_cost <= cost) return true;
    if (memo_bytes_ < kMemoBytes)
      memo_[key].emplace_back(used, cost), memo_bytes_ += 200 + pool_.rows / 8;
    return false;
  }

  void open_rule(const RowNumbers& rows, int used, double cost) {
    // Remembering pays only where two literals can still follow.
    if (used + 2 <= options_.size && seen_better(rows, used, cost)) return;
    Rest rest{rows, std::vector<double>(pool_.classes), 0.0};
    for (int row : rows) {
      for (int k = 0; k < pool_.classes; ++k) rest.weights[k] += pool_.weights_of(row)[k];
      rest.forced += least_errors(pool_.weights_of(row), pool_.classes);
    }
    path_.first.emplace_back();
    add_literal(rest, rows, 0, used, cost + options_.per_rule);
    path_.first.pop_back();
  }

  // Narrows the open rule, which holds on `inside`. Its literals come in order of their chains,
  // one from each: of two nested literals the looser does nothing.
  void add_literal(const Rest& rest, RowNumbers inside, int first_chain, int used, double cost) {
    cost += joining(path_.first.back().first.size());
    std::vector<double> taken(pool_.classes);
    for (int index = first_chain; index < static_cast<int>(pool_.chains.size()); ++index) {
      // Even the cheapest literal, with only the unavoidable errors, would cost too much.
      if (cost + pool_.cheapest + rest.forced >= best_) return;
      if (budget_.exhausted()) return void(result_.finished = false);
      const Chain& chain = pool_.chains[index];
      std::sort(inside.begin(), inside.end(),
                [&](int a, int b) { return chain.reach[a] > chain.reach[b]; });
      budget_.spend(inside.size() * (50 + 6 * pool_.classes) + chain.top() + 50);
      std::fill(taken.begin(), taken.end(), 0.0);
      double forced = 0;
      // A literal that keeps all of `inside` or none of it is useless.
      for (std::size_t kept = 1; kept < inside.size(); ++kept) {
        const double* weights = pool_.weights_of(inside[kept - 1]);
        for (int k = 0; k < pool_.classes; ++k) taken[k] += weights[k];
        forced += least_errors(weights, pool_.classes);
        const int tightest = chain.reach[inside[kept - 1]], loosest = chain.reach[inside[kept]] + 1;
        if (tightest < loosest) continue;
        // These levels keep the same rows, so only the cheapest counts.
        const double* price = std::min_element(&chain.price[loosest], &chain.price[tightest] + 1);
        if (cost + *price + rest.forced >= best_) continue;
        path_.first.back().first.emplace_back(index, static_cast<int>(price - chain.price.data()));
        go_on(rest, inside, kept, taken, forced, used + 1, cost + *price);
        path_.first.back().first.pop_back();
      }
    }
  }

  // The open rule now holds on the first `kept` of `inside`: end the list, the rule, or neither.
  void go_on(const Rest& rest, const RowNumbers& inside, std::size_t kept,
             const std::vector<double>& taken, double forced, int used, double cost) {
    left_ = rest.weights;
    for (int k = 0; k < pool_.classes; ++k) left_[k] -= taken[k];
    path_.first.back().second = argmax(taken.data(), pool_.classes);
    const double closed = cost + least_errors(taken.data(), pool_.classes);
    if (const double whole = closed + least_errors(left_.data(), pool_.classes); whole < best_) {
      path_.second = argmax(left_.data(), pool_.classes);
      best_ = whole, result_.list = path_;
    }
    const double next_rule = options_.per_rule + options_.per_literal + pool_.cheapest;
    if (can_grow(used, closed + next_rule + rest.forced - forced)) {
      std::vector<bool> gone(pool_.rows);
      for (std::size_t at = 0; at < kept; ++at) gone[inside[at]] = true;
      RowNumbers rows;
      for (int row : rest.rows)
        if (!gone[row]) rows.push_back(row);
      budget_.spend(10 * rest.rows.size() + 200);
      open_rule(rows, used, closed);
    }
    const std::vector<Pick>& picks = path_.first.back().first;
    if (can_grow(used, cost + joining(picks.size()) + pool_.cheapest + rest.forced))
      add_literal(rest, RowNumbers(inside.begin(), inside.begin() + kept), picks.back().first + 1,
                  used, cost);
  }

  // Whether to add a literal, given a lower bound on every list that would follow.
  bool can_grow(int used, double least_cost) {
    if (least_cost >= best_ || !result_.finished) return false;
    result_.size_mattered |= used == options_.size;
    return used < options_.size;
  }

  const LiteralPool& pool_;
  const ExactListOptions& options_;
  double best_;
  WorkBudget& budget_;
  Picked path_;
  ExactList result_;
  std::vector<double> left_;
  std::map<std::vector<bool>, std::vector<std::pair<int, double>>> memo_;
  std::size_t memo_bytes_ = 0;
};

}  // namespace

ExactList exact_list(const LiteralPool& pool, const ExactListOptions& options, double best,
                     WorkBudget& budget) {
  return ListSearch(pool, options, best, budget).run();
}

}  // namespace certlearn::sparse
