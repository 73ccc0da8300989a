#include "errands.hpp"

#include <condition_variable>

#include "helpers.hpp"

namespace certlearn::tree {
namespace {

class Round {
 public:
  Round(Solver& leader, const std::vector<Errand>& errands, Cost lower,
        const std::function<void(Cost)>& report)
      : errands_(errands), lower_(lower), work_left_(leader.meter().left()), report_(report) {
    const std::size_t bytes = leader.cache().free_half();
    std::size_t sizes = 0;
    for (const Errand& errand : errands) sizes += errand.size;
    for (const Errand& errand : errands)
      runs_.emplace_back(leader.cache(), bytes / sizes * errand.size);
  }

  // Runs errands until none is left to start. `poll` may be empty.
  void work(const std::function<bool()>& poll) {
    Meter meter(over_, poll);
    Solver solver(runs_.front().cache, meter);
    std::unique_lock<std::mutex> lock(mutex_);
    while (started_ < runs_.size() && !runs_[started_].needless && !over_ && work_left_ > 0) {
      const std::size_t index = started_++;
      Run& run = runs_[index];
      const Cost before = meter.spent();
      meter.stop_at(before + std::min(errands_[index].work, work_left_));
      meter.also_stop_on(&run.needless);
      solver.use(run.cache);
      lock.unlock();
      run.found = errands_[index].run(solver);
      lock.lock();
      run.work = meter.spent() - before;
      work_left_ -= run.work;
      // Earlier errands go on after the best tree is found: they might find another, and come
      // first.
      if (run.found.cost <= std::max(lower_, run.found.lower))
        for (std::size_t later = index + 1; later < runs_.size(); ++later)
          runs_[later].needless = true;
      ++ended_;
      report_(run.found.cost);
      changed_.notify_all();
    }
  }

  void wait(const std::function<bool()>& poll) {
    const auto is_quiet = [this] {
      std::unique_lock<std::mutex> lock(mutex_);
      return changed_.wait_for(lock, Meter::kPollEvery, [this] { return ended_ == started_; });
    };
    while (!over_ && !is_quiet() && !poll()) {
    }
  }

  void dismiss() { over_ = true; }

  void hand_in(Solver& leader, Answer& answer) {
    for (Run& run : runs_) {
      if (run.needless) return;
      answer.merge(run.found);
      leader.meter().spend(std::size_t(run.work));
      if (!leader.meter().exhausted()) leader.cache().absorb(run.cache);
    }
  }

 private:
  struct Run {
    Run(const Cache& base, std::size_t bytes) : cache(bytes, &base) {}

    Cache cache;
    Answer found;
    Cost work = 0;
    std::atomic<bool> needless{false};
  };

  const std::vector<Errand>& errands_;
  const Cost lower_;
  Cost work_left_;
  const std::function<void(Cost)>& report_;
  std::deque<Run> runs_;
  std::size_t started_ = 0, ended_ = 0;
  std::atomic<bool> over_{false};
  std::mutex mutex_;
  std::condition_variable changed_;
};

}  // namespace

void run_errands(Solver& leader, const std::vector<Errand>& errands, int threads, Answer& answer,
                 const std::function<void(Cost)>& report) {
  if (errands.empty() || answer.settles(kUnbounded) || leader.meter().exhausted()) return;
  Round round(leader, errands, answer.lower, report);
  Helpers helpers([&] { round.dismiss(); });
  for (std::size_t count = 1; count < std::min(errands.size(), std::size_t(threads)); ++count)
    helpers.add([&] { round.work(nullptr); });
  const auto poll = [&] { return leader.meter().look_up(), leader.meter().halted(); };
  round.work(poll);
  round.wait(poll);
  helpers.finish();
  round.hand_in(leader, answer);
}

}  // namespace certlearn::tree
