#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "harness/backends/backend.hpp"
#include "harness/cli/commands.hpp"
#include "harness/system/cache.hpp"
#include "reference/support/files.hpp"

namespace ulpscope {
namespace {

using Json = nlohmann::ordered_json;

struct Listing {
  Json rows = Json::array();
  std::string text;
};

Listing functions() {
  Listing listing;
  for (const Function& function : catalogue()) {
    std::vector<std::string> types;
    for (const Type& type : all_types()) {
      if (overload_of(function, type)) types.push_back(type.name);
    }
    listing.rows.push_back({{"name", function.name}, {"types", types}});
    listing.text += fmt::format("{:<16} {}\n", function.name, fmt::join(types, " "));
  }
  return listing;
}

Listing types() {
  Listing listing;
  for (const Type& type : all_types()) {
    const Format& format = type.format;
    std::string about =
        format.is_real()
            ? fmt::format("{} bits of precision, exponents {} to {}{}", format.precision, format.emin, format.emax(),
                          format.specials == Format::ieee       ? ""
                          : format.specials == Format::nan_only ? ", no infinity"
                                                                : ", no infinity or -0")
            : fmt::format("{} {}-bit integer", format.category == Format::signed_integer ? "signed" : "unsigned",
                          format.width);
    if (type.form == Type::Form::packed) about = "two lanes, each with " + about;
    if (type.form == Type::Form::complex) about = "complex, each part with " + about;
    if (type.form == Type::Form::mixed) about = "an f32 first argument, with f64 for the others and the result";
    listing.rows.push_back({{"name", type.name}, {"description", about}});
    listing.text += fmt::format("{:<9} {}\n", type.name, about);
  }
  return listing;
}

Listing backends() {
  Listing listing;
  for (const std::string& name : backend_names()) {
    const Availability found = look_for(name);
    listing.rows.push_back(
        {{"name", name}, {"available", !found.devices.empty()}, {"devices", found.devices}, {"detail", found.detail}});
    listing.text += fmt::format("{:<7} {}: {}\n", name, found.devices.empty() ? "unavailable" : "ready", found.detail);
    for (size_t i = 0; i < found.devices.size(); ++i)
      listing.text += fmt::format("        {}: {}\n", i, found.devices[i]);
  }
  return listing;
}

Listing limits() {
  Listing listing{.text = list_limits(limit_files(), vocabulary())};
  for (const EmbeddedFile& file : limit_files()) {
    listing.rows.push_back({{"name", std::filesystem::path(file.name).stem().string()}, {"toml", file.text}});
  }
  return listing;
}

}  // namespace

int list_command(Arguments arguments) {
  arguments.outputs.require_writable();
  const std::map<std::string, Listing (*)()> listers = {
      {"functions", functions}, {"types", types}, {"backends", backends}, {"limits", limits}};
  const std::string what = arguments.operands.empty() ? "functions" : arguments.operands[0];
  if (!listers.contains(what))
    throw UsageError(unknown_name("list", what, {"functions", "types", "backends", "limits"}));
  const Listing listing = listers.at(what)();
  if (!arguments.outputs.json.empty())
    write_file(arguments.outputs.json, listing.rows.dump(1, ' ', false, Json::error_handler_t::replace) + "\n");
  if (!arguments.outputs.takes_stdout()) write_file("-", listing.text);
  return exit_passed;
}

int cache_command(Arguments arguments) {
  const bool clear = !arguments.operands.empty();
  if (clear && arguments.operands[0] != "clear")
    throw UsageError(unknown_name("action", arguments.operands[0], {"clear"}));
  const std::uint64_t size = trim_cache(clear ? 0 : cache_limit_bytes);
  fmt::print("{}: {} of at most {} MiB\n", cache_folder().string(), (size + (1 << 20) - 1) >> 20,
             cache_limit_bytes >> 20);
  return clear && size != 0 ? exit_not_measured : exit_passed;
}

}  // namespace ulpscope
