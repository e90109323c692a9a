#include "reference/support/files.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <memory>
#include <random>
#include <system_error>

#include "reference/support/errors.hpp"

namespace ulpscope {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail(std::string_view verb, const fs::path& path, int error = errno) {
  throw UsageError(fmt::format("cannot {} {}: {}", verb, path.string(), std::generic_category().message(error)));
}

bool write_all(std::FILE* file, std::string_view text) {
  return std::fwrite(text.data(), 1, text.size(), file) == text.size() && std::fflush(file) == 0;
}

// It may be a log that must not be replaced. Null for any other path.
std::FILE* standard_stream(const fs::path& path) {
  return is_stdout(path) ? stdout : path == "/dev/stderr" ? stderr : nullptr;
}

// Devices and pipes, such as /dev/null, must be written in place.
bool is_stream(const fs::path& path) {
  std::error_code ignored;
  return fs::is_other(path, ignored);
}

// Follows links, so that the file behind a link is replaced and the link stays.
fs::path resolved(const fs::path& path) {
  std::error_code error;
  fs::path target = fs::weakly_canonical(fs::current_path() / path, error);
  if (error) fail("write", path, error.value());
  return target;
}

}  // namespace

bool is_stdout(const fs::path& path) {
  return path == "-" || path == "/dev/stdout" || path == "/dev/fd/1" || path == "/proc/self/fd/1";
}

std::string read_file(const fs::path& path, std::uint64_t max_mebibytes) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
  if (!file) fail("read", path);
  const auto check_size = [&](std::uint64_t size) {
    if (size > max_mebibytes << 20) {
      throw UsageError(fmt::format("{} is over the limit of {} MiB", path.string(), max_mebibytes));
    }
  };
  std::string text;
  if (fs::is_regular_file(path)) {
    check_size(fs::file_size(path));
    text.reserve(fs::file_size(path));
  }
  std::array<char, 65536> block{};
  while (const size_t count = std::fread(block.data(), 1, block.size(), file.get())) {
    check_size(text.size() + count);
    text.append(block.data(), count);
  }
  if (std::ferror(file.get()) != 0) fail("read", path);
  return text;
}

void write_file(const fs::path& path, std::string_view text) {
  if (std::FILE* stream = standard_stream(path)) {
    if (!write_all(stream, text)) fail("write", stream == stdout ? "stdout" : "stderr");
    return;
  }
  const bool in_place = is_stream(path);
  const fs::path target = in_place ? path : resolved(path);
  const fs::path draft = in_place ? path : target.parent_path() / fmt::format(".ulpscope-{:x}", std::random_device()());
  std::FILE* file = std::fopen(draft.c_str(), in_place ? "wbe" : "wbxe");
  if (file == nullptr) fail("write", path);
  bool written = write_all(file, text);
  written = std::fclose(file) == 0 && written;
  if (written && (in_place || std::rename(draft.c_str(), target.c_str()) == 0)) return;
  const int error = errno;
  if (!in_place) unlink(draft.c_str());
  fail("write", path, error);
}

void require_writable(const fs::path& path) {
  if (standard_stream(path) != nullptr || is_stream(path)) return;
  const fs::path target = resolved(path);
  if (fs::is_directory(target) || !target.has_filename()) fail("write", path, EISDIR);
  if (fs::exists(target) && access(target.c_str(), W_OK) != 0) fail("write", path);
  std::string trial = target.parent_path() / ".ulpscope-XXXXXX";
  const int descriptor = mkstemp(trial.data());
  if (descriptor < 0) fail("write", path);
  close(descriptor);
  unlink(trial.c_str());
}

}  // namespace ulpscope
