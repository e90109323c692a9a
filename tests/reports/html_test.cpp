#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <limits>
#include <random>

#include "reports/html/page.hpp"
#include "reports/html/series.hpp"

namespace ulpscope {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr double infinity = std::numeric_limits<double>::infinity();

double error_of(int code) {
  const auto place = static_cast<size_t>(std::abs(code - html::code_of_zero));
  const double size = place < html::error_levels().size() ? html::error_levels()[place] : infinity;
  return code < html::code_of_zero ? -size : size;
}

Result exp_result(double max_ulp) {
  Result result{"exp", "f32", "host", "default", "nearest", "expf"};
  result.inputs = 100;
  result.max_ulp = max_ulp;
  return result;
}

std::string data_of(const std::string& page) {
  const size_t start = page.find(R"(id="data">)");
  return page.substr(start, page.find("</script>", start) - start);
}

TEST(HtmlSeries, CodesEncloseAnErrorClosely) {
  std::mt19937_64 random(1);
  for (int i = 0; i < 20'000; ++i) {
    const double error = std::ldexp(std::uniform_real_distribution(-1.0, 1.0)(random), i % 100 - 10);
    const double low = error_of(html::code_at_most(error));
    const double high = error_of(html::code_at_least(error));
    ASSERT_LE(low, error);
    ASSERT_GE(high, error);
    ASSERT_LE(high - low, std::fabs(error) < 2 ? 1.0 / 256 : std::fabs(error) / 8) << error;
  }
}

TEST(HtmlSeries, CommonLimitsAreExact) {
  for (const double error : {0.0, 0.5, -0.5, 1.0, 2.5, 3.0, 16.0, 8192.0}) {
    EXPECT_EQ(error_of(html::code_at_least(error)), error);
    EXPECT_EQ(error_of(html::code_at_most(error)), error);
  }
}

TEST(HtmlSeries, ErrorsPastTheLastLevelAreUnbounded) {
  for (const double error : {1e38, infinity}) {
    EXPECT_EQ(error_of(html::code_at_least(error)), infinity);
    EXPECT_EQ(error_of(html::code_at_most(-error)), -infinity);
    EXPECT_NE(html::code_at_most(-error), html::code_of_nothing);
  }
}

TEST(HtmlSeries, RunsArePacked) {
  EXPECT_EQ(html::pack({0, 4095, 4095, 4095, 65}), "??~~$@@");
  EXPECT_EQ(html::pack(std::vector(27, 1)), "?@;#");
}

TEST(HtmlPage, LabelsCannotLeaveTheData) {
  Report report{.results = {exp_result(1)}};
  report.results[0].subject = "</script><!--<script>\xFF</head></body>";
  const std::string data = data_of(to_html(report));
  EXPECT_THAT(data, Not(HasSubstr("<")));
  EXPECT_THAT(data, HasSubstr("\\u003c/script>\\u003c!--\\u003cscript>\uFFFD\\u003c/head>\\u003c/body>"));
}

TEST(HtmlPage, AShardIsNeverShownAsExhaustive) {
  Report report{.results = {exp_result(1)}};
  report.results[0].coverage = Coverage::exhaustive;
  EXPECT_THAT(data_of(to_html(report)), HasSubstr(R"("headline":"1.000000")"));
  report.shard.count = 2;
  EXPECT_THAT(data_of(to_html(report)), HasSubstr(R"("headline":">=1.000000")"));
  EXPECT_THAT(data_of(to_html(report)), HasSubstr(R"("coverage":"partial")"));
}

TEST(HtmlPage, SaysWhatAModeCosts) {
  Report report{.results = {exp_result(1), exp_result(2)}};
  report.results[1].mode = "fast-math";
  EXPECT_THAT(data_of(to_html(report)), HasSubstr("max ulp rose from 1.000000 to 2.000000"));
}

TEST(HtmlPage, MarksTheBestAndRegressions) {
  const Report before{.results = {exp_result(1)}};
  const Report after{.results = {exp_result(2)}};
  const std::string data = data_of(to_html(compare({before, after}, {"before", "after"})));
  EXPECT_LT(data.find(R"("marks":["best"])"), data.find(R"("marks":["regression"])"));
  EXPECT_THAT(data, HasSubstr(R"("marks":["regression"])"));
}

// The noisiest plots there can be, on results with full lists of cases.
TEST(HtmlPage, TakesUnderFiveKilobytesAResult) {
  std::mt19937 random(1);
  std::uniform_real_distribution<float> error(0, 4);
  const Value value{"-0x1.23456789abcdfp+100"};
  const Case input{{value}, {"-0x1.23456789abcdfp+100"}, value, value, 1.5, 1};
  Report report;
  const size_t empty = to_html(report).size();
  for (int i = 0; i < 50; ++i) {
    Result& result = report.results.emplace_back(exp_result(4));
    result.function += std::to_string(i);
    result.environment = {{"flags", std::string(500, 'f')}};
    result.eval_options = {"--flags", std::string(500, 'f')};
    result.worst.assign(worst_kept, input);
    result.mismatches[Kind::flushed] = {3, 1.5, 1, std::vector(examples_kept, input)};
    result.plot.axes = {{{1, 2, 600}}};
    for (int bin = 0; bin < 600; ++bin) result.plot.bins.push_back({-error(random), error(random)});
  }
  EXPECT_LT((to_html(report).size() - empty) / report.results.size(), 4900U);
}

}  // namespace
}  // namespace ulpscope
