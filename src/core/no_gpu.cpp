// gpu.hpp for a build without CUDA, where every way to a GPU ends in a refusal.
#if !TAMIS_WITH_CUDA

#include "core/gpu.hpp"
#include "core/message.hpp"

namespace tamis {
namespace {

constexpr const char* why = "this build of Tamis has no CUDA back end";

[[noreturn]] void no_gpu(const char* function) { detail::refuse(ErrorCode::no_gpu, function, why); }

}  // namespace

GpuList gpus() { return {{}, why}; }

namespace detail::gpu {

const Card& card_of(const char* function, int /*device*/) { no_gpu(function); }
int current_device(const char* function) { no_gpu(function); }
void set_device(const char* function, int) { no_gpu(function); }
void restore_device(int) noexcept {}
bool is_capturing(Stream) noexcept { return false; }
void synchronize(const char* function, Stream) { no_gpu(function); }
void* allocate(const char* function, std::size_t) { no_gpu(function); }
void* allocate_pooled(const char* function, int, std::size_t, Stream) { no_gpu(function); }
void free(void*) noexcept {}
void free_pooled(void*, Stream) noexcept {}
void copy(const char* function, ConstView, View, Stream) { no_gpu(function); }

}  // namespace detail::gpu
}  // namespace tamis

#endif
