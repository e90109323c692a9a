#include "harness/cli/cluster.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <random>

#include "harness/cli/planner.hpp"
#include "harness/system/cache.hpp"
#include "harness/system/watch.hpp"
#include "harness/workers/supervisor.hpp"
#include "reference/formats.hpp"
#include "reference/support/files.hpp"
#include "reports/json.hpp"
#include "reports/merge.hpp"

namespace ulpscope {
namespace {

namespace fs = std::filesystem;

// NFS may hide a new file for a minute.
constexpr std::string_view default_rank_timeout = "2m";
constexpr double rank_patience_after_interrupt = 10;
constexpr u64 most_ranks = 1 << 20;
// Slurm numbers its batch, interactive and extern steps from the top.
constexpr u64 first_special_step = 0xfffffff0;

// The names of a launcher's variables.
struct Launcher {
  const char* size;
  const char* rank;
  const char* local_rank;
};

// The mpiruns come first, since they start their daemons with srun. A batch script has no SLURM_STEP_NUM_TASKS.
constexpr std::array<Launcher, 3> launchers = {{
    {"OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_LOCAL_RANK"},
    {"PMI_SIZE", "PMI_RANK", "MPI_LOCALRANKID"},
    {"SLURM_STEP_NUM_TASKS", "SLURM_PROCID", "SLURM_LOCALID"},
}};

u64 count_in(const char* variable) { return parse_count(variable, environment_variable(variable, "0")); }

// Quick at first, and then easy on a file system that thousands of ranks share.
double next_pause(double elapsed, double patience) { return std::min({0.01 + elapsed / 20, 2.0, patience / 8}); }

// A signal cuts it short.
void pause_for(double seconds) { poll(nullptr, 0, static_cast<int>(seconds * 1000) + 1); }

}  // namespace

std::unique_ptr<Cluster> Cluster::from_environment(const std::vector<std::string>& command_line) {
  const auto* launcher = std::ranges::find_if(launchers, [](const Launcher& it) {
    return std::getenv(it.size) != nullptr && std::getenv(it.rank) != nullptr && std::getenv(it.local_rank) != nullptr;
  });
  if (launcher == launchers.end()) return nullptr;
  // What is typed into an interactive shell runs in one task alone.
  const bool typed = std::getenv("SLURM_PTY_PORT") != nullptr || count_in("SLURM_STEP_ID") >= first_special_step;
  const Shard shard{count_in(launcher->rank), count_in(launcher->size)};
  if (shard.count <= 1 || (typed && launcher == &launchers.back())) return nullptr;
  if (shard.index >= shard.count || shard.count > most_ranks)
    throw UsageError(
        fmt::format("{} must be below {}, which is at most {}", launcher->rank, launcher->size, most_ranks));
  std::vector<std::string> job = command_line;
  job.insert(job.end(), {std::to_string(shard.count), environment_variable("SLURM_JOB_ID"),
                         environment_variable(launcher == &launchers.back() ? "SLURM_STEP_ID" : "PMIX_NAMESPACE")});
  return std::make_unique<Cluster>(shard, count_in(launcher->local_rank),
                                   fs::absolute(".ulpscope-job-" + digest(pack(job)).substr(0, 16)));
}

Cluster::Cluster(Shard shard, u64 local_rank, fs::path folder)
    : shard_(shard),
      local_rank_(local_rank),
      folder_(std::move(folder)),
      token_(fmt::format("{}-{:x}", shard.index, std::random_device()())),
      patience_(parse_duration("ULPSCOPE_RANK_TIMEOUT",
                               environment_variable("ULPSCOPE_RANK_TIMEOUT", default_rank_timeout))) {
  for (u64 rank = leads() ? 1 : 0; rank < (leads() ? shard.count : 1); ++rank) peers_.push_back({rank});
}

Cluster::~Cluster() {
  if (heart_ == 0) return;
  kill(heart_, SIGUSR1);
  wait_for(heart_);
  remove(std::to_string(shard_.index));
  for (const char* extension : {".go", ".json", ".exit"}) remove(token_ + extension);
  rmdir(folder_.c_str());
}

std::optional<std::string> Cluster::read(const std::string& name) const {
  try {
    return read_file(folder_ / name, max_report_mebibytes);
  } catch (const UsageError&) {
    return {};
  }
}

void Cluster::write(const std::string& name, std::string_view text) const {
  std::error_code ignored;
  fs::create_directory(folder_, ignored);
  write_file(folder_ / name, text);
}

void Cluster::remove(const std::string& name) const { unlink((folder_ / name).c_str()); }

void Cluster::assign_devices(Plan& plan) const {
  std::map<std::string, size_t> counts;
  for (Job& job : plan.jobs) {
    if (job.device || !judges_on_gpu(job.backend)) continue;
    if (!counts.contains(job.backend)) counts[job.backend] = look_for(job.backend, true).devices.size();
    if (counts[job.backend] != 0) job.device = static_cast<int>(local_rank_ % counts[job.backend]);
  }
}

Outcome Cluster::run(const std::function<void()>& check_outputs, const std::function<Report()>& measure_share,
                     const std::function<Outcome(Report)>& finish) {
  require_writable(folder_.string() + "-trial");
  start_pulse();
  if (!leads()) return follow(measure_share);
  try {
    assemble([](const Peer& peer) { return !peer.token.empty(); });
    check_outputs();
    for (const Peer& peer : peers_) write(peer.token + ".go", "");
    const Outcome outcome = finish(gather(measure_share()));
    dismiss(outcome);
    return outcome;
  } catch (const std::exception& error) {
    dismiss({exit_code_for(error)});
    throw;
  }
}

void Cluster::start_pulse() {
  // A process of its own keeps the pulse, since the supervisor may have no threads. It ends between two beats.
  sigset_t ending;
  sigemptyset(&ending);
  sigaddset(&ending, SIGUSR1);
  sigprocmask(SIG_BLOCK, &ending, nullptr);
  heart_ = fork_child([&] {
    for (const int signal : interrupt_signals) std::signal(signal, SIG_IGN);
    const Clock::time_point start = Clock::now();
    for (u64 beat = 0;; ++beat) {
      try {
        write(std::to_string(shard_.index), fmt::format("{} {}", token_, beat));
      } catch (const UsageError&) {
        // The next beat may get through; if none does, the others give this rank up.
      }
      const auto pause = static_cast<long>(next_pause(seconds_since(start), patience_) * 1e9);
      const timespec limit{pause / 1'000'000'000, pause % 1'000'000'000};
      if (sigtimedwait(&ending, nullptr, &limit) == SIGUSR1) return;
    }
  });
  sigprocmask(SIG_UNBLOCK, &ending, nullptr);
}

void Cluster::assemble(const std::function<bool(const Peer&)>& is_ready) {
  const std::vector<u64> absent = await(is_ready);
  if (absent.empty()) return;
  throw MeasureError(fmt::format(
      "rank {} of {} did not show up in {}. Every rank must run the same command in a folder that they all share; "
      "give --shard 0/1 for a run of this process alone",
      absent[0], shard_.count, folder_.parent_path().string()));
}

std::vector<u64> Cluster::await(const std::function<bool(const Peer&)>& is_done) {
  std::vector<Peer*> waiting;
  for (Peer& peer : peers_) waiting.push_back(&peer);
  std::vector<u64> silent;
  // Only pauses are counted, so a job that is suspended as a whole loses no rank.
  for (double elapsed = 0, pause = 0; !waiting.empty(); elapsed += pause) {
    pause_for(pause);
    std::erase_if(waiting, [&](Peer* peer) {
      const std::string pulse = read(std::to_string(peer->rank)).value_or(peer->pulse);
      peer->silent_seconds = pulse == peer->pulse ? peer->silent_seconds + pause : 0;
      if (pulse != peer->pulse && !peer->pulse.empty()) peer->token = pulse.substr(0, pulse.find(' '));
      peer->pulse = pulse;
      if (is_done(*peer)) return true;
      const bool lost =
          peer->silent_seconds > patience_ || (watch().stop && peer->silent_seconds > rank_patience_after_interrupt);
      if (lost) silent.push_back(peer->rank);
      return lost;
    });
    // Launchers follow an interrupt with SIGKILL within a second or so.
    pause = next_pause(watch().stop ? 1 : elapsed, patience_);
  }
  return silent;
}

Report Cluster::gather(Report own) {
  const std::vector<u64> lost = await([&](const Peer& peer) {
    const std::optional<std::string> text = read(peer.token + ".json");
    if (!text) return false;
    remove(peer.token + ".json");
    absorb_shard(own, parse_report(*text, fmt::format("the report of rank {}", peer.rank)));
    return true;
  });
  make_whole(own);
  if (lost.empty()) return own;
  fmt::print(stderr, "error: rank {} stopped answering, so the report is partial; --resume finishes it\n",
             fmt::join(lost, ", "));
  own.partial = true;
  for (Result& result : own.results) result.partial = result.status == Status::measured;
  for (const u64 rank : lost) {
    remove(std::to_string(rank));
    remove(peers_.at(rank - 1).token + ".go");
  }
  std::erase_if(peers_, [&](const Peer& peer) { return std::ranges::count(lost, peer.rank) != 0; });
  return own;
}

void Cluster::dismiss(const Outcome& outcome) const {
  const std::string answer = fmt::format("{}{}", outcome.exit_code, outcome.complete ? " complete" : "");
  for (const Peer& peer : peers_) {
    if (!peer.token.empty()) write(peer.token + ".exit", answer);
  }
}

Outcome Cluster::follow(const std::function<Report()>& measure_share) {
  std::optional<std::string> answer;
  const auto is_dismissed = [&](const Peer& /*leader*/) { return (answer = read(token_ + ".exit")).has_value(); };
  assemble([&](const Peer& leader) { return is_dismissed(leader) || read(token_ + ".go").has_value(); });
  if (!answer) {
    write(token_ + ".json", to_json(measure_share()));
    await(is_dismissed);
  }
  if (!answer) throw MeasureError("rank 0 stopped answering, so no report was written; --resume finishes the run");
  return {std::stoi(*answer), answer->ends_with("complete")};
}

}  // namespace ulpscope
