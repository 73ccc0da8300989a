// The tree search against brute force, with threads. `make test-sanitized` builds and runs it.
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <random>

#include "brute_force.hpp"
#include "tree/binary/pair_table.hpp"
#include "tree/search.hpp"

using namespace certlearn;
using namespace certlearn::tree;

namespace {

#define EXPECT(condition) expect(condition, #condition, seed)

void expect(bool holds, const char* condition, unsigned seed) {
  if (holds) return;
  std::printf("seed %u: expected %s\n", seed, condition);
  std::exit(1);
}

bool same(const Tree& a, const Tree& b) {
  return a.label == b.label && a.cut.axis == b.cut.axis && a.cut.threshold == b.cut.threshold &&
         std::equal(a.sides.begin(), a.sides.end(), b.sides.begin(), b.sides.end(), same);
}

// Each instruction set in turn.
const Kernels* next_kernels() {
  static std::size_t turn = 0;
  if (!supported_kernels()[turn]) turn = 0;
  return supported_kernels()[turn++];
}

void check(unsigned seed, Shape shape, bool against_brute_force) {
  const Example example(seed, shape);
  BruteForce brute(example);
  const auto search_with = [&](auto change) {
    Request request = example.request;
    change(request);
    const Result result = search(example.table, request);
    EXPECT(brute.recount(result.tree) == result.tree.cost);
    return result;
  };

  const Result plain = search_with([](Request&) {});
  const Cost least = plain.tree.cost;
  EXPECT(plain.lower == least);
  EXPECT(!against_brute_force || brute.least() == least);
  const Result other = search_with([&](Request& r) { r.kernels = next_kernels(), r.threads = 3; });
  EXPECT(other.lower == least && same(other.tree, plain.tree));
  const Result starved = search_with([](Request& r) { r.cache_bytes = 2000, r.threads = 2; });
  EXPECT(starved.lower == least && starved.tree.cost == least);
  const Result hurried = search_with([&](Request& r) { r.work = plain.work * (seed % 8) / 8; });
  EXPECT(hurried.lower <= least && least <= hurried.tree.cost);
  const Result small = search_with([&](Request& r) { r.most_splits = seed % 4; });
  EXPECT(small.lower == least && small.tree.splits <= seed % 4);
}

// One search on each instruction set, which must take the very same steps.
void check_every_path(unsigned seed, Shape shape) {
  Example example(seed, shape);
  BruteForce brute(example);
  const Cost least = brute.least();
  std::optional<Result> first;
  for (const Kernels* const* set = supported_kernels(); *set; ++set) {
    example.request.kernels = *set;
    const Result result = search(example.table, example.request);
    EXPECT(result.lower == least && result.tree.cost == least);
    EXPECT(brute.recount(result.tree) == least);
    if (!first) first = result;
    EXPECT(same(result.tree, first->tree) && result.work == first->work);
  }
}

// Labels follow a list of four rules, whose last two save one error more than they cost. However
// soon the work runs out, the fourth level must not be given up.
void check_a_level_that_barely_pays(unsigned seed) {
  constexpr Index kRows = 200, kColumns = 6, kEnds[] = {60, 120, 160, 181};
  constexpr Cost kPrice = 10;
  std::mt19937 random(seed);
  std::vector<double> cells;
  std::vector<std::int32_t> labels;
  for (Index row = 0; row < kRows; ++row) {
    const auto rule = Index(std::upper_bound(kEnds, kEnds + 4, row) - kEnds);
    labels.push_back(std::int32_t(rule % 2));
    for (Index column = 0; column < kColumns; ++column)
      cells.push_back(column >= 4 ? random() % 150 : column > rule ? random() % 2 : column == rule);
  }
  RankedTable table(kRows);
  table.add_numbers(cells.data(), kColumns, kColumns, 1);
  Request request;
  request.labels = labels.data(), request.classes = 2, request.depth = 4;
  request.prices = Prices(1, kPrice);
  for (request.work = 10'000; request.work < 100'000'000; request.work += request.work / 2)
    EXPECT(search(table, request).lower <= 4 * kPrice);
}

// Many rows at once are tallied by bins, and a few are counted in lanes. Each must undo the other.
void check_tallies(unsigned seed, Shape shape) {
  const Example example(seed, shape);
  const Request& request = example.request;
  const SearchContext context{example.table, request.prices, *next_kernels(), request.classes,
                              request.weights};
  Node root(context);
  root.hold_table(request.labels);
  WorkBudget budget;
  PairTable table(budget);
  table.load(root);
  Buffer<unsigned char> memory;
  unsigned char* const matrix = memory.reserve(table.shape().bytes);
  const Word* const all = table.rows_with(table.features().size());
  table.copy(nullptr, matrix);
  table.count(all, all, nullptr, 1, matrix);
  EXPECT(std::any_of(matrix, matrix + table.shape().bytes, [](int byte) { return byte != 0; }));
  for (std::size_t word = 0; word < table.words(); ++word) {
    std::vector<Word> few(table.words());
    few[word] = ~Word{0};
    table.count(all, few.data(), nullptr, -1, matrix);
  }
  EXPECT(std::all_of(matrix, matrix + table.shape().bytes, [](int byte) { return byte == 0; }));
}

// A cut chosen for all the rows must divide some of them as its test says, though they may lack its
// category or have no missing value.
void check_cuts_on_fewer_rows(unsigned seed) {
  const Example example(seed, {24, 5, 6, 1, true});
  const Request& request = example.request;
  const SearchContext context{example.table, request.prices, *request.kernels, request.classes,
                              nullptr};
  Node root(context), side(context);
  root.hold_table(request.labels);
  side.hold_side(root, {0, 2}, kThen);
  side.sort();
  for (const Index axis : root.axes())
    for (Index threshold = 0; threshold < root.axis(axis).thresholds(); ++threshold) {
      const auto passing =
          Index(std::count_if(side.origins(), side.origins() + side.size(),
                              [&](Index row) { return root.axis(axis).passes(row, threshold); }));
      if (passing > 0 && passing < side.size())
        EXPECT(side.then_size(side.split_of({axis, threshold})) == passing);
    }
}

// Stops a long search on several threads, by answering true and by throwing.
void check_stopping(unsigned seed, int depth) {
  Example example(seed, {1500, 10, 400, depth, false});
  for (std::int32_t& label : example.labels) label = std::int32_t(example.below(2));
  example.request.threads = 3;
  int polls = 0;
  // The threads of a deep search start long before it has a bound.
  const auto is_time = [&](Cost lower) {
    return depth > 3 ? ++polls > 8 : lower > 0 && ++polls > 1;
  };
  example.request.poll = [&](Cost, Cost lower) { return is_time(lower); };
  const Result stopped = search(example.table, example.request);
  EXPECT(stopped.lower < stopped.tree.cost);
  polls = 0;
  example.request.poll = [&](Cost, Cost lower) { return is_time(lower) ? throw 0 : false; };
  bool thrown = false;
  try {
    search(example.table, example.request);
  } catch (int) {
    thrown = true;
  }
  EXPECT(thrown);
}

}  // namespace

// The argument multiplies the number of tables.
int main(int count, char** arguments) {
  const unsigned rounds = count > 1 ? unsigned(std::atoi(arguments[1])) : 1;
  for (unsigned seed = 0; seed < 90 * rounds; ++seed)
    check(seed, {seed % 23, 1 + seed % 3, 2 + seed % 4, int(seed / 4 % 5), true}, true);
  for (unsigned seed = 0; seed < 4 * rounds; ++seed) {
    check(seed, {200, 3, 2, 3 + int(seed % 2), false}, true);  // Pair counts.
    check(seed, {600, 3, 8, 3, true}, false);                  // Working sets.
    check(seed, {700, 2, 100, 3, seed % 2 == 0}, false);       // Working sets and interiors.
    check(seed, {50, 2, 20, 4, seed % 2 == 0}, false);
    check(seed, {40, 60, 5, 1 + int(seed % 2), true}, true);  // Batches of axes.
    check(seed, {30, 2, 6, 5, seed % 2 == 0}, true);          // Tasks and polishing.
    check(seed, {seed % 4 == 3 ? 33'000u : 900u, 2, 3 + 4 * (seed % 3), 2, true}, true);  // Blocks.
  }
  // The search on yes/no features.
  for (unsigned seed = 0; seed < 1000 * rounds; ++seed) {
    check_every_path(seed, {30 + seed % 90, 3, 3 + seed % 4, 3, seed % 2 == 0, true});
    check_every_path(~seed, {30 + seed % 70, 2 + seed % 2, 3 + seed % 3, 4, seed % 4 < 2, true});
  }
  for (unsigned seed = 0; seed < 12 * rounds; ++seed) {
    check(seed, {150, 3, 5, 4, seed % 2 == 0, true}, true);  // Threads and limits.
    check_every_path(seed, {60, 3, 4, 5, seed % 2 == 0, true});
    check_every_path(seed,
                     {120, 2, 18, 3 + int(seed % 4 == 0), seed % 2 == 0, true});  // Long chains.
  }
  for (unsigned seed = 0; seed < 60 * rounds; ++seed)  // Up to nine words of lanes.
    check_every_path(seed, {80, 30 + 37 * seed % 110, 3, 2, seed % 4 == 0, true});
  for (unsigned seed = 0; seed < 30 * rounds; ++seed)
    check_tallies(seed, {9000, 3 + seed % 3, 20 + 3 * (seed % 30), 3, seed % 2 == 0});
  for (unsigned seed = 0; seed < 200 * rounds; ++seed) check_cuts_on_fewer_rows(seed);
  for (unsigned seed = 0; seed < rounds; ++seed) check_a_level_that_barely_pays(seed);
  check_stopping(0, 3);
  check_stopping(0, 5);
  std::puts("The tree search passed.");
}
