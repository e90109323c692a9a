#pragma once

#include <filesystem>
#include <initializer_list>
#include <string>
#include <vector>

namespace ulpscope {

// A vendor's library, loaded at run time and never unloaded.
class SharedLibrary {
 public:
  // The first of `names` that the loader finds, or that is in one of `folders`. Throws MeasureError.
  SharedLibrary(const std::vector<std::string>& names, const std::vector<std::string>& folders);

  // Sets `function` to the first of these symbols that there is. Throws MeasureError if there is none.
  template <class Function>
  void bind(Function*& function, std::initializer_list<std::string> symbols) const {
    function = reinterpret_cast<Function*>(find(symbols));
  }
  [[nodiscard]] bool has(const std::string& symbol) const;
  [[nodiscard]] std::filesystem::path path() const;

 private:
  [[nodiscard]] void* find(std::initializer_list<std::string> symbols) const;

  void* handle_ = nullptr;
};

}  // namespace ulpscope
