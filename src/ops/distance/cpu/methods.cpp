// Which of the CPU's methods measures distances.
#include "ops/distance/cpu/methods.hpp"

#include "cpu/simd.hpp"
#include "ops/distance/cpu/kernels.hpp"

namespace tamis::detail {
namespace cpu {
namespace {

/// A double holds the square of a side up to this long exactly, and the sum of two.
constexpr std::int64_t longest_exact_side = 1 << 26;

/// Whether the pixels of each image, and of its region, lie end to end.
bool is_one_stretch(const DistanceMap& job) {
  return job.src.size.height == 1 ||
         (job.region.width == job.src.size.width &&
          all_images(job, [](const ConstView& view) { return view.row_stride == view.row_bytes(); }));
}

Fit fit_line(const DistanceMap& job, const Call& /*call*/) {
  const auto [width, height] = job.src.size;
  return fit_if(has_simd() && (height == 1 || width == 1) && is_one_stretch(job) &&
                (width * height <= longest_exact_side || !is_wide_integer(job.squared.type)));
}

Fit fit_narrow(const DistanceMap& job, const Call& /*call*/) {
  const auto [width, height] = job.src.size;
  return fit_if(has_simd() && width <= widest_narrow && height <= longest_exact_side && is_one_stretch(job) &&
                (job.isotropic() || hides_near_ties(job)));
}

Fit fit_search(const DistanceMap& job, const Call& /*call*/) {
  const auto [width, height] = job.src.size;
  return fit_if(has_simd() && std::max(width, height) <= longest_exact_side);
}

}  // namespace
}  // namespace cpu

template <>
Methods<DistanceMap> cpu_methods() {
  using namespace cpu;
  static constexpr Method<DistanceMap> methods[] = {
      {"line", fit_line, distance_in_pieces},
      {"narrow", fit_narrow, distance_in_pieces},
      {"search", fit_search, distance_by_search},
      {"general", nullptr, distance_general},
  };
  return methods;
}

}  // namespace tamis::detail
