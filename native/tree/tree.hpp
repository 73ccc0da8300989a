// tree.hpp: a finished tree, as it is handed to the caller.
#pragma once
#include <vector>

#include "tree/exact/answer.hpp"
#include "tree/rows/workspace.hpp"

namespace certlearn::tree {

struct Tree {
  std::vector<Cost> class_weights;  // Of the rows that reach it, by the table's labels.
  Index label = 0;                  // The heaviest class; the first among equals.
  Cost leaf_cost = 0;               // What it would cost as a leaf.
  Cost cost = 0;
  Index splits = 0;

  // A leaf has no sides. The cut is the cheapest that splits these rows as it does. Of the table's
  // rows that reach it, one is the last on the `then` side; for numbers, the other is the next.
  std::vector<Tree> sides;
  Cut cut{};
  Index row_below = 0, row_above = 0;
};

// Turns a plan into a whole tree. A split that does no better than a leaf becomes one.
Tree build_tree(Workspace& space, Node& node, int depth, const Plan& plan,
                Index stump_axis = kAnyAxis);

// The cheapest tree with at most so many splits that pruning can make of this one.
Tree pruned(const Tree& tree, Index most_splits);

}  // namespace certlearn::tree
