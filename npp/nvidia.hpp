// NVIDIA's own NPP, if the process has it too: as it does under LD_PRELOAD.
#pragma once

#include <npp.h>

#include <string_view>
#include <tuple>

namespace tamis::npp {

/// NVIDIA's function of this name in a library such as "libnppc", or null. Never loads the library.
void* nvidia_symbol(std::string_view library, const char* name);

template <class Function>
Function* nvidia_function(std::string_view library, const char* name) {
  return reinterpret_cast<Function*>(nvidia_symbol(library, name));
}

/// NVIDIA's release if it is loaded, and otherwise our headers'.
const NppLibraryVersion& version_in_use();

/// The release whose headers the program was compiled with, as far as that can be known.
std::tuple<int, int, int> callers_release();

/// The number that our `status` has in that release.
NppStatus as_the_caller_numbers(NppStatus status);

}  // namespace tamis::npp
