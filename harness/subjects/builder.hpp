#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

namespace ulpscope {

// What decides how a piece of source is compiled. Units that share it are compiled together.
struct Setting {
  std::string prelude;
  std::string flags;
  std::string compiler;
  std::string directory;

  auto operator<=>(const Setting&) const = default;
};

// One subject's source.
struct Unit {
  Setting setting;
  std::string body;
  std::string symbol;  // its entry point; the compiler's messages about the body hold this too
  bool may_be_absent = false;

  [[nodiscard]] std::string key() const;
};

struct Module {
  std::string binary;
  std::string compiler;  // its name and version
  std::string stamps;    // of the files that went into it
  std::string sources;   // a digest of the user's own among them
};

struct Compiled {
  std::shared_ptr<Module> module;  // null if it failed
  std::string log;
};

class Toolchain {
 public:
  virtual ~Toolchain() = default;

  // Changes whenever the same source and flags could give other code.
  [[nodiscard]] virtual std::string identity(const Setting& setting) const = 0;
  [[nodiscard]] virtual Compiled compile(const std::string& source, const Setting& setting) const = 0;
};

class Built {
 public:
  Built() = default;
  Built(std::shared_ptr<const Module> module, std::string error, bool absent)
      : module_(std::move(module)), error_(std::move(error)), absent_(absent) {}

  // These throw Unsupported or MeasureError, with the compiler's message, if the unit did not compile.
  [[nodiscard]] const Module& module() const;
  [[nodiscard]] std::map<std::string, std::string> environment() const;

 private:
  std::shared_ptr<const Module> module_;
  std::string error_;
  bool absent_ = false;
};

// By each unit's key. Takes what it can from the cache and compiles the rest in a few groups; a unit that fails does
// not sink its neighbours.
std::map<std::string, Built> build_units(const Toolchain& toolchain, const std::vector<Unit>& units);

}  // namespace ulpscope
