#pragma once

#include <sys/types.h>

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace ulpscope {

// A file descriptor that closes itself.
class Descriptor {
 public:
  explicit Descriptor(int value = -1) : value_(value) {}
  Descriptor(Descriptor&& other) noexcept;
  Descriptor& operator=(Descriptor&& other) noexcept;
  ~Descriptor();

  [[nodiscard]] int get() const { return value_; }
  // These return false if the other end went away first.
  [[nodiscard]] bool write_all(std::string_view bytes) const;
  [[nodiscard]] bool read_exactly(void* into, size_t size) const;
  [[nodiscard]] std::string read_to_end() const;

 private:
  int value_;
};

struct Pipe {
  Pipe();
  Descriptor reader;
  Descriptor writer;
};

// Forks a child that runs `body` and exits, and that dies with its parent. In a process with threads, the body may
// only exec.
pid_t fork_child(const std::function<void()>& body);

// Waits for a child and returns its status.
int wait_for(pid_t child);

// "exited with status 1" or "was killed by signal 11 (Segmentation fault)".
std::string describe_exit(int status);

// Starts a program with these descriptors as its stdin, stdout and stderr. Throws MeasureError if there is no such
// program.
pid_t start_program(const std::vector<std::string>& words, const std::string& directory, int input, int output,
                    int errors);

struct Finished {
  bool succeeded = false;
  std::string output;  // stdout and stderr
};
Finished run_program(const std::vector<std::string>& words, const std::string& directory);

// The program that a name stands for, by PATH or from the directory. Empty if there is none.
std::filesystem::path find_program(const std::string& name, const std::string& directory);

// Splits as a shell would, with quotes and variables, but runs nothing. Throws UsageError.
std::vector<std::string> split_words(const std::string& line);

// A private folder that is removed with all that it holds.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  [[nodiscard]] std::string operator/(std::string_view name) const { return path_ / name; }

  // The folders made after the first call can be removed by the second, in a child that was forked between the two.
  static void start_series();
  static void remove_leftovers();

 private:
  std::filesystem::path path_;
};

std::string cpu_name();

// Its value, or `otherwise` if it is empty or not set.
std::string environment_variable(const char* name, std::string_view otherwise = "");

}  // namespace ulpscope
