#include "harness/run/search.hpp"
namespace ulpscope {
std::vector<Growth> search(const Job&, const Preparation&, Sweep&, Ledger&, Clock::time_point) { return {}; }
}  // namespace ulpscope
