#include "harness/cli/config.hpp"

#include "../reports/samples.hpp"

namespace ulpscope::samples {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string refusal_of(const std::string& text) {
  return refusal([&] { load_config(saved("ulpscope.toml", text)); });
}

TEST(Config, AVersion1ConfigStillOpens) {
  const std::string folder = ULPSCOPE_SOURCE_DIR "/tests/reports/fixtures";
  const Config config = load_config(folder + "/version1.toml");
  ASSERT_EQ(config.runs.size(), 2);
  EXPECT_THAT(config.runs[0].functions, ElementsAre("exp", "log"));
  EXPECT_THAT(config.runs[0].types, ElementsAre("f32", "f64"));
  EXPECT_EQ(config.runs[0].samples, "1000000");
  const Request& pow = config.runs[1];
  EXPECT_THAT(pow.types, ElementsAre("f16"));
  EXPECT_TRUE(pow.exhaustive);
  EXPECT_EQ(pow.samples, "");
  EXPECT_THAT(pow.ranges, ElementsAre("0:2", "-1:1"));
  EXPECT_THAT(pow.includes, ElementsAre("my math.hpp"));
  EXPECT_EQ(pow.flags, "-O2 -I 'my include'");
  EXPECT_EQ(pow.directory, folder);
  EXPECT_EQ(pow.origin, folder + "/version1.toml:13");
  EXPECT_EQ(config.json, folder + "/out/report.json");
  EXPECT_EQ(config.markdown, "-");
  EXPECT_THAT(config.gate_with({.limits = {"cuda"}}).limits,
              ElementsAre("cuda", "opencl", folder + "/more/limits.toml"));
  EXPECT_EQ(config.gate_with({}).baseline, folder + "/baseline.json");
  EXPECT_EQ(config.gate_with({.baseline = "typed.json"}).baseline, "typed.json");
  EXPECT_FALSE(Gate({.config = config.gate.config}, {}, {}).empty());
}

TEST(Config, TheTopLevelAloneIsOneRun) {
  const Config config = load_config(saved("ulpscope.toml",
                                          "\xEF\xBB\xBF"
                                          "Function = 'exp'\r\nno_screen = true\r\n"));
  ASSERT_EQ(config.runs.size(), 1);
  EXPECT_THAT(config.runs[0].functions, ElementsAre("exp"));
  EXPECT_TRUE(config.runs[0].no_screen);
}

TEST(Config, ARunsInputsReplaceTheTopLevels) {
  const auto inputs = [](const std::string& top, const std::string& own) {
    const Request run = load_config(saved("ulpscope.toml", top + "\n[[run]]\n" + own)).runs.at(0);
    return (run.exhaustive ? "all" : "") + run.samples + run.inputs + run.search + (run.columns.empty() ? "" : "+");
  };
  const std::string file = "inputs = 'f'\ncolumn = 'x'";
  EXPECT_EQ(inputs("samples = 5", "search = '1s'"), "1s");
  EXPECT_EQ(inputs("samples = 5", file), "f+");
  EXPECT_EQ(inputs("exhaustive = true", "search = '1s'"), "1s");
  EXPECT_EQ(inputs("search = '1s'", "samples = 5"), "5");
  EXPECT_EQ(inputs("search = '1s'", "exhaustive = true"), "all");
  EXPECT_EQ(inputs(file, "samples = 5"), "5");
  EXPECT_EQ(inputs(file, "exhaustive = true"), "all");
  EXPECT_EQ(inputs(file, "search = '1s'"), "f1s+");
}

TEST(Config, MistakesNameTheirLine) {
  EXPECT_THAT(refusal_of("[[run]]\nsampels = 5"), HasSubstr(":2: unknown key 'sampels'; did you mean 'samples'"));
  EXPECT_THAT(refusal_of("[[run]]\n\nhtml = 'a.html'"), HasSubstr(":3: 'html' belongs at the top"));
  EXPECT_THAT(refusal_of("exhaustive = 'yes'"), HasSubstr(":1: 'exhaustive' is true or false"));
  EXPECT_THAT(refusal_of("seed = [1, 2]"), HasSubstr(":1: 'seed' takes one value"));
  EXPECT_THAT(refusal_of("type = 'f32'\ntypes = 'f64'"), HasSubstr("set twice"));
  EXPECT_THAT(refusal_of("[[limits]]\nulp = 1"), HasSubstr("did you mean [[limit]]"));
  EXPECT_THAT(refusal_of("[[run]]\nfunction = []"), HasSubstr(":2: 'function' is empty"));
  EXPECT_THAT(refusal_of("# nothing\n"), HasSubstr("is empty"));
}

TEST(Config, TheExampleOpens) {
  const Config config = load_config(ULPSCOPE_SOURCE_DIR "/examples/ci/ulpscope.toml");
  EXPECT_FALSE(Gate({.config = config.gate.config}, {}, {}).empty());
}

}  // namespace
}  // namespace ulpscope::samples
