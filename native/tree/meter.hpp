// meter.hpp: counts one thread's work, and tells it when to stop.
#pragma once
#include <atomic>
#include <chrono>
#include <functional>

#include "types.hpp"

namespace certlearn::tree {

class Meter {
 public:
  static constexpr std::chrono::milliseconds kPollEvery{25};

  // `poll` may be empty. It is called now and then, and sets `halted` by returning true.
  Meter(std::atomic<bool>& halted, std::function<bool()> poll)
      : halted_(halted), poll_(std::move(poll)) {}

  // A unit is very roughly a nanosecond.
  void spend(std::size_t work) {
    spent_ += Cost(work);
    if (spent_ - spent_at_look_ >= kWorkBetweenLooks) look_up();
  }

  void look_up() {
    spent_at_look_ = spent_;
    if (!poll_ || halted() || Clock::now() - polled_ < kPollEvery) return;
    if (poll_()) halted_ = true;
    polled_ = Clock::now();
  }

  Cost spent() const { return spent_; }
  Cost left() const { return allowed_ - spent_; }
  void stop_at(Cost work) { allowed_ = work; }
  bool halted() const { return halted_.load(std::memory_order_relaxed); }
  void also_stop_on(const std::atomic<bool>* flag) { other_flag_ = flag; }
  bool exhausted() const { return spent_ >= allowed_ || halted() || (other_flag_ && *other_flag_); }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr Cost kWorkBetweenLooks = 200'000;

  std::atomic<bool>& halted_;
  const std::atomic<bool>* other_flag_ = nullptr;
  std::function<bool()> poll_;
  Clock::time_point polled_ = Clock::now();
  Cost spent_ = 0, spent_at_look_ = 0, allowed_ = kUnbounded;
};

}  // namespace certlearn::tree
