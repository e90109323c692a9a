#include "harness/system/process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>
#include <wordexp.h>

#include <array>
#include <csignal>
#include <cstring>
#include <fstream>
#include <mutex>
#include <random>
#include <sstream>
#include <system_error>
#include <utility>

#include "reference/support/errors.hpp"

namespace ulpscope {
namespace {

namespace fs = std::filesystem;

std::string temporary_prefix = "ulpscope-";

fs::path temporary_root() { return environment_variable("TMPDIR", "/tmp"); }

[[noreturn]] void fail(std::string_view action) {
  throw MeasureError(fmt::format("cannot {}: {}", action, std::generic_category().message(errno)));
}

}  // namespace

Descriptor::Descriptor(Descriptor&& other) noexcept : value_(std::exchange(other.value_, -1)) {}

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
  std::swap(value_, other.value_);
  return *this;
}

Descriptor::~Descriptor() {
  if (value_ >= 0) close(value_);
}

bool Descriptor::write_all(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(write(value_, bytes.data(), bytes.size()));
    if (count <= 0) return false;
    bytes.remove_prefix(count);
  }
  return true;
}

bool Descriptor::read_exactly(void* into, size_t size) const {
  for (size_t done = 0; done < size;) {
    const ssize_t count = TEMP_FAILURE_RETRY(read(value_, static_cast<char*>(into) + done, size - done));
    if (count <= 0) return false;
    done += count;
  }
  return true;
}

std::string Descriptor::read_to_end() const {
  std::string text;
  std::array<char, 16384> block{};
  for (ssize_t count = 0; (count = TEMP_FAILURE_RETRY(read(value_, block.data(), block.size()))) > 0;) {
    text.append(block.data(), count);
  }
  return text;
}

Pipe::Pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) fail("open a pipe");
  reader = Descriptor(ends[0]);
  writer = Descriptor(ends[1]);
}

pid_t fork_child(const std::function<void()>& body) {
  const pid_t parent = getpid();
  const pid_t child = fork();
  if (child < 0) fail("start a process");
  if (child != 0) return child;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  try {
    if (getppid() == parent) body();
  } catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    _exit(1);
  }
  _exit(0);
}

int wait_for(pid_t child) {
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
  return status;
}

std::string describe_exit(int status) {
  if (WIFSIGNALED(status))
    return fmt::format("was killed by signal {} ({})", WTERMSIG(status), strsignal(WTERMSIG(status)));
  return fmt::format("exited with status {}", WEXITSTATUS(status));
}

pid_t start_program(const std::vector<std::string>& words, const std::string& directory, int input, int output,
                    int errors) {
  const std::string program = find_program(words.at(0), directory);
  if (program.empty()) throw MeasureError(fmt::format("there is no program '{}'", words[0]));
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (const std::string& word : words) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);
  return fork_child([&] {
    // That signal would come when the calling thread ends; the guardian waits for the whole process.
    prctl(PR_SET_PDEATHSIG, 0);
    std::signal(SIGPIPE, SIG_DFL);
    const bool ready = dup2(input, STDIN_FILENO) >= 0 && dup2(output, STDOUT_FILENO) >= 0 &&
                       dup2(errors, STDERR_FILENO) >= 0 && (directory.empty() || chdir(directory.c_str()) == 0);
    if (ready) execv(program.c_str(), arguments.data());
    _exit(127);
  });
}

Finished run_program(const std::vector<std::string>& words, const std::string& directory) {
  Pipe output;
  const Descriptor nothing(open("/dev/null", O_RDONLY | O_CLOEXEC));
  const pid_t child = start_program(words, directory, nothing.get(), output.writer.get(), output.writer.get());
  output.writer = Descriptor();
  std::string text = output.reader.read_to_end();
  const int status = wait_for(child);
  if (WIFSIGNALED(status)) text += fmt::format("{} {}\n", words[0], describe_exit(status));
  return {status == 0, std::move(text)};
}

fs::path find_program(const std::string& name, const std::string& directory) {
  const auto is_program = [](const fs::path& path) {
    return access(path.c_str(), X_OK) == 0 && !fs::is_directory(path);
  };
  if (name.find('/') != std::string::npos) {
    const fs::path path = fs::current_path() / directory / name;
    return is_program(path) ? path : fs::path();
  }
  std::istringstream folders(environment_variable("PATH", "/usr/bin:/bin"));
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (fs::path path = fs::current_path() / folder / name; is_program(path)) return path;
  }
  return {};
}

std::vector<std::string> split_words(const std::string& line) {
  static std::mutex one_at_a_time;
  const std::lock_guard lock(one_at_a_time);
  wordexp_t expansion{};
  if (wordexp(line.c_str(), &expansion, WRDE_NOCMD) != 0) {
    throw UsageError(
        fmt::format("cannot split '{}' into words: close its quotes, and quote any of | & ; < > ( ) {{ }} `", line));
  }
  std::vector<std::string> words(expansion.we_wordv, expansion.we_wordv + expansion.we_wordc);
  wordfree(&expansion);
  return words;
}

TemporaryFolder::TemporaryFolder() {
  std::string name = temporary_root() / (temporary_prefix + "XXXXXX");
  if (mkdtemp(name.data()) == nullptr) fail("make a temporary folder in " + temporary_root().string());
  path_ = fs::absolute(name);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

void TemporaryFolder::start_series() { temporary_prefix = fmt::format("ulpscope-{:x}-", std::random_device()()); }

void TemporaryFolder::remove_leftovers() {
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(temporary_root(), ignored)) {
    if (entry.path().filename().string().starts_with(temporary_prefix)) fs::remove_all(entry.path(), ignored);
  }
}

std::string environment_variable(const char* name, std::string_view otherwise) {
  const char* value = std::getenv(name);
  return std::string(value != nullptr && *value != 0 ? value : otherwise);
}

std::string cpu_name() {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);) {
    if (line.starts_with("model name") && line.find(": ") != std::string::npos) return line.substr(line.find(": ") + 2);
  }
  return "unknown CPU";
}

}  // namespace ulpscope
