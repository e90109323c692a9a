// Seeded mutations of good text: a parser may refuse them with UsageError, and may do nothing worse.

#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "functions/definitions/definitions.hpp"
#include "harness/cli/planner.hpp"
#include "harness/inputs/input_file.hpp"
#include "harness/system/process.hpp"
#include "reference/formats.hpp"
#include "reference/formula/formula.hpp"
#include "reference/support/files.hpp"

namespace ulpscope {
namespace {

using Seeds = std::vector<std::string>;

std::string mutated(const Seeds& seeds, std::mt19937& random) {
  static const Seeds splinters = {"-",
                                  "+",
                                  ".",
                                  "e",
                                  "p",
                                  "^",
                                  ":",
                                  ",",
                                  "(",
                                  ")",
                                  "\"",
                                  "\n",
                                  "\r",
                                  "0x",
                                  "0",
                                  " ",
                                  "99999999999999999999",
                                  "e-999999999",
                                  "\xef\xbb\xbf",
                                  "\xff\xfe",
                                  {'\0'}};
  std::string text = seeds[random() % seeds.size()];
  for (size_t edits = random() % 4; edits > 0; --edits) {
    const size_t at = random() % (text.size() + 1);
    const std::string& donor = seeds[random() % seeds.size()];
    switch (random() % 4) {
      case 0: text.erase(at, 1 + random() % 4); break;
      case 1: text.insert(at, 1, static_cast<char>(random())); break;
      case 2: text.insert(at, splinters[random() % splinters.size()]); break;
      default: text.insert(at, donor.substr(random() % donor.size(), 8));
    }
  }
  return text;
}

// ULPSCOPE_FUZZ multiplies the rounds.
void fuzz(u64 rounds, const Seeds& seeds, const std::function<void(const std::string&, const Format&)>& parse) {
  rounds *= parse_count("ULPSCOPE_FUZZ", environment_variable("ULPSCOPE_FUZZ", "1"));
  std::mt19937 random(1);
  u64 refused = 0;
  for (u64 round = 0; round < rounds && !testing::Test::HasFailure(); ++round) {
    const std::string text = mutated(seeds, random);
    SCOPED_TRACE(text);
    try {
      parse(text, all_formats()[random() % all_formats().size()].format);
    } catch (const UsageError&) {
      ++refused;
    } catch (const std::exception& error) {
      ADD_FAILURE() << error.what();
    }
  }
  EXPECT_GT(refused, rounds / 20);
  EXPECT_LT(refused, rounds - rounds / 20);
}

TEST(Fuzz, NumbersSurviveBeingPrinted) {
  fuzz(20000, {"1.5", "-0x1.8p-3", "bits:0x7f", "-inf", "snan", "1e-45", "127", "-0"},
       [](const std::string& text, const Format& format) {
         const Bits bits = parse_number(format, text);
         EXPECT_TRUE(parse_number(format, to_replay(format, bits)) == bits);
       });
}

TEST(Fuzz, DecimalsAgreeWithTheCLibrary) {
  fuzz(10000, {"1.5", "-0.1e-310", "17976931348623157e292", "9007199254740993"},
       [](const std::string& text, const Format& /*format*/) {
         const auto bits = static_cast<u64>(parse_number(binary64(), text));
         EXPECT_EQ(bits, std::bit_cast<u64>(std::strtod(text.c_str(), nullptr)));
       });
}

TEST(Fuzz, RangesAreNeverEmptyAndHoldNoNan) {
  fuzz(20000, {"-1:1", "0:inf", "-0:0", "0x1p-3:1e2", "bits:0x1:bits:0x3"},
       [](const std::string& text, const Format& format) {
         const Extent range = parse_range(format, text);
         EXPECT_FALSE(range.empty());
         EXPECT_TRUE(range.low >= to_order(format, lowest(format)) && range.high <= to_order(format, highest(format)));
       });
}

TEST(Fuzz, CountsAndTimes) {
  fuzz(10000, {"1000", "1e9", "2^32", "0x10", "18446744073709551615"}, [](const std::string& text, const Format&) {
    const u64 count = parse_count("count", text);
    EXPECT_EQ(parse_count("count", std::to_string(count)), count);
  });
  fuzz(5000, {"10s", "500ms", "1.5h"}, [](const std::string& text, const Format&) {
    const double seconds = parse_duration("time", text);
    EXPECT_TRUE(seconds > 0 && std::isfinite(seconds));
  });
}

TEST(Fuzz, FormulasEncloseTheirPoints) {
  fuzz(5000, {"x / (1 + exp(-x))", "x > 0 && y != 1 ? 2^-y : max(z, pi)", "2 + floor(abs(1.173 * x))", "!(x <= 0x1p3)"},
       [](const std::string& text, const Format& /*format*/) {
         const Formula formula(text, vocabulary());
         const Interval wide = formula.enclose(std::vector<Interval>(3, {-2, 3}));
         const Interval point = formula.enclose(std::vector<Interval>(3, {1.25, 1.25}));
         EXPECT_TRUE(wide.low <= point.high && point.low <= wide.high);
       });
}

TEST(Fuzz, InputFilesGiveCasesOrAreRefused) {
  const TemporaryFolder folder;
  const Signature signature = overload_of(function_named("pow"), type_named("f64"))->signature;
  testing::internal::CaptureStderr();  // a note for each heading
  fuzz(1000, {"1 2\n3 4\n", "x,y\r\n0x1p3,\"-1.5\"\r\n", "# title\n\nx;y\n1,5;2\n", "nan\tbits:0x1 # note\n"},
       [&](const std::string& text, const Format& /*format*/) {
         std::filesystem::remove(folder / "inputs.csv");  // replacing a file waits for the disk
         write_file(folder / "inputs.csv", text);
         EXPECT_FALSE(InputFile(folder / "inputs.csv", "inputs.csv", {}).cases(signature).empty());
       });
  testing::internal::GetCapturedStderr();
}

}  // namespace
}  // namespace ulpscope
