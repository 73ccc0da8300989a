#include "search.hpp"

#include <stdexcept>

#include "errands.hpp"
#include "explore.hpp"
#include "team.hpp"

namespace certlearn::tree {
namespace {

void require(bool holds, const char* fault) {
  if (!holds) throw std::invalid_argument(fault);
}

void check(const Table& table, const Request& request) {
  const Prices& prices = request.prices;
  const auto in_range = [](Cost cost) { return 0 <= cost && cost <= kLargestCost; };
  require(0 <= request.depth && request.depth <= kDeepest, "the depth is out of range");
  require(request.classes > 0, "there is no class");
  require(prices.unit() > 0 && in_range(prices.base()), "a price is out of range");
  Cost room = kLargestCost / prices.unit();
  for (Index row = 0; row < table.rows(); ++row) {
    require(Index(request.labels[row]) < request.classes, "a label is out of range");
    const Cost weight = request.weights ? request.weights[row] : 1;
    require(0 <= weight && weight <= room, "a weight is negative, or the total is too large");
    room -= weight;
  }
  if (!prices.has_tolls()) return;
  require(prices.tolls().size() == table.axes().size(), "each axis needs its tolls");
  for (std::size_t a = 0; a < table.axes().size(); ++a) {
    const std::vector<Cost>& tolls = prices.tolls()[a];
    require(tolls.size() == table.axes()[a].thresholds(), "each threshold needs a toll");
    require(std::all_of(tolls.begin(), tolls.end(), in_range), "a toll is out of range");
  }
}

// Exploring stops at this width. Each level multiplies the work of the exact search by far more.
Index widest_exploration(int depth) {
  return depth <= 3 ? 0 : Index{1} << std::min(6 * (depth - 4) + 2, 30);
}

class Search {
 public:
  Search(const Table& table, const Request& request)
      : request_(request),
        setting_{table, request.prices, *request.kernels, request.classes, request.weights},
        threads_(request.work == kUnbounded ? request.threads : 1),
        root_(setting_),
        cache_(request.cache_bytes),
        meter_(halted_, [this] { return request_.poll && request_.poll(cost_, lower_); }),
        solver_(cache_, meter_) {}

  Result run() {
    const int depth = request_.depth;
    root_.hold_table(request_.labels);
    if (depth > 2) root_.mark_forced_errors();
    meter_.stop_at(request_.work);
    record(first_answer(root_, depth));
    if (depth <= 2) {
      record(solver_.solve(root_, depth, 0, kUnbounded));
      if (!answer_.settles(kUnbounded)) record(grow_greedily(solver_, root_, depth));
    } else {
      search_deep(depth);
    }
    keep_if_best(answer_.plan);
    return {std::move(*tree_), answer_.lower, meter_.spent()};
  }

 private:
  void search_deep(int depth) {
    record(grow_greedily(solver_, root_, depth));
    // Pruning a deep tree to size may do worse than the best tree that is shallow enough to fit.
    const Cost most_leaves = size_binds() ? Cost{request_.most_splits} + 1 : 0;
    for (int shallow = 1; Cost{1} << shallow <= most_leaves; ++shallow) {
      meter_.stop_at(request_.work / 4);
      const Answer found = solver_.solve(root_, shallow, 0, kUnbounded);
      record({0, found.cost, found.plan});
    }

    for (Index width = 1; width <= widest_exploration(depth) && !over(); width *= 2)
      explore_round(depth, width);
    if (over()) return;
    // Pair counts are quick, and move along one axis at a time, which threads would undo.
    if (depth == 3 && Survey::suits(root_) && Tallies::suit(root_)) {
      cache_.store(root_.path(), depth, answer_);
      return record(solver_.solve(root_, depth, answer_.lower, kUnbounded));
    }
    solve_together(solver_, root_, depth, threads_, answer_, [this](const Answer& so_far) {
      cost_ = so_far.cost;
      lower_ = so_far.lower;
    });
  }

  void explore_round(int depth, Index width) {
    const Cost before = meter_.spent();
    std::vector<Errand> errands;
    for (const Trial& trial : trials(solver_, root_, depth, width, answer_.plan)) {
      const auto run = [this, trial, depth, so_far = answer_](Solver& solver) {
        Answer found = so_far;
        trial.run(solver, root_, depth, found);
        return found;
      };
      errands.push_back({run, kUnbounded, trial.width});
    }
    send(errands);

    const Cost round = meter_.spent() - before;
    errands.clear();
    // At depth four, the exact search does what polishing would.
    if (depth > 4)
      errands.push_back(
          {[&](Solver& solver) { return polish(solver, root_, depth, width); }, round});
    // Small tables and high prices are settled long before the widest exploration.
    errands.push_back(
        {[&](Solver& solver) { return solver.solve(root_, depth, 0, kUnbounded); }, round / 3});
    if (width < widest_exploration(depth))
      errands.push_back(
          {[&](Solver& solver) { return look_ahead(solver, root_, depth, 2 * width); }});
    send(errands);
  }

  void send(const std::vector<Errand>& errands) {
    cache_.store(root_.path(), request_.depth, answer_);
    Answer found = answer_;
    run_errands(solver_, errands, threads_, found,
                [this](Cost cost) { cost_ = std::min(cost_.load(), cost); });
    record(found);
  }

  // Also lifts any limit that was set for one stage.
  bool over() {
    meter_.stop_at(request_.work);
    return answer_.settles(kUnbounded) || meter_.exhausted();
  }

  bool size_binds() const { return request_.most_splits < (Cost{1} << request_.depth) - 1; }

  void record(const Answer& found) {
    answer_.merge(found);
    cost_ = answer_.cost;
    lower_ = answer_.lower;
    if (size_binds()) keep_if_best(found.plan);
  }

  void keep_if_best(const Plan& plan) {
    if (tree_ && plan == last_built_) return;
    last_built_ = plan;
    Tree tree =
        pruned(build_tree(solver_.space(), root_, request_.depth, plan), request_.most_splits);
    if (!tree_ || tree.cost < tree_->cost) tree_ = std::move(tree);
  }

  const Request& request_;
  const Setting setting_;
  const int threads_;
  Node root_;
  Cache cache_;
  std::atomic<bool> halted_{false};
  std::atomic<Cost> cost_{0}, lower_{0};  // For `poll`, which may run beside other threads.
  Meter meter_;
  Solver solver_;
  Answer answer_;
  Plan last_built_;
  std::optional<Tree> tree_;  // The best so far within the limit on splits.
};

}  // namespace

Result search(const Table& table, const Request& request) {
  check(table, request);
  return Search(table, request).run();
}

}  // namespace certlearn::tree
