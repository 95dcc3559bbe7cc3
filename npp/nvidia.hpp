// NVIDIA's own NPP, if the process has it too: as it does under LD_PRELOAD.
#pragma once

#include <dlfcn.h>
#include <npp.h>

namespace tamis::npp {

/// NVIDIA's function of this name in libnppc, or null. Never loads the library.
template <class Function>
Function* nvidia_function(const char* name) {
  static void* const library = [] {
    for (const char* soname : {"libnppc.so.13", "libnppc.so.12", "libnppc.so.11"}) {
      if (void* loaded = dlopen(soname, RTLD_LAZY | RTLD_NOLOAD)) return loaded;
    }
    return static_cast<void*>(nullptr);
  }();
  return library != nullptr ? reinterpret_cast<Function*>(dlsym(library, name)) : nullptr;
}

/// The release that the program was built for: NVIDIA's if it is loaded, and otherwise our headers'.
inline const NppLibraryVersion& version_in_use() {
  static constexpr NppLibraryVersion ours{NPP_VER_MAJOR, NPP_VER_MINOR, NPP_VER_PATCH};
  static const auto theirs = nvidia_function<decltype(nppGetLibVersion)>("nppGetLibVersion");
  return theirs != nullptr ? *theirs() : ours;
}

}  // namespace tamis::npp
