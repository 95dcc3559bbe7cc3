// The C interface: the table's functions, and the few that are not in it.
#include <atomic>
#include <type_traits>

#include "adapters.hpp"
#include "nvidia.hpp"

namespace tamis::npp {
namespace {

std::atomic<cudaStream_t> chosen_stream = nullptr;

/// The one place where exceptions become statuses.
template <class Work>
NppStatus guarded(const char* function, Work work) noexcept {
  trace(function);
  try {
    work();
    return NPP_SUCCESS;
  } catch (const std::exception&) {
    return report_exception(function);
  }
}

/// Compiled once for each adapter's signature, not into each of two thousand functions.
template <class... Parameters>
[[gnu::noinline]] NppStatus serve(const char* function, Stream stream, void (*adapter)(Request&, Parameters...),
                                  std::type_identity_t<Parameters>... arguments) noexcept {
  return guarded(function, [&] {
    Request request(function, stream);
    adapter(request, arguments...);
  });
}

void* allocate(const char* function, int width, int height, std::size_t pixel_bytes, int* step) noexcept {
  void* data = nullptr;
  guarded(function, [&] { data = allocate_image(width, height, pixel_bytes, step); });
  return data;
}

}  // namespace

// With C linkage, these are the functions that the headers declare outside any namespace.
extern "C" {
#pragma GCC visibility push(default)

#define DEFINE(name, parameters, ...) \
  NppStatus name parameters { return serve(#name, chosen_stream, __VA_ARGS__); }

#define DEFINE_BOTH(name, parameters, ...) \
  DEFINE(name, parameters, __VA_ARGS__)    \
  NppStatus name##_Ctx TAMIS_NPP_WITH_CTX parameters { return serve(#name "_Ctx", nppStreamCtx.hStream, __VA_ARGS__); }

// NOLINTBEGIN(bugprone-macro-parentheses): a definition cannot go in parentheses.
#define DEFINE_ALLOCATOR(t, channels)                                                              \
  Npp##t* nppiMalloc_##t##_C##channels(int nWidthPixels, int nHeightPixels, int* pStepBytes) {     \
    return static_cast<Npp##t*>(                                                                   \
        allocate(__func__, nWidthPixels, nHeightPixels, (channels) * sizeof(Npp##t), pStepBytes)); \
  }
// NOLINTEND(bugprone-macro-parentheses)

TAMIS_NPP_FUNCTIONS(DEFINE_BOTH)
TAMIS_NPP_STREAMLESS_FUNCTIONS(DEFINE)
TAMIS_NPP_ALLOCATORS(DEFINE_ALLOCATOR)

void nppiFree(void* pData) {
  guarded(__func__, [&] { free_image(pData); });
}

const NppLibraryVersion* nppGetLibVersion() { return &version_in_use(); }

NppStatus nppSetStream(cudaStream_t hStream) {
  chosen_stream = hStream;
  // Before 13, the functions that we leave to NVIDIA have a stream of their own to keep in step.
  if (version_in_use().major >= 13) return NPP_SUCCESS;
  static const auto theirs = nvidia_function<decltype(nppSetStream)>("libnppc", "nppSetStream");
  return theirs != nullptr ? theirs(hStream) : NPP_SUCCESS;
}

cudaStream_t nppGetStream() { return chosen_stream; }

NppStatus nppGetStreamContext(NppStreamContext* pNppStreamContext) {
  return guarded(__func__, [&] {
    check_on_host("pNppStreamContext", pNppStreamContext);
    *pNppStreamContext = gpu::describe(chosen_stream);
  });
}

#pragma GCC visibility pop
}  // extern "C"
}  // namespace tamis::npp
