#include "tree/search.hpp"

#include "common/require.hpp"
#include "tree/heuristic/explore.hpp"
#include "tree/parallel/root.hpp"
#include "tree/parallel/tasks.hpp"

namespace certlearn::tree {
namespace {

void check(const RankedTable& table, const Request& request) {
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
  if (!prices.has_cut_costs()) return;
  require(prices.cut_costs().size() == table.axes().size(), "each axis needs its cut costs");
  for (std::size_t a = 0; a < table.axes().size(); ++a) {
    const std::vector<Cost>& cut_costs = prices.cut_costs()[a];
    require(cut_costs.size() == table.axes()[a].thresholds(), "each threshold needs a cut cost");
    require(std::all_of(cut_costs.begin(), cut_costs.end(), in_range),
            "a cut cost is out of range");
  }
}

// About a tenth of a second: the most that is spent before there is a greedy tree to show.
constexpr Cost kQuickWork = 100'000'000;

// Exploring stops at this width. Each level multiplies the work of the exact search by far more.
Index widest_exploration(int depth) {
  return depth <= 3 ? 0 : Index{1} << std::min(6 * (depth - 4) + 2, 30);
}

class TreeSearch {
 public:
  TreeSearch(const RankedTable& table, const Request& request)
      : request_(request),
        context_{table, request.prices, *request.kernels, request.classes, request.weights},
        threads_(request.work == kUnbounded ? request.threads : 1),
        root_(context_),
        cache_(request.cache_bytes),
        budget_(request.work, [this] { return request_.poll && request_.poll(cost_, lower_); }),
        solver_(cache_, budget_) {}

  Result run() {
    const int depth = request_.depth;
    root_.hold_table(request_.labels);
    // `BinarySolver` searches up to four levels alone, and finds the forced errors for itself.
    if (depth > (BinarySolver::work_for(root_, 3) ? 4 : 2)) root_.mark_forced_errors();
    record(first_answer(root_, depth));
    if (depth <= 2) {
      record(solver_.solve(root_, depth, 0, kUnbounded));
      if (!answer_.settles(kUnbounded)) record(grow_greedily(solver_, root_, depth));
    } else {
      search_deep(depth);
    }
    keep_if_best(answer_.plan);
    return {std::move(*tree_), answer_.lower, budget_.spent()};
  }

 private:
  void search_deep(int depth) {
    // Where the optimum of one level less is quick to find, it is a better start than exploring.
    const Cost shallower =
        BinarySolver::work_for(root_, std::max(3, depth - 1)).value_or(kUnbounded);
    const bool direct = !size_binds() && shallower <= std::min(kQuickWork, budget_.left() / 8);
    if (!direct && request_.prices.base() > 0) depth = depth_that_can_pay(depth);
    if (!direct) explore_first(depth);
    if (over()) return;
    if (depth == 3 && BinarySolver::work_for(root_, depth)) {
      cache_.store(root_.path(), depth, answer_);
      record(solver_.solve(root_, depth, answer_.lower, kUnbounded));
    } else {
      solve_root(solver_, root_, depth, threads_, answer_, [this](const Answer& so_far) {
        cost_ = so_far.cost;
        lower_ = so_far.lower;
      });
    }
    if (direct && !answer_.settles(kUnbounded)) record(grow_greedily(solver_, root_, depth));
  }

  // A high price often ends the search at a few levels, however many are allowed. So the exact
  // search gets a short try first, and levels that cannot pay against its tree are given up.
  int depth_that_can_pay(int depth) {
    if (depth == 3) return depth;
    budget_.set_limit(std::min(kQuickWork, request_.work / 8));
    record(solver_.solve(root_, depth, 0, kUnbounded));
    budget_.set_limit(request_.work);
    while (depth > 3 && least_cost_if_deep(root_, depth) >= answer_.cost) --depth;
    return depth;
  }

  // A greedy tree grows one branch at a time, so an interruption leaves it lopsided. Where it takes
  // long enough for that to happen, shallower ones come first.
  void start_greedily(int depth) {
    const bool slow = Cost(scan_work(root_)) * depth > kQuickWork;
    for (int shallow = 3; slow && 2 * shallow <= depth; shallow *= 2) {
      const Answer found = grow_greedily(solver_, root_, shallow);
      record({0, found.cost, found.plan});
    }
    record(grow_greedily(solver_, root_, depth));
  }

  void explore_first(int depth) {
    if (size_binds() || !answer_.settles(kUnbounded)) start_greedily(depth);
    // Pruning a deep tree to size may do worse than the best tree that is shallow enough to fit.
    const Cost most_leaves = size_binds() ? Cost{request_.most_splits} + 1 : 0;
    for (int shallow = 1; Cost{1} << shallow <= most_leaves; ++shallow) {
      budget_.set_limit(request_.work / 4);
      const Answer found = solver_.solve(root_, shallow, 0, kUnbounded);
      record({0, found.cost, found.plan});
    }

    // Exploring is not worth more than a small part of an exact search that is sure to finish.
    const Cost exact = BinarySolver::work_for(root_, depth).value_or(kUnbounded);
    const Cost enough = exact < request_.work ? exact / 16 : kUnbounded;
    for (Index width = 1; width <= widest_exploration(depth) && !over() && budget_.spent() < enough;
         width *= 2)
      explore_round(depth, width);
  }

  void explore_round(int depth, Index width) {
    const Cost before = budget_.spent();
    std::vector<Task> tasks;
    for (const Trial& trial : trials(solver_, root_, depth, width, answer_.plan)) {
      const auto run = [this, trial, depth, so_far = answer_](Solver& solver) {
        Answer found = so_far;
        trial.run(solver, root_, depth, found);
        return found;
      };
      tasks.push_back({run, kUnbounded, trial.width});
    }
    run_all(tasks);

    const Cost round = budget_.spent() - before;
    tasks.clear();
    // At depth four, the exact search does what polishing would.
    if (depth > 4)
      tasks.push_back({[&](Solver& solver) { return polish(solver, root_, depth, width); }, round});
    // Small tables and high prices are settled long before the widest exploration.
    tasks.push_back(
        {[&](Solver& solver) { return solver.solve(root_, depth, 0, kUnbounded); }, round / 3});
    if (width < widest_exploration(depth))
      tasks.push_back(
          {[&](Solver& solver) { return look_ahead(solver, root_, depth, 2 * width); }});
    run_all(tasks);
  }

  void run_all(const std::vector<Task>& tasks) {
    cache_.store(root_.path(), request_.depth, answer_);
    Answer found = answer_;
    run_tasks(solver_, tasks, threads_, found,
              [this](Cost cost) { cost_ = std::min(cost_.load(), cost); });
    record(found);
  }

  // Whether the optimum is proven or the work is spent. Lifts any limit set for one stage.
  bool over() {
    budget_.set_limit(request_.work);
    return answer_.settles(kUnbounded) || budget_.exhausted();
  }

  // Whether a full tree of this depth would have more splits than are allowed.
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
  const SearchContext context_;
  const int threads_;
  Node root_;
  Cache cache_;
  std::atomic<Cost> cost_{0}, lower_{0};  // For `poll`, which may run beside other threads.
  WorkBudget budget_;
  Solver solver_;
  Answer answer_;
  Plan last_built_;
  std::optional<Tree> tree_;  // The best so far within the limit on splits.
};

}  // namespace

Result search(const RankedTable& table, const Request& request) {
  check(table, request);
  return TreeSearch(table, request).run();
}

}  // namespace certlearn::tree
