// types.hpp: the few types that every part of the search shares.
#pragma once
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>

namespace certlearn::tree {

// A row, a rank, an axis or a position in a sorted list.
using Index = std::uint32_t;

// Weights, errors and prices are whole numbers, so that no comparison needs a tolerance.
using Cost = std::int64_t;
constexpr Cost kUnbounded = std::numeric_limits<Cost>::max() / 4;

// Scratch space that only grows and is never cleared. Growing loses the contents.
template <class T>
class Buffer {
 public:
  // Vector stores may run this far past the last element.
  static constexpr std::size_t kPadding = 16;

  T* reserve(std::size_t size) {
    if (size + kPadding > capacity_) {
      items_.reset(new T[size + kPadding]);
      capacity_ = size + kPadding;
    }
    return items_.get();
  }
  T* data() { return items_.get(); }
  const T* data() const { return items_.get(); }

 private:
  std::unique_ptr<T[]> items_;
  std::size_t capacity_ = 0;
};

}  // namespace certlearn::tree
