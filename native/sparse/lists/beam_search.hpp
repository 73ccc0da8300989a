// beam_search.hpp: beam search for a good rule list of each size.
#pragma once
#include <vector>

#include "common/budget.hpp"
#include "sparse/lists/rule_list.hpp"

namespace certlearn::sparse {

struct ListOptions {
  int max_literals;  // In all.
  int max_rules;
  int max_length;   // Literals in a rule.
  int beam;         // Lists kept of each size.
  double softness;  // See impurity.
  double per_nat;   // See Scanner.
};

// Pruned lists in order of size, each with fewer errors than the one before.
std::vector<RuleList> grow_lists(const TrainingTable& table, const ListOptions& options,
                                 WorkBudget& budget);

}  // namespace certlearn::sparse
