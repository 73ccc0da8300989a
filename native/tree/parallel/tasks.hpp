// tasks.hpp: separate attempts on one node, shared among threads.
#pragma once
#include <functional>
#include <vector>

#include "tree/exact/solver.hpp"

namespace certlearn::tree {

struct Task {
  std::function<Answer(Solver&)> run;
  Cost work = kUnbounded;  // The most that it may spend.
  Index size = 1;          // Its share of the cache, relative to the other tasks.
};

// Merges what the tasks find into `answer` and the caller's cache, and their work into its budget.
// Each task sees the cache as it was before any began, and results count in the order of the
// list, so neither timing nor the number of threads changes them. `report` is told of each cost
// found, by one thread at a time.
void run_tasks(Solver& caller, const std::vector<Task>& tasks, int threads, Answer& answer,
               const std::function<void(Cost)>& report);

}  // namespace certlearn::tree
