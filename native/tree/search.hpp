// search.hpp: the whole search, from a table and labels to a tree and a proven lower bound.
#pragma once
#include <functional>

#include "tree/tree.hpp"

namespace certlearn::tree {

constexpr int kDeepest = 32;
// Neither the cost of getting every row wrong nor the price of any split may exceed this.
constexpr Cost kLargestCost = Cost{1} << 55;

struct Request {
  const std::int32_t* labels = nullptr;  // From 0 to `classes` - 1.
  Index classes = 0;
  const Cost* weights = nullptr;  // Null if all are 1.
  int depth = 0;
  Index most_splits = ~Index{0};  // Binds the tree, but not the lower bound.
  Prices prices;
  Cost work = kUnbounded;  // With a limit, only one thread is used, so that the result repeats.
  int threads = 1;
  std::size_t cache_bytes = std::size_t{256} << 20;
  const Kernels* kernels = supported_kernels()[0];
  // Called now and then on the calling thread, with the best cost and bound. True stops the search.
  std::function<bool(Cost cost, Cost lower)> poll;
};

struct Result {
  Tree tree;
  Cost lower;  // No tree of the depth costs less.
  Cost work;   // Of the calling thread.
};

// Throws std::invalid_argument if the request does not fit the table.
Result search(const RankedTable& table, const Request& request);

}  // namespace certlearn::tree
