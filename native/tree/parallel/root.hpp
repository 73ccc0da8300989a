// root.hpp: the search of the root, shared among threads.
#pragma once
#include <functional>

#include "tree/exact/solver.hpp"

namespace certlearn::tree {

// Improves `answer` for a sorted root until it is optimal or the budget runs out.
// `caller` works on the calling thread. `report` is called after each step, by one thread at a
// time. A finished search gives the same plan for any number of threads.
void solve_root(Solver& caller, Node& root, int depth, int threads, Answer& answer,
                const std::function<void(const Answer&)>& report);

}  // namespace certlearn::tree
