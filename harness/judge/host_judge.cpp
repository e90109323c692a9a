#include "harness/judge/host_judge.hpp"

#include <string>
#include <vector>

#include "harness/system/process.hpp"
#include "reference/support/errors.hpp"

namespace ulpscope {

extern const HostJudge host_judge_portable;
extern const HostJudge host_judge_avx2;
extern const HostJudge host_judge_avx512;

const HostJudge& host_judge() {
  static const HostJudge* const chosen = [] {
    std::vector<const HostJudge*> usable;
#ifdef __x86_64__
    const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2");
    if (avx2 && __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl"))
      usable.push_back(&host_judge_avx512);
    if (avx2) usable.push_back(&host_judge_avx2);
#endif
    usable.push_back(&host_judge_portable);
    const std::string wanted = environment_variable("ULPSCOPE_SIMD");
    std::vector<std::string> names;
    for (const HostJudge* judge : usable) {
      names.emplace_back(judge->instructions);
      if (wanted.empty() || names.back() == wanted) return judge;
    }
    throw UsageError(unknown_name("ULPSCOPE_SIMD value for this CPU", wanted, names));
  }();
  return *chosen;
}

}  // namespace ulpscope
