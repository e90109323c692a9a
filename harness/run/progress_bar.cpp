#include "harness/run/progress_bar.hpp"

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

}  // namespace

ProgressBar::ProgressBar(const Plan& plan) : plan_(plan), work_before_(1) {
  for (size_t task = 0; task < plan.tasks(); ++task) {
    const bool runs = task >= plan.jobs.size() || plan.jobs[task].planned.status == Status::measured;
    work_before_.push_back(work_before_.back() + (runs ? 1 : 0x1p-10));
  }
}

ProgressBar::~ProgressBar() {
  if (drawn_) std::fputs("\r\033[K", stderr);
}

void ProgressBar::draw(size_t task) {
  const double elapsed = seconds_since(start_);
  if (elapsed < 0.4 || task >= plan_.tasks() || isatty(STDERR_FILENO) == 0) return;
  const u64 total = watch().total;
  const double within = total == 0 ? 0 : std::min(static_cast<double>(watch().done) / static_cast<double>(total), 1.0);
  const double share = std::lerp(work_before_[task], work_before_[task + 1], within) / work_before_.back();
  const auto filled = static_cast<size_t>(share * bar_width);
  const std::string line =
      fmt::format("[{}{}] {:3.0f}%  {}  {}", std::string(filled, '#'), std::string(bar_width - filled, '.'),
                  100 * share, share > 0 ? as_duration(elapsed / share - elapsed) + " left" : "preparing",
                  task < plan_.jobs.size() ? printable(title(plan_.jobs[task].planned)) : "comparing");
  winsize size{};
  const size_t width = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
  fmt::print(stderr, "\r{}\033[K", line.substr(0, width - 1));
  drawn_ = true;
}

}  // namespace ulpscope
