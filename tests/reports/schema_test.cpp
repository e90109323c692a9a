#include <nlohmann/json.hpp>
#include <valijson/adapters/nlohmann_json_adapter.hpp>
#include <valijson/schema.hpp>
#include <valijson/schema_parser.hpp>
#include <valijson/validator.hpp>

#include "reports/json.hpp"
#include "samples.hpp"

namespace ulpscope::samples {
namespace {

using Json = nlohmann::json;

// The published schema admits unknown fields. Closed here, it must describe every field that is written.
std::string complaints(const Json& report) {
  Json text = Json::parse(read_file(ULPSCOPE_SOURCE_DIR "/docs/report.schema.json", 1));
  text["additionalProperties"] = false;
  for (Json& definition : text["definitions"]) {
    if (definition.contains("properties")) definition["additionalProperties"] = false;
  }
  valijson::Schema schema;
  valijson::SchemaParser().populateSchema(valijson::adapters::NlohmannJsonAdapter(text), schema);
  valijson::ValidationResults results;
  std::string found;
  if (valijson::Validator().validate(schema, valijson::adapters::NlohmannJsonAdapter(report), &results)) return found;
  for (const auto& error : results) found += error.context.back() + ": " + error.description + "\n";
  return found;
}

TEST(Schema, DescribesEveryField) {
  Json report = Json::parse(to_json(full_report()));
  EXPECT_EQ(complaints(report), "");
  report["results"][0].erase("max_ulp");
  EXPECT_THAT(complaints(report), testing::HasSubstr("max_ulp"));
}

// Users keep baselines for years: never regenerate this file.
TEST(Schema, AVersion1ReportStillOpens) {
  const Report report = load_report(ULPSCOPE_SOURCE_DIR "/tests/reports/fixtures/version1.json");
  EXPECT_EQ(complaints(Json::parse(to_json(report))), "");
  const Result& exp = report.results.at(0);
  EXPECT_EQ(exp.max_ulp, 1.9309871);
  EXPECT_EQ(exp.worst.at(0).args, std::vector<Value>{{"-0x1.bcc73p+3"}});
  EXPECT_EQ(exp.mismatches.at(Kind::spurious_nan).max_steps, unbounded_steps);
  EXPECT_EQ(exp.plot.bins, (std::vector<PlotBin>{{-1.5F, 0.25F}, {}, {}, {-0.5F, 0x1p100F, 6}}));
  EXPECT_EQ(exp.probes.at(0).probe.allowed, bit_of(Kind::flushed));
}

}  // namespace
}  // namespace ulpscope::samples
