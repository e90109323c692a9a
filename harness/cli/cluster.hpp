#pragma once

// One run as several processes, started by mpirun or srun. They meet in a hidden folder of the working directory, so
// nothing links to MPI.

#include <filesystem>
#include <memory>
#include <optional>

#include "harness/workers/worker.hpp"

namespace ulpscope {

struct Outcome {
  int exit_code = exit_not_measured;
  bool complete = false;  // everything was measured, and is written
};

class Cluster {
 public:
  // Null unless a launcher started this process as one of several.
  static std::unique_ptr<Cluster> from_environment(const std::vector<std::string>& command_line);

  Cluster(Shard shard, u64 local_rank, std::filesystem::path folder);
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;
  ~Cluster();

  [[nodiscard]] const Shard& shard() const { return shard_; }

  // Spreads one machine's ranks over its GPUs, unless the user named a device.
  void assign_devices(Plan& plan) const;
  // Once all have started and the leader has checked its outputs, every rank measures its share. The leader finishes
  // with the merged report, which is partial if a rank was interrupted or has died. All return the leader's outcome.
  Outcome run(const std::function<void()>& check_outputs, const std::function<Report()>& measure_share,
              const std::function<Outcome(Report)>& finish);

 private:
  // What a rank's pulse has shown so far.
  struct Peer {
    u64 rank = 0;
    std::string pulse;
    std::string token;  // empty until the pulse has changed, since it may be left from an earlier run
    double silent_seconds = 0;
  };

  // Rank 0 writes the outputs and decides the exit code.
  [[nodiscard]] bool leads() const { return shard_.index == 0; }
  [[nodiscard]] std::optional<std::string> read(const std::string& name) const;
  void write(const std::string& name, std::string_view text) const;
  void remove(const std::string& name) const;
  void start_pulse();
  // Waits for the others to start, so that a folder they do not share is found before any work.
  void assemble(const std::function<bool(const Peer&)>& is_ready);
  Report gather(Report own);
  void dismiss(const Outcome& outcome) const;
  Outcome follow(const std::function<Report()>& measure_share);
  // Returns the peers that fell silent before they were done.
  std::vector<u64> await(const std::function<bool(const Peer&)>& is_done);

  Shard shard_;
  u64 local_rank_;
  std::filesystem::path folder_;
  std::string token_;  // names this process's files
  double patience_;
  std::vector<Peer> peers_;
  pid_t heart_ = 0;
};

}  // namespace ulpscope
