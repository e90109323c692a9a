#include "reports/json.hpp"

#include <cmath>
#include <random>

#include "reports/json/bins.hpp"
#include "samples.hpp"

namespace ulpscope::samples {
namespace {

using testing::HasSubstr;

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  return text.replace(text.find(from), from.size(), to);
}

std::string refusal_of(const std::string& text) {
  return refusal([&] { parse_report(text, "r.json"); });
}

TEST(Json, RoundTripsTheWholeModel) { EXPECT_EQ(parse_report(to_json(full_report()), "r"), full_report()); }

TEST(Json, WritesTheDocumentedForms) {
  const std::string text = to_json(full_report());
  EXPECT_THAT(text, HasSubstr(R"({"args": ["-0x1.bcc73p+3"], "got": "0x1.edb66ap-21", "rounded": "0x1.edb666p-21")"));
  EXPECT_THAT(text, HasSubstr(R"("spurious_nan": {"count": 3, "max_ulp": "inf", "max_steps": "inf")"));
  EXPECT_THAT(text, HasSubstr(R"({"args": [["0x1p+0", "-inf"]], "got": -3, "rounded": true)"));
  EXPECT_THAT(to_json(report_of({unmeasured("exp", Status::error)})), testing::Not(HasSubstr("max_ulp")));
}

TEST(Json, AcceptsBomCrlfAndUnknownFields) {
  std::string text =
      "\xEF\xBB\xBF" + replaced(to_json(full_report()), "\"inputs\": 4096", "\"later\": [{}], \"inputs\": 4096.0");
  for (size_t at = 0; (at = text.find('\n', at)) != std::string::npos; at += 2) text.insert(at, "\r");
  EXPECT_EQ(parse_report(text, "r"), full_report());
}

TEST(Json, ReplacesBytesThatAreNotUtf8) {
  EXPECT_EQ(parse_report(to_json(report_of({measured("a\xFF\"\n")})), "r").results[0].function, "a\uFFFD\"\n");
}

TEST(Json, RefusesEveryCutOffReport) {
  const std::string text = to_json(full_report());
  for (size_t size = 1; size + 2 < text.size(); size += 13) {
    EXPECT_THAT(refusal_of(text.substr(0, size)), HasSubstr("r.json is cut off")) << size;
  }
}

TEST(Json, NamesTheCauseOfARefusal) {
  const std::string good = to_json(full_report());
  EXPECT_THAT(refusal_of(" \n"), HasSubstr("is empty"));
  EXPECT_THAT(refusal_of("[1]"), HasSubstr("not an ulpscope report"));
  EXPECT_THAT(refusal_of("\n<html>"), HasSubstr("line 2 is not JSON"));
  EXPECT_THAT(refusal_of(std::string(100000, '[')), HasSubstr("64 levels"));
  EXPECT_THAT(refusal_of(replaced(good, "\"version\": 1", "\"version\": 2")), HasSubstr("newer ulpscope"));
  EXPECT_THAT(refusal_of(replaced(good, "\"max_ulp\"", "\"x\"")), HasSubstr("results[0]: 'max_ulp' is missing"));
  EXPECT_THAT(refusal_of(replaced(good, "\"count\": 3", "\"count\": -3")),
              HasSubstr("flushed.count: expected a count"));
  EXPECT_THAT(refusal_of(replaced(good, "1.9309871", "null")), HasSubstr("max_ulp: expected a number"));
  EXPECT_THAT(refusal_of(replaced(good, "1.9309871", "-1")), HasSubstr("negative"));
  EXPECT_THAT(refusal_of(replaced(good, "1.9309871", "1e999")), HasSubstr("too large"));
  EXPECT_THAT(refusal_of(replaced(good, "\"bins\": 2", "\"bins\": 3")), HasSubstr("do not fit the axes"));
  EXPECT_THAT(refusal_of(replaced(good, "\"findings\": [", "\"findings\": [{\"outcome\": \"passed\"},")),
              HasSubstr("findings"));
  EXPECT_THAT(refusal_of(to_json(report_of({measured(), measured()}))), HasSubstr("appears twice"));
}

TEST(Bins, RoundTripInAFewCharactersEach) {
  std::mt19937 random(1);
  const auto value = [&] {
    return std::ldexp(static_cast<float>(random() % 256), static_cast<int>(random() % 120) - 8);
  };
  std::vector<PlotBin> wild;
  std::vector<PlotBin> usual;
  for (int i = 0; i < 1000; ++i) {
    wild.insert(wild.end(), 1 + random() % 3, {-value(), value(), static_cast<Kinds>(random() % 512)});
    usual.push_back({-static_cast<float>(random() % 256) / 128, static_cast<float>(random() % 256) / 128});
  }
  wild.push_back({-INFINITY, INFINITY});
  EXPECT_EQ(unpack_bins(pack_bins(wild)), wild);
  EXPECT_EQ(unpack_bins(pack_bins(usual)), usual);
  EXPECT_LE(pack_bins(usual).size(), 4 * usual.size());
}

TEST(Bins, RoundOutwardAndRefuseDamage) {
  EXPECT_EQ(unpack_bins(pack_bins({{-1.001F, 0.001F}}))[0], (PlotBin{-1.0078125F, 0x1p-8F}));
  for (const char* text : {"A", "AA*___B", "A?", "_____A", "!"}) EXPECT_THROW(unpack_bins(text), UsageError) << text;
}

}  // namespace
}  // namespace ulpscope::samples
