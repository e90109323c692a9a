#include "reference/support/parallel.hpp"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <exception>
#include <list>
#include <mutex>
#include <thread>
#include <vector>

#include "reference/real.hpp"

namespace ulpscope {
namespace {

struct Loop {
  size_t count;
  const std::function<void(size_t)>& body;
  std::atomic<size_t> next = 0;
  int helpers = 0;
  std::once_flag failed;
  std::exception_ptr failure;

  void work() {
    try {
      for (size_t i = next++; i < count; i = next++) body(i);
    } catch (...) {
      next = count;
      std::call_once(failed, [this] { failure = std::current_exception(); });
    }
  }
};

// Built on the standard library's threads because ThreadSanitizer cannot see into packaged OpenMP or TBB.
class Pool {
 public:
  Pool() {
    for (int i = 1; i < thread_count(); ++i)
      threads_.emplace_back([this](const std::stop_token& stop) { serve(stop); });
  }

  void run(Loop& loop) {
    std::unique_lock lock(mutex_);
    open_.push_back(&loop);
    lock.unlock();
    posted_.notify_all();
    loop.work();
    lock.lock();
    open_.remove(&loop);
    finished_.wait(lock, [&] { return loop.helpers == 0; });
  }

 private:
  void serve(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (posted_.wait(lock, stop, [this] { return !open_.empty(); })) {
      Loop& loop = *open_.front();
      ++loop.helpers;
      lock.unlock();
      loop.work();
      lock.lock();
      open_.remove(&loop);
      if (--loop.helpers == 0) finished_.notify_all();
    }
    mpfr_free_cache();
  }

  std::mutex mutex_;
  std::condition_variable_any posted_;
  std::condition_variable finished_;
  std::list<Loop*> open_;
  std::vector<std::jthread> threads_;
};

int& chosen_threads() {
  static int count = [] {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
  }();
  return count;
}

}  // namespace

int thread_count() { return chosen_threads(); }
void set_thread_count(int count) { chosen_threads() = count; }

void parallel_for(size_t count, const std::function<void(size_t)>& body) {
  Loop loop{count, body};
  if (count > 1) {
    static Pool pool;
    pool.run(loop);
  } else {
    loop.work();
  }
  if (loop.failure) std::rethrow_exception(loop.failure);
}

}  // namespace ulpscope
