// All that the drop-in asks of CUDA itself: gpu.cu, or no_gpu.cpp in a build without it.
#pragma once

#include <npp.h>

#include "tamis/execution.hpp"
#include "tamis/view.hpp"

namespace tamis::npp::gpu {

/// Whether there is a GPU. Starts CUDA.
bool exists();

/// Whether work could be queued on `stream`. Never starts CUDA.
bool is_live(Stream stream);

bool is_capturing(Stream stream);

/// The current GPU's properties, or zeros if there is none.
NppStreamContext describe(Stream stream);

/// Null if there is no room.
void* allocate(std::size_t bytes);

/// False if `data` is not an allocation.
bool free(void* data);

/// Sets every byte, without waiting for any of the program's streams.
void fill_now(View view, unsigned char value);

void* allocate_on_stream(std::size_t bytes, Device device, Stream stream);
void free_on_stream(void* data, Stream stream) noexcept;

/// Queues `pixel(x, y)` for all of `size`. `Pixel` is one of pixels.hpp.
template <class Pixel>
void for_each(Size size, const Pixel& pixel, Device device, Stream stream);

}  // namespace tamis::npp::gpu
