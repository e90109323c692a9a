#pragma once

// Writes the small kernels that fill arrays with a subject's results.

#include <span>

#include "harness/run/job.hpp"
#include "harness/subjects/builder.hpp"
#include "reference/support/embedded.hpp"

namespace ulpscope {

// A batch subject gets arrays of this length: whole vectors of every width up to 64, then a tail that needs 8, 4, 2, 1.
constexpr int batch_length = 79;

// Evaluates inputs `begin` to `end` of the arrays, the first of which has this index, and keeps `at` up to date.
using HostKernel = void (*)(const void* const* args, void* const* results, u32 begin, u32 end, u64 index,
                            volatile u32* at);
Unit host_unit(const Job& job);

// Its kernel takes (const Span* spans, const u64* list, void* first, void* second, u32* evaluated).
Unit gpu_unit(const Job& job);

// A unit with the job's prelude and flags. The placeholder in the body becomes its symbol.
constexpr std::string_view symbol_placeholder = "ulpscope_SYMBOL";
Unit unit_of(const Job& job, const std::string& support, const std::string& body);

// The headers that are compiled at run time.
std::span<const EmbeddedFile> device_files();
// One of them, with those that it includes written into it.
std::string flattened(std::string_view name);

}  // namespace ulpscope
