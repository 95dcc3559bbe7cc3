// gpu.hpp for a build without CUDA, where no memory is ever found to be a GPU's.
#include "flood_pixels.hpp"
#include "gpu.hpp"
#include "label_pixels.hpp"
#include "status.hpp"

namespace tamis::npp::gpu {
namespace {

[[noreturn]] void no_gpu() { refuse(NPP_CUDA_KERNEL_EXECUTION_ERROR, "this build of Tamis has no CUDA back end"); }

}  // namespace

bool exists() { return false; }
bool is_live(Stream) { return false; }
bool is_capturing(Stream) { return false; }
bool is_idle(Device, Stream) { no_gpu(); }
void fetch(void*, const void*, std::size_t, Device, Stream) { no_gpu(); }
void clear(View, Stream) { no_gpu(); }
NppStreamContext describe(Stream stream) { return {stream}; }
void* allocate(std::size_t) { return nullptr; }
bool free(void*) { return false; }
void fill_now(View, unsigned char) { no_gpu(); }
void* allocate_on_stream(std::size_t, Device, Stream) { no_gpu(); }
void free_on_stream(void*, Stream) noexcept {}

template <class Pixel>
void for_each(Size, int, const Pixel&, Device, Stream) {
  no_gpu();
}

#define INSTANTIATE(Pixel) template void for_each(Size, int, const Pixel&, Device, Stream);
TAMIS_NPP_PIXELS(INSTANTIATE)

void add_up(Size, const PaintArea&, Tally*, Device, Stream) { no_gpu(); }
void count_bits_before(const Npp32u*, Npp32u*, std::int64_t, View, Stream) { no_gpu(); }
std::int64_t room_to_count_bits(std::int64_t, Device) { no_gpu(); }

}  // namespace tamis::npp::gpu
