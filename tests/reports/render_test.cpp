#include <pugixml.hpp>

#include "reports/exports.hpp"
#include "reports/gate/gate.hpp"
#include "reports/phrases.hpp"
#include "reports/terminal.hpp"
#include "samples.hpp"

namespace ulpscope::samples {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

Report gated(std::vector<Result> results) {
  Report report = report_of(std::move(results));
  report.gate = Gate({.max_ulp = "1"}, {}, {}).apply(report);
  return report;
}

Report mixed() {
  return gated({measured("log", 0.8, 1), with_fault(measured(), Kind::zero_sign),
                unmeasured("sinpi", Status::unsupported), unmeasured("tan", Status::error)});
}

Result variant(Result result, const std::string& backend, const std::string& mode = "default") {
  result.backend = backend;
  result.mode = mode;
  return result;
}

TEST(Phrases, FormatNumbersAndCommands) {
  EXPECT_EQ(format_ulp(1.9309866), "1.930987");
  EXPECT_EQ(format_ulp(1.0000001, 1.0), "1.0000001");
  EXPECT_EQ(format_ulp(0x1p-64), "5.421011e-20");
  EXPECT_EQ(format_count(159012005), "159,012,005");
  EXPECT_EQ(format_decimal({"0x1.8p+1", "-inf"}), "(3, -inf)");
  EXPECT_EQ(shell_line({"-0x1p+3", "it's $(x)", "", "a\nb"}), R"(-0x1p+3 'it'\''s $(x)' '' $'a\012b')");
  EXPECT_EQ(printable("é\n\033\xFF\xED\xA0\x80"), "é \uFFFD\uFFFD\uFFFD\uFFFD\uFFFD");
}

TEST(Terminal, ShowsFaultsBesideTheMaximumAndEndsWithTheVerdict) {
  const std::string text = to_terminal(mixed(), false);
  EXPECT_THAT(text, ContainsRegex(">=1.930987 +2 +100 +3 zero_sign +FAILED +1 ulp\n"));
  EXPECT_THAT(text, AllOf(HasSubstr("ulpscope eval exp -0x1.bcc73p+3 --type f32\n"),
                          HasSubstr("(sinpif): no such luck"), Not(HasSubstr("\033"))));
  EXPECT_THAT(text, testing::EndsWith("FAILED: 1 failed, 1 passed, 2 unmeasured.\n"));
  EXPECT_THAT(to_terminal(mixed(), true), HasSubstr("\033[1;31mFAILED"));
  EXPECT_THAT(to_terminal(gated({measured("exp", 1.00000001)}), false), HasSubstr(">=1.00000001 "));
}

TEST(Terminal, ShowsModesRulesDifferencesAndSearches) {
  EXPECT_THAT(to_terminal(report_of({measured(), variant(measured("exp", 9), "cuda", "fast-math")}), false),
              HasSubstr("fast-math (expf): max ulp rose from 1.930987 to 9.000000"));
  EXPECT_THAT(to_terminal(full_report(), false), AllOf(HasSubstr("'isnan(x) is x != x' fails on 2 inputs"),
                                                       HasSubstr("differ on 1 of 4,096"), HasSubstr("after 4,000 of")));
}

TEST(Markdown, PutsFailuresFirst) {
  const std::string text = to_markdown(mixed());
  EXPECT_LT(text.find("### Failed"), text.find("| exp |"));
  EXPECT_LT(text.find("| exp |"), text.find("| log |"));
}

TEST(JUnit, CountsEveryOutcome) {
  pugi::xml_document document;
  ASSERT_TRUE(document.load_string(to_junit(mixed()).c_str()));
  const pugi::xml_node suite = document.child("testsuites").child("testsuite");
  EXPECT_EQ(suite.attribute("tests").as_int(), 5);
  EXPECT_EQ(suite.attribute("skipped").as_int(), 1);
  EXPECT_STREQ(suite.select_node("testcase[error]/@name").attribute().value(), "tan f32 cuda (tanf)");
  EXPECT_THAT(suite.select_node("testcase/failure").node().text().get(), HasSubstr("ulpscope eval exp"));
}

TEST(Csv, HasARowForEachResultAndNoFiguresForTheUnmeasured) {
  const std::string text = to_csv(mixed());
  EXPECT_THAT(text,
              testing::StartsWith("function,type,backend,mode,rounding,subject,route,status,coverage,inputs,max_ulp,"));
  EXPECT_THAT(text, HasSubstr("\nexp,f32,cuda,default,nearest,expf,native,measured,sampled,4096,1.9309871,2,100,0,"));
  EXPECT_THAT(text, HasSubstr("sinpif,,unsupported,,,,,"));
}

TEST(Exports, KeepLabelsAsText) {
  Result result = measured();
  result.subject = "=1|<b>[a](b)\",`\x01\n";
  result.eval_options = {"```"};
  const Report report = gated({result});
  EXPECT_THAT(to_csv(report), HasSubstr(",\"'=1|<b>[a](b)\"\",`\uFFFD \","));
  const std::string escaped = R"md(| =1\|&lt;b>\[a\](b)",\`)md";
  EXPECT_THAT(to_markdown(report), AllOf(HasSubstr(escaped), HasSubstr("\n  ````\n"), Not(HasSubstr("<b>"))));
  EXPECT_THAT(to_junit(report),
              AllOf(HasSubstr("&lt;b"), Not(HasSubstr("<b>")), Not(HasSubstr("&#01")), Not(HasSubstr("\x01"))));
}

TEST(Compare, MatchesVendorsWhateverTheirSpelling) {
  Result intrinsic = measured("exp", 90);
  intrinsic.subject = "__expf";
  intrinsic.route = "intrinsic";
  Result host = variant(measured("exp", 0.5, 0), "host");
  host.subject = "std::exp";
  host.input_set.samples = 16;
  const Comparison found = compare({report_of({measured(), intrinsic}), report_of({host})}, {"a", "b"});
  ASSERT_EQ(found.rows.size(), 2);
  EXPECT_EQ(found.columns[1].name, "b host");
  EXPECT_EQ(found.rows[1].variant, "__expf");
  EXPECT_THAT(to_terminal(found, false), ContainsRegex(">=1.930987 +>=0.500000 best unlike\n.*>=90.000000 +-\n"));
}

TEST(Compare, MatchesVersionsModeByMode) {
  const auto version = [](double fast) {
    return report_of({measured(), variant(measured("exp", fast), "cuda", "fast-math")});
  };
  const Comparison found = compare({version(5), version(6)}, {"old", "new"});
  ASSERT_EQ(found.columns.size(), 2);
  EXPECT_FALSE(found.rows[0].cells[0].best);
  EXPECT_THAT(found.rows[0].cells[1].regressions, testing::IsEmpty());
  EXPECT_THAT(to_markdown(found), HasSubstr(R"(| fast-math | \>=5.000000 best | **\>=6.000000 WORSE** |)"));
  EXPECT_EQ(compare({version(5)}, {"one"}).columns[1].name, "one fast-math");
}

}  // namespace
}  // namespace ulpscope::samples
