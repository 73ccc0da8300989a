#include "tree/parallel/root.hpp"

#include <condition_variable>

#include "tree/parallel/thread_group.hpp"

namespace certlearn::tree {
namespace {

// Probes are handed out through a window of fixed size and their results are used in the order in
// which they were handed out. So neither timing nor the thread count changes the search.
constexpr std::size_t kWindow = 32;

class SharedFrontier {
 public:
  SharedFrontier(const Node& root, int depth, const Presolved& presolved, Answer& answer,
                 const std::function<void(const Answer&)>& report)
      : root_(root),
        depth_(depth),
        presolved_(presolved),
        answer_(answer),
        report_(report),
        frontier_(presolved.frontier(root, answer.cost)) {
    advance();
  }

  // Probes until the search is over. A thread that stops, for any reason, stops the others too.
  void work(Solver& solver) {
    const SideSolver sides = solver.side_solver(root_, depth_, presolved_);
    std::unique_lock<std::mutex> lock(mutex_);
    while (!over_ && !solver.budget().exhausted()) {
      if (started_ == window_.size()) {
        changed_.wait_for(lock, WorkBudget::kPollEvery);
        lock.unlock();
        solver.budget().poll();
        lock.lock();
        continue;
      }
      PendingProbe& pending = window_[started_++];
      // An interval whose bound the best tree has reached is skipped here, and ignored in
      // `advance` if it was already probed.
      if (pending.interval.bound < answer_.cost) {
        lock.unlock();
        pending.found = solver.probe(depth_, sides, frontier_, pending.interval, pending.best);
        lock.lock();
        if (over_) break;
        if (solver.budget().exhausted()) {
          answer_.offer(pending.found.cost, pending.found.plan);
          break;
        }
      }
      pending.done = true;
      advance();
      changed_.notify_all();
    }
    lock.unlock();
    cancel();
  }

  void cancel() {
    const std::lock_guard<std::mutex> lock(mutex_);
    over_ = true;
    changed_.notify_all();
  }

  std::atomic<bool>& over() { return over_; }
  // Set if the best tree was found here.
  const std::optional<ScoredSplit>& winner() const { return winner_; }

 private:
  struct PendingProbe {
    Interval interval;
    Cost best;
    bool done;
    Probe found;
  };

  // Applies the finished probes at the front of the window, and raises the root's lower bound.
  void advance() {
    for (refill(); !window_.empty() && window_.front().done; refill()) {
      const PendingProbe& pending = window_.front();
      if (pending.interval.bound < answer_.cost) {
        if (pending.found.cost < answer_.cost) winner_ = pending.found.scored;
        answer_.offer(pending.found.cost, pending.found.plan);
        if (pending.found.scored)
          frontier_.divide(pending.interval, &*pending.found.scored, 1, answer_.cost);
      }
      window_.pop_front();
      --started_;
    }
    Cost lower = frontier_.lower(answer_.cost);
    for (const PendingProbe& pending : window_) lower = std::min(lower, pending.interval.bound);
    answer_.raise(lower);
    if (answer_.settles(kUnbounded)) over_ = true;
    report_(answer_);
  }

  void refill() {
    while (window_.size() < kWindow) {
      const std::optional<Interval> interval = frontier_.take(answer_.cost);
      if (!interval) return;
      window_.push_back({*interval, answer_.cost, false, {}});
    }
  }

  const Node& root_;
  const int depth_;
  const Presolved& presolved_;
  Answer& answer_;
  const std::function<void(const Answer&)>& report_;
  Frontier frontier_;
  std::deque<PendingProbe> window_;
  std::size_t started_ = 0;
  std::optional<ScoredSplit> winner_;
  std::atomic<bool> over_{false};
  std::mutex mutex_;
  std::condition_variable changed_;
};

// Which of several equally good subtrees a probe returns depends on what other threads have
// cached. Finding both again, alone and with their costs known, makes the plan repeatable.
void find_sides_again(Solver& solver, const Node& root, int depth, const ScoredSplit& winner,
                      Answer& answer) {
  solver.cache().clear();
  const Cut cut = answer.plan->cut;
  Plan plans[2];
  for (const Side side : {kThen, kOtherwise}) {
    const Cost cost = winner.sides[side];
    const Answer again =
        solver.solve(*solver.space().side_of(root, cut, side), depth - 1, cost, cost + 1);
    if (again.cost > cost) return;  // The budget ran out.
    plans[side] = again.plan;
  }
  answer.plan = plan_of(cut, plans[kThen], plans[kOtherwise]);
}

}  // namespace

void solve_root(Solver& caller, Node& root, int depth, int threads, Answer& answer,
                const std::function<void(const Answer&)>& report) {
  const Presolved presolved = caller.presolve(root, depth, kUnbounded, answer);
  if (answer.settles(kUnbounded)) return;
  SharedFrontier shared(root, depth, presolved, answer, report);
  ThreadGroup group([&] { shared.cancel(); });
  for (int count = 1; count < std::min(threads, int(kWindow)); ++count)
    group.add([&] {
      WorkBudget budget;
      budget.cancel_on(&shared.over());
      Solver solver(caller.cache(), budget);
      shared.work(solver);
    });
  caller.budget().cancel_on(&shared.over());
  shared.work(caller);
  caller.budget().cancel_on(nullptr);
  group.finish();
  if (shared.winner() && !caller.budget().exhausted())
    find_sides_again(caller, root, depth, *shared.winner(), answer);
}

}  // namespace certlearn::tree
