#include "reports/gate/gate.hpp"

#include <list>

#include "reports/json.hpp"
#include "reports/merge.hpp"
#include "samples.hpp"

namespace ulpscope::samples {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Outcome = Finding::Outcome;
using Change = Finding::Change;

const std::vector<EmbeddedFile>& builtin() {
  static std::list<std::string> store;
  static const std::vector<EmbeddedFile> files = [] {
    std::vector<EmbeddedFile> found;
    for (const auto& entry : std::filesystem::directory_iterator(ULPSCOPE_SOURCE_DIR "/functions/limits")) {
      found.push_back({store.emplace_back(entry.path()), store.emplace_back(read_file(entry.path(), 1))});
    }
    return found;
  }();
  return files;
}

Gate gate_of(const GateOptions& options) { return {options, {}, builtin()}; }
GateOptions rules(const std::string& text) { return {.limits = {saved("limits.toml", text)}}; }
GateResult judge(const GateOptions& options, std::vector<Result> results) {
  return gate_of(options).apply(report_of(std::move(results)));
}
int code(const GateOptions& options, const Result& result) { return judge(options, {result}).exit_code; }
std::string refusal_of(const std::string& text) {
  return refusal([&] { judge(rules(text), {measured()}); });
}

Result changed(Result result, std::string Result::*name, const std::string& value) {
  result.*name = value;
  return result;
}

TEST(Gate, JudgesTheMaximaAtFullPrecision) {
  EXPECT_EQ(code({.max_ulp = "2"}, measured()), 0);
  EXPECT_EQ(code({.max_ulp = "1.9309871"}, measured()), 0);
  EXPECT_EQ(code({.max_ulp = "1.930987"}, measured()), 1);
  EXPECT_EQ(code({.max_steps = "2"}, measured()), 0);
  EXPECT_EQ(code({.max_ulp = "2", .max_steps = "1"}, measured()), 1);
  EXPECT_EQ(code({.max_steps = "2^53"}, measured("exp", 1e16, (1ULL << 53) + 1)), 1);
  EXPECT_THAT(judge({.max_ulp = "0.5"}, {measured("exp", 0.5 + 0x1p-53, 1)}).findings[0].reasons[0],
              HasSubstr("0.5000000000000001 ulp is over the limit of 0.5 ulp"));
}

TEST(Gate, HalfAnUlpDemandsCorrectRounding) {
  EXPECT_EQ(code({.max_ulp = "0.5"}, measured("sqrt", 0.5, 0)), 0);
  EXPECT_EQ(code({.max_ulp = "0.5"}, measured("sqrt", 0.5, 1)), 1);
  EXPECT_EQ(code({.max_ulp = "0.51"}, measured("sqrt", 0.5, 1)), 0);
  EXPECT_EQ(code({.max_ulp = "0.5", .allow = {"flushed"}}, with_fault(measured("sqrt", 0.5, 0), Kind::flushed)), 0);
  Result tie = with_fault(measured("sqrt", 0.5, 0), Kind::zero_sign);
  tie.misrounded = 1;
  EXPECT_EQ(code({.max_ulp = "0.5", .allow = {"zero_sign"}}, tie), 1);
}

TEST(Gate, AKindFailsByItsOwnError) {
  const Result flushed = with_fault(measured(), Kind::flushed, 3.25, 3);
  EXPECT_EQ(code({.max_ulp = "4"}, flushed), 0);
  EXPECT_EQ(code({.max_ulp = "3"}, flushed), 1);
  EXPECT_EQ(code({.max_steps = "3"}, flushed), 0);
  EXPECT_EQ(code({.max_steps = "3"}, with_fault(measured(), Kind::missing_inf, inf, 1)), 1);
  for (const Kind kind :
       {Kind::spurious_nan, Kind::missing_nan, Kind::wrong_value, Kind::zero_sign, Kind::out_of_range}) {
    EXPECT_EQ(code({.max_steps = "1e9"}, with_fault(measured(), kind, 0, 0)), 1);
    EXPECT_EQ(code({.max_ulp = "1e9", .allow = {"flushed"}}, with_fault(measured(), kind)), 1);
    EXPECT_EQ(code({.max_ulp = "2", .allow = {kind_names[kind]}}, with_fault(measured(), kind)), 0);
  }
}

TEST(Gate, NeverPassesByAccident) {
  const GateOptions loose{.max_ulp = "100"};
  const Result unsupported = unmeasured("sinpi", Status::unsupported);
  EXPECT_EQ(judge(loose, {measured(), unsupported}).exit_code, 0);
  EXPECT_EQ(judge(loose, {unsupported}).exit_code, 3);
  EXPECT_EQ(judge(loose, {}).exit_code, 3);
  EXPECT_EQ(judge(loose, {measured(), unmeasured("log", Status::error)}).exit_code, 3);
  EXPECT_EQ(code({.limits = {"cuda"}}, measured("gelu")), 3);
  const auto spoilt = [&](auto spoil) {
    Report report = report_of({measured()});
    spoil(report);
    return gate_of(loose).apply(report).exit_code;
  };
  EXPECT_EQ(spoilt([](Report& report) { report.partial = true; }), 3);
  EXPECT_EQ(spoilt([](Report& report) { report.shard = {0, 2}; }), 3);
  EXPECT_EQ(spoilt([](Report& report) { report.results[0].partial = true; }), 3);
  EXPECT_EQ(spoilt([](Report& report) { report.results[0].undecided = 1; }), 3);
  EXPECT_EQ(spoilt([](Report& report) { report.results[0].inputs = 0; }), 3);
  EXPECT_EQ(spoilt([](Report& report) { report.results[0].consistency = {{"one class", 1}}; }), 1);
}

TEST(Gate, RefusesBadOptions) {
  for (const char* bound : {"-1", "inf", "nan", "0/0", "two", "1,5"})
    EXPECT_THROW(gate_of({.max_ulp = bound}), UsageError) << bound;
  EXPECT_THROW(gate_of({.max_steps = "1.5"}), UsageError);
  EXPECT_THROW(gate_of({.allow = {"flushed"}}), UsageError);
  EXPECT_THAT(refusal([] { gate_of({.max_ulp = "1", .allow = {"flush"}}); }), HasSubstr("'flushed'"));
  EXPECT_THAT(refusal([] { gate_of({.limits = {"cdua"}}); }), HasSubstr("'cuda'"));
  EXPECT_TRUE(gate_of({}).empty());
}

TEST(Limits, MistakesNameTheirLine) {
  EXPECT_THAT(refusal_of("[[limit]]\nfuncton = 'exp'\nulp = 1"),
              HasSubstr(":2: unknown key 'functon'; did you mean 'function'"));
  EXPECT_THAT(refusal_of("\n[[limit]]\nfunction = 'log'\nulp = 1"), HasSubstr(":2: this limit matches nothing"));
  EXPECT_THAT(refusal_of("[[limit]]\nfunction = ['exp', 'lgo']\nulp = 1"), HasSubstr("'lgo'"));
  EXPECT_THAT(refusal_of("[[limit]]\nfunction = 'exp'"), HasSubstr(":1: this limit has no bound"));
  EXPECT_THAT(refusal_of("[[limit]]\nulp = '2 +'"), HasSubstr(":2: "));
  EXPECT_THAT(refusal_of("[[limit]]\nulp = 2\nrange = '2:1'"), HasSubstr(":3: the range '2:1' is empty"));
  EXPECT_THAT(refusal_of("[[limit]]\nulp = 2\n[[waiver]]\nfunction = 'exp'"), HasSubstr(":3: a waiver needs a reason"));
  EXPECT_THAT(refusal_of("[[limit]\n"), HasSubstr(":1: not valid TOML"));
  EXPECT_THAT(refusal_of(""), HasSubstr("no [[limit]]"));
  EXPECT_EQ(refusal_of("[[limit]]\nulp = 2\n[[limit]]\nbackend = 'hip'\nulp = 1\noptional = true"), "(accepted)");
  EXPECT_EQ(code(rules("\xEF\xBB\xBF[[limit]]\r\nFunctions = 'EXP'\r\nmax_ulp = 1.5\r\n"), measured()), 1);
}

TEST(Limits, TheMoreSpecificReplacesTheLessOnItsOwnInputs) {
  GateOptions options = rules("[[limit]]\nfunction = 'exp'\nulp = 2\n[[limit]]\ntype = 'f32'\nulp = 1");
  const GateResult found = judge(options, {measured(), measured("log")});
  EXPECT_EQ(found.findings[0].outcome, Outcome::passed);
  EXPECT_EQ(found.findings[1].outcome, Outcome::failed);
  options.max_ulp = "1";
  EXPECT_EQ(code(options, measured()), 1);
  EXPECT_THAT(gate_of(rules("[[limit]]\nulp = 1\n[[limit]]\nrange = '-1:1'\nabs = '2^-20'")).probes_for(measured()),
              ElementsAre(Probe{Metric::ulp, "1", "!(x >= -1 && x <= 1)"},
                          Probe{Metric::absolute, "2^-20", "x >= -1 && x <= 1"}));
}

TEST(Limits, AProbeSettlesWhatTheSummaryCannot) {
  const auto limit = [](const std::string& bound) { return rules("[[limit]]\nwhere = 'x > 0'\nabs = " + bound); };
  Result result = measured();
  EXPECT_THAT(judge(limit("0.25"), {result}).findings[0].reasons[0], HasSubstr("the report lacks"));
  EXPECT_EQ(code(limit("0.25"), result), 3);
  result.probes = {{gate_of(limit("0.25")).probes_for(result)[0], 0.5, 0.125, 0.25, result.worst[0]}};
  EXPECT_EQ(code(limit("0.25"), result), 0);
  EXPECT_EQ(code(limit("0.125"), result), 0);
  EXPECT_EQ(code(limit("0.1"), result), 1);
  result.probes[0].probe.allowed = bit_of(Kind::flushed);
  EXPECT_EQ(code(limit("0.25"), result), 3);
  result.probes = {{gate_of(limit("0.25")).probes_for(result)[0]}};
  EXPECT_THAT(judge(limit("0.25"), {result}).problems, testing::Contains(HasSubstr("no input met 'x > 0'")));
}

TEST(Limits, StoredFiguresProveWhatTheyCan) {
  EXPECT_EQ(code(rules("[[limit]]\nulp = '2 + floor(abs(1.173 * x))'"), measured()), 0);
  EXPECT_EQ(code(rules("[[limit]]\nulp = 1\nwhere = 'x < 0'"), measured()), 1);
  EXPECT_EQ(code(rules("[[limit]]\nulp = 1\nwhere = 'x > 0'"), measured()), 3);
  EXPECT_EQ(code(rules("[[limit]]\nrel = 1"), with_fault(measured(), Kind::spurious_nan)), 1);
}

TEST(Limits, AreDrawnBinByBin) {
  Result result = measured();
  result.plot = {{{{-4, -1, 1}, {1, 16, 2}}}, {{}, {}, {}}};
  EXPECT_THAT(judge({.max_steps = "2"}, {result}).findings[0].line, ElementsAre(2.5));
  EXPECT_THAT(judge(rules("[[limit]]\nulp = 'x'\nwhere = 'x > 0'"), {result}).findings[0].line, ElementsAre(-1, 2, 8));
}

TEST(Waivers, CoverAFailureAndGoStale) {
  const std::string waiver = "[[limit]]\nulp = 1\n[[waiver]]\nfunction = 'exp'\nreason = 'vendor bug'\n";
  const GateResult waived = judge(rules(waiver), {measured()});
  EXPECT_EQ(waived.exit_code, 0);
  EXPECT_EQ(waived.findings[0].outcome, Outcome::waived);
  EXPECT_THAT(waived.notes, IsEmpty());
  EXPECT_THAT(judge(rules(waiver), {measured("exp", 0.9)}).notes, ElementsAre(HasSubstr(":3: this waiver is stale")));
  const GateOptions narrow = rules(waiver + "kind = 'zero_sign'");
  EXPECT_EQ(judge(narrow, {with_fault(measured("exp", 0.9), Kind::zero_sign)}).findings[0].outcome, Outcome::waived);
  EXPECT_EQ(code(narrow, with_fault(measured(), Kind::zero_sign)), 1);
}

TEST(Config, ARunsOwnLimitReplacesTheDefault) {
  const GateOptions options{.config = saved("c.toml", "max-ulp = 1\n[[run]]\n[[run]]\nmax-ulp = 2\nallow = 'flushed'")};
  std::vector results{measured("log"), with_fault(measured(), Kind::flushed)};
  results[0].run = 1;
  results[1].run = 2;
  EXPECT_EQ(judge(options, results).findings[0].outcome, Outcome::failed);
  EXPECT_EQ(judge(options, results).findings[1].outcome, Outcome::passed);
}

TEST(Published, EachSetUsesItsOwnUlp) {
  EXPECT_EQ(code({.limits = {"cuda"}}, measured("exp2", 2.383436, 2)), 0);
  EXPECT_EQ(code({.limits = {"cuda"}}, measured("log", 1.51, 2)), 1);
  Result result = changed(measured("exp", 2, 2), &Result::backend, "host");
  EXPECT_EQ(code({.limits = {"opencl"}}, result), 0);
  result.max_ulp_at_power_of_two = 2;
  EXPECT_EQ(code({.limits = {"opencl"}}, result), 1);
  EXPECT_EQ(code({.limits = {"ocml"}}, result), 0);
}

TEST(Published, AllowWhatTheirSourcesAllow) {
  const Result flushed = with_fault(measured("expm1", 1, 1), Kind::flushed);
  EXPECT_EQ(code({.limits = {"cuda"}}, flushed), 1);
  EXPECT_EQ(code({.limits = {"cuda"}}, changed(flushed, &Result::mode, "ftz")), 0);
  EXPECT_EQ(code({.limits = {"opencl"}}, flushed), 0);
  EXPECT_EQ(code({.max_ulp = "9", .limits = {"opencl"}}, flushed), 1);
  EXPECT_EQ(code({.limits = {"opencl"}}, changed(flushed, &Result::type, "f64")), 1);
  for (const char* route : {"formula", "widened", "intrinsic"}) {
    EXPECT_EQ(judge({.limits = {"cuda"}}, {changed(measured(), &Result::route, route)}).findings[0].outcome,
              Outcome::ungated);
  }
}

TEST(Published, FastMathTakesTheRelaxedFigures) {
  const Result fast = changed(measured("cos"), &Result::mode, "fast-math");
  const Result intrinsic = changed(changed(measured("cos"), &Result::route, "intrinsic"), &Result::subject, "__cosf");
  const auto bounds = [](const char* set, const Result& result) {
    std::string text;
    for (const Probe& probe : gate_of({.limits = {set}}).probes_for(result)) text += probe.bound + ";";
    return text;
  };
  EXPECT_EQ(bounds("cuda", measured("cos")), "");
  EXPECT_EQ(bounds("cuda", fast), "2^-21.41;");
  EXPECT_EQ(bounds("cuda", intrinsic), "2^-21.41;");
  EXPECT_EQ(bounds("opencl", measured("cos")), "");
  EXPECT_EQ(bounds("opencl", fast), "2^-11;");
  EXPECT_EQ(bounds("opencl-relaxed", measured("cos")), "2^-11;");
  EXPECT_EQ(bounds("opencl", changed(fast, &Result::function, "log")), "2^-21;3;");
  EXPECT_THAT(list_limits(builtin()), HasSubstr("cuda: CUDA Programming Guide 13.1"));
}

GateOptions against(std::vector<Result> results) {
  return {.baseline = saved("baseline.json", to_json(report_of(std::move(results))))};
}

TEST(Baseline, FailsOnAnyRiseOrLoss) {
  const Result before = with_fault(measured(), Kind::flushed, 3, 3);
  const GateOptions options = against({before});
  const auto change = [&](const Result& result) { return judge(options, {result}).findings[0].change; };
  EXPECT_EQ(change(before), Change::same);
  EXPECT_EQ(change(measured()), Change::better);
  EXPECT_EQ(change(with_fault(measured(), Kind::flushed, 3.1, 3)), Change::worse);
  EXPECT_EQ(change(measured("exp", 1.9309872)), Change::worse);
  EXPECT_EQ(change(measured("exp", 1, 3)), Change::worse);
  EXPECT_EQ(code(options, with_fault(before, Kind::zero_sign)), 1);
  EXPECT_EQ(code(options, unmeasured("exp", Status::unsupported)), 1);
  EXPECT_EQ(code(options, measured("log")), 1);
  EXPECT_EQ(judge(options, {before, measured("log")}).summary,
            "PASSED: 1 passed, 1 ungated; against the baseline, 1 same, 1 new.");
  EXPECT_EQ(gate_of(options).retries_for(before).size(), 2);
  const Report joined = join_reports({report_of({before}), report_of({measured("exp", 5)})});
  EXPECT_EQ(gate_of(options).apply(joined).findings[1].change, Change::worse);
}

TEST(Baseline, RefusesUnlikeInputs) {
  Result before = measured();
  Result now = before;
  now.input_set.seed = 1;
  EXPECT_THAT(refusal([&] {
                gate_of(against({before})).check_plan({&now, 1});
              }),
              HasSubstr("seed 0 there, 4,096 samples, seed 1 here"));
  before.coverage = Coverage::exhaustive;
  EXPECT_EQ(code(against({before}), now), 3);
  now.coverage = Coverage::exhaustive;
  EXPECT_EQ(code(against({before}), now), 0);
  before.partial = true;
  EXPECT_THROW(gate_of(against({before})), UsageError);
}

}  // namespace
}  // namespace ulpscope::samples
