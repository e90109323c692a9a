#pragma once

#include <memory>
#include <vector>

namespace ulpscope {

// Things that are slow to make, lent out again once nothing holds them. For one thread.
template <class T>
class Pool {
 public:
  std::shared_ptr<T> take() {
    for (const std::shared_ptr<T>& item : items_) {
      if (item.use_count() == 1) return item;
    }
    return items_.emplace_back(std::make_shared<T>());
  }

 private:
  std::vector<std::shared_ptr<T>> items_;
};

}  // namespace ulpscope
