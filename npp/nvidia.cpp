#include "nvidia.hpp"

#include <dlfcn.h>
#include <link.h>

#include <atomic>
#include <string>
#include <vector>

// tamis_npp.h defines it in a program that includes that header, or any other of ours.
extern "C" [[gnu::weak, gnu::visibility("default")]] NppLibraryVersion tamisNppHeaderVersion;

namespace tamis::npp {
namespace {

/// The paths of the loaded files that are called `library`.so, with any version.
std::vector<std::string> loaded_as(std::string_view library) {
  struct Search {
    std::string_view library;
    std::vector<std::string> paths;
  } search{library, {}};
  const auto visit = [](dl_phdr_info* object, std::size_t, void* data) {
    auto& [wanted, paths] = *static_cast<Search*>(data);
    const std::string_view path = object->dlpi_name;
    const std::string_view file = path.substr(path.rfind('/') + 1);
    if (file.starts_with(wanted) && file.substr(wanted.size()).starts_with(".so")) paths.emplace_back(path);
    return 0;
  };
  dl_iterate_phdr(visit, &search);
  return search.paths;
}

const void* file_of(const void* symbol) {
  Dl_info info{};
  return symbol != nullptr && dladdr(symbol, &info) != 0 ? info.dli_fbase : nullptr;
}

bool was_linked_to_us(void* program) {
  const link_map* map = nullptr;
  if (dlinfo(program, RTLD_DI_LINKMAP, static_cast<void*>(&map)) != 0 || map->l_ld == nullptr) return false;
  const char* names = nullptr;
  for (const auto* entry = map->l_ld; entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == DT_STRTAB) names = reinterpret_cast<const char*>(entry->d_un.d_ptr);
  }
  for (const auto* entry = map->l_ld; entry->d_tag != DT_NULL && names != nullptr; ++entry) {
    if (entry->d_tag == DT_NEEDED && std::string_view(names + entry->d_un.d_val).starts_with("libtamis_npp."))
      return true;
  }
  return false;
}

/// Where the loader looks for the program's libraries. The last, which is empty, stands for its cache.
std::vector<std::string> library_folders(void* program) {
  std::vector<std::string> folders;
  Dl_serinfo size{};
  if (dlinfo(program, RTLD_DI_SERINFOSIZE, &size) == 0) {
    std::vector<Dl_serinfo> room(size.dls_size / sizeof size + 1, size);
    const Dl_serpath* paths = room.front().dls_serpath;
    const unsigned count = dlinfo(program, RTLD_DI_SERINFO, room.data()) == 0 ? size.dls_cnt : 0;
    for (unsigned i = 0; i < count; ++i) folders.push_back(std::string(paths[i].dls_name) + '/');
  }
  folders.emplace_back();
  return folders;
}

/// A linker drops NVIDIA's libraries from a program all of whose calls are ours. This loads the libnppc that it would
/// have had.
bool load_dropped_library() {
  void* program = dlopen(nullptr, RTLD_LAZY);
  if (!loaded_as("libnppc").empty() || !was_linked_to_us(program)) return false;
  for (const std::string& folder : library_folders(program)) {
    for (const char* soname : {"libnppc.so.13", "libnppc.so.12", "libnppc.so.11"}) {
      if (dlopen((folder + soname).c_str(), RTLD_LAZY | RTLD_LOCAL) != nullptr) return true;
    }
  }
  return false;
}

}  // namespace

void* nvidia_symbol(std::string_view library, const char* name) {
  for (const std::string& path : loaded_as(library)) {
    void* handle = dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
    void* symbol = handle != nullptr ? dlsym(handle, name) : nullptr;
    // Tamis itself may have been loaded under that name.
    if (symbol != nullptr && file_of(symbol) != file_of(dlsym(handle, "tamisNppLastMessage"))) return symbol;
  }
  return nullptr;
}

const NppLibraryVersion& version_in_use() {
  static constexpr NppLibraryVersion ours{NPP_VER_MAJOR, NPP_VER_MINOR, NPP_VER_PATCH};
  static std::atomic<const NppLibraryVersion*> theirs = nullptr;  // A program may load it at any time.
  if (theirs == nullptr) {
    const auto ask = nvidia_function<decltype(nppGetLibVersion)>("libnppc", "nppGetLibVersion");
    if (ask == nullptr) return ours;
    theirs = ask();
  }
  return *theirs;
}

std::tuple<int, int, int> callers_release() {
  const NppLibraryVersion* version = &tamisNppHeaderVersion;
  if (version == nullptr) {
    [[maybe_unused]] static const bool once = load_dropped_library();
    version = &version_in_use();
  }
  return {version->major, version->minor, version->build};
}

NppStatus as_the_caller_numbers(NppStatus status) {
  // Of the statuses that NPP 13.2 renumbered, these are the ones that we return.
  const int later = status == NPP_STEP_ERROR                 ? -16
                    : status == NPP_NOT_SUPPORTED_MODE_ERROR ? -14
                    : status == NPP_ZERO_MASK_VALUE_ERROR    ? -62
                                                             : status;
  return later != status && callers_release() >= std::tuple(13, 2, 0) ? static_cast<NppStatus>(later) : status;
}

}  // namespace tamis::npp
