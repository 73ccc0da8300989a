// budget.hpp: counts one thread's work, and tells it when to stop.
//
// A limit on counted work, unlike one on time, stops a search at the same step on every machine.
#pragma once
#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>

namespace certlearn {

class WorkBudget {
 public:
  static constexpr std::chrono::milliseconds kPollEvery{25};

  // A unit of work is very roughly a nanosecond. `should_stop` may be empty. It is called from
  // `spend` about every `kPollEvery`, and interrupts the work by returning true or by throwing.
  explicit WorkBudget(std::int64_t limit = INT64_MAX / 4, std::function<bool()> should_stop = {})
      : limit_(limit), should_stop_(std::move(should_stop)) {}

  void spend(std::int64_t units) {
    spent_ += units;
    if (spent_ >= next_poll_) poll();
  }

  // Calls `should_stop` if that is due. Returns whether the work has been interrupted.
  bool poll() {
    next_poll_ = spent_ + kWorkBetweenClockReads;
    if (!should_stop_ || interrupted_ || Clock::now() - polled_ < kPollEvery) return interrupted_;
    interrupted_ = should_stop_();
    polled_ = Clock::now();
    return interrupted_;
  }

  std::int64_t spent() const { return spent_; }
  std::int64_t left() const { return interrupted_ ? 0 : limit_ - spent_; }
  bool interrupted() const { return interrupted_; }
  bool exhausted() const { return left() <= 0 || (cancelled_ && *cancelled_); }

  void set_limit(std::int64_t limit) { limit_ = limit; }
  // The budget counts as exhausted while another thread has this flag set. Null removes the flag.
  void cancel_on(const std::atomic<bool>* flag) { cancelled_ = flag; }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::int64_t kWorkBetweenClockReads = 200'000;

  std::int64_t limit_, spent_ = 0, next_poll_ = 0;
  std::function<bool()> should_stop_;
  Clock::time_point polled_ = Clock::now();
  bool interrupted_ = false;
  const std::atomic<bool>* cancelled_ = nullptr;
};

}  // namespace certlearn
