#include "harness/system/watch.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <csignal>
#include <new>
#include <vector>

#include "reference/formats.hpp"

namespace ulpscope {
namespace {

thread_local Watch::Call* own_call = nullptr;

// Gives the thread a stack for signals, so that a subject's stack overflow is named too.
Watch::Call& call_of_this_thread() {
  if (own_call != nullptr) return *own_call;
  constexpr size_t stack_size = 1 << 17;
  const stack_t stack{mmap(nullptr, stack_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 0,
                      stack_size};
  stack_t current{};
  if (sigaltstack(nullptr, &current) == 0 && current.ss_flags == SS_DISABLE) sigaltstack(&stack, nullptr);
  own_call = &watch().calls[watch().calls_used++ % max_threads];
  return *own_call;
}

const Watch::Call* oldest_call(const Watch& shared) {
  const Watch::Call* oldest = nullptr;
  for (int i = 0; i < std::min<int>(shared.calls_used, max_threads); ++i) {
    const Watch::Call& call = shared.calls[i];
    if (call.entered != 0 && (oldest == nullptr || call.entered < oldest->entered)) oldest = &call;
  }
  return oldest;
}

void record(const Watch::Call* call) {
  static std::atomic_flag recorded;
  if (call == nullptr || call->entered == 0 || call->args == nullptr || recorded.test_and_set()) return;
  for (int a = 0; a < call->signature->arity; ++a)
    watch().culprit[a] = load_value(call->signature->args[a], call->args[a], call->at);
  watch().has_culprit = true;
}

// The supervisor sends SIGALRM to a worker that hangs.
void on_fatal_signal(int signal) {
  record(signal == SIGALRM ? oldest_call(watch()) : own_call);
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

double Watch::longest_call() const {
  const Call* call = oldest_call(*this);
  const Clock::rep entered = call == nullptr ? 0 : call->entered.load();
  return entered == 0 ? 0 : seconds_since(Clock::time_point(Clock::duration(entered)));
}

Watch& watch() {
  static auto* const shared = [] {
    void* memory = mmap(nullptr, sizeof(Watch), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) throw std::bad_alloc();
    return new (memory) Watch{};
  }();
  return *shared;
}

void record_culprit_on_death() {
  struct sigaction action {};
  action.sa_handler = on_fatal_signal;
  action.sa_flags = SA_ONSTACK;
  for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGALRM})
    sigaction(signal, &action, nullptr);
  on_exit(
      [](int status, void* /*unused*/) {
        record(own_call);
        std::_Exit(status);
      },
      nullptr);
}

SubjectCall::SubjectCall(const Signature* signature, const void* const* args) : call_(call_of_this_thread()) {
  call_.at = 0;
  call_.args = args;
  call_.signature = signature;
  call_.entered = Clock::now().time_since_epoch().count();
}

}  // namespace ulpscope
