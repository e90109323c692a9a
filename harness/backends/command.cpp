#include "harness/backends/command.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <mutex>
#include <utility>

#include "harness/backends/host_lane.hpp"
#include "harness/inputs/dtypes.hpp"
#include "harness/subjects/program_toolchain.hpp"
#include "harness/system/cache.hpp"
#include "harness/system/process.hpp"
#include "harness/system/watch.hpp"
#include "reference/formats.hpp"
#include "reports/phrases.hpp"

namespace ulpscope {
namespace {

constexpr u32 batch_inputs = 1 << 18;
constexpr int pipe_bytes = 1 << 20;
constexpr size_t errors_kept = 2000;
constexpr double seconds_to_find_culprit = 10;

using Bytes = std::span<char>;

struct Died : MeasureError {
  using MeasureError::MeasureError;
};

std::string dtypes_of(const std::vector<std::string>& types) {
  std::string names;
  for (const std::string& type : types) names += (names.empty() ? "" : ",") + dtype_of(type);
  return names;
}

// Some values of each array, in the order of the stream. The two parts of a complex value travel side by side.
class Arrays {
 public:
  Arrays(std::span<const Format> formats, const void* const* arrays, bool complex, u32 begin, u32 end)
      : count_(end - begin), size_(formats[0].bytes()) {
    for (size_t i = 0; i < formats.size(); ++i) {
      const size_t size = formats[i].bytes();
      own_.emplace_back(static_cast<char*>(const_cast<void*>(arrays[i])) + begin * size, count_ * size);
    }
    if (complex) woven_.resize(own_.size() * count_ * size_);
  }

  [[nodiscard]] std::vector<Bytes> after(u64& number) {
    std::vector<Bytes> parts = woven_.empty() ? own_ : std::vector<Bytes>{woven_};
    parts.insert(parts.begin(), {reinterpret_cast<char*>(&number), sizeof number});
    return parts;
  }

  [[nodiscard]] size_t bytes() const {
    size_t total = 0;
    for (const Bytes part : own_) total += part.size();
    return total;
  }

  void weave(bool outward) {
    for (size_t part = 0; !woven_.empty() && part < own_.size(); ++part) {
      for (size_t i = 0; i < count_; ++i) {
        char* apart = &own_[part][i * size_];
        char* paired = &woven_[((part / 2 * count_ + i) * 2 + part % 2) * size_];
        std::memcpy(outward ? paired : apart, outward ? apart : paired, size_);
      }
    }
  }

 private:
  size_t count_;
  size_t size_;
  std::vector<Bytes> own_;
  std::vector<char> woven_;
};

void consume(std::vector<Bytes>& parts, size_t bytes) {
  parts[0] = parts[0].subspan(bytes);
  if (parts[0].empty()) parts.erase(parts.begin());
}

}  // namespace

class Command::Program {
 public:
  explicit Program(const Job& job) : job_(job) {
    std::vector<std::string> words = {"env", "ULPSCOPE_FUNCTION=" + job.planned.function,
                                      "ULPSCOPE_ARGUMENTS=" + dtypes_of(job.overload.parameter_types),
                                      "ULPSCOPE_RESULTS=" + dtypes_of(job.overload.result_types)};
    for (std::string& word : split_words(job.subject.command)) words.push_back(std::move(word));
    Pipe input;
    Pipe output;
    Pipe errors;
    child_ = start_program(words, job.subject.directory, input.reader.get(), output.writer.get(), errors.writer.get());
    input_ = std::move(input.writer);
    output_ = std::move(output.reader);
    errors_ = std::move(errors.reader);
    for (const Descriptor* end : {&input_, &output_, &errors_}) {
      fcntl(end->get(), F_SETFL, O_NONBLOCK);
      fcntl(end->get(), F_SETPIPE_SZ, pipe_bytes);
    }
  }
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;

  ~Program() {
    if (child_ != 0 && kill(child_, SIGKILL) == 0) wait_for(child_);
  }

  void evaluate(u32 begin, u32 end, const void* const* args, void* const* results) {
    const Signature& signature = job_.overload.signature;
    Arrays question({signature.args, static_cast<size_t>(signature.arity)}, args, signature.complex_args, begin, end);
    Arrays answer({signature.results, static_cast<size_t>(signature.outputs)}, results, signature.complex_result, begin,
                  end);
    question.weave(true);
    u64 count = end - begin;
    u64 length = 0;
    std::vector<Bytes> unsent = question.after(count);
    std::vector<Bytes> awaited = answer.after(length);
    const SubjectCall call;
    for (size_t received = 0; !awaited.empty();) {
      const ssize_t bytes = exchange(unsent, awaited[0]);
      if (bytes == 0) {
        throw Died(fmt::format("the command {} after {} of the {} bytes of an answer{}", describe_exit(reap()),
                               received, sizeof length + answer.bytes(), last_words()));
      }
      consume(awaited, bytes);
      received += bytes;
      if (received == sizeof length && length != answer.bytes()) refuse_length(length, count, answer.bytes());
    }
    if (!unsent.empty()) fail("answered before it had read its inputs");
    answer.weave(false);
  }

  void finish() {
    input_ = Descriptor();
    std::vector<Bytes> nothing;
    std::array<char, 60> extra{};
    const SubjectCall call;
    if (const ssize_t bytes = exchange(nothing, extra); bytes != 0)
      fail(fmt::format("wrote more than its answers to stdout: '{}'",
                       printable({extra.data(), static_cast<size_t>(bytes)})));
    if (const int status = reap(); status != 0) fail(describe_exit(status) + " at the end of its input");
  }

  std::mutex turn;
  std::exception_ptr failure;

 private:
  // Sends what it can until something comes back, as a program may answer while it reads. Returns 0 if stdout ends.
  ssize_t exchange(std::vector<Bytes>& unsent, Bytes into) {
    for (;;) {
      std::array<pollfd, 3> ends = {
          {{unsent.empty() ? -1 : input_.get(), POLLOUT, 0}, {output_.get(), POLLIN, 0}, {errors_.get(), POLLIN, 0}}};
      if (poll(ends.data(), ends.size(), 500) == 0 && !std::exchange(has_hinted_, true))
        fmt::print(stderr, "(waiting for the command, which must answer and flush each batch before it reads on)\n");
      if (ends[2].revents != 0) read_errors();
      if (ends[0].revents != 0) {
        const ssize_t sent = write(input_.get(), unsent[0].data(), unsent[0].size());
        if (sent > 0) consume(unsent, sent);
        if (sent < 0 && errno == EPIPE) input_ = Descriptor();
      }
      if (ends[1].revents == 0) continue;
      if (const ssize_t bytes = read(output_.get(), into.data(), into.size()); bytes >= 0) return bytes;
    }
  }

  // The supervisor gets a copy, to show if the program hangs.
  void read_errors() {
    std::array<char, 65536> block{};
    const ssize_t bytes = read(errors_.get(), block.data(), block.size());
    if (bytes == 0) errors_ = Descriptor();
    if (bytes <= 0) return;
    std::fwrite(block.data(), 1, bytes, stderr);
    said_.append(block.data(), bytes);
    said_.erase(0, said_.size() - std::min(said_.size(), errors_kept));
  }

  int reap() {
    input_ = Descriptor();
    return wait_for(std::exchange(child_, 0));
  }

  std::string last_words() {
    read_errors();
    return said_.empty() ? "" : "; its stderr ends:\n" + said_;
  }

  [[noreturn]] void fail(std::string_view what) {
    throw MeasureError(fmt::format("the command {}{}", what, last_words()));
  }

  [[noreturn]] void refuse_length(u64 length, u64 count, size_t expected) {
    if (length >> 32 == 0) {
      fail(fmt::format("answered with {} bytes, but {} results of {} take {}", length, count,
                       dtypes_of(job_.overload.result_types), expected));
    }
    fail(fmt::format("wrote '{}' where an answer's length belongs; anything else must go to stderr",
                     printable(bytes_of(std::span(&length, 1)))));
  }

  const Job& job_;
  pid_t child_ = 0;
  Descriptor input_;
  Descriptor output_;
  Descriptor errors_;
  std::string said_;
  bool has_hinted_ = false;
};

Command::Command(const Job& job) : job_(job), program_(std::make_unique<Program>(job)) {}

Command::~Command() = default;

LaneSet Command::lanes(const LaneRequest& request) {
  const u32 capacity = request.screen != nullptr ? batch_inputs : 1 << 14;
  LaneSet lanes;
  for (int i = host_lane_count(request.inputs, request.screen != nullptr ? capacity : 256); i > 0; --i) {
    lanes.push_back(std::make_unique<HostLane>(job_.overload.signature, request.screen, capacity,
                                               [this](const Batch& batch, const void* const* args,
                                                      void* const* results) { evaluate(batch.count, args, results); }));
  }
  return lanes;
}

void Command::evaluate(u32 count, const void* const* args, void* const* results) {
  const std::lock_guard lock(program_->turn);
  try {
    if (!program_->failure && count > 0) program_->evaluate(0, count, args, results);
  } catch (const Died& death) {
    program_->failure = std::make_exception_ptr(MeasureError(fatal_input(count, args, results) + death.what()));
  } catch (const MeasureError&) {
    program_->failure = std::current_exception();
  }
  if (program_->failure) std::rethrow_exception(program_->failure);
}

// Halves the batch, for fresh copies of the program, until one input is left that kills it while others do not.
std::string Command::fatal_input(u32 count, const void* const* args, void* const* results) const {
  const Clock::time_point start = Clock::now();
  const double seconds =
      job_.timeout > 0 ? std::min(job_.timeout / 4, seconds_to_find_culprit) : seconds_to_find_culprit;
  const auto dies = [&](u32 begin, u32 end) {
    try {
      Program(job_).evaluate(begin, end, args, results);
      return false;
    } catch (const MeasureError&) {
      return true;
    }
  };
  if (count < 2 || (dies(0, 1) && dies(count - 1, count))) return "";
  u32 begin = 0;
  for (u32 end = count; end - begin > 1;) {
    if (seconds_since(start) > seconds) return "";
    const u32 middle = begin + (end - begin) / 2;
    (dies(begin, middle) ? end : begin) = middle;
  }
  if (!dies(begin, begin + 1)) return "";
  const Signature& signature = job_.overload.signature;
  std::vector<std::string> numbers(signature.arity);
  for (int a = 0; a < signature.arity; ++a)
    numbers[a] = to_replay(signature.args[a], load_value(signature.args[a], args[a], begin));
  return fmt::format("at the input {}, ", fmt::join(numbers, ", "));
}

void Command::finish() { program_->finish(); }

std::map<std::string, std::string> Command::environment(const Job& job) {
  std::vector<std::string> files;
  for (const std::string& word : split_words(job.subject.command))
    files.push_back(std::filesystem::path(job.subject.directory) / word);
  std::erase_if(files, [](const std::string& file) {
    std::error_code ignored;
    return !std::filesystem::is_regular_file(file, ignored);
  });
  return {{"sources", digest_of_contents(files)}};
}

}  // namespace ulpscope
