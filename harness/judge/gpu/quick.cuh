#include "harness/judge/gpu/block.cuh"
#include "harness/judge/gpu/chord.cuh"
#include "harness/judge/gpu/cursor.cuh"
#include "harness/judge/steady.hpp"

namespace ulpscope {

// Pieces of tables take so many registers that only two blocks fit a multiprocessor.
constexpr bool is_bulky = recipe == Recipe::table || recipe == Recipe::recurrence ||
                          (recipe < Recipe::power && (Shape::wide || outputs == 2));

// How many inputs a thread works on at once. More would hide latency better, but outgrow the instruction cache.
constexpr int together(Expect expect) {
  return expect == Expect::flat || expect == Expect::ties || (recipe <= Recipe::gamma && outputs == 1) ? 2 : 1;
}

// The lanes of a packed result are judged as one, and left to the careful kernel where they differ.
constexpr int distinct_outputs = Shape::signature().packed ? 1 : outputs;

inline double decoded(const Format& format, u64 bits, bool is_result) {
  if (format == binary64()) return from_bits<double>(bits);
  if (!(format == binary32())) return is_result ? result_as_number(format, bits) : to_number(format, bits);
  const double value = __uint_as_float(static_cast<u32>(bits));
  // Conversion need not keep the sign of a NaN, which only a predicate can see.
  if (is_result || Shape::signature().results[0].is_real()) return value;
  return from_bits<double>((to_bits(value) & ~sign_mask) | bits >> 31 << 63);
}

class QuickPass {
 public:
  QuickPass(const JudgeLaunch& launch, BlockState& block, const Share& share)
      : block_(block),
        share_(share),
        span_(launch.spans[blockIdx.y]),
        screen_(specialised(launch)),
        cursor_(span_, launch.list, share.first, 32),
        n_(share.first) {
    screen_.signature.outputs = distinct_outputs;
#pragma unroll
    for (int o = 0; o < outputs; ++o)
      results_[o] =
          static_cast<const char*>(launch.results[o]) + static_cast<u64>(span_.offset + share.first) * bytes(o);
  }

  void run() {
    const QuickRules rules[max_outputs] = {{screen_, span_, 0}, {screen_, span_, distinct_outputs - 1}};
    if constexpr (Shape::dense) {
      if (rules[0].accepts_runs && has_rounds(8)) judge_by_chord(rules[0]);
    }
    while (has_rounds(1)) judge_in_piece(rules);
    // A round that is not full is left whole, so that no other needs a test of its end.
    if (n_ < share_.end) {
      left_ = (1U << (share_.end - n_ + 31) / 32) - 1;
      end_round();
    }
    tally_.flush(block_);
    if (left_count_ != 0) block_.raise(block_.has_leftovers, 1U);
    if (threadIdx.x == 0) block_.add(judged_counter, share_.block_count);
    block_.add(left_counter, left_count_);
  }

 private:
  using Inputs = Cursor<arity, Shape::narrow_args>;

  int bytes(int output) const { return screen_.signature.results[output].bytes(); }
  double argument(const u64* bits, int a) const { return decoded(screen_.signature.args[a], bits[a], false); }
  double result(u64 bits, int output) const { return decoded(screen_.signature.results[output], bits, true); }
  bool has_rounds(u32 count) const { return n_ + count * round_inputs - 32 < share_.end; }

  // The results from the round's d-th on. Returns a bit for each whose lanes differ.
  template <int count>
  unsigned fetch(int output, int d, u64 (&got)[count]) const {
    unsigned unequal = 0;
#pragma unroll
    for (int i = 0; i < count; ++i) {
      got[i] = load(results_[output], bytes(output), 32 * (d + i));
      if (distinct_outputs < outputs && got[i] != load(results_[1], bytes(1), 32 * (d + i))) unequal |= 1U << i;
    }
    return unequal;
  }

  void end_round() {
    for (int d = 0; distinct_outputs == 2 && bins_ != 0; ++d, bins_ >>= 8) {
      const auto bin = static_cast<int>(bins_ & 0xff);
      tally_.count(bin != 0 && (left_ >> d & 1) == 0, power_of_two<double>(bin - 1), block_);
    }
    share_.left_at(n_) = left_;
    left_count_ += __popc(left_);
    left_ = 0;
    n_ += round_inputs;
#pragma unroll
    for (int o = 0; o < outputs; ++o) {
      results_[o] += round_inputs * bytes(o);
#ifdef __CUDACC_RTC__
      const char* later = results_[o] + (2 * round_inputs + threadIdx.x % 32 * (round_depth - 1)) * bytes(o);
      if (has_rounds(4)) asm volatile("prefetch.global.L2 [%0];" ::"l"(later));
#endif
    }
  }

  double lead() const {
    u64 bits[1][screened_arity] = {};
    if (arity == 1) Inputs(cursor_).take(bits);
    return argument(bits[0], 0);
  }

  // As many rounds as start within the reach, whose estimates then stay in registers.
  template <class EstimateAt, class AnyReach>
  void judge_within(const QuickRules& rules, EstimateAt estimate_at, AnyReach reach) {
    do {
      if constexpr (AnyReach::expect == Expect::curved) {
        while (rules.accepts_runs && judge_as_run(rules, estimate_at, reach)) {
          end_round();
          if (!has_rounds(1)) return;
        }
        if (!reach.holds(lead())) return;
      }
      judge_each(rules, 0, estimate_at, reach);
      end_round();
    } while (has_rounds(1) && reach.holds(lead()));
  }

  // All of the rounds, or none.
  void judge_by_chord(const QuickRules& rules) {
    const double first = lead();
    const u64 last = span_.argument(nullptr, 1, 0, share_.end - 1);
    Chord chord;
    bool fits = false;
    estimator_.template around<double>(screen_, 0, first, [&](auto estimate_at, auto reach) {
      if constexpr (decltype(reach)::expect != Expect::flat) fits = chord.fit(to_bits(first), last, estimate_at, reach);
    });
    if (fits) judge_within(rules, chord, chord.reach);
  }

  // One round, or with one output as many as start in the same piece of the table.
  void judge_in_piece(const QuickRules (&rules)[max_outputs]) {
    if constexpr (distinct_outputs == 1) {
      estimator_.template around<double>(
          screen_, 0, lead(), [&](auto estimate_at, auto reach) { judge_within(rules[0], estimate_at, reach); });
    } else {
      const Inputs start = cursor_;
      const double first = lead();
#pragma unroll
      for (int o = 0; o < outputs; ++o) {
        cursor_ = start;
        estimator_.template around<double>(
            screen_, o, first, [&](auto estimate_at, auto reach) { judge_each(rules[o], o, estimate_at, reach); });
      }
      end_round();
    }
  }

  template <class EstimateAt>
  bool judge_as_run(const QuickRules& rules, EstimateAt estimate_at, Reach reach) {
    u64 got[round_depth];
    const bool unequal = fetch(0, 0, got) != 0;
    Inputs later = cursor_;
    u64 bits[round_depth][screened_arity];
    later.template take<true>(bits);
    const auto at = [&](int d) {
      Latitude latitude = Latitude::none;
      const double x = argument(bits[d], 0);
      // A NaN fails the run. The arguments are in order, so its ends speak for the rest.
      const bool fails = (d == 0 || d == round_depth - 1) && (unequal || !reach.holds(x));
      return Judged<double>{estimate_at({{x}}, latitude), fails ? not_a_number<double>() : result(got[d], 0)};
    };
    if (!judge_steadily<Shape::wide, round_depth>(rules, argument(bits[0], 0), at, tally_)) return false;
    cursor_ = later;
    return true;
  }

  template <class EstimateAt, class AnyReach>
  void judge_each(const QuickRules& rules, int output, EstimateAt estimate_at, AnyReach reach) {
    constexpr int count = together(AnyReach::expect);
#pragma unroll 1
    for (int first = 0; first < round_depth; first += count) {
      u64 got[count];
      const unsigned unequal = fetch(output, first, got);
      u64 bits[count][screened_arity] = {};
      cursor_.take(bits);
#pragma unroll
      for (int i = 0; i < count; ++i) {
        Operands<double> args{{}, bits[i]};
#pragma unroll
        for (int a = 0; a < arity; ++a) args.values[a] = argument(bits[i], a);
        Latitude latitude = Latitude::none;
        const Estimate<double> estimate = estimate_at(args, latitude);
        const double value = as_allowed(latitude, rules.format, estimate.hi, result(got[i], output));
        const bool held = (unequal >> i & 1) == 0 && reach.holds(args.values[0]);
        const auto miss = [&](bool wrong, double steps) {
          if (distinct_outputs == 1) return tally_.count(wrong, steps, block_);
          if (wrong) raise_bin(first + i, steps == 1 ? 1 : histogram_bin_of_several(steps));
        };
        if (!judge_quickly<Shape::wide, AnyReach::expect>(rules, args, estimate, value, held, tally_, miss))
          left_ |= 1U << (first + i);
      }
    }
  }

  void raise_bin(int d, u64 bin) {
    const u64 before = bins_ >> 8 * d & 0xff;
    if (bin > before) bins_ += (bin - before) << 8 * d;
  }

  BlockState& block_;
  const Share& share_;
  const Span& span_;
  GpuScreen screen_;
  Inputs cursor_;
  u32 n_;                                  // the thread's first input of this round
  const char* results_[max_outputs] = {};  // from that input on
  Estimator<Shape::wide, recipe> estimator_;
  QuickTally<double> tally_;
  u32 left_count_ = 0;
  unsigned left_ = 0;  // a bit for each input of the round
  // With two outputs an input counts once, by the one that is more steps off, so its bin waits in a byte of this.
  u64 bins_ = 0;
};

}  // namespace ulpscope

extern "C" __global__ void __launch_bounds__(ulpscope::block_threads, ulpscope::is_bulky ? 2 : 3)
    ulpscope_judge(const ulpscope::JudgeLaunch* launch) {
  __shared__ ulpscope::BlockState block;
  const ulpscope::Share share(*launch);
  if (share.block_count == 0) return;
  ulpscope::tally_block(launch, block, [&] { ulpscope::QuickPass(*launch, block, share).run(); });
  if (threadIdx.x == 0) *share.leftovers = block.has_leftovers;
}
