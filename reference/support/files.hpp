#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace ulpscope {

// "-", or another of its names.
bool is_stdout(const std::filesystem::path& path);

// The whole of a user's file. Throws UsageError if it is missing, unreadable or over the limit.
std::string read_file(const std::filesystem::path& path, std::uint64_t max_mebibytes);

// Replaces the file at once, so that a reader sees the old text or the new. "-" is stdout. Throws UsageError.
void write_file(const std::filesystem::path& path, std::string_view text);

// Throws UsageError unless write_file could write there. Changes nothing.
void require_writable(const std::filesystem::path& path);

}  // namespace ulpscope
