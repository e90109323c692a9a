#pragma once

#include <cstddef>
#include <functional>

namespace ulpscope {

// The cores that this process may use, unless set_thread_count chose otherwise before the first parallel_for.
int thread_count();
void set_thread_count(int count);

// Calls body(i) for each i below count, on the calling thread and any idle ones, and rethrows the first exception.
// Calls may nest. The threads start at the first call, so a process must fork before that.
void parallel_for(size_t count, const std::function<void(size_t)>& body);

}  // namespace ulpscope
