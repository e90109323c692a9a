#include "harness/workers/worker.hpp"

#include <unistd.h>

#include <future>
#include <set>
#include <utility>

#include "harness/backends/linking.hpp"
#include "harness/crosscheck/consistency.hpp"
#include "harness/system/cache.hpp"
#include "harness/system/watch.hpp"
#include "reference/support/parallel.hpp"
#include "reports/json.hpp"

namespace ulpscope {
namespace {

bool is_runnable(const Job& job) { return job.planned.status == Status::measured; }

// A process holds one library and one inline variable of each name, so subjects that link libraries share a worker
// only if they are of one [[run]] and have the same flags.
size_t end_of_turn(const Plan& plan, size_t first) {
  std::set<std::pair<int, std::string>> linked;
  for (size_t task = first; task < plan.tasks(); ++task) {
    for (const size_t i : task < plan.jobs.size() ? Peers{task} : plan.comparisons[task - plan.jobs.size()]) {
      const Job& job = plan.jobs[i];
      if (may_link_libraries(job)) linked.emplace(job.planned.run, job.subject.spelling.flags);
    }
    if (linked.size() > 1) return std::max(task, first + 1);
  }
  return plan.tasks();
}

// Opens and builds each backend on a thread of its own.
class Backends {
 public:
  Backends(const Plan& plan, size_t first, const std::vector<bool>& measured) {
    std::map<Key, std::vector<const Job*>> jobs;
    std::set<size_t> compared;
    for (size_t task = std::max(first, plan.jobs.size()); task < plan.tasks(); ++task) {
      for (const size_t i : plan.comparisons[task - plan.jobs.size()]) compared.insert(i);
    }
    for (size_t i = 0; i < plan.jobs.size(); ++i) {
      const Job& job = plan.jobs[i];
      if (i < first && !(measured[i] && compared.contains(i))) continue;
      for (const Job& part : job.parts.empty() ? std::span(&job, 1) : std::span(job.parts)) {
        if (is_runnable(part)) jobs[key_of(job)].push_back(&part);
      }
    }
    for (const auto& entry : jobs) {
      const Target target{entry.first.first, entry.first.second, plan.architecture};
      opening_[entry.first] = std::async(std::launch::async, [target, own = entry.second] {
        std::unique_ptr<Backend> backend = open_backend(target);
        backend->build(own);
        return backend;
      });
    }
  }

  Backend& of(const Job& job) { return *opening_.at(key_of(job)).get(); }

 private:
  using Key = std::pair<std::string, std::optional<int>>;
  static Key key_of(const Job& job) { return {job.backend, job.device}; }

  std::map<Key, std::shared_future<std::unique_ptr<Backend>>> opening_;
};

// Fits tables and makes inputs for the next few jobs while the current one runs.
class Preparer {
 public:
  Preparer(const Plan& plan, size_t first) : plan_(plan), next_(first) { top_up(first); }

  std::unique_ptr<Preparation> take(size_t job) {
    top_up(job);
    return ready_.extract(job).mapped().get();
  }

 private:
  static constexpr size_t ahead = 8;

  void top_up(size_t current) {
    std::erase_if(ready_, [&](const auto& entry) { return entry.first < current; });
    for (next_ = std::max(next_, current); next_ < plan_.jobs.size() && ready_.size() < ahead; ++next_) {
      const Job& job = plan_.jobs[next_];
      if (!is_runnable(job) || !plan_.architecture.empty()) continue;
      // Jobs of one function often share a table, so each waits for the one before it.
      const bool follows = last_ != nullptr && last_->overload.function == job.overload.function;
      std::promise<void> done;
      std::shared_future<void> before = std::exchange(last_done_, done.get_future().share());
      last_ = &job;
      ready_[next_] = std::async(std::launch::async, [&job, follows, before, done = std::move(done)]() mutable {
        const std::promise<void> wakes_next = std::move(done);
        if (follows) before.wait();
        return std::make_unique<Preparation>(job);
      });
    }
  }

  const Plan& plan_;
  size_t next_;
  const Job* last_ = nullptr;
  std::shared_future<void> last_done_;
  std::map<size_t, std::future<std::unique_ptr<Preparation>>> ready_;
};

// A failure ends the process, and the supervisor shows the message.
void compare(const Plan& plan, size_t task, const std::vector<bool>& measured, Backends& backends,
             const Descriptor& pipe) {
  Message message{task};
  try {
    std::vector<Contender> contenders;
    for (const size_t i : plan.comparisons[task - plan.jobs.size()]) {
      if (measured[i]) contenders.push_back({&plan.jobs[i], &backends.of(plan.jobs[i])});
    }
    message.report.differences = count_differences(contenders, plan.shard);
  } catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    _exit(1);
  }
  watch().started = 0;
  watch().total = 0;
  if (!watch().stop && !message.send(pipe)) _exit(1);
}

}  // namespace

bool Message::send(const Descriptor& pipe) const {
  const std::string text = to_json(report);
  const std::array<u64, 3> header = {task, next, text.size()};
  return pipe.write_all(std::string(bytes_of(std::span(header))) + text);
}

std::optional<Message> Message::receive(const Descriptor& pipe) {
  std::array<u64, 3> header{};
  if (!pipe.read_exactly(header.data(), sizeof header) || header[2] > max_report_mebibytes << 20) return {};
  std::string text(header[2], '\0');
  if (!pipe.read_exactly(text.data(), text.size())) return {};
  return Message{header[0], header[1], parse_report(text, "a worker's message")};
}

Result failed(const Job& job, Status status, std::string reason) {
  Result result = job.planned;
  result.status = status;
  result.reason = std::move(reason);
  result.note.clear();
  return result;
}

void work(const Plan& plan, size_t first, const std::vector<std::optional<Progress>>& earlier, const Descriptor& pipe) {
  if (plan.threads > 0) set_thread_count(plan.threads);
  record_culprit_on_death();
  std::vector<bool> measured(plan.jobs.size());
  for (size_t i = 0; i < std::min(first, measured.size()); ++i)
    measured[i] = earlier[i] && earlier[i]->result.status == Status::measured;
  Backends backends(plan, first, measured);
  Preparer preparer(plan, first);
  for (size_t task = first, end = end_of_turn(plan, first); task < end && !watch().stop; ++task) {
    if (task >= plan.jobs.size()) {
      compare(plan, task, measured, backends, pipe);
      continue;
    }
    const Job& job = plan.jobs[task];
    const auto tell = [&](const Progress& progress) {
      if (!Message{task, progress.next, {.results = {progress.result}}}.send(pipe)) _exit(1);
    };
    Progress outcome{job.planned, Progress::finished};
    bool ran = false;
    try {
      if (is_runnable(job)) outcome.result.environment.merge(environment_of(job, backends.of(job)));
      if (is_runnable(job) && plan.architecture.empty()) {
        const std::unique_ptr<Preparation> preparation = preparer.take(task);
        ran = true;
        outcome = job.parts.empty() ? measure(job, *preparation, backends.of(job), plan.shard, earlier[task], tell)
                                    : check_consistency(job, *preparation->inputs, backends.of(job), plan.shard);
      }
    } catch (const Unsupported& absence) {
      outcome.result = failed(job, Status::unsupported, absence.what());
    } catch (const std::exception& error) {
      outcome.result = failed(job, Status::error, error.what());
    }
    watch().started = 0;
    watch().total = 0;
    tell(outcome);
    measured[task] = outcome.result.status == Status::measured;
    if (ran && outcome.result.status == Status::error) break;
  }
  // Nothing here needs undoing, and a GPU's driver is slow to take itself apart.
  _exit(0);
}

}  // namespace ulpscope
