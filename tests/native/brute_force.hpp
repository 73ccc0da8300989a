// brute_force.hpp: the reference for the tree search, with no pruning.
#pragma once
#include <map>

#include "example.hpp"

namespace certlearn::tree {

using Rows = std::vector<Index>;

// Tries every cut at every node.
class BruteForce {
 public:
  explicit BruteForce(const Example& example) : table_(example.table), request_(example.request) {
    for (Index row = 0; row < table_.rows(); ++row) all_.push_back(row);
  }

  Cost least() { return least(all_, request_.depth); }
  Cost recount(const Tree& tree) const { return recount(tree, all_); }

 private:
  std::array<Rows, 2> sides_of(const Rows& rows, Cut cut) const {
    std::array<Rows, 2> sides;
    for (const Index row : rows)
      sides[!table_.axes()[cut.axis].passes(row, cut.threshold)].push_back(row);
    return sides;
  }

  Cost wrong(const Rows& rows, Index label) const {
    Cost weight = 0;
    for (const Index row : rows)
      if (Index(request_.labels[row]) != label)
        weight += request_.weights ? request_.weights[row] : 1;
    return weight * request_.prices.unit();
  }

  // The errors of the best leaf for each side of a cut.
  Cost leaves(const Rows& rows, Cut cut) const {
    Cost weights[2][kMostClasses] = {}, total = 0;
    const Axis& axis = table_.axes()[cut.axis];
    for (const Index row : rows) {
      const Cost weight = request_.weights ? request_.weights[row] : 1;
      weights[axis.passes(row, cut.threshold)][request_.labels[row]] += weight;
      total += weight;
    }
    for (const auto& side : weights) total -= *std::max_element(side, side + request_.classes);
    return total * request_.prices.unit();
  }

  Cost least(const Rows& rows, int depth) {
    if (const auto found = known_.find({depth, rows}); found != known_.end()) return found->second;
    Cost best = kUnbounded;
    for (Index label = 0; label < request_.classes; ++label)
      best = std::min(best, wrong(rows, label));
    for (Cut cut{0, 0}; depth > 0 && best > 0 && cut.axis < table_.axes().size(); ++cut.axis)
      for (cut.threshold = 0; cut.threshold < table_.axes()[cut.axis].thresholds();
           ++cut.threshold) {
        if (depth == 1) {
          best = std::min(best, request_.prices.of(cut) + leaves(rows, cut));
          continue;
        }
        const auto [then, otherwise] = sides_of(rows, cut);
        if (then.empty() || otherwise.empty()) continue;
        best = std::min(
            best, request_.prices.of(cut) + least(then, depth - 1) + least(otherwise, depth - 1));
      }
    return known_[{depth, rows}] = best;
  }

  Cost recount(const Tree& tree, const Rows& rows) const {
    if (tree.sides.empty()) return wrong(rows, tree.label);
    const auto [then, otherwise] = sides_of(rows, tree.cut);
    return request_.prices.of(tree.cut) + recount(tree.sides[0], then) +
           recount(tree.sides[1], otherwise);
  }

  const RankedTable& table_;
  const Request& request_;
  Rows all_;
  std::map<std::pair<int, Rows>, Cost> known_;
};

}  // namespace certlearn::tree
