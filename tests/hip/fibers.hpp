#pragma once

#include <functional>

#include "thread.hpp"

namespace stand_in {

// Runs `kernel` once for each of a block's threads, which take turns from barrier to barrier. `current` is the
// kernel's own view of who it is.
void run_block(Thread& current, unsigned threads, const std::function<void()>& kernel);

}  // namespace stand_in
