#pragma once

// What the stand-in runtime tells a kernel's thread.

namespace stand_in {

struct Index {
  unsigned x = 0;
  unsigned y = 0;
};

struct Thread {
  Index block;
  Index thread;
  void (*barrier)() = nullptr;
};

}  // namespace stand_in
