#include "harness/workers/supervisor.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "harness/run/cases.hpp"
#include "harness/system/cache.hpp"
#include "harness/system/guardian.hpp"
#include "harness/workers/progress_bar.hpp"
#include "reports/json.hpp"
#include "reports/phrases.hpp"

namespace ulpscope {
namespace {

constexpr double seconds_between_saves = 1;
constexpr double seconds_to_wind_down = 2;
constexpr size_t output_kept = 1000;

void on_interrupt(int /*signal*/) { watch().stop = true; }

std::string entry_of(const std::string& journal, size_t job) { return fmt::format("{} {}", journal, job); }

class Supervisor {
 public:
  Supervisor(const Plan& plan, std::string journal)
      : plan_(plan), journal_(std::move(journal)), progress_(plan.jobs.size()) {}

  void load_journal() {
    for (size_t i = 0; i < progress_.size(); ++i) {
      const std::vector<std::string> parts = unpack(cache_load(entry_of(journal_, i)).value_or(""));
      if (parts.size() == 2)
        progress_[i] = {parse_report(parts[0], "the saved progress").results.at(0), std::stoull(parts[1])};
    }
    if (std::ranges::none_of(progress_, &std::optional<Progress>::has_value))
      fmt::print(stderr, "warning: no earlier progress of this command was found, so it starts afresh\n");
  }

  Report run() {
    while (task_ < plan_.tasks() && !watch().stop) employ_worker();
    Report report{
        .shard = plan_.shard, .partial = task_ < plan_.tasks() || comparison_failed_, .differences = differences_};
    for (size_t i = 0; i < plan_.jobs.size(); ++i) {
      const bool reached = progress_[i] && i <= task_;
      report.results.push_back(reached ? progress_[i]->result
                                       : failed(plan_.jobs[i], Status::error, "the run was interrupted first"));
    }
    if (report.partial || seconds_since(start_) >= seconds_between_saves) save_journal();
    return report;
  }

 private:
  void save_journal() {
    saved_ = Clock::now();
    for (const auto& [job, progress] : std::exchange(unsaved_, {}))
      cache_store(entry_of(journal_, job),
                  pack({to_json(Report{.results = {progress.result}}), std::to_string(progress.next)}));
  }

  void record(Message message) {
    for (Result& result : message.report.results) {
      // An error leaves the saved progress as it was: its cause may be gone by the next try.
      if (!journal_.empty() && result.status == Status::measured) unsaved_[message.task] = {result, message.next};
      progress_.at(message.task) = {std::move(result), message.next};
    }
    differences_.insert(differences_.end(), message.report.differences.begin(), message.report.differences.end());
    if (message.next == Progress::finished) {
      task_ = message.task + 1;
      output_.clear();
    }
  }

  // For a comparison, the first of its jobs.
  [[nodiscard]] const Job& job_in_hand() const {
    return plan_.jobs[task_ < plan_.jobs.size() ? task_ : plan_.comparisons[task_ - plan_.jobs.size()][0]];
  }

  // Why the worker should be stopped, or nothing.
  [[nodiscard]] std::string overdue() const {
    const double limit = task_ < plan_.tasks() ? job_in_hand().timeout : 0;
    const double patience = limit > 0 ? limit : default_patience_seconds;
    const Clock::rep started = watch().started;
    if (watch().longest_call() > patience * 0.9)
      return fmt::format("the subject did not return within {} s (see --timeout)", patience);
    if (limit > 0 && started != 0 && seconds_since(Clock::time_point(Clock::duration(started))) > limit) {
      return fmt::format("it took longer than the timeout of {} s", limit);
    }
    return "";
  }

  // Until the worker closes its pipe. Returns why it was stopped, if it was.
  std::string listen(pid_t worker, const Descriptor& messages, const Descriptor& output) {
    std::string cause;
    std::optional<Clock::time_point> stopping;
    for (;;) {
      std::array<pollfd, 2> ends = {{{messages.get(), POLLIN, 0}, {output.get(), POLLIN, 0}}};
      poll(ends.data(), ends.size(), 50);
      if ((ends[1].revents & POLLIN) != 0) {
        std::array<char, 65536> block{};
        output_.append(block.data(), std::max<ssize_t>(read(output.get(), block.data(), block.size()), 0));
        output_.erase(0, output_.size() - std::min(output_.size(), output_kept));
      }
      if (ends[0].revents != 0) {
        std::optional<Message> message = Message::receive(messages);
        if (!message) return cause;
        if (cause.empty()) record(std::move(*message));
      }
      if (seconds_since(saved_) >= seconds_between_saves) save_journal();
      bar_.draw(task_);
      if (!stopping && !watch().stop) cause = overdue();
      if (!stopping && (watch().stop || !cause.empty())) {
        stopping = Clock::now();
        if (!cause.empty()) kill(worker, cause.starts_with("the subject") ? SIGALRM : SIGKILL);
      }
      if (stopping && (seconds_since(*stopping) > seconds_to_wind_down || watch().started == 0)) kill(worker, SIGKILL);
    }
  }

  void employ_worker() {
    const size_t first = task_;
    Pipe messages;
    Pipe output;
    std::fflush(nullptr);
    const pid_t worker = fork_child([&] {
      appoint_guardian();
      // What a subject prints must not mix with the results.
      dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
      dup2(output.writer.get(), STDOUT_FILENO);
      dup2(output.writer.get(), STDERR_FILENO);
      std::signal(SIGPIPE, SIG_IGN);
      work(plan_, first, progress_, messages.writer);
    });
    messages.writer = Descriptor();
    std::string cause = listen(worker, messages.reader, output.reader);
    // The process can take a GPU's driver a good while to end, and nothing waits on that.
    if (task_ == plan_.tasks()) return;
    const int status = wait_for(worker);
    if (!watch().stop && (status != 0 || task_ == first || watch().started != 0))
      blame(cause.empty() ? "the subject " + describe_exit(status) : cause);
    for (Watch::Call& call : watch().calls) call.entered = 0;
    watch().calls_used = 0;
    watch().started = 0;
    watch().has_culprit = false;
  }

  void blame(std::string reason) {
    const Job& job = job_in_hand();
    if (watch().has_culprit) {
      const Case input = to_case(job.overload.signature, watch().culprit, {}, {}, 0);
      reason += fmt::format(" {} {}", job.subject.positions > 1 ? "in the batch that starts with" : "at the input",
                            fmt::join(input.replay, ", "));
    }
    if (!output_.empty()) reason += "; its last output was:\n" + output_;
    if (task_ < plan_.jobs.size())
      return record({task_, Progress::finished, {.results = {failed(job, Status::error, reason)}}});
    fmt::print(stderr, "error: the backends could not be compared on {} {}: {}\n", job.planned.function,
               job.planned.type, reason);
    comparison_failed_ = true;
    record({task_});
  }

  const Plan& plan_;
  std::string journal_;
  std::vector<std::optional<Progress>> progress_;
  std::vector<Difference> differences_;
  bool comparison_failed_ = false;  // which leaves the report partial
  size_t task_ = 0;
  std::string output_;
  std::map<size_t, Progress> unsaved_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point saved_ = start_;
  ProgressBar bar_{plan_};
};

}  // namespace

Report supervise(const Plan& plan, const std::string& journal, bool resume) {
  watch();
  cache_folder();
  Supervisor supervisor(plan, journal);
  if (resume) supervisor.load_journal();
  if (!resume && !journal.empty()) forget_progress(plan, journal);
  for (const int signal : interrupt_signals) {
    // As under nohup.
    if (std::signal(signal, on_interrupt) == SIG_IGN && signal == SIGHUP) std::signal(signal, SIG_IGN);
  }
  return supervisor.run();
}

void forget_progress(const Plan& plan, const std::string& journal) {
  for (size_t job = 0; job < plan.jobs.size(); ++job) cache_remove(entry_of(journal, job));
}

}  // namespace ulpscope
