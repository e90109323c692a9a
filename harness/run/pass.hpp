#pragma once

#include "harness/backends/backend.hpp"
#include "harness/run/ledger.hpp"

namespace ulpscope {

constexpr u32 longest_span = 1 << 20;

// Inputs of a box that is not listed, every step-th from this index.
Span span_of(const Inputs& inputs, const Box& box, u64 index, u32 count, u32 step);

// Part of an input set as a batch, with the box that each span came from.
struct Portion {
  Batch batch;
  std::vector<const Box*> boxes;

  // Every step-th index from `begin` to `end`, or as many of them as one batch can describe. Returns where it stopped.
  u64 fill(const Inputs& inputs, const Signature& signature, u64 begin, u64 end, u32 step = 1);
  // Inputs within a box, one word for each argument, numbered from this index.
  void add_words(const Box& box, std::span<const u64> words, int arity, u64 index);
  void clear();
};

// Takes one portion at a time through one lane and into the ledger.
class Pass {
 public:
  Pass(Lane& lane, const Signature& signature, const Inputs& inputs, Ledger& ledger)
      : lane_(lane), signature_(signature), inputs_(inputs), ledger_(ledger) {}

  Portion portion;

  // By MPFR alone.
  void judge_all();
  // Ranks the possible records. Returns whether it counted the portion, which it cannot if the queue overflowed.
  bool screen(bool counts);
  // Of each span, once counted.
  [[nodiscard]] const std::vector<Extremes>& extremes() const { return harvest_.extremes; }

 private:
  [[nodiscard]] Sample sample_at(u32 span, u32 n) const;
  void decide(const std::vector<Sample>& samples, const std::vector<u32>& spans);

  Lane& lane_;
  const Signature& signature_;
  const Inputs& inputs_;
  Ledger& ledger_;
  Harvest harvest_;
};

}  // namespace ulpscope
