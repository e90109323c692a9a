#pragma once

namespace ulpscope {

// Moves this process to a process group of its own, out of reach of a terminal's interrupt. However the process then
// ends, all that it has started is ended too and its temporary folders are removed. Call it before starting threads.
void appoint_guardian();

}  // namespace ulpscope
