#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <steplog/steplog.hpp>

namespace video {

/// Carries frames from one thread to the next. Once it is closed, both calls give false at once.
class Queue {
 public:
  explicit Queue(std::size_t depth) : depth_(depth) {}

  bool push(steplog::Image& frame) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return closed_ || frames_.size() < depth_; });
    if (!closed_) frames_.push_back(std::move(frame));
    changed_.notify_all();
    return !closed_;
  }

  bool pop(steplog::Image& frame) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return closed_ || !frames_.empty(); });
    if (closed_) return false;
    frame = std::move(frames_.front());
    frames_.pop_front();
    changed_.notify_all();
    return true;
  }

  void wait_until_full() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return frames_.size() == depth_; });
  }

  void close() {
    const std::lock_guard lock(mutex_);
    closed_ = true;
    changed_.notify_all();
  }

 private:
  std::size_t depth_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<steplog::Image> frames_;
  bool closed_ = false;
};

}  // namespace video
