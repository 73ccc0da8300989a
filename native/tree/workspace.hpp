// workspace.hpp: one thread's nodes, lent out and taken back so that their memory is reused.
#pragma once
#include <deque>

#include "meter.hpp"
#include "node.hpp"

namespace certlearn::tree {

class Workspace {
  struct TakeBack {
    std::size_t* lent;
    void operator()(Node*) const { --*lent; }
  };

 public:
  // Loans must end in the reverse of the order in which they began.
  using Loan = std::unique_ptr<Node, TakeBack>;

  explicit Workspace(Meter& meter) : meter_(meter) {}

  // A node that is to hold some rows of `parent`.
  Loan lend(const Node& parent) {
    if (lent_ == nodes_.size()) nodes_.emplace_back(parent.setting());
    meter_.spend(2 * std::size_t{parent.size()} + 500);
    return Loan(&nodes_[lent_++], TakeBack{&lent_});
  }

  Loan side_of(const Node& parent, Cut cut, Side side) {
    Loan node = lend(parent);
    node->hold_side(parent, cut, side);
    return node;
  }

  void sort(Node& node, Index only_axis = kAnyAxis) {
    if (node.is_sorted()) return;
    node.sort(only_axis);
    meter_.spend(node.entries() + 1000);
  }

 private:
  Meter& meter_;
  std::deque<Node> nodes_;
  std::size_t lent_ = 0;
};

}  // namespace certlearn::tree
