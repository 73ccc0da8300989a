// rule_list.hpp: an ordered list of conjunctions, and how well it sorts the rows.
#pragma once
#include <memory>
#include <vector>

#include "sparse/table.hpp"

namespace certlearn::sparse {

constexpr int kMostRules = 255;  // So that a rule's number fits in a byte.

struct EvaluatedLiteral {
  Literal literal;
  double penalty;
  RowFlags holds;
};

struct Rule {
  std::vector<std::shared_ptr<const EvaluatedLiteral>> tests;
  std::shared_ptr<const RowFlags> holds;  // Where all of them do.
};

Rule rule_of(std::vector<std::shared_ptr<const EvaluatedLiteral>> tests);

// The loss of a set of rows that get one answer, from its weight in each class: counted errors,
// blended with the Brier score, which also rewards steps that do not yet change an answer.
inline double impurity(const double* counts, int classes, double softness) {
  double total = 0, squares = 0, most = 0;
  for (int k = 0; k < classes; ++k) {
    total += counts[k], squares += counts[k] * counts[k];
    most = counts[k] > most ? counts[k] : most;
  }
  return total - (1 - softness) * most - softness * squares / (total + 1e-12);
}

// Rules are numbered in order, and the default comes last.
struct RuleList {
  RuleList(const TrainingTable& table, std::vector<Rule> rules, double softness);

  int size() const;  // In literals.
  int label(int rule) const { return argmax(&counts[rule * classes], classes); }
  // Each row's first rule that holds, from rule `first` on.
  std::vector<std::uint8_t> owners(int rows, int first) const;
  // What a row of each class adds to `impurity` in each rule, at [rule * classes + class].
  Vector row_losses(double softness) const;

  std::vector<Rule> rules;
  int classes;
  Vector counts;  // At [rule * classes + class].
  double errors = 0;
  int lacking = 0;  // Required columns that it does not use.
  double cost = 0;  // Impurities and penalties.
};

// The rules with one literal left out, or a whole rule if `test` is -1 or its only one.
std::vector<Rule> without(std::vector<Rule> rules, int rule, int test);

// Leaves out every rule and literal that saves no error and is not required.
RuleList pruned(const TrainingTable& table, RuleList list, double softness);

}  // namespace certlearn::sparse
