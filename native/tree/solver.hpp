// solver.hpp: one thread's recursive search for the best tree of a node.
#pragma once
#include <deque>

#include "cache.hpp"
#include "depth_two.hpp"

namespace certlearn::tree {

// What scoring one split of a node showed. Unless the meter ran out, the anchor and the cost are
// fixed by the question alone, whatever the cache held.
struct Probe {
  Anchor anchor;
  Cost cost = kUnbounded;  // Of the best tree that starts with the split, if that beats `best`.
  Plan plan;
};

class Solver {
 public:
  Solver(Cache& cache, Meter& meter) : cache_(cache), meter_(meter), depth_two_(meter) {}

  // Finds the best tree of at most this depth, or proves that none costs less than `limit`.
  // `floor` is a lower bound known beforehand. If the meter runs out, the answer is still true.
  Answer solve(Node& node, int depth, Cost floor, Cost limit);

  // Scores a split near the middle of an interval of `frontier`, which is only read.
  Probe probe(const Node& node, int depth, const Frontier& frontier, const Interval& interval,
              Cost best);

  // One side of a split, in memory that is reused by the next call for the same `depth`.
  Node& side_of(const Node& node, int depth, Split split, Side side);
  void sort(Node& node);
  Cache& cache() { return cache_; }
  Meter& meter() { return meter_; }

 private:
  void branch(Node& node, int depth, Cost limit, Answer& answer);

  Cache& cache_;
  Meter& meter_;
  DepthTwo depth_two_;
  std::deque<Node> sides_;  // By depth.
};

// A leaf, and the lower bound that the class weights alone give.
Answer first_answer(const Node& node, int depth);

}  // namespace certlearn::tree
