#pragma once

#include "harness/judge/span.hpp"

namespace ulpscope {

// The arguments of a span's inputs n, n + gap, and so on, for one GPU thread. Long multiplications cost a GPU more than
// most subjects do, so `narrow` arguments, of up to 32 bits, are made in that width, and wider ones by a Walk.
template <int arity, bool narrow>
class Cursor {
 public:
  ULPSCOPE_DEVICE Cursor(const Span& span, const u64* list, u32 n, u32 gap)
      : span_(&span), list_(list), source_(span.source), n_(n), gap_(gap) {
    j_ = span.begin + static_cast<u64>(n) * span.step;
    leap_ = static_cast<u64>(gap) * span.step;
    for (int a = 0; a < arity; ++a) {
      const Axis<u64>& axis = span.axes[a];
      axes_[a] = {static_cast<u32>(axis.first), static_cast<u32>(axis.stride), static_cast<u32>(axis.jitter), axis.mask,
                  axis.shift};
      walks_[a] = span.walk(a, n, gap);
    }
  }

  // The next few inputs, which must all be in the span. `sorted` promises a span that a Walk serves.
  template <bool sorted = false, int count, int room>
  ULPSCOPE_DEVICE void take(u64 (&args)[count][room]) {
    if (narrow && arity == 1 && source_ == Span::consecutive) {
      fill(args, [&](int d, int /*a*/) { return axes_[0].first + static_cast<u32>(j_ + d * leap_); });
    } else if (narrow && (sorted || source_ != Span::list)) {
      fill(args, [&](int d, int a) { return narrow_value(axes_[a], j_ + d * leap_, walks_[a]); });
    } else if (!narrow && (sorted || source_ == Span::even || source_ == Span::consecutive)) {
      fill(args, [&](int /*d*/, int a) { return walks_[a].next(); });
    } else {
      fill(args, [&](int d, int a) {
        const u32 n = n_ + d * gap_;
        return narrow ? list_[(span_->begin + n) * arity + a] : span_->argument(list_, arity, a, n);
      });
    }
    j_ += count * leap_;
    n_ += count * gap_;
  }

 private:
  // axis_value, with the fraction that the walk has reached.
  ULPSCOPE_DEVICE static u32 narrow_value(const Axis<u32>& axis, u64 j, Walk& walk) {
    const u32 digit = static_cast<u32>(j >> axis.shift & axis.mask);
    const u64 share = u64{static_cast<u32>(walk.fraction >> 32)} * axis.jitter +
                      __umulhi(static_cast<u32>(walk.fraction), axis.jitter);
    walk.fraction += walk.fraction_step;
    return axis.first + digit * axis.stride + static_cast<u32>(share >> 32);
  }

  template <int count, int room, class Make>
  ULPSCOPE_DEVICE static void fill(u64 (&args)[count][room], Make make) {
#pragma unroll
    for (int i = 0; i < count * arity; ++i) {
      const u64 value = make(i / arity, i % arity);
      args[i / arity][i % arity] = narrow ? static_cast<u32>(value) : value;
    }
  }

  const Span* span_;
  const u64* list_;
  Span::Source source_;
  u32 n_;
  u32 gap_;
  u64 j_;
  u64 leap_;
  Axis<u32> axes_[arity];
  Walk walks_[arity];
};

}  // namespace ulpscope
