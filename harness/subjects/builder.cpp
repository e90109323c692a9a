#include "harness/subjects/builder.hpp"

#include <algorithm>
#include <mutex>
#include <set>

#include "harness/backends/backend.hpp"
#include "harness/subjects/diagnostics.hpp"
#include "harness/system/cache.hpp"
#include "reference/support/parallel.hpp"

namespace ulpscope {
namespace {

constexpr size_t most_together = 64;

using Units = std::vector<const Unit*>;

// The units of one setting.
class Group {
 public:
  Group(const Toolchain& toolchain, const Setting& setting) : toolchain_(toolchain), setting_(setting) {}

  // Returns the units that the cache lacks.
  Units load(const Units& units) {
    identity_ = toolchain_.identity(setting_);
    std::map<std::string, std::shared_ptr<const Module>> modules;
    Units missing;
    for (const Unit* unit : units) {
      const std::vector<std::string> entry = unpack(cache_load(key_of(*unit)).value_or(""));
      if (entry.size() == 2 && !modules.contains(entry[0])) modules[entry[0]] = load_module(entry[0]);
      if (entry.size() == 2 && modules[entry[0]]) {
        built[unit->key()] = {modules[entry[0]], entry[1], true};
      } else {
        missing.push_back(unit);
      }
    }
    return missing;
  }

  void compile(const Units& units) {
    if (units.empty()) return;
    std::string source = setting_.prelude;
    for (const Unit* unit : units) source += unit->body;
    const Compiled compiled = toolchain_.compile(source, setting_);
    if (compiled.module) return keep(units, compiled.module, "");
    if (units.size() == 1 && !(units[0]->may_be_absent && rejects_code(compiled.log, units[0]->symbol)))
      return fail(units, compiled.log);
    std::call_once(tried_prelude_, [this] { prelude_ = toolchain_.compile(setting_.prelude, setting_); });
    if (!prelude_.module) return fail(units, prelude_.log);
    if (units.size() == 1) return keep(units, prelude_.module, first_error(compiled.log));

    std::vector<Units> parts(1);
    for (const Unit* unit : units) {
      const bool named = compiled.log.find(unit->symbol) != std::string::npos;
      (named ? parts.emplace_back() : parts[0]).push_back(unit);
    }
    if (parts.size() == 1) {
      const auto middle = units.begin() + static_cast<long>(units.size() / 2);
      parts = {{units.begin(), middle}, {middle, units.end()}};
    }
    parallel_for(parts.size(), [&](size_t i) { compile(parts[i]); });
  }

  void fail(const Units& units, const std::string& message) {
    const std::lock_guard lock(mutex_);
    for (const Unit* unit : units)
      built.try_emplace(unit->key(), nullptr, "it does not compile:\n" + as_the_user_sees(message), false);
  }

  std::map<std::string, Built> built;

 private:
  [[nodiscard]] std::string key_of(const Unit& unit) const { return pack({"subject", identity_, unit.key()}); }

  static std::shared_ptr<const Module> load_module(const std::string& key) {
    std::vector<std::string> parts = unpack(cache_load(key).value_or(""));
    if (parts.size() != 4 || !is_current(parts[2])) return nullptr;
    return std::make_shared<Module>(Module{std::move(parts[0]), parts[1], parts[2], parts[3]});
  }

  // A unit that is absent is kept with the prelude's module, so that it is tried again when a header changes.
  void keep(const Units& units, const std::shared_ptr<const Module>& module, const std::string& why_absent) {
    const std::string stored = pack({module->binary, module->compiler, module->stamps, module->sources});
    const std::string module_key = "module " + digest(stored);
    cache_store(module_key, stored);
    for (const Unit* unit : units) cache_store(key_of(*unit), pack({module_key, why_absent}));
    const std::lock_guard lock(mutex_);
    for (const Unit* unit : units) built[unit->key()] = {module, why_absent, true};
  }

  const Toolchain& toolchain_;
  const Setting& setting_;
  std::string identity_;
  std::once_flag tried_prelude_;
  Compiled prelude_;
  std::mutex mutex_;
};

}  // namespace

std::string Unit::key() const {
  return digest(
      pack({setting.prelude, setting.flags, setting.compiler, setting.directory, body, may_be_absent ? "?" : ""}));
}

const Module& Built::module() const {
  if (error_.empty()) return *module_;
  if (absent_) throw Unsupported(error_);
  throw MeasureError(error_);
}

std::map<std::string, std::string> Built::environment() const {
  std::map<std::string, std::string> facts = {{"compiler", module().compiler}, {"sources", module().sources}};
  constexpr std::string_view mark = "ulpscope library: ";  // see ULPSCOPE_LIBRARY
  if (const size_t at = module().binary.find(mark); at != std::string::npos)
    facts["library"] = &module().binary[at + mark.size()];
  return facts;
}

std::map<std::string, Built> build_units(const Toolchain& toolchain, const std::vector<Unit>& units) {
  std::map<Setting, Units> by_setting;
  std::set<std::string> seen;
  for (const Unit& unit : units) {
    if (seen.insert(unit.key()).second) by_setting[unit.setting].push_back(&unit);
  }
  std::vector<std::unique_ptr<Group>> groups;
  std::vector<std::pair<Group*, Units>> work;
  for (const auto& [setting, members] : by_setting) {
    Group& group = *groups.emplace_back(std::make_unique<Group>(toolchain, setting));
    const Units missing = group.load(members);
    const size_t together = std::clamp<size_t>(missing.size() / thread_count() + 1, 4, most_together);
    for (size_t i = 0; i < missing.size(); ++i) {
      if (i % together == 0) work.emplace_back(&group, Units{});
      work.back().second.push_back(missing[i]);
    }
  }
  parallel_for(work.size(), [&](size_t i) {
    try {
      work[i].first->compile(work[i].second);
    } catch (const std::exception& error) {
      work[i].first->fail(work[i].second, error.what());
    }
  });
  std::map<std::string, Built> built;
  for (const auto& group : groups) built.merge(group->built);
  return built;
}

}  // namespace ulpscope
