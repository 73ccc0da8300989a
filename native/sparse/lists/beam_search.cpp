#include "sparse/lists/beam_search.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "sparse/scan.hpp"

namespace certlearn::sparse {
namespace {

constexpr double kTie = 1e-7;
constexpr int kNewRuleLength = 3;

// The loss saved by giving some rows a rule of their own. Slot 0 sums the loss that they have
// without it, and slot 1 + k their weight in class k. `Classes` is 0 if not known when compiling.
template <int Classes>
struct RuleGain {
  static constexpr bool kSymmetric = false;
  int classes, positive;
  double softness;

  int width() const { return (Classes ? Classes : classes) + 1; }
  int orders() const { return classes == 2 ? 1 : classes; }
  double gain(const double* inside, const double*) const {
    return inside[0] - impurity(inside + 1, width() - 1, softness);
  }
  double lean(const double* inside, const double* total) const {
    double own = 0, all = 0;
    for (int slot = 1; slot < width(); ++slot) own += inside[slot], all += total[slot];
    return inside[1 + positive] * all - total[1 + positive] * own;
  }
  // The share of class k, drawn towards its share in all the rows.
  double key(const double* entry, const double* total, int k) const {
    double own = 0, all = 0;
    for (int slot = 1; slot < width(); ++slot) own += entry[slot], all += total[slot];
    return (entry[1 + k] + 4 * total[1 + k] / all) / (own + 4);
  }
};

using Tests = std::vector<std::shared_ptr<const EvaluatedLiteral>>;

template <int Classes>
class BeamSearch {
 public:
  BeamSearch(const TrainingTable& table, const ListOptions& options, WorkBudget& budget)
      : table_(table), options_(options), budget_(budget) {}

  std::vector<RuleList> path() {
    offer(evaluated({}));
    double least = kInfinity;
    int last_gain = 0;
    for (auto& [size, beam] : beams_) {  // Growing adds larger sizes as the loop runs.
      const std::vector<RuleList> rough = beam;
      for (const RuleList& list : rough) offer(refitted(list));
      const std::vector<RuleList> kept = beam;
      shrink(kept.front());
      if (kept.front().cost < least - kTie) least = kept.front().cost, last_gain = size;
      if (size >= last_gain + kNewRuleLength) break;  // Not even a whole new rule helped.
      for (const RuleList& list : kept)
        if (size < options_.max_literals && (list.errors > kTie || list.lacking)) grow(list);
      if (budget_.exhausted()) break;
    }
    std::vector<RuleList> all, front;
    for (const auto& [size, beam] : beams_)
      all.push_back(pruned(table_, beam.front(), options_.softness));
    std::stable_sort(all.begin(), all.end(), [](auto& a, auto& b) {
      return std::pair(a.size(), a.errors) < std::pair(b.size(), b.errors);
    });
    for (RuleList& list : all)
      if (!list.lacking && (front.empty() || list.errors < front.back().errors - kTie))
        front.push_back(std::move(list));
    return front;
  }

 private:
  RuleList evaluated(std::vector<Rule> rules) {
    budget_.spend(std::int64_t{table_.rows} * (40 + rules.size()) / 8 + 600);
    return RuleList(table_, std::move(rules), options_.softness);
  }

  void offer(RuleList list) {
    std::vector<RuleList>& beam = beams_[list.size()];
    const auto place = std::find_if(beam.begin(), beam.end(),
                                    [&](auto& other) { return other.cost > list.cost - kTie; });
    // An equal cost nearly always means the same list again, but a list of one literal and its
    // mirror image grow differently.
    if (place != beam.end() && place->cost < list.cost + kTie &&
        (list.size() != 1 || place->counts == list.counts))
      return;
    const std::size_t room = options_.beam * (list.size() == 1 ? 2 : 1);
    beam.insert(place, std::move(list));
    if (beam.size() > room) beam.pop_back();
  }

  // The rows that reach rule `place`, each with its loss under the rules from `next` on.
  std::vector<RowValues> reaching(const RuleList& list, int place, int next) {
    const auto owner = list.owners(table_.rows, 0), next_owner = list.owners(table_.rows, next);
    const Vector losses = list.row_losses(options_.softness);
    std::vector<RowValues> items(table_.rows);
    std::size_t kept = 0;
    for (int row = 0; row < table_.rows; ++row) {
      const int label = table_.label[row];
      const double weight = table_.weight[row];
      items[kept] = {row, 1 + label, weight * losses[next_owner[row] * table_.classes + label],
                     weight};
      kept += owner[row] >= place;
    }
    items.resize(kept);
    budget_.spend(std::int64_t{table_.rows} * (24 + list.rules.size()) / 4);
    return items;
  }

  static std::vector<RowValues> passing(std::vector<RowValues> items, const Tests& tests) {
    for (const auto& test : tests) {
      std::size_t kept = 0;
      for (const RowValues item : items) items[kept] = item, kept += test->holds[item.row];
      items.resize(kept);
    }
    return items;
  }

  std::shared_ptr<const EvaluatedLiteral> test_of(const Literal& literal, double penalty) {
    budget_.spend(2 * table_.rows);
    return std::make_shared<EvaluatedLiteral>(
        EvaluatedLiteral{literal, penalty, rows_where(table_, literal)});
  }

  // The best literals to add to `tests`, on up to `count` columns and on the required ones.
  Tests best_tests(const std::vector<RowValues>& reach, const Tests& tests, int count) {
    if (budget_.exhausted()) return {};
    const std::vector<RowValues> items = passing(reach, tests);
    const RuleGain<Classes> measure{table_.classes, table_.positive, options_.softness};
    Scanner scanner(table_, items, measure, options_.per_nat, budget_);
    Tests best;
    for (const ScoredLiteral& rough : scanner.by_column()) {
      if (count-- <= 0 && !table_.columns[rough.literal.column].required) continue;
      const ScoredLiteral sharp = scanner.refined(rough);
      best.push_back(test_of(sharp.literal, sharp.penalty));
    }
    return best;
  }

  RuleList with_rule(const RuleList& list, int place, Tests tests, bool replace) {
    std::vector<Rule> rules = list.rules;
    if (replace) rules.erase(rules.begin() + place);
    rules.insert(rules.begin() + place, rule_of(std::move(tests)));
    return evaluated(std::move(rules));
  }

  // Offers each rule with one more literal, and a new rule at some places.
  void grow(const RuleList& list) {
    const int count = static_cast<int>(list.rules.size());
    for (int place = 0; place < count; ++place) {
      const Tests& old = list.rules[place].tests;
      if (static_cast<int>(old.size()) >= options_.max_length) continue;
      for (const auto& test : best_tests(reaching(list, place, place + 1), old, options_.beam)) {
        Tests longer = old;
        longer.push_back(test);
        offer(with_rule(list, place, std::move(longer), true));
      }
    }
    const int longest =
        std::min({kNewRuleLength, options_.max_length, options_.max_literals - list.size()});
    for (int place = 0; place <= count && count < std::min(options_.max_rules, kMostRules);
         ++place) {
      // Of the inner places, a third are tried at each size, in turn.
      if (place > 0 && place < count && (place + list.size()) % 3 != 0) continue;
      const std::vector<RowValues> reach = reaching(list, place, place);
      Tests starts = best_tests(reach, {}, count ? 1 : options_.beam);
      // At the end of a list, a literal and its opposite split the rows alike.
      for (std::size_t at = 0, end = place == count ? starts.size() : 0; at < end; ++at)
        starts.push_back(test_of(opposite(table_, starts[at]->literal), starts[at]->penalty));
      for (const auto& start : starts) {
        for (Tests tests{start};;) {
          offer(with_rule(list, place, tests, false));
          if (static_cast<int>(tests.size()) == longest) break;
          const Tests next = best_tests(reach, tests, 1);
          if (next.empty()) break;
          tests.push_back(next[0]);
        }
      }
    }
  }

  // Chooses each literal again with all the others in place.
  RuleList refitted(RuleList list) {
    for (int place = 0; place < static_cast<int>(list.rules.size()); ++place) {
      const std::vector<RowValues> reach = reaching(list, place, place + 1);
      for (std::size_t at = 0; at < list.rules[place].tests.size(); ++at) {
        Tests tests = list.rules[place].tests;
        const auto old = tests[at];
        tests.erase(tests.begin() + at);
        const Tests best = best_tests(reach, tests, 1);
        if (best.empty() || best[0]->literal == old->literal) continue;
        tests.insert(tests.begin() + at, best[0]);
        RuleList other = with_rule(list, place, std::move(tests), true);
        if (other.cost < list.cost + kTie) list = std::move(other);
      }
    }
    return list;
  }

  // A late literal may make an early one needless, which improves on a smaller list.
  void shrink(const RuleList& list) {
    for (int rule = 0; rule < static_cast<int>(list.rules.size()); ++rule)
      for (int test = 0; test < static_cast<int>(list.rules[rule].tests.size()); ++test)
        offer(evaluated(without(list.rules, rule, test)));
  }

  const TrainingTable& table_;
  const ListOptions options_;
  WorkBudget& budget_;
  std::map<int, std::vector<RuleList>> beams_;  // By size, cheapest first.
};

}  // namespace

std::vector<RuleList> grow_lists(const TrainingTable& table, const ListOptions& options,
                                 WorkBudget& budget) {
  return table.classes == 2 ? BeamSearch<2>(table, options, budget).path()
                            : BeamSearch<0>(table, options, budget).path();
}

}  // namespace certlearn::sparse
