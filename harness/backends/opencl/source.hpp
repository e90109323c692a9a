#pragma once

// Writes subjects in OpenCL C.

#include "harness/run/job.hpp"
#include "harness/subjects/builder.hpp"

namespace ulpscope::opencl {

// The subjects, and then the first of them once more for each vector width, as "exp.v4". In their code, {n} becomes
// the width and {rt} the rounding's suffix.
std::vector<Subject> with_vector_widths(std::vector<Subject> subjects, Rounding rounding);

// Its kernel takes an array for each argument and each output, the count, and the first input's position. After the
// last result of the first output it writes a zero, to show that it ran.
Unit unit_for(const Job& job);

}  // namespace ulpscope::opencl
