// stump_bounds.hpp: bounds on every split of a node from the best stump on each side.
//
// A side is a leaf, a stump, or a tree that pays for two splits or more. Where the price is high,
// the first two, which are quick to find, rule out splits before any deep side is solved.
#pragma once
#include <vector>

#include "tree/exact/answer.hpp"
#include "tree/exact/frontier.hpp"

namespace certlearn::tree {

class Solver;

class StumpBounds {
 public:
  static constexpr Index kFewValues = 64;

  // Whether a sorted node has numbers with few values on every axis, and one price for any split.
  static bool suits(const Node& node);

  // For trees of `depth`, three or more.
  StumpBounds(Solver& solver, const Node& node, int depth);

  // The best tree of depth two.
  const Answer& shallow() const { return shallow_; }
  const SideBounds& bounds() const { return bounds_; }
  // What is known of one side without a look at its rows.
  Answer known(Split split, Side side) const;

 private:
  // Of one side of one split.
  struct SideCosts {
    Cost stump;          // Or a leaf, if that costs less.
    Cost deepest_lower;  // No tree of the side's full depth costs less.
  };

  void bound_axis(std::size_t place, int side_depth);
  void deepen(Solver& solver, std::size_t place, Side side, int side_depth);

  const Node& node_;
  Answer shallow_;
  SideBounds bounds_;
  std::vector<std::vector<std::array<SideCosts, 2>>> side_costs_;  // As `bounds_`.
};

}  // namespace certlearn::tree
