#include "harness/backends/linking.hpp"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <map>
#include <set>
#include <span>
#include <sstream>

#include "reference/support/errors.hpp"

namespace ulpscope {
namespace {

template <class Record>
Record record_at(const std::string& binary, size_t offset) {
  Record record{};
  if (offset > binary.size() || binary.size() - offset < sizeof record)
    throw MeasureError("the compiler did not make a shared object for this machine");
  std::memcpy(&record, binary.data() + offset, sizeof record);
  return record;
}

// The dynamic section of a loaded object.
class LoadedObject {
 public:
  explicit LoadedObject(void* handle) {
    dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void*>(&map_));
    for (const Elf64_Dyn* entry = map_->l_ld; entry->d_tag != DT_NULL; ++entry)
      entries_.emplace(entry->d_tag, entry->d_un.d_val);
  }

  // Adds the handles of all the libraries that it needs, directly or not.
  void add_needed(std::set<void*>& handles) const {
    for (const auto& [tag, value] : entries_) {
      void* handle = tag == DT_NEEDED ? dlopen(table<char>(DT_STRTAB) + value, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
      if (handle != nullptr && handles.insert(handle).second) LoadedObject(handle).add_needed(handles);
    }
  }

  // The first file of that name in its own search path.
  [[nodiscard]] std::filesystem::path preferred(const char* library) const {
    const Elf64_Sxword tag = entries_.contains(DT_RUNPATH) ? DT_RUNPATH : DT_RPATH;
    std::istringstream folders(table<char>(DT_STRTAB) + value_of(tag));
    std::error_code ignored;
    for (std::string folder; std::getline(folders, folder, ':');) {
      if (std::filesystem::exists(folder + "/" + library, ignored)) return folder + "/" + library;
    }
    return {};
  }

  [[nodiscard]] const char* path() const { return map_->l_name; }

  // Calls visit(name, place of its address) for each reference to a symbol.
  template <class Visit>
  void for_each_reference(const Visit& visit) const {
    for (const auto& [start, size] : {std::pair{DT_RELA, DT_RELASZ}, {DT_JMPREL, DT_PLTRELSZ}}) {
      for (const Elf64_Rela& reference : std::span(table<Elf64_Rela>(start), value_of(size) / sizeof(Elf64_Rela))) {
        if (const size_t symbol = ELF64_R_SYM(reference.r_info); symbol != 0)
          visit(table<char>(DT_STRTAB) + table<Elf64_Sym>(DT_SYMTAB)[symbol].st_name, at<void*>(reference.r_offset));
      }
    }
  }

 private:
  [[nodiscard]] Elf64_Xword value_of(Elf64_Sxword tag) const {
    return entries_.contains(tag) ? entries_.find(tag)->second : 0;
  }

  template <class T>
  [[nodiscard]] T* at(Elf64_Addr offset) const {
    return reinterpret_cast<T*>(map_->l_addr + offset);  // NOLINT(performance-no-int-to-ptr)
  }

  // The loader has turned the offset into an address, unless the section is read-only.
  template <class T>
  [[nodiscard]] const T* table(Elf64_Sxword tag) const {
    return at<T>(value_of(tag) - (value_of(tag) >= map_->l_addr ? map_->l_addr : 0));
  }

  link_map* map_ = nullptr;
  std::multimap<Elf64_Sxword, Elf64_Xword> entries_;
};

bool lies_in_libm(const void* address) {
  Dl_info found{};
  return dladdr(address, &found) != 0 && std::string_view(found.dli_fname).ends_with("/" LIBM_SO);
}

}  // namespace

bool may_link_libraries(const Job& job) {
  const auto has = [&](const char* text) { return job.subject.spelling.flags.find(text) != std::string::npos; };
  return job.backend == "host" && (has("-l") || has("-L") || has(".so") || has("@"));
}

std::string without_unique_symbols(std::string binary) {
  const auto header = record_at<Elf64_Ehdr>(binary, 0);
  for (size_t i = 0; i < header.e_shnum; ++i) {
    const auto section = record_at<Elf64_Shdr>(binary, header.e_shoff + i * header.e_shentsize);
    for (size_t at = 0; section.sh_type == SHT_DYNSYM && at < section.sh_size; at += sizeof(Elf64_Sym)) {
      auto symbol = record_at<Elf64_Sym>(binary, section.sh_offset + at);
      if (ELF64_ST_BIND(symbol.st_info) != STB_GNU_UNIQUE) continue;
      symbol.st_info = ELF64_ST_INFO(STB_WEAK, ELF64_ST_TYPE(symbol.st_info));
      std::memcpy(binary.data() + section.sh_offset + at, &symbol, sizeof symbol);
    }
  }
  return binary;
}

void prefer_own_math(void* subject) {
  std::set<void*> ours;
  LoadedObject(dlopen(nullptr, RTLD_LAZY)).add_needed(ours);
  std::set<void*> theirs = {subject};
  LoadedObject(subject).add_needed(theirs);
  void* const libm = dlopen(LIBM_SO, RTLD_LAZY);
  const std::filesystem::path wanted = LoadedObject(subject).preferred(LIBM_SO);
  if (!wanted.empty() && !std::filesystem::equivalent(wanted, LoadedObject(libm).path())) {
    throw MeasureError(wanted.string() +
                       " cannot be loaded beside the system's; name its folder in LD_LIBRARY_PATH, or "
                       "measure a program that uses it with --command");
  }
  const auto rebind = [&](const char* name, void** place) {
    // dladdr is slow in a large library, so the name is tried first.
    if (dlsym(libm, name) == nullptr || !lies_in_libm(*place)) return;
    void* const own = dlsym(subject, name);
    if (own == nullptr || lies_in_libm(own)) return;
    const size_t into_page = reinterpret_cast<size_t>(place) % getpagesize();
    if (mprotect(reinterpret_cast<char*>(place) - into_page, into_page + sizeof own, PROT_READ | PROT_WRITE) != 0)
      throw MeasureError(std::string("cannot link the subject to its own ") + name);
    *place = own;
  };
  for (void* handle : theirs) {
    if (!ours.contains(handle)) LoadedObject(handle).for_each_reference(rebind);
  }
}

}  // namespace ulpscope
