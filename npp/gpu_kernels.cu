// The drop-in's own kernels. They are limited by memory, and what they compute is in the headers of pixels.
#include <thrust/iterator/transform_iterator.h>

#include <algorithm>
#include <cub/block/block_reduce.cuh>
#include <cub/device/device_scan.cuh>

#include "flood_pixels.hpp"
#include "gpu_runtime.hpp"
#include "label_pixels.hpp"

namespace tamis::npp::gpu {
namespace {

constexpr unsigned threads = 256;

/// Calls `visit(x, y)` for some rows of one column.
template <class Visit>
__device__ void for_my_pixels(Size size, Visit visit) {
  const std::int64_t x = std::int64_t{blockIdx.x} * threads + threadIdx.x;
  for (std::int64_t y = blockIdx.y; x < size.width && y < size.height; y += gridDim.y) visit(x, y);
}

template <class Pixel>
__global__ void for_each_kernel(Size size, Pixel pixel) {
  for_my_pixels(size, [&](std::int64_t x, std::int64_t y) { pixel(x, y, blockIdx.z); });
}

__global__ void add_up_kernel(Size size, PaintArea pixel, Tally* total) {
  using Reduce = cub::BlockReduce<Tally, threads>;
  __shared__ Reduce::TempStorage storage;
  Tally tally{};
  for_my_pixels(size, [&](std::int64_t x, std::int64_t y) { tally = tally + pixel(x, y, 0); });
  tally = Reduce(storage).Reduce(tally, [](const Tally& a, const Tally& b) { return a + b; });
  if (threadIdx.x > 0 || tally.count == 0) return;
  atomicAdd(&total->count, tally.count);
  for (int i = 0; i < Tally::fields; ++i) {
    if (tally.greatest[i] > total->greatest[i]) atomicMax(&total->greatest[i], tally.greatest[i]);
  }
}

template <class Kernel, class... Arguments>
void launch(Kernel kernel, Size size, int items, Device device, Stream stream, const Arguments&... arguments) {
  constexpr std::int64_t enough_blocks = 8192;
  const DeviceScope scope(device);
  const std::int64_t across = (size.width + threads - 1) / threads;
  cudaLaunchConfig_t config{};
  config.gridDim = dim3(across, std::clamp<std::int64_t>(enough_blocks / (across * items), 1, size.height), items);
  config.blockDim = dim3(threads);
  config.stream = stream;
  check(cudaLaunchKernelEx(&config, kernel, size, arguments...));
}

/// With no room, it only says how many bytes it needs.
std::size_t scan(const Npp32u* words, Npp32u* counts, std::int64_t length, View room, Stream stream) {
  const DeviceScope scope(room.device);
  std::size_t bytes = room.size.width;
  check(cub::DeviceScan::ExclusiveSum(room.data, bytes, thrust::make_transform_iterator(words, CountBits{}), counts,
                                      static_cast<int>(length), stream));
  return bytes;
}

}  // namespace

template <class Pixel>
void for_each(Size size, int items, const Pixel& pixel, Device device, Stream stream) {
  launch(for_each_kernel<Pixel>, size, items, device, stream, pixel);
}

#define INSTANTIATE(Pixel) template void for_each(Size, int, const Pixel&, Device, Stream);
TAMIS_NPP_PIXELS(INSTANTIATE)

void add_up(Size size, const PaintArea& pixel, Tally* total, Device device, Stream stream) {
  launch(add_up_kernel, size, 1, device, stream, pixel, total);
}

void count_bits_before(const Npp32u* words, Npp32u* counts, std::int64_t length, View room, Stream stream) {
  scan(words, counts, length, room, stream);
}

std::int64_t room_to_count_bits(std::int64_t length, Device device) {
  return static_cast<std::int64_t>(scan(nullptr, nullptr, length, {.device = device}, nullptr));
}

}  // namespace tamis::npp::gpu
