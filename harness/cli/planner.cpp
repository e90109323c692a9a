#include "harness/cli/planner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "harness/backends/backend.hpp"
#include "harness/cli/listed_inputs.hpp"
#include "harness/cli/subjects.hpp"
#include "harness/crosscheck/consistency.hpp"
#include "harness/inputs/sampling.hpp"
#include "reference/formats.hpp"
#include "reference/formula/node.hpp"
#include "reference/support/names.hpp"

namespace ulpscope {
namespace {

using Words = std::vector<std::string>;

// A GPU covers this many inputs in about an hour, and a large host the other in a day.
constexpr long double most_on_gpu = 0x1p50L;
constexpr long double most_on_host = 0x1p46L;
constexpr long double most_by_mpfr = 0x1p38L;
constexpr long double most_in_all = 0x1p62L;

// Raise one in a release that draws other inputs for the same options, so that older baselines are refused.
constexpr u64 search_revision = 1;
constexpr u64 by_order_revision = 1;

Words or_else(Words words, Words otherwise) {
  if (words.empty()) return otherwise;
  Words distinct;
  for (std::string& word : words) {
    if (std::ranges::count(distinct, word) == 0) distinct.push_back(std::move(word));
  }
  return distinct;
}

struct Place {
  std::string backend;
  std::optional<int> device;
  std::string name;  // in results
  std::shared_ptr<const SubjectChooser> chooser;
};

std::string automatic_backend(const Request& request) {
  if (!request.command.empty() || !request.batch.empty()) return "host";
  static const std::string chosen = [] {
    for (const char* backend : {"cuda", "hip"}) {
      if (const Availability found = look_for(backend, true); !found.devices.empty()) {
        fmt::print(stderr, "Using {}: {}.\n", backend, found.devices[0]);
        return backend;
      }
    }
    fmt::print(stderr, "No GPU found; using the host.\n");
    return "host";
  }();
  return chosen;
}

int parse_device(const std::string& text) {
  return static_cast<int>(std::min<u64>(parse_count("--device", text), 1 << 20));
}

std::vector<Place> places_of(const Request& request) {
  std::vector<Place> places;
  for (const std::string& word : or_else(request.backends, {"auto"})) {
    const size_t colon = word.find(':');
    const std::string backend = word == "auto" ? automatic_backend(request) : word.substr(0, colon);
    const auto chooser = std::make_shared<const SubjectChooser>(request, backend);
    const Words devices = colon != std::string::npos ? Words{word.substr(colon + 1)} : or_else(request.devices, {});
    if (backend == "host" || devices.empty()) places.push_back({backend, {}, backend, chooser});
    for (const std::string& device : backend == "host" ? Words{} : devices)
      places.push_back({backend, parse_device(device), backend, chooser});
  }
  for (Place& place : places) {
    if (std::ranges::count(places, place.backend, &Place::backend) > 1)
      place.name += fmt::format(":{}", place.device.value_or(0));
  }
  return places;
}

// A function that was asked for, perhaps by the name of one of its variants.
struct Wanted {
  const Function* function;
  std::shared_ptr<const Function> own;
  Words subjects;
  Words types;
};

class Planner {
 public:
  Planner(const Request& request, u64 shards) : request_(request), shards_(shards), places_(places_of(request)) {
    const int ways = int{request.exhaustive} + int{!request.samples.empty()} +
                     int{!request.search.empty() || !request.inputs.empty()};
    if (ways > 1) throw UsageError("choose one of --exhaustive, --samples, and --inputs or --search");
    if (request.inputs.empty() && !request.columns.empty()) throw UsageError("--column needs --inputs");
    if (!request.inputs.empty()) listed_.emplace(request);
    for (const std::string& name : request.types) {
      if (name != "all") type_named(name);
    }
    const Words modes = {"default", "fast-math", "ftz"};
    for (const std::string& mode : request.modes) {
      if (std::ranges::count(modes, mode) == 0) throw UsageError(unknown_name("mode", mode, modes));
    }
  }

  std::vector<Job> jobs() {
    for (const Wanted& wanted : functions()) {
      const size_t before = jobs_.size();
      for (const std::string& name : wanted.types) {
        const Type& type = type_named(name);
        if (const std::optional<Overload> overload = overload_of(*wanted.function, type))
          add_overload(wanted, type, *overload);
      }
      if (jobs_.size() == before && listed_ && !listed_->refusal.empty()) throw UsageError(listed_->refusal);
      if (jobs_.size() == before && !request_.functions.empty()) add_meaningless(wanted);
    }
    if (jobs_.empty()) throw UsageError("nothing matches these functions, types and subjects");
    return std::move(jobs_);
  }

 private:
  [[nodiscard]] std::vector<Wanted> functions() const {
    Words types = or_else(request_.types, {"f32", "f64"});
    if (std::ranges::count(types, "all") != 0) {
      types.clear();
      for (const Type& type : all_types()) types.push_back(type.name);
    }
    if (!request_.exact.empty()) {
      if (request_.functions.size() != 1) throw UsageError("--exact needs one name for the function");
      if ((request_.expr + request_.batch + request_.command).empty())
        throw UsageError("--exact needs the code to measure: --expr, --batch or --command");
      const auto own = std::make_shared<const Function>(function_from_formula(request_.functions[0], request_.exact));
      return {{own.get(), own, {}, types}};
    }
    std::vector<Wanted> wanted;
    for (const Function& function : request_.functions.empty() ? std::span(catalogue()) : std::span<const Function>()) {
      wanted.push_back({&function, nullptr, or_else(request_.subjects, {"all"}), types});
    }
    for (const std::string& name : or_else(request_.functions, {})) {
      std::optional<std::pair<std::string, std::string>> variant;
      for (const Place& place : places_) {
        if (!variant && std::ranges::count(catalogue(), name, &Function::name) == 0)
          variant = place.chooser->find_variant(name);
      }
      wanted.push_back(
          variant ? Wanted{&function_named(variant->first), nullptr, {name}, or_else(request_.types, {variant->second})}
                  : Wanted{&function_named(name), nullptr, request_.subjects, types});
    }
    return wanted;
  }

  void add_meaningless(const Wanted& wanted) const {
    Words types;
    for (const Type& type : all_types()) {
      if (overload_of(*wanted.function, type)) types.push_back(type.name);
    }
    const bool has_type = std::ranges::any_of(
        wanted.types, [&](const std::string& type) { return std::ranges::count(types, type) != 0; });
    if (has_type)
      throw UsageError(
          fmt::format("{} has no subject '{}' here", wanted.function->name, fmt::join(wanted.subjects, ", ")));
    throw UsageError(fmt::format("{} does not take {}; its types are {}", wanted.function->name,
                                 fmt::join(wanted.types, " or "), fmt::join(types, ", ")));
  }

  void add_overload(const Wanted& wanted, const Type& type, const Overload& overload) {
    Job job{.own_function = wanted.own, .overload = overload};
    job.planned = {.function = wanted.function->name, .type = type.name, .exact = request_.exact};
    job.timeout = request_.timeout.empty() ? 0 : parse_duration("--timeout", request_.timeout);
    choose_ranges(job);
    job.screened =
        !request_.no_screen && overload.recipe != Recipe::none && !passes_highest_order(overload, job.ranges[0]);
    choose_inputs(job);
    if (listed_ && !listed_->give_to(job)) return;
    for (const Place& place : places_) {
      job.backend = place.backend;
      job.device = place.device;
      job.planned.backend = place.name;
      for (const std::string& mode : or_else(request_.modes, {"default"})) {
        job.planned.mode = mode;
        for (const std::string& rounding : or_else(request_.roundings, {"nearest"})) {
          job.planned.rounding = rounding;
          job.rounding = rounding_names.parse(rounding);
          add_subjects(job, wanted, type, place);
        }
      }
    }
  }

  void add_subjects(Job job, const Wanted& wanted, const Type& type, const Place& place) {
    const Signature& signature = job.overload.signature;
    // The screen converts a 64-bit integer to double by rounding to nearest.
    if (signature.promotes && job.rounding != Rounding::nearest)
      job.screened = job.screened && signature.args[0].width < 64;
    const bool has_mode = place.chooser->has_mode(job.planned.mode);
    const bool all = std::ranges::count(wanted.subjects, "all") != 0;
    bool found = false;
    std::vector<Subject> subjects;
    if (has_mode) {
      subjects = is_suite(job) ? place.chooser->compose_suite(job, type)
                               : place.chooser->subjects(job.overload, type, job.planned.mode, job.rounding);
    }
    for (const Subject& subject : subjects) {
      const Spelling& spelling = subject.spelling;
      const bool usual = &subject == subjects.data() && spelling.route != "intrinsic";
      const bool only_way = !found && job.rounding != Rounding::nearest;
      if (!all &&
          (wanted.subjects.empty() ? !usual && !only_way : std::ranges::count(wanted.subjects, spelling.label) == 0))
        continue;
      found = true;
      Job& added = add(job);
      added.subject = subject;
      added.planned.subject = spelling.label;
      added.planned.route = spelling.route;
      if (!spelling.flags.empty()) added.planned.environment["flags"] = spelling.flags;
      if (job.parts.empty())
        added.planned.environment[subject.command.empty() ? "expression" : "command"] = spelling.code + subject.command;
      added.planned.eval_options = eval_options(added, place, !usual);
    }
    if (found || (!all && !wanted.subjects.empty())) return;
    Result& absent = add(job).planned;
    absent.subject = absent.function;
    absent.status = Status::unsupported;
    absent.note.clear();
    const std::string whose =
        request_.library.empty() ? place.backend : fmt::format("{} on {}", request_.library, place.backend);
    absent.reason = !has_mode ? fmt::format("{} has no {} mode", whose, absent.mode)
                              : fmt::format("{} has no {} for {}{}", whose, absent.function, type.name,
                                            job.rounding == Rounding::nearest ? "" : " that rounds " + absent.rounding);
  }

  Job& add(const Job& job) {
    if (jobs_.size() == max_jobs)
      throw UsageError(fmt::format("that would be over {} results; ask for fewer at once", max_jobs));
    return jobs_.emplace_back(job);
  }

  [[nodiscard]] Words eval_options(const Job& job, const Place& place, bool is_variant) const {
    Words options = {"--type", job.planned.type, "--backend", place.backend};
    if (place.device) options.insert(options.end(), {"--device", std::to_string(*place.device)});
    if (job.planned.mode != "default") options.insert(options.end(), {"--mode", job.planned.mode});
    if (job.rounding != Rounding::nearest) options.insert(options.end(), {"--rounding", job.planned.rounding});
    if (is_variant) options.insert(options.end(), {"--subject", job.planned.subject});
    if (is_variant && !request_.label.empty()) options.insert(options.end(), {"--label", request_.label});
    std::ranges::copy(place.chooser->eval_options(), std::back_inserter(options));
    return options;
  }

  void choose_ranges(Job& job) const {
    const Signature& signature = job.overload.signature;
    if (std::ssize(request_.ranges) > signature.arity && !request_.functions.empty() &&
        request_.functions.size() == 1) {
      throw UsageError(fmt::format("{} has {} argument{}, but there are {} ranges", job.planned.function,
                                   signature.arity, signature.arity == 1 ? "" : "s", request_.ranges.size()));
    }
    job.ranges.resize(signature.arity);
    for (int a = 0; a < signature.arity; ++a) {
      const Format& format = signature.args[a];
      const int order = job.overload.function->max_order;
      if (a < std::ssize(request_.ranges)) {
        job.ranges[a] = parse_range(format, request_.ranges[a]);
        job.planned.input_set.ranges.push_back(fmt::format("{}:{}",
                                                           to_hex(format, from_order(format, job.ranges[a]->low)),
                                                           to_hex(format, from_order(format, job.ranges[a]->high))));
      } else if (order != 0 && a == 0 && request_.inputs.empty()) {
        job.ranges[a] = extent_between(format, -order, order);
      }
    }
  }

  // The same for every backend of the run, so that they can be compared.
  [[nodiscard]] u64 default_samples(Job& job) const {
    const bool on_gpu = std::ranges::all_of(places_, judges_on_gpu, &Place::backend);
    if (job.screened) return on_gpu ? 1ULL << 32 : 1ULL << 22;
    if (!is_suite(job))
      job.planned.note = "MPFR or MPC judges every input here, so the default sample is smaller; --samples sets it";
    if (job.own_function && resists_precision(job.own_function->definition)) return 1 << 12;
    return job.overload.signature.complex_args || job.overload.function->max_order != 0 ? 1 << 14 : 1 << 16;
  }

  void choose_inputs(Job& job) const {
    InputSet& named = job.planned.input_set;
    job.seed = request_.seed.empty() ? 0 : parse_count("--seed", request_.seed);
    if (!request_.search.empty() && !is_suite(job)) {
      named.search = request_.search;
      const bool timed = named.is_timed();
      job.search = timed ? Budget{0, parse_duration("--search", request_.search)}
                         : Budget{parse_count("--search", request_.search)};
      if (!timed && job.search->inputs == 0) throw UsageError("--search needs a budget above 0");
      if (!timed) named.search = std::to_string(job.search->inputs);
      named.revision = search_revision;
      named.seed = job.seed;
      job.planned.coverage = Coverage::searched;
      return;
    }
    if (!request_.inputs.empty()) return;
    job.default_samples = request_.samples.empty() && !request_.exhaustive;
    job.samples = job.default_samples   ? default_samples(job)
                  : request_.exhaustive ? 0
                                        : parse_count("--samples", request_.samples);
    const long double space = Grid::size(job.overload.signature, job.ranges);
    job.exhaustive = request_.exhaustive || space <= static_cast<long double>(job.samples);
    if (job.exhaustive) {
      job.planned.coverage = Coverage::exhaustive;
      job.planned.note.clear();
    } else {
      named.samples = job.samples;
      if (samples_by_order(job.overload, job.ranges[0], job.samples)) named.revision = by_order_revision;
      named.seed = job.seed;
    }
    const long double count = job.exhaustive ? space : static_cast<long double>(job.samples);
    const long double most = !job.screened                                                  ? most_by_mpfr
                             : std::ranges::all_of(places_, judges_on_gpu, &Place::backend) ? most_on_gpu
                                                                                            : most_on_host;
    if (count > std::min(most * static_cast<long double>(shards_), most_in_all)) {
      throw UsageError(fmt::format(
          "{} of {} would take 2^{:.1f} inputs, which could never finish; the limit here is 2^{:.0f} for each "
          "shard. Use --range, --samples, --search or --shard",
          job.planned.function, job.planned.type, static_cast<double>(std::log2(count)),
          static_cast<double>(std::log2(most))));
    }
  }

  const Request& request_;
  u64 shards_;
  std::vector<Place> places_;
  std::optional<ListedInputs> listed_;
  std::vector<Job> jobs_;
};

}  // namespace

std::vector<Job> plan_jobs(const Request& request, u64 shards) {
  try {
    return Planner(request, shards).jobs();
  } catch (const UsageError& error) {
    if (request.origin.empty()) throw;
    throw UsageError(fmt::format("{}: {}", request.origin, error.what()));
  }
}

double parse_duration(std::string_view what, const std::string& text) {
  static const std::map<std::string, double> units = {{"", 1}, {"ms", 1e-3}, {"s", 1}, {"m", 60}, {"h", 3600}};
  double value = 0;
  const auto unit = units.find(std::from_chars(text.data(), text.data() + text.size(), value).ptr);
  if (unit == units.end() || !(value > 0 && value < 1e9)) {
    throw UsageError(fmt::format("{}: '{}' is not a time such as 500ms, 10s, 5m or 2h", what, text));
  }
  return value * unit->second;
}

}  // namespace ulpscope
