#include "sparse/exact/box.hpp"

#include <cmath>

namespace certlearn::sparse {
namespace {

constexpr double kFewChoices = 5000;
constexpr int kCutoffs = 24;

struct Incumbent {
  std::optional<Picked> box;
  double cost;
};

// The search for one pair of classes. A positive row has more weight in the inside class, and a
// negative more in the outside one. A node holds each chain to the levels from low_ to high_; the
// box at low_ is its outer box, and the rows in that are live.
class PairSearch {
 public:
  PairSearch(const LiteralPool& pool, const BoxOptions& options, int inside, int outside,
             Incumbent& best, WorkBudget& budget)
      : pool_(pool),
        options_(options),
        inside_(inside),
        outside_(outside),
        best_(best),
        budget_(budget),
        weight_(pool.rows),
        exclusion_cost_(pool.rows),
        excluders_(pool.rows) {
    for (int row = 0; row < pool.rows; ++row) {
      const double* own = pool.weights_of(row);
      const double gain = own[inside] - own[outside];
      forced_ +=
          std::accumulate(own, own + pool.classes, 0.0) - std::max(own[inside], own[outside]);
      weight_[row] = std::abs(gain);
      if (gain != 0) (gain > 0 ? positives_ : negatives_).push_back(row);
    }
    double choices = 1;
    for (int k = 0; k < std::min(options.size, chains() / 2); ++k)
      choices *= (chains() - k) / (k + 1.0);
    few_choices_ = options.size < chains() / 2 && choices <= kFewChoices;
    budget.spend(std::int64_t{pool.rows} * (8 + pool.classes));
  }

  // Whether every box cheaper than both `cutoff` and the incumbent has been ruled out before the
  // work left fell to `reserve`.
  bool run(double cutoff, std::int64_t reserve) {
    cutoff_ = cutoff, reserve_ = reserve;
    low_.assign(pool_.chains.size(), 0), high_.clear();
    for (const Chain& chain : pool_.chains) high_.push_back(chain.top());
    return forced_ >= limit() || explore({positives_.size(), negatives_.size(), forced_});
  }

 private:
  struct LiveRows {
    std::size_t positives, negatives;  // The live rows come first in positives_ and negatives_.
    double errors;                     // Of the rows that are not live.
  };
  struct BoxPrices {
    int size = 0;
    double outer = 0, least = 0;  // Of the outer box, and of any box of the node.
  };

  double limit() const { return std::min(cutoff_, best_.cost); }
  int chains() const { return static_cast<int>(pool_.chains.size()); }

  int cheapest_level(int index) const {
    const double* price = pool_.chains[index].price.data();
    if (options_.per_bit == 0) return low_[index];
    return static_cast<int>(std::min_element(price + low_[index], price + high_[index] + 1) -
                            price);
  }

  BoxPrices prices() const {
    BoxPrices found;
    for (int index = 0; index < chains(); ++index) {
      if (low_[index] == 0) continue;
      const double shared = options_.per_literal - options_.per_bit * std::log2(++found.size);
      found.outer += shared + pool_.chains[index].price[low_[index]];
      found.least += shared + pool_.chains[index].price[cheapest_level(index)];
    }
    return found;
  }

  bool explore(LiveRows live) {
    const std::vector<int> saved = high_;
    bool finished = true;
    while (finished) {
      if (budget_.exhausted() || budget_.left() <= reserve_) return false;
      if (bound(live) >= limit()) break;
      const auto [index, level] = split(live);
      if (index < 0) break;
      // First the boxes with this chain at `level` or tighter, and then, looping, the others.
      const int low = std::exchange(low_[index], level);
      finished = explore(narrowed(live, pool_.chains[index].reach, level));
      low_[index] = low, high_[index] = level - 1;
    }
    high_ = saved;
    return finished;
  }

  LiveRows narrowed(const LiveRows& live, const std::vector<int>& reach, int level) {
    const auto passes = [&](int row) { return reach[row] >= level; };
    const auto end = positives_.begin() + live.positives,
               kept = std::partition(positives_.begin(), end, passes);
    const auto negatives =
        std::partition(negatives_.begin(), negatives_.begin() + live.negatives, passes);
    double errors = live.errors;
    for (auto row = kept; row != end; ++row) errors += weight_[*row];
    return {std::size_t(kept - positives_.begin()), std::size_t(negatives - negatives_.begin()),
            errors};
  }

  // A lower bound on every box of this node. A live negative is either an error or excluded by
  // some chain. Its exclusion cost is the least that any chain would add to the cost by excluding
  // it. A box adds at least as much as each of its chains does alone, so if it adds T, every
  // negative whose exclusion cost is above T is still an error.
  double bound(const LiveRows& live) {
    const BoxPrices price = prices();
    const double base = live.errors + price.least;
    if (base >= limit()) return base;  // The lost positives and the prices alone are too much.
    double negative_weight = 0;
    for (std::size_t at = 0; at < live.negatives; ++at)
      negative_weight += weight_[negatives_[at]], exclusion_cost_[negatives_[at]] = kInfinity,
                                                  excluders_[negatives_[at]] = 0;
    const double outer_cost = live.errors + price.outer + negative_weight;
    if (price.size > 0) offer(outer_cost, -1, 0);
    for (int index = 0; index < chains(); ++index) {
      if (low_[index] == 0 && price.size == options_.size) high_[index] = 0;
      if (high_[index] > low_[index]) weigh_chain(index, live, price.size, base, outer_cost);
    }
    // Rounding each cost down to one of a few steps only weakens the bound, and saves a sort.
    constexpr int kSteps = 64;
    double weight[kSteps + 1] = {}, least[kSteps + 1];
    std::fill_n(least, kSteps + 1, kInfinity);
    const double per_cost = kSteps / std::max(limit() - base, 1e-9);
    for (std::size_t at = 0; at < live.negatives; ++at) {
      const int row = negatives_[at];
      const int step =
          static_cast<int>(std::clamp<double>(exclusion_cost_[row] * per_cost, 0, kSteps));
      weight[step] += weight_[row], least[step] = std::min(least[step], exclusion_cost_[row]);
    }
    double extra = negative_weight;
    for (int step = 0; step <= kSteps; ++step)
      extra = std::min(extra, least[step] + (negative_weight -= weight[step]));
    budget_.spend(10 * live.negatives + 4 * chains() + 400);
    return base + extra;
  }

  // Tries each level of one chain with the others at low_, and updates the exclusion costs.
  void weigh_chain(int index, const LiveRows& live, int size, double base, double outer_cost) {
    const Chain& chain = pool_.chains[index];
    const int low = low_[index], span = high_[index] - low;
    weigh_by_reach(chain, low, span, positives_, live.positives, added_);
    weigh_by_reach(chain, low, span, negatives_, live.negatives, excluded_);
    const double joining = low ? 0 : options_.per_literal - options_.per_bit * std::log2(size + 1);
    const double cheapest = low ? chain.price[cheapest_level(index)] : 0;
    double lost = 0, excluded = 0;
    int open = 0;
    for (int step = 0; step < span; ++step) {  // To level low + step + 1.
      lost += added_[step], excluded += excluded_[step];
      if (base + lost >= limit()) break;  // Tighter levels lose even more positives.
      const double price = joining + chain.price[low + step + 1];
      offer(outer_cost + lost - excluded + price - chain.price[low], index, low + step + 1);
      added_[step] = lost + price - cheapest;
      if (base + added_[step] < limit()) open = step + 1;
    }
    high_[index] = low + open;  // Any tighter level costs too much by itself.
    for (int step = open - 2; step >= 0; --step)
      added_[step] = std::min(added_[step], added_[step + 1]);
    added_[open] = kInfinity;
    for (std::size_t at = 0; open > 0 && at < live.negatives; ++at) {
      const int row = negatives_[at], step = std::min(chain.reach[row] - low, open);
      exclusion_cost_[row] = std::min(exclusion_cost_[row], added_[step]),
      excluders_[row] += step < open;
    }
    budget_.spend(3 * live.positives + 6 * live.negatives + 4 * span + 60);
  }

  // The weight of the first `count` rows by how far they reach past `low`, up to `span`.
  void weigh_by_reach(const Chain& chain, int low, int span, const std::vector<int>& rows,
                      std::size_t count, std::vector<double>& sums) const {
    sums.assign(span + 1, 0.0);
    for (std::size_t at = 0; at < count; ++at)
      if (const int step = chain.reach[rows[at]] - low; step < span)
        sums[step] += weight_[rows[at]];
  }

  // The chain that the undecided negatives depend on most, and the level that halves them. With no
  // such negative, tightening can only buy a cheaper cut; with no cheaper cut, the outer box is
  // best.
  Pick split(const LiveRows& live) {
    undecided_.clear();
    for (std::size_t at = 0; at < live.negatives; ++at)
      if (const int row = negatives_[at]; excluders_[row])
        undecided_.emplace_back(row, weight_[row] / excluders_[row]);
    int chosen = -1, unused = -1;
    double most = 0, most_unused = 0;
    for (int index = 0; index < chains(); ++index) {
      if (high_[index] == low_[index]) continue;
      const int *reach = pool_.chains[index].reach.data(), high = high_[index];
      double credit = 0;
      for (const auto& [row, share] : undecided_) credit += share * (reach[row] < high);
      if (credit > most) most = credit, chosen = index;
      if (low_[index] == 0 && credit > most_unused) most_unused = credit, unused = index;
      budget_.spend(2 * undecided_.size());
    }
    // The bound lets every open chain exclude negatives, however few may be used. So where there
    // are not many ways to choose the chains, that is settled first.
    if (unused >= 0 && few_choices_) return {unused, 1};
    if (chosen < 0) {
      for (int index = 0; index < chains(); ++index)
        if (low_[index] && cheapest_level(index) > low_[index])
          return {index, cheapest_level(index)};
      return {-1, 0};
    }
    const int low = low_[chosen], span = high_[chosen] - low;
    excluded_.assign(span + 1, 0.0);
    for (const auto& [row, share] : undecided_)
      excluded_[std::min(pool_.chains[chosen].reach[row] - low, span)] += share;
    int step = 0;
    for (double left = most / 2; step + 1 < span && (left -= excluded_[step]) > 0;) ++step;
    return {chosen, low + step + 1};
  }

  // Keeps the outer box, with one chain moved to `level`, if it is the best so far.
  void offer(double cost, int moved, int level) {
    if (cost >= best_.cost) return;
    std::vector<Pick> picks;
    for (int index = 0; index < chains(); ++index)
      if (const int at = index == moved ? level : low_[index]) picks.emplace_back(index, at);
    best_ = {Picked{{{picks, inside_}}, outside_}, cost};
  }

  const LiteralPool& pool_;
  const BoxOptions& options_;
  const int inside_, outside_;
  Incumbent& best_;
  WorkBudget& budget_;
  bool few_choices_;
  double forced_ = 0, cutoff_ = 0;
  std::int64_t reserve_ = 0;
  std::vector<int> positives_, negatives_, low_, high_;
  std::vector<double> weight_, exclusion_cost_, added_, excluded_;
  std::vector<int> excluders_;  // For each negative, the chains that can still exclude it.
  std::vector<std::pair<int, double>> undecided_;
};

}  // namespace

std::pair<std::optional<Picked>, double> exact_box(const LiteralPool& pool,
                                                   const BoxOptions& options, double best,
                                                   WorkBudget& budget) {
  std::vector<double> totals(pool.classes);
  for (std::size_t at = 0; at < pool.weights.size(); ++at)
    totals[at % pool.classes] += pool.weights[at];
  const double total = std::accumulate(totals.begin(), totals.end(), 0.0);
  Incumbent incumbent{std::nullopt, best};
  const auto rules_out = [&](double cutoff, std::int64_t reserve) {
    for (int inside = 0; inside < pool.classes; ++inside) {
      for (int outside = 0; outside < pool.classes; ++outside) {
        if (inside == outside || (options.inside >= 0 && inside != options.inside)) continue;
        // The rows of all other classes are errors.
        if (total - totals[inside] - totals[outside] >= std::min(cutoff, incumbent.cost)) continue;
        if (!PairSearch(pool, options, inside, outside, incumbent, budget).run(cutoff, reserve))
          return false;
      }
    }
    return true;
  };
  if (rules_out(kInfinity, budget.left() / 3)) return {incumbent.box, incumbent.cost};
  // A depth-first search that is cut short proves little. Spend the rest on rising cost limits,
  // each of which is a proven bound once its search ends.
  double proven = 0;
  for (int step = 1; step <= kCutoffs; ++step) {
    const double cutoff = std::ceil(incumbent.cost * step / kCutoffs);
    if (cutoff <= proven) continue;
    if (!rules_out(cutoff, 0)) break;
    proven = cutoff;
  }
  return {incumbent.box, std::min(proven, incumbent.cost)};
}

}  // namespace certlearn::sparse
