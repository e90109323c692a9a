#include "harness/backends/shared_library.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <link.h>

#include "reference/support/errors.hpp"

namespace ulpscope {

SharedLibrary::SharedLibrary(const std::vector<std::string>& names, const std::vector<std::string>& folders) {
  std::vector<std::string> places = {""};
  for (const std::string& folder : folders) places.push_back(folder + "/");
  std::string problem = fmt::format("{} is not installed", names.at(0));
  for (const std::string& place : places) {
    for (const std::string& name : names) {
      handle_ = dlopen((place + name).c_str(), RTLD_LAZY | RTLD_LOCAL);
      if (handle_ != nullptr) return;
      const std::string error = dlerror();
      if (!error.starts_with(place + name + ": cannot open")) problem = error;
    }
  }
  throw MeasureError(problem);
}

bool SharedLibrary::has(const std::string& symbol) const { return dlsym(handle_, symbol.c_str()) != nullptr; }

std::filesystem::path SharedLibrary::path() const {
  link_map* map = nullptr;
  dlinfo(handle_, RTLD_DI_LINKMAP, static_cast<void*>(&map));
  return map->l_name;
}

void* SharedLibrary::find(std::initializer_list<std::string> symbols) const {
  for (const std::string& symbol : symbols) {
    if (void* address = dlsym(handle_, symbol.c_str())) return address;
  }
  throw MeasureError(fmt::format("{} lacks {}", path().string(), *symbols.begin()));
}

}  // namespace ulpscope
