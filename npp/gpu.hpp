// All that the drop-in asks of CUDA itself: the .cu files, or no_gpu.cpp in a build without it.
#pragma once

#include <npp.h>

#include "tamis/execution.hpp"
#include "tamis/view.hpp"

namespace tamis::npp {
struct PaintArea;
struct Tally;
}  // namespace tamis::npp

namespace tamis::npp::gpu {

// gpu.cu

/// Whether there is a GPU. Starts CUDA.
bool exists();

/// Whether work could be queued on `stream`. Never starts CUDA.
bool is_live(Stream stream);

bool is_capturing(Stream stream);

/// Whether all that was queued on `stream` has finished.
bool is_idle(Device device, Stream stream);

/// Copies to the host after the work on `stream`, and waits for that.
void fetch(void* to, const void* from, std::size_t bytes, Device device, Stream stream);

/// Queues the zeroing of an image of one row.
void clear(View row, Stream stream);

/// The current GPU's properties, or zeros if there is none.
NppStreamContext describe(Stream stream);

/// Null if there is no room.
void* allocate(std::size_t bytes);

/// False if `data` is not an allocation.
bool free(void* data);

/// Sets every byte, without waiting for any of the program's streams.
void fill_now(View view, unsigned char value);

// gpu_scratch.cu

/// From a pool. While `stream` is captured, the memory is the graph's own, so that it needs no allocation node.
void* allocate_on_stream(std::size_t bytes, Device device, Stream stream);
void free_on_stream(void* data, Stream stream) noexcept;

// gpu_kernels.cu

inline constexpr int most_items = 65'535;

/// X(Pixel) for each type that `for_each` is compiled for.
#define TAMIS_NPP_PIXELS(X) \
  X(GatherCells) X(ManhattanPair) X(PaintArea) X(GatherImages) X(ScatterLabels) X(CollectLabels) X(RankLabels)

/// Queues `pixel(x, y, item)` for all of `size`, in each of up to `most_items` items.
template <class Pixel>
void for_each(Size size, int items, const Pixel& pixel, Device device, Stream stream);

/// The same for one item, adding the results to `total`.
void add_up(Size size, const PaintArea& pixel, Tally* total, Device device, Stream stream);

/// For each word, how many bits are set in those before it. `room` is a row of `room_to_count_bits` bytes.
void count_bits_before(const Npp32u* words, Npp32u* counts, std::int64_t length, View room, Stream stream);
std::int64_t room_to_count_bits(std::int64_t length, Device device);

}  // namespace tamis::npp::gpu
