// explore.hpp: good trees quickly, with nothing proven.
#pragma once
#include "solver.hpp"

namespace certlearn::tree {

// Splits by Gini impurity down to the best stumps, and prunes what does not pay its price. It
// always finishes, so that every search has this much to show.
Answer grow_greedily(Solver& solver, Node& node, int depth);

// Tries the `width` most promising splits, the k-th with a k-th of the width below it, and solves
// the last two levels exactly. What it finds goes into the cache, for the exact search to beat.
Answer explore(Solver& solver, Node& node, int depth, Index width);

}  // namespace certlearn::tree
