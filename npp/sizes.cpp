// The buffer-size queries. Only morphology and the distance transform put the caller's buffer to use.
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

}  // namespace

/// Room for the first pass's result, with a margin for a modest mask. If no int can say that much, the pool serves.
std::size_t morph_buffer(NppiSize roi, std::size_t pixel_bytes) {
  constexpr double margin = 64;
  const double bytes = (roi.width + margin) * (roi.height + margin) * static_cast<double>(pixel_bytes);
  return bytes <= INT_MAX ? static_cast<std::size_t>(bytes) : least_buffer;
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

void distance_size(Request& /*call*/, NppiSize roi, std::size_t* size) {
  check_query(roi, size);
  *size = distance_buffer(roi);
}

void antialiasing_size(Request& /*call*/, NppiSize roi, std::size_t* size) {
  check_query(roi, size);
  *size = least_buffer;
}

void count_size(Request& /*call*/, NppiSize roi, std::size_t* size) {
  check_query(roi, size);
  // Before 12.2.5 this parameter was an int*.
  const auto [major, minor, build] = version_in_use();
  if (std::tuple(major, minor, build) < std::tuple(12, 2, 5)) {
    *reinterpret_cast<int*>(size) = least_buffer;
  } else {
    *size = least_buffer;
  }
}

}  // namespace tamis::npp
