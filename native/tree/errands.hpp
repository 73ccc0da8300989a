// errands.hpp: separate attempts on one node, shared among threads.
#pragma once
#include <functional>
#include <vector>

#include "solver.hpp"

namespace certlearn::tree {

struct Errand {
  std::function<Answer(Solver&)> run;
  Cost work = kUnbounded;  // The most that it may spend.
  Index size = 1;          // Beside the others, roughly. It gets that share of the cache.
};

// Merges what the errands find into `answer` and the leader's cache, and their work into its meter.
// Each errand sees the cache as it was before any began, and results count in the order of the
// list, so neither timing nor the number of threads changes them. `report` is told of each cost
// found, by one thread at a time.
void run_errands(Solver& leader, const std::vector<Errand>& errands, int threads, Answer& answer,
                 const std::function<void(Cost)>& report);

}  // namespace certlearn::tree
