#include "sparse/sums/selection.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "sparse/scan.hpp"

namespace certlearn::sparse {
namespace {

constexpr double kInterceptRidge = 1e-3;
constexpr double kLeastGain = 0.05;  // In nats. Below it, a change is not worth making.
constexpr int kShortlist = 3;        // Literals of each score that get a closer look.

// The loss saved by one Newton step on a literal and its intercept.
// Slot 0 sums curvature, slot 1 gradient.
struct NewtonGain {
  static constexpr bool kSymmetric = true;
  double ridge;
  int raises;  // 1 if a higher score means a higher answer, and else -1.

  static constexpr int width() { return 2; }
  static constexpr int orders() { return 1; }
  double key(const double* entry, const double*, int) const { return entry[1] / (entry[0] + 2); }
  double lean(const double* inside, const double* total) const {
    return raises * (inside[0] / (total[0] + 1e-12) * total[1] - inside[1]);
  }
  double gain(const double* inside, const double* total) const {
    const double share = inside[0] / (total[0] + 1e-12), slope = inside[1] - share * total[1];
    return slope * slope / (2 * (inside[0] * (1 - share) + ridge));
  }
};

// Whether two features are equal on every row, or add up to 1 on every row.
bool redundant(const Feature& a, const Feature& b) {
  const auto opposite = [](float x, float y) { return x + y == 1; };
  return a.x == b.x || std::equal(a.x.begin(), a.x.end(), b.x.begin(), opposite);
}

struct TermGain {
  std::optional<Term> term;
  double gain = -kInfinity;
};

class ForwardSelection {
 public:
  ForwardSelection(const TrainingTable& table, const SumOptions& options, WorkBudget& budget)
      : table_(table),
        options_(options),
        budget_(budget),
        scores_(score_count(table)),
        last_gain_(scores_, kInfinity) {
    for (int index = 0; options.values && index < static_cast<int>(table.columns.size()); ++index) {
      if (!table.columns[index].has_scale) continue;
      if (auto feature = value_feature(table, index)) {
        feature->ridge = options.value_ridge;
        values_.push_back(std::make_shared<Feature>(std::move(*feature)));
      }
    }
  }

  // Floating forward selection: after each new term, drop old ones while that beats the best
  // sum of the smaller size.
  std::vector<Sum> path() {
    Fit fit = fitted(intercepts());
    record(fit);
    // A direction can cost a new term an old one, and so on in a circle.
    for (int step = 0; step < 4 * options_.max_terms; ++step) {
      if (size(fit) >= options_.max_terms || budget_.exhausted()) break;
      const std::optional<Term> term = best_new_term(fit);
      if (!term) break;
      Sum larger = fit.sum;
      larger.push_back(*term);
      fit = fitted(std::move(larger));
      move_literals(fit);
      record(fit);
      while (drop_term(fit)) record(fit);
    }
    // Large sums of nearly the same size do nearly alike, so only some are worth rounding.
    std::vector<Sum> kept;
    for (std::size_t terms = 1; terms < best_.size(); terms += 1 + terms / 6)
      kept.push_back(best_[terms]);
    if (!kept.empty() && kept.back().size() < best_.back().size()) kept.push_back(best_.back());
    return kept;
  }

 private:
  int size(const Fit& fit) const { return static_cast<int>(fit.sum.size()) - scores_; }
  const Column& column_of(const Feature& feature) const {
    return table_.columns[feature.literal.column];
  }
  int raises(int score) const {
    return !table_.classes || (scores_ == 1 ? 1 : score) == table_.positive ? 1 : -1;
  }

  // Whether this weight would move the answer against its column's direction.
  bool is_against(const Feature& feature, int score, double weight) const {
    const Column& column = column_of(feature);
    const Literal& literal = feature.literal;
    const int direction = feature.kind == Feature::kValue
                              ? column.direction
                              : direction_of(column, literal.cut >= 0, literal.negated);
    return direction * raises(score) * weight < 0;
  }

  // Without the terms that come out against their direction.
  Fit fitted(Sum sum) {
    Fit fit = fit_weights(table_, std::move(sum), options_.tempering, budget_);
    const auto wrong = std::find_if(fit.sum.begin() + scores_, fit.sum.end(), [&](auto& term) {
      return is_against(*term.feature, term.score, term.weight);
    });
    if (wrong == fit.sum.end()) return fit;
    fit.sum.erase(wrong);
    return fitted(std::move(fit.sum));
  }

  // A required column that has no term yet, or -1.
  int first_lacking(const Sum& sum) const {
    for (const int index : table_.required) {
      const auto uses = [&](const Term& term) { return term.feature->literal.column == index; };
      if (std::none_of(sum.begin(), sum.end(), uses)) return index;
    }
    return -1;
  }

  Sum intercepts() const {
    auto one = std::make_shared<Feature>();
    one->ridge = kInterceptRidge;
    one->x.assign(table_.rows, 1.0f);
    Sum sum;
    Vector totals(scores_, 1.0);
    for (int row = 0; scores_ > 1 && row < table_.rows; ++row)
      totals[table_.label[row]] += table_.weight[row];
    for (int score = 0; score < scores_; ++score)
      sum.push_back({one, score, std::log(totals[score] / totals[0])});
    return sum;
  }

  void record(const Fit& fit) {
    if (size(fit) == static_cast<int>(best_.size()))
      best_.push_back(fit.sum), costs_.push_back(fit.cost);
    if (fit.cost < costs_[size(fit)]) best_[size(fit)] = fit.sum, costs_[size(fit)] = fit.cost;
  }

  std::shared_ptr<const Feature> literal_feature(const ScoredLiteral& scored) {
    auto feature = std::make_shared<Feature>();
    feature->kind = Feature::kLiteral;
    feature->literal = scored.literal;
    feature->ridge = options_.literal_ridge;
    feature->penalty = scored.penalty;
    const RowFlags holds = rows_where(table_, scored.literal);
    feature->x.assign(holds.begin(), holds.end());
    budget_.spend(3 * table_.rows);
    return feature;
  }

  std::vector<RowValues> items(const Series& gradient, const Series& curvature) const {
    std::vector<RowValues> all(table_.rows);
    for (int row = 0; row < table_.rows; ++row) all[row] = {row, 1, curvature[row], gradient[row]};
    return all;
  }

  // With `only`, they are all on that column.
  std::vector<std::shared_ptr<const Feature>> candidates(const Fit& fit, int score, int only) {
    std::vector<std::shared_ptr<const Feature>> found;
    for (const auto& value : values_)
      if (only < 0 || value->literal.column == only) found.push_back(value);
    const auto rows = items(fit.derivatives.gradient[score], fit.derivatives.curvature[score]);
    const NewtonGain measure{options_.literal_ridge, raises(score)};
    Scanner scanner(table_, rows, measure, options_.per_nat, budget_);
    int room = kShortlist;
    for (const ScoredLiteral& rough : scanner.by_column())
      if ((only < 0 || rough.literal.column == only) && room-- > 0)
        found.push_back(literal_feature(scanner.refined(rough)));
    return found;
  }

  // With many scores, only the few that gained most when last searched are searched again.
  std::optional<Term> best_new_term(const Fit& fit) {
    std::vector<int> terms(scores_), order(scores_);
    for (const Term& term : fit.sum) ++terms[term.score];
    const bool last_bare = scores_ > 1 && std::count(terms.begin(), terms.end(), 1) == 1;
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(),
                     [&](int a, int b) { return last_gain_[a] > last_gain_[b]; });
    TermGain best;
    int searched = 0;
    for (int score : order) {
      if (last_bare && terms[score] == 1) continue;  // It will be `otherwise`.
      if (searched++ >= 2 && best.term && last_gain_[score] <= best.gain) break;
      TermGain offer = best_term_of(fit, score);
      last_gain_[score] = offer.gain;
      if (offer.gain > best.gain) best = std::move(offer);
    }
    return best.term;
  }

  // Ranks each candidate by a Newton step in which the other terms of its score move too, so that
  // a column nearly equal to one in use is judged by their difference.
  TermGain best_term_of(const Fit& fit, int score) {
    std::vector<const Feature*> own;
    for (const Term& term : fit.sum)
      if (term.score == score) own.push_back(term.feature.get());
    Matrix curved(own.size());
    std::vector<Vector> lower(own.size(), Vector(own.size()));
    for (std::size_t a = 0; a < own.size(); ++a) {
      multiply(own[a]->x, fit.derivatives.curvature[score], curved[a]);
      for (std::size_t b = 0; b <= a; ++b) lower[a][b] = dot(curved[a], own[b]->x);
      lower[a][a] += own[a]->ridge;
    }
    budget_.spend(table_.rows * own.size() * (own.size() + 4) / 10);
    const Cholesky block(std::move(lower));
    Vector overlap(own.size());
    Series product;
    TermGain best;
    const int lacking = first_lacking(fit.sum);
    for (const auto& feature : candidates(fit, score, lacking)) {
      const auto same = [&](const Feature* other) { return redundant(*other, *feature); };
      if (std::any_of(own.begin(), own.end(), same)) continue;
      for (std::size_t a = 0; a < own.size(); ++a) overlap[a] = dot(curved[a], feature->x);
      multiply(feature->x, fit.derivatives.curvature[score], product);
      const double fresh = std::max(dot(product, feature->x) - block.inverse_form(overlap), 0.0);
      const double slope = dot(feature->x, fit.derivatives.gradient[score]);
      const double gain = slope * slope / (2 * (fresh + feature->ridge));
      budget_.spend((table_.rows + 200) * (own.size() + 4) / 5);
      if (is_against(*feature, score, -slope)) continue;
      if ((gain > kLeastGain || lacking >= 0) && gain - feature->penalty > best.gain)
        best = {Term{feature, score, 0.0}, gain - feature->penalty};
    }
    return best;
  }

  // Drops the term that is missed least, if what is left is the best sum of its size.
  bool drop_term(Fit& fit) {
    if (size(fit) < 3 || budget_.exhausted()) return false;
    std::size_t weakest = 0;
    double least = kInfinity;
    for (std::size_t at = scores_; at < fit.sum.size(); ++at) {
      Vector unit(fit.sum.size());
      unit[at] = 1;
      const Term& term = fit.sum[at];
      if (column_of(*term.feature).required) continue;
      const double rise = term.weight * term.weight / (2 * fit.hessian.inverse_form(unit));
      if (rise - term.feature->penalty < least) least = rise - term.feature->penalty, weakest = at;
    }
    const double to_beat = costs_[size(fit) - 1] - kLeastGain;
    if (weakest == 0 || weakest + 1 == fit.sum.size() || fit.cost + least >= to_beat) return false;
    Sum rest = fit.sum;
    rest.erase(rest.begin() + weakest);
    Fit smaller = fitted(std::move(rest));
    if (smaller.cost >= to_beat) return false;
    fit = std::move(smaller);
    return true;
  }

  // Chooses each older literal again within its column, as if its term were not there, and makes
  // the one change that promises most.
  void move_literals(Fit& fit) {
    Sum moved;
    double most = 10 * kLeastGain;
    for (std::size_t at = scores_; at + 1 < fit.sum.size(); ++at) {
      const Term& term = fit.sum[at];
      const Feature& old = *term.feature;
      if (old.kind != Feature::kLiteral) continue;
      const NewtonGain measure{options_.literal_ridge, raises(term.score)};
      auto rows =
          items(fit.derivatives.gradient[term.score], fit.derivatives.curvature[term.score]);
      double inside[2] = {}, total[2] = {};
      for (RowValues& item : rows) {
        const double x = old.x[item.row];
        item.amount -= item.base * term.weight * x;
        inside[0] += x * item.base, inside[1] += x * item.amount;
        total[0] += item.base, total[1] += item.amount;
      }
      budget_.spend(10 * table_.rows);
      Scanner scanner(table_, rows, measure, options_.per_nat, budget_);
      const ScoredLiteral best = scanner.refined(scanner.coarse(old.literal.column));
      const double gain = best.gain - (measure.gain(inside, total) - old.penalty);
      if (!(gain > most)) continue;
      const auto feature = literal_feature(best);
      const auto repeats = [&](const Term& other) {
        return other.score == term.score && redundant(*other.feature, *feature);
      };
      if (std::any_of(fit.sum.begin(), fit.sum.end(), repeats)) continue;
      most = gain, moved = fit.sum, moved[at].feature = feature;
    }
    if (moved.empty()) return;
    if (Fit other = fitted(std::move(moved)); other.cost < fit.cost) fit = std::move(other);
  }

  const TrainingTable& table_;
  const SumOptions options_;
  WorkBudget& budget_;
  const int scores_;
  Vector last_gain_;  // By score.
  std::vector<std::shared_ptr<const Feature>> values_;
  std::vector<Sum> best_;  // By size.
  Vector costs_;
};

}  // namespace

std::vector<Sum> grow_sums(const TrainingTable& table, const SumOptions& options,
                           WorkBudget& budget) {
  return ForwardSelection(table, options, budget).path();
}

}  // namespace certlearn::sparse
