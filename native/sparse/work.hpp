// work.hpp: a budget of counted work, and a way to be told to stop.
#pragma once
#include <cstdint>
#include <functional>
#include <utility>

namespace certlearn::sparse {

class Work {
 public:
  // A unit is very roughly a nanosecond. `stopped` is asked about once in 10^7 units.
  Work(std::int64_t limit, std::function<bool()> stopped)
      : limit_(limit), stopped_(std::move(stopped)) {}

  void spend(std::int64_t units) { spent_ += units; }
  std::int64_t left() const { return limit_ - spent_; }

  bool exhausted() {
    if (spent_ >= next_poll_ && spent_ < limit_) {
      next_poll_ = spent_ + 10'000'000;
      if (stopped_()) limit_ = 0;
    }
    return spent_ >= limit_;
  }

 private:
  std::int64_t limit_, spent_ = 0, next_poll_ = 0;
  std::function<bool()> stopped_;
};

}  // namespace certlearn::sparse
