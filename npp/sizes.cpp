// The buffer-size queries. A function that has no use for a buffer asks for `least_buffer`.
#include <climits>
#include <tuple>

#include "adapters.hpp"
#include "nvidia.hpp"
#include "tamis/distance.hpp"

namespace tamis::npp {
namespace {

void check_query(NppiSize roi, const void* size) {
  check_on_host("the pointer for the size", size);
  check_roi(roi);
}

/// If no int can say that much, the pool serves.
int as_an_answer(double bytes) { return static_cast<int>(bytes <= INT_MAX ? bytes : least_buffer); }

/// For the functions on areas, with the figures of docs/regions.md. They pad rows to whole words, and have a few small
/// tables.
int for_each_pixel(NppiSize roi, double bytes) {
  return as_an_answer((roi.width + 64.0) * roi.height * bytes + 32'768);
}

}  // namespace

int canny_buffer(NppiSize roi) { return for_each_pixel(roi, 1 + (size_from(roi).area() <= 1 << 21 ? 4 : 2.6)); }
int flood_buffer(NppiSize roi) { return for_each_pixel(roi, 1 + 2.4); }
int label_buffer(NppiSize roi) { return for_each_pixel(roi, 8.5); }

/// Both derivatives, for the ROI and the largest window's margin.
int harris_buffer(NppiSize roi) { return as_an_answer((roi.width + 4.0) * (roi.height + 4.0) * 4 + 1024); }

/// For each 32 labels, their bits and a count; and a little for summing the counts.
int compress_buffer(int starting_number) {
  if (starting_number < 0)
    refuse(NPP_SIZE_ERROR, "nStartingNumber is ", starting_number, "; it must be the ROI's area");
  return as_an_answer(0.26 * starting_number + 8192);
}

/// Room for the first pass's result, with a margin for a modest mask.
std::size_t morph_buffer(NppiSize roi, std::size_t pixel_bytes) {
  constexpr double margin = 64;
  return as_an_answer((roi.width + margin) * (roi.height + margin) * static_cast<double>(pixel_bytes));
}

std::size_t distance_buffer(NppiSize roi) {
  if (!gpu::exists()) return least_buffer;
  const Size size = size_from(roi);
  DistanceOutputs outputs{.distance = cuda_view<float>(nullptr, size)};
  if (std::max(roi.width, roi.height) <= NPP_MAX_16S) outputs.nearest = cuda_view<Npp16s>(nullptr, size, 0, 2);
  std::size_t bytes = 0;
  distance_transform(cuda_view<Npp8u>(nullptr, size), outputs, {}, {.scratch_query = &bytes});
  return std::max(bytes, least_buffer);
}

void median_size(Request& /*call*/, NppiSize roi, NppiSize mask, Npp32u* size, int /*border*/) {
  check_query(roi, size);
  check_mask_size(mask);
  *size = least_buffer;
}

void box_size(Request& /*call*/, NppiSize roi, int /*channels*/, int* size) {
  check_query(roi, size);
  *size = least_buffer;
}

void morph_size(Request& /*call*/, NppiSize roi, std::size_t pixel_bytes, int* size) {
  check_query(roi, size);
  *size = static_cast<int>(morph_buffer(roi, pixel_bytes));
}

void roi_size(Request& /*call*/, int (*bytes)(NppiSize), NppiSize roi, int* size) {
  check_query(roi, size);
  *size = bytes(roi);
}

void unsharp_size(Request& /*call*/, double /*radius*/, double /*sigma*/, int* size) {
  check_query({}, size);
  *size = least_buffer;
}

void compress_size(Request& /*call*/, int starting_number, int* size) {
  check_query({}, size);
  *size = compress_buffer(starting_number);
}

void distance_size(Request& /*call*/, NppiSize roi, std::size_t* size) {
  check_query(roi, size);
  *size = distance_buffer(roi);
}

/// Only NVIDIA's functions use this buffer, so the answer is NVIDIA's if there is one.
void antialiasing_size(Request& request, NppiSize roi, std::size_t* size) {
  check_query(roi, size);
  const auto theirs = nvidia_function<NppStatus(NppiSize, std::size_t*)>("libnppif", request.function());
  if (theirs != nullptr) return pass_on(theirs(roi, size));
  *size = least_buffer;
}

void count_size(Request& /*call*/, NppiSize roi, std::size_t* size) {
  check_query(roi, size);
  // Before 12.2.5 this parameter was an int*.
  if (callers_release() < std::tuple(12, 2, 5)) {
    *reinterpret_cast<int*>(size) = least_buffer;
  } else {
    *size = least_buffer;
  }
}

}  // namespace tamis::npp
