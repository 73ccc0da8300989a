#include "team.hpp"

#include <condition_variable>

#include "helpers.hpp"

namespace certlearn::tree {
namespace {

// Probes are handed out through a window of fixed size and their results are used in the order in
// which they were handed out. The steps of the search so depend on neither timing nor threads.
constexpr std::size_t kWindow = 32;

class Team {
 public:
  Team(const Node& root, int depth, const Outset& outset, Answer& answer,
       const std::function<void(const Answer&)>& report)
      : root_(root),
        depth_(depth),
        outset_(outset),
        answer_(answer),
        report_(report),
        frontier_(outset.frontier(root, answer.cost)) {
    advance();
  }

  // Probes until the search is over. Whoever leaves, for any reason, ends it for all.
  void work(Solver& solver) {
    const SideSolver sides = solver.side_solver(root_, depth_, outset_);
    std::unique_lock<std::mutex> lock(mutex_);
    while (!over_ && !solver.meter().exhausted()) {
      if (started_ == window_.size()) {
        changed_.wait_for(lock, Meter::kPollEvery);
        lock.unlock();
        solver.meter().look_up();
        lock.lock();
        continue;
      }
      Task& task = window_[started_++];
      // A task that a better tree has made idle is ignored when its turn comes, done or not.
      if (task.interval.bound < answer_.cost) {
        lock.unlock();
        task.found = solver.probe(depth_, sides, frontier_, task.interval, task.best);
        lock.lock();
        if (over_) break;
        if (solver.meter().exhausted()) {
          answer_.offer(task.found.cost, task.found.plan);
          break;
        }
      }
      task.done = true;
      advance();
      changed_.notify_all();
    }
    lock.unlock();
    dismiss();
  }

  void dismiss() {
    const std::lock_guard<std::mutex> lock(mutex_);
    over_ = true;
    changed_.notify_all();
  }

  std::atomic<bool>& over() { return over_; }
  // Set if the best tree was found here.
  const std::optional<Anchor>& winner() const { return winner_; }

 private:
  struct Task {
    Interval interval;
    Cost best;
    bool done;
    Probe found;
  };

  void advance() {
    for (refill(); !window_.empty() && window_.front().done; refill()) {
      const Task& task = window_.front();
      if (task.interval.bound < answer_.cost) {
        if (task.found.cost < answer_.cost) winner_ = task.found.anchor;
        answer_.offer(task.found.cost, task.found.plan);
        if (task.found.anchor)
          frontier_.divide(task.interval, &*task.found.anchor, 1, answer_.cost);
      }
      window_.pop_front();
      --started_;
    }
    Cost lower = frontier_.lower(answer_.cost);
    for (const Task& task : window_) lower = std::min(lower, task.interval.bound);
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
  const Outset& outset_;
  Answer& answer_;
  const std::function<void(const Answer&)>& report_;
  Frontier frontier_;
  std::deque<Task> window_;
  std::size_t started_ = 0;
  std::optional<Anchor> winner_;
  std::atomic<bool> over_{false};
  std::mutex mutex_;
  std::condition_variable changed_;
};

// Which of several equally good subtrees a probe returns depends on what other threads have
// cached. Finding both again, alone and with their costs known, makes the plan repeatable.
void find_sides_again(Solver& solver, const Node& root, int depth, const Anchor& winner,
                      Answer& answer) {
  solver.cache().clear();
  const Cut cut = answer.plan->cut;
  Plan plans[2];
  for (const Side side : {kThen, kOtherwise}) {
    const Cost cost = winner.sides[side];
    const Answer again =
        solver.solve(*solver.space().side_of(root, cut, side), depth - 1, cost, cost + 1);
    if (again.cost > cost) return;  // The meter ran out.
    plans[side] = again.plan;
  }
  answer.plan = plan_of(cut, plans[kThen], plans[kOtherwise]);
}

}  // namespace

void solve_together(Solver& leader, Node& root, int depth, int threads, Answer& answer,
                    const std::function<void(const Answer&)>& report) {
  const Outset outset = leader.set_out(root, depth, kUnbounded, answer);
  Team team(root, depth, outset, answer, report);
  Helpers helpers([&] { team.dismiss(); });
  for (int count = 1; count < std::min(threads, int(kWindow)); ++count)
    helpers.add([&] {
      Meter meter(team.over(), nullptr);
      Solver solver(leader.cache(), meter);
      team.work(solver);
    });
  leader.meter().also_stop_on(&team.over());
  team.work(leader);
  leader.meter().also_stop_on(nullptr);
  helpers.finish();
  if (team.winner() && !leader.meter().exhausted())
    find_sides_again(leader, root, depth, *team.winner(), answer);
}

}  // namespace certlearn::tree
