#include "sparse/sums/round_card.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace certlearn::sparse {
namespace {

// Rows on which every literal agrees get the same answer, so they are merged into cells.
class MergedRows {
 public:
  MergedRows(const TrainingTable& table, const Sum& sum, const Sum& terms, double trust)
      : classes_(table.classes) {
    std::vector<int> cell(table.rows), sample{0};
    for (const Term& term : terms) {
      std::vector<int> split(2 * sample.size(), -1);
      sample.clear();
      for (int row = 0; row < table.rows; ++row) {
        int& part = split[2 * cell[row] + (term.feature->x[row] > 0)];
        if (part < 0) part = static_cast<int>(sample.size()), sample.push_back(row);
        cell[row] = part;
      }
    }
    count_ = static_cast<int>(sample.size());
    for (const Term& term : terms) {
      holds_.emplace_back();
      for (int row : sample) holds_.back().push_back(term.feature->x[row] > 0);
    }
    right_.resize(count_ * classes_);
    Vector weight(count_), odds(classes_);
    for (int row = 0; row < table.rows; ++row) {
      right_[cell[row] * classes_ + table.label[row]] += (1 - trust) * table.weight[row];
      weight[cell[row]] += table.weight[row];
    }
    for (int at = 0; at < count_; ++at) {
      std::fill(odds.begin(), odds.end(), 0.0);
      for (const Term& term : sum)
        odds[class_of(term.score)] += term.weight * term.feature->x[sample[at]];
      const double top = *std::max_element(odds.begin(), odds.end());
      double total = 0;
      for (double& value : odds) total += value = std::exp(value - top);
      for (int k = 0; k < classes_; ++k)
        right_[at * classes_ + k] += trust * weight[at] * odds[k] / total;
    }
  }

  int count() const { return count_; }

  // The blended weight of the rows that the card gets right.
  double right(const Scores& card) const {
    best_.assign(count_, 0), answer_.assign(count_, card.otherwise);
    for (int score = 0; score < static_cast<int>(card.intercepts.size()); ++score) {
      bool used = false;
      for (std::size_t at = 0; at < card.terms.size(); ++at) {
        const auto points = static_cast<Small>(card.terms[at].weight);
        if (card.terms[at].score != score || points == 0) continue;
        if (!std::exchange(used, true))
          total_.assign(count_, static_cast<Small>(card.intercepts[score]));
        for (int cell = 0; cell < count_; ++cell) total_[cell] += points * holds_[at][cell];
      }
      const auto label = static_cast<Small>(class_of(score));
      for (int cell = 0; used && cell < count_; ++cell) {
        answer_[cell] = total_[cell] > best_[cell] ? label : answer_[cell];
        best_[cell] = std::max(best_[cell], total_[cell]);
      }
    }
    double sum = 0;
    for (int cell = 0; cell < count_; ++cell) sum += right_[cell * classes_ + answer_[cell]];
    return sum;
  }

 private:
  using Small = std::int16_t;  // Eight to a vector register.
  int class_of(int score) const { return classes_ == 2 ? 1 : score; }

  int classes_, count_;
  std::vector<std::vector<Small>> holds_;  // [term][cell]
  Vector right_;                           // At [cell * classes + answer].
  mutable std::vector<Small> total_, best_, answer_;
};

// A saved card's intercept lies within plus or minus the sum of its absolute points.
void clamp_intercepts(Scores& card) {
  Vector reach(card.intercepts.size());
  for (const Term& term : card.terms) reach[term.score] += std::abs(term.weight);
  for (std::size_t score = 0; score < reach.size(); ++score)
    card.intercepts[score] = std::clamp(card.intercepts[score], -reach[score], reach[score]);
}

// Rounds each weight times `scale`; the intercept makes up for what that does on average.
Scores scaled(Scores card, double scale, const Vector& shares) {
  for (double& intercept : card.intercepts) intercept *= scale;
  for (std::size_t at = 0; at < card.terms.size(); ++at) {
    Term& term = card.terms[at];
    const double exact = term.weight * scale;
    term.weight = std::clamp<double>(std::round(exact), -kMostPoints, kMostPoints);
    card.intercepts[term.score] += (exact - term.weight) * shares[at];
  }
  // For a whole total, total + b > 0 exactly when total + ceil(b) > 0.
  for (double& intercept : card.intercepts) intercept = std::ceil(intercept);
  return card;
}

}  // namespace

Scores against_default(const TrainingTable& table, const Sum& sum) {
  const int scores = score_count(table);
  Scores result{{sum.begin() + scores, sum.end()}, {}, 0};
  RowFlags used(scores);
  for (const Term& term : result.terms) used[term.score] = 1;
  double level = scores > 1 ? -kInfinity : 0;
  for (int score = 0; scores > 1 && score < scores; ++score)
    if (!used[score] && sum[score].weight > level)
      level = sum[score].weight, result.otherwise = score;
  for (int score = 0; score < scores; ++score)
    result.intercepts.push_back(sum[score].weight - level);
  return result;
}

Scores round_card(const TrainingTable& table, const Sum& sum, double trust, double per_point,
                  WorkBudget& budget) {
  const Scores real = against_default(table, sum);
  const MergedRows cells(table, sum, real.terms, trust);
  budget.spend(std::int64_t{table.rows} * 4 * sum.size());
  Vector shares;
  double largest = 1e-9;
  for (const Term& term : real.terms) {
    shares.push_back(dot(term.feature->x, table.weight) / table.rows);
    largest = std::max(largest, std::abs(term.weight));
  }
  Scores best, trial;
  double least = kInfinity;
  const auto try_trial = [&] {
    clamp_intercepts(trial);
    double cost = -cells.right(trial);
    for (std::size_t at = 0; at < trial.terms.size(); ++at) {
      const Column& column = table.columns[trial.terms[at].feature->literal.column];
      const double points = trial.terms[at].weight;
      if (column.direction && points * real.terms[at].weight < 0) return false;
      cost += column.required && points == 0 ? table.rows : per_point * std::abs(points);
    }
    budget.spend(cells.count() * (8 + sum.size()) / 4 + 40 * sum.size() + 200);
    if (cost >= least - 1e-9) return false;
    least = cost, best = trial;
    return true;
  };
  for (double top : {1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 11.0, 14.0})
    trial = scaled(real, top / largest, shares), try_trial();
  // Then descend: one point up or down, or none at all, with or without the intercept following.
  // This ends soon, and is not cut short by the budget, as it is what drops useless terms.
  for (bool improved = true; improved;) {
    improved = false;
    for (std::size_t at = 0; at < real.terms.size(); ++at) {
      const double now = best.terms[at].weight;
      for (auto [points, shift] : {std::pair(0.0, 0.0),
                                   {0.0, now},
                                   {now - 1, 0.0},
                                   {now - 1, 1.0},
                                   {now + 1, 0.0},
                                   {now + 1, -1.0}}) {
        if (std::abs(points) > kMostPoints || points == best.terms[at].weight) continue;
        trial = best;
        trial.terms[at].weight = points, trial.intercepts[trial.terms[at].score] += shift;
        improved |= try_trial();
      }
    }
    for (std::size_t score = 0; score < real.intercepts.size(); ++score)
      for (double shift : {-1.0, 1.0})
        trial = best, trial.intercepts[score] += shift, improved |= try_trial();
  }
  const auto idle = [](const Term& term) { return term.weight == 0; };
  best.terms.erase(std::remove_if(best.terms.begin(), best.terms.end(), idle), best.terms.end());
  return best;
}

}  // namespace certlearn::sparse
