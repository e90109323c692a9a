#include "harness/system/guardian.hpp"

#include <poll.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>

#include "harness/system/process.hpp"

namespace ulpscope {
namespace {

// SIGTERM lets a compiler remove its own files first.
constexpr int milliseconds_of_grace = 100;

[[noreturn]] void guard(pid_t ward, const sigset_t& signals) {
  setpgid(0, 0);
  // Whoever reads the ward's pipes must see them end with the ward.
  std::vector<int> descriptors;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", ignored))
    descriptors.push_back(std::stoi(entry.path().filename()));
  for (const int descriptor : descriptors) close(descriptor);

  prctl(PR_SET_PDEATHSIG, SIGHUP);
  while (getppid() == ward) sigwaitinfo(&signals, nullptr);
  kill(-ward, SIGTERM);
  poll(nullptr, 0, milliseconds_of_grace);
  kill(-ward, SIGKILL);
  TemporaryFolder::remove_leftovers();
  _exit(0);
}

}  // namespace

void appoint_guardian() {
  setpgid(0, 0);
  TemporaryFolder::start_series();
  const pid_t ward = getpid();
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, &before);
  if (fork() == 0) guard(ward, all);
  sigprocmask(SIG_SETMASK, &before, nullptr);
}

}  // namespace ulpscope
