// each_split.hpp: a walk along one axis that stops at every split.
#pragma once
#include "tree/rows/node.hpp"

namespace certlearn::tree {

// Calls `visit(position, then)` for each split, where `then` is `empty` after `add(then, row)` for
// each row of that side.
template <class Sum, class Add, class Visit>
void each_split(const Node& node, Index axis, Sum empty, Add add, Visit visit) {
  const Index *const rows = node.rows(axis), *const ranks = node.ranks(axis);
  const bool categorical = node.axis(axis).categorical;
  bool joining = node.axis(axis).missing_passes;
  Sum then = empty;
  for (Index i = 0, size = node.size(); i < size; ++i) {
    add(then, rows[i]);
    if (i + 1 == size ? !categorical : ranks[i] == ranks[i + 1]) continue;
    visit(i + 1, then);
    if (!categorical) continue;
    if (joining) empty = then;
    joining = false;
    then = empty;
  }
}

}  // namespace certlearn::tree
