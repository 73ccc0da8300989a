// workspace.hpp: one thread's nodes, kept on a stack so that their memory is reused.
#pragma once
#include <deque>

#include "common/budget.hpp"
#include "tree/rows/node.hpp"

namespace certlearn::tree {

class Workspace {
  struct GiveBack {
    std::size_t* in_use;
    void operator()(Node*) const { --*in_use; }
  };

 public:
  // Gives its node back when it is destroyed. The last one acquired must go first.
  using ScopedNode = std::unique_ptr<Node, GiveBack>;

  explicit Workspace(WorkBudget& budget) : budget_(budget) {}

  // A node that is to hold some rows of `parent`.
  ScopedNode acquire(const Node& parent) {
    if (in_use_ == nodes_.size()) nodes_.emplace_back(parent.context());
    budget_.spend(2 * std::size_t{parent.size()} + 500);
    return ScopedNode(&nodes_[in_use_++], GiveBack{&in_use_});
  }

  ScopedNode side_of(const Node& parent, Cut cut, Side side) {
    ScopedNode node = acquire(parent);
    node->hold_side(parent, cut, side);
    return node;
  }

  void sort(Node& node, const Columns* only = nullptr) {
    if (node.is_sorted()) return;
    node.sort(only);
    budget_.spend(node.entries() + 1000);
  }

 private:
  WorkBudget& budget_;
  std::deque<Node> nodes_;
  std::size_t in_use_ = 0;
};

}  // namespace certlearn::tree
