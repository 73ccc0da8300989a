// types.hpp: the few types that every part of the search shares.
#pragma once
#include <cstddef>
#include <cstdint>
#include <limits>

namespace certlearn::tree {

// A row, a rank, an axis or a position in a sorted list.
using Index = std::uint32_t;

struct Span {
  Index begin, end;
};

// Weights, errors and prices are whole numbers, so that no comparison needs a tolerance.
using Cost = std::int64_t;
constexpr Cost kUnbounded = std::numeric_limits<Cost>::max() / 4;

}  // namespace certlearn::tree
