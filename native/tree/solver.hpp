// solver.hpp: one thread's recursive search for the best tree of a node.
#pragma once
#include <functional>

#include "cache.hpp"
#include "depth_two.hpp"
#include "survey.hpp"
#include "tallies.hpp"
#include "workspace.hpp"

namespace certlearn::tree {

// Does for one side of a split of some node what `Solver::solve` does.
struct SideSolver {
  std::function<Answer(Split, Side, Cost floor, Cost limit)> solve;
  // Those are made from one another along an axis, so ask for one axis at a time. They are too
  // quick for other searches to be worth trying in their place.
  bool uses_tallies;
};

// What is learnt about a node before any of its sides is solved.
struct Outset {
  Answer shallower;  // For one level less.
  std::optional<Survey> survey;

  Frontier frontier(const Node& node, Cost best, Index only_axis = kAnyAxis) const {
    Frontier made(node, best, only_axis, survey ? &survey->bounds() : nullptr);
    made.know_shallower(shallower.lower);
    return made;
  }
};

// What a look at one interval showed. Unless the meter ran out, the anchor and the cost are fixed
// by the question alone, whatever the cache held.
struct Probe {
  std::optional<Anchor> anchor;  // None if the whole interval was ruled out.
  Cost cost = kUnbounded;  // Of the best tree that starts with the split, if that beats `best`.
  Plan plan;
};

class Solver {
 public:
  Solver(Cache& cache, Meter& meter)
      : cache_(&cache), meter_(meter), space_(meter), depth_two_(meter), tallies_(meter) {}

  // Finds the best tree of at most this depth, or proves that none costs less than `limit`.
  // `floor` is a lower bound known beforehand. If the meter runs out, the answer is still true.
  Answer solve(Node& node, int depth, Cost floor, Cost limit);

  // For a sorted node and a depth of three or more. Offers `answer` what it finds.
  Outset set_out(Node& node, int depth, Cost limit, Answer& answer);
  // The quickest way to solve the sides of a node. It keeps hold of both arguments.
  SideSolver side_solver(const Node& node, int depth, const Outset& outset);
  // Scores a split near the middle of an interval of `frontier`, which is only read.
  Probe probe(int depth, const SideSolver& sides, const Frontier& frontier,
              const Interval& interval, Cost best);

  void use(Cache& cache) { cache_ = &cache; }
  Cache& cache() { return *cache_; }
  Meter& meter() { return meter_; }
  Workspace& space() { return space_; }
  DepthTwo& depth_two() { return depth_two_; }

 private:
  void branch(Node& node, int depth, Cost limit, Answer& answer);
  SideSolver tallying_side_solver(const Node& node, const Survey& survey);
  void exhaust(int depth, const SideSolver& sides, Frontier& frontier, Cost limit, Answer& answer);
  bool middle_rules_out(const Node& node, int depth, const Interval& interval, Cost best);

  Cache* cache_;
  Meter& meter_;
  Workspace space_;
  DepthTwo depth_two_;
  Tallies tallies_;
};

// A leaf, and the lower bound that the class weights alone give.
Answer first_answer(const Node& node, int depth);

}  // namespace certlearn::tree
