#include "sparse/lists/rule_list.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace certlearn::sparse {

Rule rule_of(std::vector<std::shared_ptr<const EvaluatedLiteral>> tests) {
  auto holds = std::make_shared<RowFlags>(tests[0]->holds);
  std::uint8_t* all = holds->data();
  for (std::size_t at = 1, rows = holds->size(); at < tests.size(); ++at) {
    const std::uint8_t* one = tests[at]->holds.data();
    for (std::size_t row = 0; row < rows; ++row) all[row] &= one[row];
  }
  return {std::move(tests), std::move(holds)};
}

RuleList::RuleList(const TrainingTable& table, std::vector<Rule> given, double softness)
    : rules(std::move(given)), classes(table.classes), counts((rules.size() + 1) * classes) {
  const auto owner = owners(table.rows, 0);
  for (int row = 0; row < table.rows; ++row)
    counts[owner[row] * classes + table.label[row]] += table.weight[row];
  for (std::size_t rule = 0; rule <= rules.size(); ++rule) {
    errors += impurity(&counts[rule * classes], classes, 0);
    cost += impurity(&counts[rule * classes], classes, softness);
  }
  std::vector<int> lacked = table.required;
  for (const Rule& rule : rules)
    for (const auto& test : rule.tests) {
      cost += test->penalty;
      lacked.erase(std::remove(lacked.begin(), lacked.end(), test->literal.column), lacked.end());
    }
  lacking = static_cast<int>(lacked.size());
  cost += double(lacking) * table.rows;
}

int RuleList::size() const {
  std::size_t size = 0;
  for (const Rule& rule : rules) size += rule.tests.size();
  return static_cast<int>(size);
}

std::vector<std::uint8_t> RuleList::owners(int rows, int first) const {
  std::vector<std::uint8_t> owner(rows, static_cast<std::uint8_t>(rules.size()));
  for (int rule = static_cast<int>(rules.size()) - 1; rule >= first; --rule) {
    const std::uint8_t* holds = rules[rule].holds->data();
    std::uint8_t* out = owner.data();
    for (int row = 0; row < rows; ++row) out[row] += holds[row] * (rule - out[row]);
  }
  return owner;
}

Vector RuleList::row_losses(double softness) const {
  Vector losses(counts.size());
  for (int rule = 0; rule <= static_cast<int>(rules.size()); ++rule) {
    const double* own = &counts[rule * classes];
    const double total = std::accumulate(own, own + classes, 1e-12);
    const double purity = std::inner_product(own, own + classes, own, 0.0) / (total * total);
    for (int k = 0, answer = label(rule); k < classes; ++k)
      losses[rule * classes + k] =
          (1 - softness) * (k != answer) + softness * (1 - 2 * own[k] / total + purity);
  }
  return losses;
}

std::vector<Rule> without(std::vector<Rule> rules, int rule, int test) {
  auto tests = rules[rule].tests;
  if (test < 0 || tests.size() == 1) {
    rules.erase(rules.begin() + rule);
  } else {
    tests.erase(tests.begin() + test);
    rules[rule] = rule_of(std::move(tests));
  }
  return rules;
}

RuleList pruned(const TrainingTable& table, RuleList list, double softness) {
  for (int rule = static_cast<int>(list.rules.size()) - 1; rule >= 0; --rule) {
    const int tests = static_cast<int>(list.rules[rule].tests.size());
    for (int test = -1; test < (tests > 1 ? tests : 0); ++test) {
      RuleList smaller(table, without(list.rules, rule, test), softness);
      if (smaller.errors <= list.errors + 1e-7 && smaller.lacking <= list.lacking)
        return pruned(table, std::move(smaller), softness);
    }
  }
  return list;
}

}  // namespace certlearn::sparse
