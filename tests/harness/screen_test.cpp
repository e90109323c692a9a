// The screen must change no figure. A stand-in subject gives MPFR's own results with seeded damage of every kind, and
// each function is measured with the screen and without.

#include <gtest/gtest.h>

#include <mutex>
#include <utility>

#include "harness/backends/host_lane.hpp"
#include "harness/inputs/edges.hpp"
#include "harness/inputs/sampling.hpp"
#include "harness/run/measure.hpp"
#include "harness/system/watch.hpp"
#include "reference/formats.hpp"
#include "reference/support/names.hpp"
#include "reports/json.hpp"

namespace ulpscope {
namespace {

// ULPSCOPE_EFFORT=20 tries twenty times the inputs, with other seeds.
u64 effort() { return std::getenv("ULPSCOPE_EFFORT") != nullptr ? std::stoull(std::getenv("ULPSCOPE_EFFORT")) : 1; }

using Compute = std::function<Outputs(const Args&)>;

class StandIn final : public Backend {
 public:
  explicit StandIn(Compute subject) : subject_(std::move(subject)) {}

  void build(std::span<const Job* const> /*jobs*/) override {}
  std::map<std::string, std::string> environment(const Job& /*job*/) override { return {}; }

  LaneSet open(const Job& job, const LaneRequest& request) override {
    const Signature& signature = job.overload.signature;
    const auto evaluate = [&](const Batch& batch, const void* const* args, void* const* results) {
      for (u32 i = 0; i < batch.count; ++i) {
        Args input{};
        for (int a = 0; a < signature.arity; ++a) input[a] = load_value(signature.args[a], args[a], i);
        const Outputs got = result_for(input);
        for (int o = 0; o < signature.outputs; ++o) store_value(signature.results[o], results[o], i, got[o]);
      }
    };
    LaneSet lanes;
    for (int i = 0; i < 2; ++i) lanes.push_back(std::make_unique<HostLane>(signature, request.screen, 300, evaluate));
    return lanes;
  }

 private:
  Outputs result_for(const Args& input) {
    std::unique_lock lock(mutex_);
    if (const auto known = known_.find(input); known != known_.end()) return known->second;
    lock.unlock();
    const Outputs got = subject_(input);
    lock.lock();
    return known_[input] = got;
  }

  Compute subject_;
  std::mutex mutex_;
  std::map<Args, Outputs> known_;
};

// Mild damage leaves the bars low, so that the quick path's thresholds matter; wild damage gives every kind of fault.
Outputs damaged(const Oracle& oracle, Args args, bool wild) {
  const Signature& signature = oracle.signature;
  Random random(scramble(static_cast<u64>(args[0])) + scramble(static_cast<u64>(args[1]) + 1) +
                static_cast<u64>(args[2]));
  for (int a = 0; wild && a < signature.arity && random.below(3) == 0; ++a)
    args[a] = signature.args[a].flushed(args[a]);
  Outputs got = oracle.rounded(oracle.exact(args));
  for (int o = 0; o < signature.outputs; ++o) {
    const Format& format = signature.results[o];
    const u64 choice = random.below(wild ? 24 : 8);
    if (choice < 2) got[o] += random.between(-2, 2);
    if (choice == 8) got[o] += random.between(-300, 300);
    if (choice == 9) got[o] ^= format.sign_bit<Bits>();
    if (choice == 10) got[o] &= format.sign_bit<Bits>();
    if (choice == 11) got[o] = random.next();
    if (choice == 13) got[o] += random.between(-3, 3) * (Bits{1} << random.between(0, format.width - 1));
    if (choice == 12) got[o] = highest(format) - random.below(2);
    got[o] &= format.category == Format::boolean ? 1 : (Bits{1} << format.width) - 1;
    if (!wild && format.is_real() && format.magnitude(got[o]) > format.max_finite<Bits>() && choice < 2)
      got[o] = highest(format);
  }
  return got;
}

// Some of the edge cases, some samples, and runs of neighbours that fill whole vectors.
std::vector<Args> inputs_for(const Overload& overload, u64 seed) {
  const Signature& signature = overload.signature;
  std::vector<std::optional<Extent>> ranges(signature.arity);
  const int order = overload.function->max_order * (seed % 4 == 0 ? 8 : 1);
  if (order != 0) ranges[0] = extent_between(signature.args[0], -order, order);
  Inputs samples(Grid(signature, ranges), seed);
  add_samples(samples, overload, 2000 * effort(), seed);
  const std::vector<Args> edges = edge_cases(overload, samples.grid);
  Random random(seed);
  std::vector<Args> inputs;
  for (u64 i = 0; i < 150 * effort(); ++i) {
    const size_t edge = random.below(edges.size());
    for (size_t next = 0; next < 3; ++next) inputs.push_back(edges[(edge + next) % edges.size()]);
    inputs.push_back(samples.at(random.below(samples.end())));
  }
  return inputs;
}

Result measured(const Job& job, Backend& backend) {
  Result result = measure(job, Preparation(job), backend, {}, {}, [](const Progress&) {}).result;
  result.seconds = 0;
  return result;
}

// To within the screen's slack and one of the plot's levels.
void expect_same_plot(const Plot& screened, const Plot& plain) {
  ASSERT_EQ(screened.bins.size(), plain.bins.size());
  for (size_t i = 0; i < plain.bins.size(); ++i) {
    ASSERT_EQ(screened.bins[i].faults, plain.bins[i].faults) << "in bin " << i;
    for (const auto end : {&PlotBin::low, &PlotBin::high}) {
      const float right = plain.bins[i].*end;
      ASSERT_NEAR(screened.bins[i].*end, right, coarsest_slack + std::max(0x1p-8, std::abs(right) * 0x1p-7))
          << "in bin " << i;
    }
  }
}

Result expect_same_figures(Job job, const Compute& subject) {
  StandIn backend(subject);
  Result screened = measured(job, backend);
  job.screened = false;
  Result plain = measured(job, backend);
  EXPECT_GE(plain.mpfr_calls, plain.inputs);
  if (job.listed) {
    EXPECT_LT(screened.mpfr_calls, plain.mpfr_calls);
  }
  expect_same_plot(screened.plot, plain.plot);
  screened.plot = plain.plot;
  screened.mpfr_calls = plain.mpfr_calls = 0;
  if (screened != plain) {
    EXPECT_EQ(to_json({.results = {screened}}), to_json({.results = {plain}}));
  }
  return plain;
}

void expect_agreement(const Function& function, const std::string& type, Rounding rounding, u64 seed) {
  const std::optional<Overload> overload = overload_of(function, type_named(type));
  if (!overload || overload->recipe == Recipe::none || (overload->signature.promotes && rounding != Rounding::nearest))
    return;
  const bool wild = seed % 2 == 0;
  SCOPED_TRACE(function.name + " " + type + " " + rounding_names[rounding] + (wild ? " wild" : " mild"));
  Job job{.overload = *overload, .rounding = rounding};
  job.ranges.resize(overload->signature.arity);
  job.listed = std::make_shared<const std::vector<Args>>(inputs_for(*overload, seed * effort()));
  if (seed % 3 == 0) {
    job.probes = {{Metric::absolute, "2^-20", "abs(x) < 4", 0xffff},
                  {Metric::ulp, "1 + floor(abs(x))", "", 0xfffe},
                  {Metric::relative, "1e-7", "x > 0", 0xfffe},
                  {Metric::steps, "1", "x < 0", 0}};
  }
  const Oracle oracle = overload->oracle(rounding);
  EXPECT_GT(expect_same_figures(job, [&](const Args& args) { return damaged(oracle, args, wild); }).misrounded, 0U);
}

// Runs of neighbours take the steady path. These start beside an edge case, and are dense or sparse.
void expect_agreement_on_runs(const Function& function, const std::string& type, u64 seed) {
  const std::optional<Overload> overload = overload_of(function, type_named(type));
  if (!overload || overload->signature.arity != 1 || overload->recipe >= Recipe::power) return;
  const Format& format = overload->signature.args[0];
  const Oracle oracle = overload->oracle(Rounding::nearest);
  const std::vector<Landmark> landmarks = landmarks_of(*overload);
  Random random(seed * effort());
  for (u64 turn = 0; turn < 3 * effort(); ++turn) {
    const double size = std::ldexp(turn % 3 == 0 ? 1 : 1 + random.fraction(), random.between(-30, 6));
    Bits centre = round_to(format, Rounding::nearest, Real(random.below(3) == 0 ? -size : size, 53)).bits;
    if (turn % 3 == 2 && !landmarks.empty()) centre = landmarks[random.below(landmarks.size())].args[0];
    const Bits reach = Bits{400} << (random.below(2) == 0 ? 0 : random.between(1, format.precision - 12));
    const Extent range = Extent{to_order(format, centre) - reach, to_order(format, centre) + reach / 2} &
                         extent_between(format, -HUGE_VAL, HUGE_VAL);
    if (range.empty()) continue;
    SCOPED_TRACE(function.name + " " + type + " around " + to_hex(format, centre));
    const Job job{.overload = *overload, .ranges = {range}, .samples = 1200, .exhaustive = reach == 400, .seed = seed};
    expect_same_figures(job, [&](const Args& args) {
      Outputs got = oracle.rounded(oracle.exact(args));
      Random noise(static_cast<u64>(args[0]));
      const Format& result = overload->signature.results[0];
      const bool has_room =
          result.is_real() && result.magnitude(got[0]) > 2 && result.magnitude(got[0]) < result.max_finite<Bits>();
      if (has_room && noise.below(turn % 2 == 0 ? 8 : 200) == 0) got[0] += noise.between(-2, 2);
      return got;
    });
  }
}

std::vector<Bits> special_values(const Format& format) {
  if (format.category == Format::boolean) return {0, 1};
  std::vector<Bits> values;
  for (const double number : {0.0, 1.0, 2.0, 3.0}) {
    for (const double sign : {1, -1})
      values.push_back(round_to(format, Rounding::nearest, Real(sign * number, 53)).bits);
  }
  if (!format.is_real()) return values;
  for (const Bits size :
       {Bits{1}, format.max_finite<Bits>(), highest(format), highest(format) + 1, format.quiet_nan<Bits>()})
    values.insert(values.end(), {size, format.with_sign(size, true)});
  return values;
}

// Every special result for every choice of special arguments, which random damage would seldom put together.
void expect_agreement_on_specials(const Function& function, const char* type, Rounding rounding) {
  const std::optional<Overload> overload = overload_of(function, type_named(type));
  if (!overload || overload->recipe < Recipe::power) return;
  SCOPED_TRACE(function.name + " " + type + " " + rounding_names[rounding]);
  const Signature& signature = overload->signature;
  const Oracle oracle = overload->oracle(rounding);
  const FittedScreen screen(*overload, oracle, Binades().set());
  std::vector<Args> inputs(1);
  for (int a = 0; a < signature.arity; ++a) {
    for (Args args : std::exchange(inputs, {})) {
      for (const Bits value : special_values(signature.args[a])) {
        args[a] = value;
        inputs.push_back(args);
      }
    }
  }
  for (const Args& args : inputs) {
    const std::vector<Exact> exact = oracle.exact(args);
    Sample sample{args, oracle.rounded(exact)};
    for (const Bits result : special_values(signature.results[0])) {
      sample.got[0] = result;
      if (Score score; screen.assess(args, sample.got, score)) {
        ASSERT_NO_THROW(audit(signature, sample, score, oracle.judge(args, exact, sample.got).score));
      }
    }
  }
}

// An infinity that saturates gives an ordinary result with unbounded steps, if the planted result is wrong.
TEST(Screen, TheSelfTestTakesAnyPlantedResult) {
  const auto cast = std::ranges::find(catalogue(), "to_e4m3_sat", &Function::name);
  Job job{.overload = overload_of(*cast, type_named("f32")).value(), .ranges = {std::nullopt}};
  job.listed = std::make_shared<const std::vector<Args>>(1000, Args{highest(binary32())});
  StandIn backend([](const Args&) { return Outputs{1}; });
  EXPECT_EQ(measured(job, backend).max_steps, unbounded_steps);
}

class EveryFunction : public testing::TestWithParam<size_t> {};

TEST_P(EveryFunction, TheScreenChangesNoFigure) {
  const Function& function = catalogue()[GetParam()];
  const u64 seed = GetParam() + effort();
  const auto direction = [](u64 turn) { return static_cast<Rounding>(1 + turn % 3); };
  for (const char* type : {"f32", "f64"}) {
    expect_agreement(function, type, Rounding::nearest, seed);
    expect_agreement(function, type, Rounding::nearest, seed + 1);
    expect_agreement(function, type, direction(seed), seed + 2);
    expect_agreement_on_runs(function, type, seed);
  }
  for (const char* type : {"f32", "f64", "e4m3", "e5m2fnuz"}) {
    expect_agreement_on_specials(function, type, Rounding::nearest);
    expect_agreement_on_specials(function, type, Rounding::down);
  }
  const std::array others = {"f16", "bf16x2", "e4m3", "i64", "bf16", "e5m2fnuz", "f32_f64", "f16x2", "i32"};
  for (u64 turn = 0; turn < (effort() > 1 ? others.size() : 2); ++turn) {
    expect_agreement(function, others[(seed + 4 * turn) % others.size()],
                     turn % 3 == 1 ? direction(seed) : Rounding::nearest, seed + turn);
  }
}

std::vector<size_t> screened_functions() {
  std::vector<size_t> places;
  for (size_t i = 0; i < catalogue().size(); ++i) {
    if (catalogue()[i].recipe != Recipe::none && catalogue()[i].definition.evaluate) places.push_back(i);
  }
  return places;
}

INSTANTIATE_TEST_SUITE_P(Screen, EveryFunction, testing::ValuesIn(screened_functions()),
                         [](const auto& about) { return catalogue()[about.param].name; });

}  // namespace
}  // namespace ulpscope
