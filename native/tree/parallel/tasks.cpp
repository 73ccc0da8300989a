#include "tree/parallel/tasks.hpp"

#include <condition_variable>

#include "tree/parallel/thread_group.hpp"

namespace certlearn::tree {
namespace {

class TaskRunner {
 public:
  TaskRunner(Solver& caller, const std::vector<Task>& tasks, Cost lower,
             const std::function<void(Cost)>& report)
      : tasks_(tasks), lower_(lower), work_left_(caller.budget().left()), report_(report) {
    const std::size_t bytes = caller.cache().free_half();
    std::size_t sizes = 0;
    for (const Task& task : tasks) sizes += task.size;
    for (const Task& task : tasks) runs_.emplace_back(caller.cache(), bytes / sizes * task.size);
  }

  // Runs tasks until none is left to start. `poll` may be empty.
  void work(const std::function<bool()>& poll) {
    WorkBudget budget(kUnbounded, poll);
    Solver solver(runs_.front().cache, budget);
    std::unique_lock<std::mutex> lock(mutex_);
    while (started_ < runs_.size() && !runs_[started_].cancelled && work_left_ > 0) {
      const std::size_t index = started_++;
      TaskState& run = runs_[index];
      const Cost before = budget.spent();
      budget.set_limit(before + std::min(tasks_[index].work, work_left_));
      budget.cancel_on(&run.cancelled);
      solver.use(run.cache);
      lock.unlock();
      run.found = tasks_[index].run(solver);
      lock.lock();
      run.work = budget.spent() - before;
      work_left_ -= run.work;
      // An optimal tree makes later tasks needless. Earlier ones go on: they might find another
      // optimal tree, which would take precedence.
      if (run.found.cost <= std::max(lower_, run.found.lower)) {
        needed_ = std::min(needed_, index + 1);
        cancel_from(needed_);
      }
      ++ended_;
      report_(run.found.cost);
      changed_.notify_all();
    }
  }

  void wait(const std::function<bool()>& poll) {
    const auto all_ended = [this] {
      std::unique_lock<std::mutex> lock(mutex_);
      return changed_.wait_for(lock, WorkBudget::kPollEvery, [this] { return ended_ == started_; });
    };
    while (!runs_.front().cancelled && !all_ended() && !poll()) {
    }
  }

  void cancel_from(std::size_t first) {
    for (; first < runs_.size(); ++first) runs_[first].cancelled = true;
  }

  void merge_into(Solver& caller, Answer& answer) {
    for (std::size_t index = 0; index < needed_; ++index) {
      TaskState& run = runs_[index];
      answer.merge(run.found);
      caller.budget().spend(std::size_t(run.work));
      if (!caller.budget().exhausted()) caller.cache().absorb(run.cache);
    }
  }

 private:
  struct TaskState {
    TaskState(const Cache& base, std::size_t bytes) : cache(bytes, &base) {}

    Cache cache;
    Answer found;
    Cost work = 0;
    std::atomic<bool> cancelled{false};
  };

  const std::vector<Task>& tasks_;
  const Cost lower_;
  Cost work_left_;
  const std::function<void(Cost)>& report_;
  std::deque<TaskState> runs_;
  std::size_t started_ = 0, ended_ = 0, needed_ = tasks_.size();
  std::mutex mutex_;
  std::condition_variable changed_;
};

}  // namespace

void run_tasks(Solver& caller, const std::vector<Task>& tasks, int threads, Answer& answer,
               const std::function<void(Cost)>& report) {
  if (tasks.empty() || answer.settles(kUnbounded) || caller.budget().exhausted()) return;
  TaskRunner runner(caller, tasks, answer.lower, report);
  ThreadGroup group([&] { runner.cancel_from(0); });
  for (std::size_t count = 1; count < std::min(tasks.size(), std::size_t(threads)); ++count)
    group.add([&] { runner.work(nullptr); });
  const auto poll = [&] {
    const bool interrupted = caller.budget().poll();
    if (interrupted) runner.cancel_from(0);
    return interrupted;
  };
  runner.work(poll);
  runner.wait(poll);
  group.finish();
  runner.merge_into(caller, answer);
}

}  // namespace certlearn::tree
