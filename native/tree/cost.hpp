// cost.hpp: weights, errors and prices are whole numbers, so no comparison needs a tolerance.
#pragma once
#include "common/numbers.hpp"

namespace certlearn::tree {

using Cost = std::int64_t;
constexpr Cost kUnbounded = std::numeric_limits<Cost>::max() / 4;

}  // namespace certlearn::tree
