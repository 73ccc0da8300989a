// buffer.hpp: scratch space that only grows and is never cleared.
#pragma once
#include <cstddef>
#include <memory>

namespace certlearn {

// Aligned for the widest vectors.
void* allocate(std::size_t bytes);
struct Release {
  void operator()(void* memory) const;
};

// Holds plain data, which is not initialised. Growing loses the contents.
template <class T>
class Buffer {
 public:
  // Vector stores may run this far past the last element.
  static constexpr std::size_t kPadding = 16;

  T* reserve(std::size_t size) {
    if (size + kPadding > capacity_) {
      items_.reset();
      capacity_ = 0;
      items_.reset(static_cast<T*>(allocate((size + kPadding) * sizeof(T))));
      capacity_ = size + kPadding;
    }
    return items_.get();
  }
  T* data() { return items_.get(); }
  const T* data() const { return items_.get(); }

 private:
  std::unique_ptr<T, Release> items_;
  std::size_t capacity_ = 0;
};

}  // namespace certlearn
