// The CPU's methods for thresholds: the shared steps, and a comparison of the samples themselves, which spares
// the work of making their ordinals.
#include "cpu/processor.hpp"
#include "cpu/range.hpp"
#include "ops/threshold/steps.hpp"

namespace tamis::detail {
namespace cpu {
namespace {

Fit fit_samples(const Thresholding& job, const Call& /*call*/) {
  return fit_if(job.writes_bytes_by_one_level() && !job.is_missing && !is_wide_integer(job.src.view.front.type));
}

bool compare_samples(const Thresholding& job, Call& call) {
  const Type type = job.src.view.front.type;
  Lattice samples = job.pixels;
  samples.width *= job.dst.front.channels;
  std::vector<Marker> markers;
  for (std::int64_t item = 0; item < samples.items; ++item) {
    const auto [low, high] = chosen_by(job, item, 0);
    markers.push_back(marker_for(type, low > high ? Range{1, 0} : Range{job.src.number(low), job.src.number(high)}));
  }
  Processor(call).each_stretch(samples, [&](Processor::Stretch stretch) {
    const Voxel row = stretch.first.moved(-stretch.first.x);
    markers[row.item](pixel_at<std::byte>(job.src.view, row) + stretch.first.x * size_of(type),
                      pixel_at<std::uint8_t>(job.dst, row) + stretch.first.x, stretch.count);
  });
  return true;
}

}  // namespace
}  // namespace cpu

template <>
Methods<Thresholding> cpu_methods() {
  static constexpr Method<Thresholding> methods[] = {{"samples", cpu::fit_samples, cpu::compare_samples},
                                                     in_steps<Thresholding, cpu::Processor, apply_threshold>};
  return methods;
}

}  // namespace tamis::detail
