// numbers.hpp: the number types and small helpers that every kernel uses.
#pragma once
#include <algorithm>
#include <cstdint>
#include <cstring>
#include <limits>

namespace certlearn {

// A row, a rank, an axis or a position in a sorted list.
using Index = std::uint32_t;

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// As std::bit_cast, which needs C++20.
template <class To, class From>
To bit_cast(From from) {
  To to;
  std::memcpy(&to, &from, sizeof to);
  return to;
}

// The place of the largest value; the first among equals.
template <class Value>
int argmax(const Value* values, int count) {
  return int(std::max_element(values, values + count) - values);
}

}  // namespace certlearn
