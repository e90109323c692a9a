#pragma once

#include <mutex>
#include <optional>

namespace ulpscope {

// A value made by the first thread that asks. If making it throws, the next to ask tries again.
template <class T>
class Once {
 public:
  template <class Make>
  T& get(Make make) {
    const std::lock_guard lock(mutex_);
    if (!value_) value_.emplace(make());
    return *value_;
  }

 private:
  std::mutex mutex_;
  std::optional<T> value_;
};

}  // namespace ulpscope
