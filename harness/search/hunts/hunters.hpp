#pragma once

#include <map>
#include <mutex>

#include "harness/run/sweep.hpp"
#include "harness/search/lines.hpp"
#include "harness/search/methods.hpp"

namespace ulpscope {

// The most inputs that hunts send a lane at once.
constexpr u32 hunting_batch = 1 << 19;

// Breeds sites from the lines and hunts in them. One thread may give orders and collect while others work.
class Hunters {
 public:
  struct Orders {
    std::vector<Line> lines;  // which take turns
    Method method;
    size_t count = 0;
    u64 quota = ~0ULL;  // of inputs, for each hunt
    u64 seed = 0;
  };

  struct Bag {
    std::vector<Site> sites;
    u64 inputs = 0;
  };

  // The sweep must have a screen before there is any work.
  Hunters(Sweep sweep, const Preparation& preparation, const Terrain& terrain, std::function<bool()> go_on);

  // In place of what is left of the last ones. Hunts under way go on.
  void order(Orders orders);
  // On every lane, until the orders are carried out.
  void work();
  // The hunts that have ended since the last call, in the order in which they began.
  Bag collect();

 private:
  struct Chase;

  std::optional<Chase> next();
  void answer(std::span<Chase> chases, Lane& lane, Pass& pass) const;
  void end(Chase& chase);

  Sweep sweep_;
  const Preparation& preparation_;
  const Terrain& terrain_;
  std::function<bool()> go_on_;

  std::mutex mutex_;
  std::shared_ptr<const Orders> orders_;
  size_t taken_ = 0;  // of these orders
  u64 begun_ = 0;     // in all
  std::map<u64, Site> ended_;
  u64 inputs_ = 0;
};

}  // namespace ulpscope
