#include "harness/system/cache.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <set>

#include "harness/system/process.hpp"
#include "reference/support/errors.hpp"
#include "reference/support/files.hpp"

namespace ulpscope {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view entry_extension = ".ulpscope";
constexpr size_t digest_length = 32;
constexpr std::uint64_t bytes_between_trims = 64 << 20;

fs::path entry_path(std::string_view key) { return cache_folder() / (digest(key) + std::string(entry_extension)); }

std::string checksum(std::string_view key, std::string_view value) { return digest(digest(value) + digest(key)); }

fs::path open_folder() {
  const auto variable = [](const char* name) { return fs::path(environment_variable(name)); };
  fs::path folder = variable("ULPSCOPE_CACHE");
  if (folder.empty() && !variable("XDG_CACHE_HOME").empty()) folder = variable("XDG_CACHE_HOME") / "ulpscope";
  if (folder.empty() && !variable("HOME").empty()) folder = variable("HOME") / ".cache/ulpscope";
  std::error_code error;
  if (fs::create_directories(folder, error)) fs::permissions(folder, fs::perms::owner_all, error);
  struct stat status {};
  if (stat(folder.c_str(), &status) != 0 || !S_ISDIR(status.st_mode)) {
    fmt::print(stderr, "warning: no cache at '{}', so every run starts cold; set ULPSCOPE_CACHE\n", folder.string());
    return {};
  }
  // Entries hold code that runs as this user.
  if (status.st_uid != geteuid() || (status.st_mode & S_IWOTH) != 0) {
    fmt::print(stderr, "warning: other users can write to the cache {}, so it is not used\n", folder.string());
    return {};
  }
  return fs::absolute(folder);
}

// Without its extension, since libx.so is taken before libx.a.
std::string stem_of(const fs::path& name) { return name.string().substr(0, name.string().find('.')); }

void find_namesakes(const fs::path& folder, const std::set<std::string>& stems, int depth,
                    std::set<std::string>& found) {
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    if (!stems.contains(stem_of(entry.path().filename()))) continue;
    found.insert(entry.path());
    if (depth > 0 && entry.is_directory(ignored)) find_namesakes(entry.path(), stems, depth - 1, found);
  }
}

std::string stamp_of(const std::string& path, const std::set<std::string>& stems) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return "absent";
  if (S_ISDIR(status.st_mode)) {
    constexpr int deepest = 6;  // links may form a loop
    std::set<std::string> found;
    find_namesakes(path, stems, deepest, found);
    return digest(pack({found.begin(), found.end()}));
  }
  return fmt::format("{} {} {}.{} {}.{}", status.st_ino, status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec,
                     status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

}  // namespace

const fs::path& cache_folder() {
  static const fs::path folder = open_folder();
  return folder;
}

std::optional<std::string> cache_load(std::string_view key) {
  const fs::path path = entry_path(key);
  struct stat status {};
  if (cache_folder().empty() || stat(path.c_str(), &status) != 0) return {};
  if (status.st_uid != geteuid() || (status.st_mode & (S_IWGRP | S_IWOTH)) != 0) return {};
  try {
    std::string value = read_file(path, cache_limit_bytes >> 20);
    const size_t size = value.size() - std::min(value.size(), digest_length);
    if (std::string_view(value).substr(size) != checksum(key, std::string_view(value).substr(0, size))) return {};
    value.resize(size);
    utimensat(AT_FDCWD, path.c_str(), nullptr, 0);
    return value;
  } catch (const UsageError&) {
    return {};
  }
}

void cache_store(std::string_view key, std::string value) {
  if (cache_folder().empty()) return;
  value += checksum(key, value);
  // Only a process that adds to the cache pays for trimming it: at its first entry, and now and then.
  static std::atomic<std::uint64_t> stored = bytes_between_trims - 1;
  const std::uint64_t before = stored.fetch_add(value.size());
  if (before / bytes_between_trims != (before + value.size()) / bytes_between_trims)
    trim_cache(cache_limit_bytes - bytes_between_trims);
  try {
    write_file(entry_path(key), value);
    chmod(entry_path(key).c_str(), S_IRUSR | S_IWUSR);
  } catch (const UsageError&) {
    return;  // a full or read-only cache only makes the next run slower
  }
}

void cache_remove(std::string_view key) {
  if (!cache_folder().empty()) unlink(entry_path(key).c_str());
}

std::string cached(std::string_view key, const std::function<std::string()>& make) {
  if (std::optional<std::string> found = cache_load(key)) return std::move(*found);
  std::string value = make();
  cache_store(key, value);
  return value;
}

std::uint64_t trim_cache(std::uint64_t limit_bytes) {
  std::vector<std::tuple<time_t, std::uint64_t, fs::path>> entries;
  std::uint64_t total = 0;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(cache_folder(), ignored)) {
    struct stat status {};
    // A writer that was killed leaves its draft.
    const bool ours =
        entry.path().extension() == entry_extension || entry.path().filename().string().starts_with(".ulpscope-");
    if (!ours || stat(entry.path().c_str(), &status) != 0 || !S_ISREG(status.st_mode)) continue;
    entries.emplace_back(status.st_mtime, status.st_size, entry.path());
    total += status.st_size;
  }
  std::ranges::sort(entries);
  for (const auto& [used, size, path] : entries) {
    if ((total > limit_bytes || limit_bytes == 0) && fs::remove(path, ignored)) total -= size;
  }
  return total;
}

std::string stamps_of(const std::vector<std::string>& paths) {
  std::set<std::string> stems;
  for (const std::string& path : paths) {
    for (const fs::path& name : fs::path(path)) stems.insert(stem_of(name));
  }
  stems.erase("");
  std::vector<std::string> parts;
  for (const std::string& path : std::set(paths.begin(), paths.end()))
    parts.insert(parts.end(), {path, stamp_of(path, stems)});
  return pack(parts);
}

bool is_current(const std::string& stamps) {
  const std::vector<std::string> parts = unpack(stamps);
  std::vector<std::string> paths;
  for (size_t i = 0; i < parts.size(); i += 2) paths.push_back(parts[i]);
  return stamps_of(paths) == stamps;
}

std::string digest(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::string pack(const std::vector<std::string>& parts) {
  std::string packed;
  for (const std::string& part : parts) {
    const size_t size = part.size();
    packed.append(bytes_of(std::span(&size, 1))).append(part);
  }
  return packed;
}

std::vector<std::string> unpack(std::string_view packed) {
  std::vector<std::string> parts;
  for (size_t size = 0; packed.size() >= sizeof size; packed.remove_prefix(sizeof size + parts.back().size())) {
    std::memcpy(&size, packed.data(), sizeof size);
    parts.emplace_back(packed.substr(sizeof size, size));
  }
  return parts;
}

}  // namespace ulpscope
