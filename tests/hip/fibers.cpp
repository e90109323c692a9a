#include "fibers.hpp"

#include <ucontext.h>

#include <csetjmp>
#include <deque>
#include <memory>

namespace stand_in {
namespace {

constexpr size_t stack_bytes = 1 << 17;

// A fiber starts by setcontext, and then changes by _longjmp, which makes no system call.
struct Fiber {
  std::unique_ptr<char[]> stack = std::make_unique_for_overwrite<char[]>(stack_bytes);
  std::jmp_buf place{};
  bool started = false;
  bool finished = false;
};

thread_local std::deque<Fiber> fibers;
thread_local Fiber* running = nullptr;
thread_local std::jmp_buf scheduler;
thread_local const std::function<void()>* body = nullptr;

void yield() {
  if (_setjmp(running->place) == 0) _longjmp(scheduler, 1);
}

[[noreturn]] void serve() {
  for (;;) {
    (*body)();
    running->finished = true;
    yield();
  }
}

void resume(Fiber& fiber) {
  running = &fiber;
  if (_setjmp(scheduler) != 0) return;
  if (running->started) _longjmp(running->place, 1);
  running->started = true;
  thread_local ucontext_t context;
  getcontext(&context);
  context.uc_stack = {running->stack.get(), 0, stack_bytes};
  makecontext(&context, serve, 0);
  setcontext(&context);
}

}  // namespace

void run_block(Thread& current, unsigned threads, const std::function<void()>& kernel) {
  fibers.resize(threads);
  body = &kernel;
  current.barrier = yield;
  for (Fiber& fiber : fibers) fiber.finished = false;
  for (bool waiting = true; waiting;) {
    waiting = false;
    // From the last to the first, so that code which counts on thread 0 leading fails.
    for (unsigned thread = threads; thread-- > 0;) {
      current.thread.x = thread;
      if (!fibers[thread].finished) resume(fibers[thread]);
      waiting |= !fibers[thread].finished;
    }
  }
}

}  // namespace stand_in
