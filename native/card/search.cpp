#include "card/search.hpp"

#include <cmath>
#include <tuple>
#include <unordered_set>

#include "card/moves/scan.hpp"
#include "card/moves/slide.hpp"

namespace certlearn::card {
namespace {

// The real-valued fits only guide the points, and this keeps them finite.
constexpr double kLeastRidge = 0.03;
// From each card, this many additions and this many replacements are fitted.
constexpr int kAdditions = 4, kReplacements = 10;
// A card is of interest while it is within this many nats of the best of its size.
constexpr double kSlack = 1.5;
// How much of the loss from rounding counts against a card when the next to expand is chosen.
constexpr double kRoundingShare = 0.5;
constexpr int kFinalists = 3, kMostSlides = 4;

struct Node : Card {
  Slopes slopes{};
  double relaxed = 0;  // The cost with real-valued slopes.
  bool expanded = false;

  double promise() const { return relaxed + kRoundingShare * (cost() - relaxed); }
};

// The cards of one size.
struct Pool {
  std::vector<Node> nodes;
  double least = kInfinity;
};

class Search {
 public:
  Search(const Table& table, const Settings& settings, const Kernels& kernels, WorkBudget& budget)
      : table_(table),
        settings_(settings),
        budget_(budget),
        partition_(table, kernels),
        logistic_(kernels, std::max(settings.ridge, kLeastRidge)),
        fitter_(settings),
        scan_(table, kernels),
        pools_(settings.max_conditions + 1) {
    for (const RankedInput& column : table.columns) required_ += column.required;
  }

  std::vector<Card> run() {
    Node empty;
    const double floor = 1e-12 * table_.weight;
    empty.slopes[0] = empty.fit.intercept =
        std::log((table_.positive + floor) / (table_.weight - table_.positive + floor));
    empty.relaxed = empty.fit.loss = table_.base_loss;
    pools_[0].nodes.push_back(empty);

    std::vector<Card> path;
    for (int size = 0; size <= settings_.max_conditions && !pools_[size].nodes.empty(); ++size) {
      const std::int64_t sizes_left = settings_.max_conditions - size + 1;
      const std::int64_t until = budget_.spent() + budget_.left() / sizes_left;
      const int breadth = settings_.breadth * (sizes_left == 1 ? 2 : 1);
      for (int count = 0; count < breadth && !budget_.exhausted(); ++count)
        if (!expand_next(pools_[size]) || budget_.spent() > until) break;
      if (size < required_) continue;
      Card best = size ? finished(pools_[size]) : Card(empty);
      if (path.empty() || best.cost() < path.back().cost() * (1 - 1e-9) - 1e-4)
        path.push_back(std::move(best));
    }
    return path;
  }

 private:
  void divide(const std::vector<Condition>& conditions) {
    partition_.divide(conditions);
    budget_.spend(std::int64_t{table_.rows} * (12 + std::int64_t(conditions.size())) / 4);
  }

  double fit(const Cells& cells, Slopes& slopes, double limit) {
    const double loss = logistic_.fit(cells, slopes, limit);
    const std::int64_t terms = cells.size + 1, count = std::int64_t(cells.patterns.size());
    budget_.spend(8 * count + logistic_.passes() * (count + 200) * (32 + terms * terms) / 24);
    return loss;
  }

  bool expand_next(Pool& pool) {
    Node* next = nullptr;
    for (Node& node : pool.nodes)
      if (!node.expanded && (!next || node.promise() < next->promise())) next = &node;
    if (!next) return false;
    next->expanded = true;
    Node parent = *next;  // The pool is about to grow.
    const int size = int(parent.conditions.size());
    divide(parent.conditions);
    parent.relaxed = fit(partition_.cells(), parent.slopes, kInfinity) + parent.charge;
    scan_.run(parent.conditions, partition_, logistic_, parent.slopes);
    budget_.spend(scan_.work());
    try_moves(parent, 0, size, pool, kReplacements);
    if (size < settings_.max_conditions)
      try_moves(parent, size, size + 1, pools_[size + 1], kAdditions);
    return true;
  }

  // Required columns come first, and never lose their last condition. Returns whether one is due.
  bool set_allowed(const std::vector<Condition>& conditions, int dropped) {
    allowed_.assign(table_.columns.size(), required_ == 0);
    if (required_ == 0) return false;
    for (std::size_t index = 0; index < allowed_.size(); ++index)
      allowed_[index] = table_.columns[index].required;
    for (int j = 0; j < int(conditions.size()); ++j)
      if (j != dropped) allowed_[conditions[j].column] = false;
    if (std::count(allowed_.begin(), allowed_.end(), true)) return true;
    allowed_.assign(allowed_.size(), true);
    return false;
  }

  // Fits the most promising moves that drop one of the conditions from `first` up to `end`.
  void try_moves(const Node& parent, int first, int end, Pool& pool, int tries) {
    moves_.clear();
    const double limit = pool.least + kSlack;
    for (int dropped = first; dropped < end; ++dropped) {
      const bool forced = set_allowed(parent.conditions, dropped) && pool.nodes.empty();
      const double least =
          forced ? -kInfinity : std::max<double>(parent.relaxed - limit, kWrongWay);
      scan_.collect(dropped, least, allowed_, moves_);
    }
    const auto worse = [](const Move& a, const Move& b) {
      return std::tie(a.gain, b.candidate, b.dropped) < std::tie(b.gain, a.candidate, a.dropped);
    };
    std::uint64_t hash = 0;
    for (const Condition& condition : parent.conditions) hash += condition.hash();
    std::make_heap(moves_.begin(), moves_.end(), worse);
    // A pool with no card yet is worth more tries.
    for (; !moves_.empty() && tries > (pool.nodes.empty() ? -32 : 0); moves_.pop_back()) {
      std::pop_heap(moves_.begin(), moves_.end(), worse);
      const Move& move = moves_.back();
      if (parent.relaxed - move.gain > pool.least + kSlack) break;
      std::uint64_t own = hash + scan_.condition(move).hash();
      if (move.dropped < int(parent.conditions.size()))
        own -= parent.conditions[move.dropped].hash();
      if (seen_.insert(own).second) try_move(parent, move, pool), --tries;
    }
  }

  void try_move(const Node& parent, const Move& move, Pool& pool) {
    Node node;
    const Condition& added = scan_.condition(move);
    node.conditions.reserve(parent.conditions.size() + 1);
    for (int j = 0; j < int(parent.conditions.size()); ++j)
      if (j != move.dropped) node.conditions.push_back(parent.conditions[j]);
    const bool is_due = set_allowed(parent.conditions, move.dropped);
    node.conditions.push_back(added);
    if (!has_full_bins(node.conditions)) return;
    budget_.spend(2 * std::int64_t(partition_.neighbour(move.dropped, added, cells_)));
    if (!is_due && cells_.repeats_a_condition()) return;

    for (const Condition& condition : node.conditions) node.charge += table_.charge_of(condition);
    node.slopes = scan_.start(move);
    const double limit = pool.least + kSlack;
    const double loss = fit(cells_, node.slopes, limit - node.charge);
    if (!(loss + node.charge < limit)) return;
    const Points signs = signs_of(node);
    node.charge += settings_.per_turn * turns(node.conditions, signs);
    node.fit = fitter_.round(cells_, logistic_, node.slopes, signs, 1);
    budget_.spend(2000 + 300 * cells_.size);
    if (!(node.cost() < kInfinity)) return;
    node.relaxed = loss + node.charge;
    for (int j = 0; j < cells_.size; ++j)
      if (signs[j] * node.slopes[j + 1] < 0) node.relaxed = node.cost();  // Those are forbidden.
    pool.least = std::min(pool.least, node.cost());
    pool.nodes.push_back(std::move(node));
  }

  Points signs_of(const Node& node) const {
    Points signs{};
    for (std::size_t j = 0; j < node.conditions.size(); ++j) {
      const int sign = table_.sign_of(node.conditions[j]);
      signs[j] = sign ? sign : node.slopes[j + 1] < 0 ? -1 : 1;
    }
    return signs;
  }

  // Whether any two cuts of a column differ, with enough weight between them.
  bool has_full_bins(const std::vector<Condition>& conditions) const {
    for (const Condition& a : conditions)
      for (const Condition& b : conditions) {
        if (&a >= &b || a.column != b.column || !a.cut || !b.cut) continue;
        const std::vector<double>& below = table_.columns[a.column].below;
        if (a.cut == b.cut || std::abs(below[a.cut] - below[b.cut]) < table_.least_bin)
          return false;
      }
    return true;
  }

  // How many cuts have points of another sign than the next cut of their column.
  static int turns(const std::vector<Condition>& conditions, const Points& points) {
    int count = 0;
    for (std::size_t j = 0; j < conditions.size(); ++j) {
      std::size_t next = j;
      for (std::size_t i = 0; i < conditions.size() && conditions[j].cut; ++i)
        if (conditions[i].column == conditions[j].column && conditions[i].cut > conditions[j].cut &&
            (next == j || conditions[i].cut < conditions[next].cut))
          next = i;
      count += points[j] * points[next] < 0;
    }
    return count;
  }

  // The best of a pool's best few, once their points and cuts are tuned on the exact loss.
  Card finished(Pool& pool) {
    std::stable_sort(pool.nodes.begin(), pool.nodes.end(),
                     [](const Node& a, const Node& b) { return a.cost() < b.cost(); });
    Card best = pool.nodes[0];
    const bool is_last = int(best.conditions.size()) == settings_.max_conditions;
    const std::size_t count = std::min<std::size_t>(is_last ? kFinalists : 1, pool.nodes.size());
    for (std::size_t place = 0; place < count && !budget_.exhausted(); ++place) {
      Node& node = pool.nodes[place];
      polish(node);
      if (node.cost() < best.cost() - 1e-6) best = node;
    }
    return best;
  }

  void polish(Node& node) {
    divide(node.conditions);
    const Cells& cells = partition_.cells();
    for (int slides = 0;; ++slides) {
      fit(cells, node.slopes, kInfinity);
      Points signs{};
      for (int j = 0; j < cells.size; ++j) signs[j] = node.fit.points[j] < 0 ? -1 : 1;
      const Calibrated other = fitter_.round(cells, logistic_, node.slopes, signs, 4);
      if (other.loss < node.fit.loss - 1e-6) node.fit = other;
      fitter_.improve(cells, node.fit);
      budget_.spend(cells.size * (3000 + 10 * std::int64_t(cells.patterns.size())));

      std::vector<Condition> slid = node.conditions;
      if (slides == kMostSlides) return;
      budget_.spend(std::int64_t{table_.rows} * cells.size);
      if (!slide_cuts(table_, partition_, node.fit, settings_.per_slide, slid)) return;
      if (!has_full_bins(slid)) return;
      const int more_turns = turns(slid, signs) - turns(node.conditions, signs);
      if (settings_.per_turn > 0 && more_turns != 0) return;
      divide(node.conditions = slid);
      fitter_.calibrate(cells, node.fit);
    }
  }

  const Table& table_;
  const Settings& settings_;
  WorkBudget& budget_;
  Partition partition_;
  Logistic logistic_;
  PointsFitter fitter_;
  Scan scan_;
  std::vector<Pool> pools_;  // By size.
  int required_ = 0;
  std::unordered_set<std::uint64_t> seen_;
  Cells cells_;
  std::vector<Move> moves_;
  std::vector<char> allowed_;
};

}  // namespace

std::vector<Card> search_cards(const Table& table, const Settings& settings, const Kernels& kernels,
                               WorkBudget& budget) {
  return Search(table, settings, kernels, budget).run();
}

}  // namespace certlearn::card
