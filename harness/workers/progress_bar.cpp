#include "harness/workers/progress_bar.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cmath>

#include "reports/phrases.hpp"

namespace ulpscope {
namespace {

constexpr size_t bar_width = 24;

std::string as_duration(double seconds) {
  if (seconds < 100) return fmt::format("{:.0f} s", std::ceil(seconds));
  return seconds < 6000 ? fmt::format("{:.0f} min", seconds / 60) : fmt::format("{:.1f} h", seconds / 3600);
}

// Rough seconds. Only the ratios between jobs matter, since the pace is observed.
double cost_of(const Job& job, const Shard& shard) {
  constexpr double overhead = 0.02;
  if (job.planned.status != Status::measured) return overhead / 1000;
  const double each =
      !job.screened ? 1e-6 : (judges_on_gpu(job.backend) ? 5e-12 : 2e-9) * (job.overload.is_wide() ? 4 : 1);
  if (job.search) return overhead + job.search->seconds + each * static_cast<double>(job.search->inputs);
  const long double inputs = job.exhaustive ? Grid::size(job.overload.signature, job.ranges)
                             : job.listed   ? job.listed->size()
                                            : job.samples;
  return overhead + each * static_cast<double>(inputs / shard.count);
}

}  // namespace

ProgressBar::ProgressBar(const Plan& plan) : plan_(plan), work_before_(1) {
  for (const Job& job : plan.jobs) work_before_.push_back(work_before_.back() + cost_of(job, plan.shard));
  const double average = work_before_.back() / static_cast<double>(plan.jobs.size());
  while (work_before_.size() <= plan.tasks()) work_before_.push_back(work_before_.back() + average);
}

ProgressBar::~ProgressBar() {
  if (drawn_) std::fputs("\r\033[K", stderr);
}

void ProgressBar::draw(size_t task) {
  if (seconds_since(start_) < 0.4 || task >= plan_.tasks() || isatty(STDERR_FILENO) == 0) return;
  const u64 total = watch().total;
  const double within = total == 0 ? 0 : std::min(static_cast<double>(watch().done) / static_cast<double>(total), 1.0);
  const double share = std::lerp(work_before_[task], work_before_[task + 1], within) / work_before_.back();
  if (!first_seen_ && watch().started != 0) first_seen_ = {Clock::now(), share};
  const double observed = first_seen_ ? seconds_since(first_seen_->first) : 0;
  const std::string outlook = observed > 0.5 && share > first_seen_->second
                                  ? as_duration(observed * (1 - share) / (share - first_seen_->second)) + " left"
                                  : "starting";
  const auto filled = static_cast<size_t>(share * bar_width);
  const std::string line =
      fmt::format("[{}{}] {:3.0f}%  {}  {}", std::string(filled, '#'), std::string(bar_width - filled, '.'),
                  std::floor(100 * share), outlook,
                  task < plan_.jobs.size() ? printable(title(plan_.jobs[task].planned)) : "comparing");
  winsize size{};
  const size_t width = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
  fmt::print(stderr, "\r{}\033[K", line.substr(0, width - 1));
  drawn_ = true;
}

}  // namespace ulpscope
