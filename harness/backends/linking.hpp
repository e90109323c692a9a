#pragma once

// A host subject is loaded into a process that holds other code already. These make its names mean what they would in
// a program of its own.

#include <string>

#include "harness/run/job.hpp"

namespace ulpscope {

// Such a subject must share its inline variables with its libraries, and so needs a process apart from other code.
bool may_link_libraries(const Job& job);

// A copy of a shared object that keeps its inline variables, and the statics of its inline functions, to itself. GCC
// marks them to be shared by name with everything else that is loaded.
std::string without_unique_symbols(std::string binary);

// The loader takes expf from this program's libm even where the subject links a library with its own. This points
// those references, in the subject and its libraries, at that library's. RTLD_DEEPBIND would do it for every name, and
// so break std::cout, sanitizers and LD_PRELOAD. Throws MeasureError, also if the subject wants another libm.so.
void prefer_own_math(void* subject);

}  // namespace ulpscope
