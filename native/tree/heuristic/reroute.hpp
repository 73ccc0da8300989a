// reroute.hpp: other first splits for a tree whose two subtrees are kept.
#pragma once
#include <vector>

#include "tree/tree.hpp"

namespace certlearn::tree {

struct Reroute {
  Split split;
  bool swaps;  // Whether the `then` side goes to the subtree that had `otherwise`.
  Cost gain;   // The more weight is sent to a subtree that gets it right, the higher.
};

// The best on each axis of a sorted node, best first. Of equally good ones it gives the two
// outermost: they take rows off one subtree at no cost, which may let that one do better.
std::vector<Reroute> reroutes(const Node& node, const Tree& tree);

}  // namespace certlearn::tree
