// thread_group.hpp: threads that never outlive the scope that started them.
#pragma once
#include <atomic>
#include <exception>
#include <functional>
#include <thread>
#include <vector>

namespace certlearn::tree {

class ThreadGroup {
 public:
  // `cancel` must make every thread's work end soon. Any thread may call it, more than once.
  explicit ThreadGroup(std::function<void()> cancel) : cancel_(std::move(cancel)) {}
  ~ThreadGroup() { join(); }

  void add(std::function<void()> work) {
    threads_.emplace_back([this, work = std::move(work)] {
      try {
        work();
      } catch (...) {
        if (!failed_.exchange(true)) failure_ = std::current_exception();
        cancel_();
      }
    });
  }

  // Cancels and joins the threads, and throws what any of them threw.
  void finish() {
    join();
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  void join() {
    cancel_();
    for (std::thread& thread : threads_) thread.join();
    threads_.clear();
  }

  const std::function<void()> cancel_;
  std::vector<std::thread> threads_;
  std::atomic<bool> failed_{false};
  std::exception_ptr failure_;
};

}  // namespace certlearn::tree
