#pragma once

// Tables and compiled code, kept between runs. Every entry carries a checksum and is written atomically, so runs may
// share the cache, and one that is damaged, full or read-only only costs time.

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace ulpscope {

constexpr std::uint64_t cache_limit_bytes = 2ULL << 30;

// $ULPSCOPE_CACHE, or ulpscope in the user's cache folder. Empty if there is none that only this user can write to.
const std::filesystem::path& cache_folder();

std::optional<std::string> cache_load(std::string_view key);
void cache_store(std::string_view key, std::string value);
void cache_remove(std::string_view key);
std::string cached(std::string_view key, const std::function<std::string()>& make);

// Removes the entries unused for longest until the rest fit, and returns their size.
std::uint64_t trim_cache(std::uint64_t limit_bytes);

// The size, times and identity of each file, and whether they are all still so. A folder's stamp lists what it holds
// that is named like one of the files, and so could be found in its stead.
std::string stamps_of(const std::vector<std::string>& paths);
bool is_current(const std::string& stamps);
constexpr const char* unknown_stamps = "unknown";  // never current

// 32 hex digits.
std::string digest(std::string_view bytes);

// Of the sources that tables depend on, so that another version's are never used.
std::string_view source_digest();

// Several strings as one, and back.
std::string pack(const std::vector<std::string>& parts);
std::vector<std::string> unpack(std::string_view packed);

template <class T, size_t Extent>
std::string_view bytes_of(std::span<T, Extent> items) {
  return {reinterpret_cast<const char*>(items.data()), items.size_bytes()};
}

}  // namespace ulpscope
