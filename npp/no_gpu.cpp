// gpu.hpp for a build without CUDA, where no memory is ever found to be a GPU's.
#include "gpu.hpp"
#include "pixels.hpp"
#include "status.hpp"

namespace tamis::npp::gpu {
namespace {

[[noreturn]] void no_gpu() { refuse(NPP_CUDA_KERNEL_EXECUTION_ERROR, "this build of Tamis has no CUDA back end"); }

}  // namespace

bool exists() { return false; }
bool is_live(Stream) { return false; }
bool is_capturing(Stream) { return false; }
NppStreamContext describe(Stream stream) { return {stream}; }
void* allocate(std::size_t) { return nullptr; }
bool free(void*) { return false; }
void fill_now(View, unsigned char) { no_gpu(); }
void* allocate_on_stream(std::size_t, Device, Stream) { no_gpu(); }
void free_on_stream(void*, Stream) noexcept {}

template <class Pixel>
void for_each(Size, const Pixel&, Device, Stream) {
  no_gpu();
}

template void for_each(Size, const GatherCells&, Device, Stream);
template void for_each(Size, const ManhattanPair&, Device, Stream);

}  // namespace tamis::npp::gpu
