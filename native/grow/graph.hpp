// graph.hpp: look ahead through several splits a node, then read off the best tree of each size.
#pragma once
#include <deque>
#include <random>
#include <vector>

#include "grow/evidence.hpp"
#include "grow/splits.hpp"
#include "grow/table.hpp"

namespace certlearn::grow {

struct Limits {
  int depth, splits;
};

// The regions of rows that have been looked at, each with the splits tried on it. Every way of
// choosing one split in each region reached is a tree, so a small graph holds very many trees.
class Graph {
 public:
  // Finishes a greedy tree whatever that takes, and then explores until the budget runs out.
  Graph(const ByteTable& table, const LeafCode& code, Limits limits, WorkBudget& budget);

  // The cheapest tree with 0, 1, 2... splits, as far as more splits might help. Each split's cost
  // is first moved by random noise of this size, which gives other trees that are nearly as good.
  std::vector<GrownTree> best_trees(double noise, std::mt19937& random);

 private:
  struct Option {
    Candidate candidate;
    int left = 0, right = 0;  // Regions; 0 until the split is tried.
  };
  struct Choice {
    double cost;
    int option, left_splits;
  };
  struct Region {
    int depth, label;
    double code_length, cost;  // As a leaf. The cost also charges for each error.
    std::vector<Option> options;
    int explored = -1;         // The largest allowance so far.
    std::vector<Choice> best;  // By number of splits.
  };

  bool is_forced(const Region& region) const {
    return region.depth < int(table_.first_columns.size());
  }
  int add_region(const Rows& rows, int depth);
  void open(Option& option, int depth, const Rows& rows, Rows& left, Rows& right);
  void grow_greedily(const Rows& rows);
  void explore(int index, const Rows& rows, int allowance);
  void choose(Region& region, double noise, std::mt19937& random);
  void write(int index, int splits, GrownTree& tree) const;

  const ByteTable& table_;
  const LeafCode& code_;
  const Limits limits_;
  WorkBudget& budget_;
  Splitter splitter_;
  std::deque<Region> regions_;  // A region comes before its parts. The first is the root.
  double least_gain_;           // A split that gains less is not tried.
};

}  // namespace certlearn::grow
