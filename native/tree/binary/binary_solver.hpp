// binary_solver.hpp: solving a node that has few splits, by treating each as a yes/no feature.
#pragma once
#include <optional>
#include <vector>

#include "tree/binary/pair_search.hpp"
#include "tree/exact/frontier.hpp"

namespace certlearn::tree {

class BinarySolver {
 public:
  // The rough work of solving a sorted node here with no pruning; none if sweeps would be quicker,
  // or the matrices too large.
  static std::optional<Cost> work_for(const Node& node, int depth);

  explicit BinarySolver(WorkBudget& budget) : budget_(budget) {}

  // As `Solver::solve`, for a sorted node and a depth of two or three.
  Answer solve(const Node& node, int depth, Cost known_lower, Cost limit);

  // Takes a sorted node that is to be searched to a depth of four or more. Returns its best tree of
  // depth three, and bounds the sides of its splits. The calls below are about this node, which
  // must stay as it is until the next call of `solve` or `load`.
  Answer load(const Node& node, int depth, Cost limit);
  SideBounds side_bounds() const;
  // The rest needs a depth of four.

  // Offers `answer` the best trees that start with the few most promising splits.
  void try_promising(Cost limit, Answer& answer);
  // As `Solver::solve` at depth three.
  Answer solve_side(Split split, Side side, Cost known_lower, Cost limit);

 private:
  void bound_sides(int depth, Cost best);
  Answer solve_side(Index feature, bool outside, Cost known_lower, Cost limit);
  void recall_cells(Index feature, bool outside);
  void remember_cells(Index feature, bool outside);

  WorkBudget& budget_;
  const Node* node_ = nullptr;
  PairTable table_{budget_};
  PairSearch search_{table_, budget_};
  Subset all_{table_}, inside_{table_}, outside_{table_};
  std::optional<Index> held_;  // The feature of `inside_`.

  std::vector<FeatureBounds> sides_;  // For the depth below the node's.
  std::vector<Answer> answers_;       // By side: twice the feature, plus 1 if it is the outside.
  std::vector<bool> searched_;        // By side.
  // A cell is the rows on one side of each of two features. Either may be the root, so what one
  // search learns of it for depth two serves another. By side and side: twice a lower bound, plus
  // 1 if it is exact. Empty if there are too many.
  std::vector<Cost> cells_;
};

}  // namespace certlearn::tree
