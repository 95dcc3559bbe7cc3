// The CPU's methods for thresholds: the shared steps, and a comparison of the samples themselves, which spares
// the work of making their ordinals.
#include "cpu/processor.hpp"
#include "cpu/range.hpp"
#include "ops/threshold/steps.hpp"

namespace tamis::detail {
namespace cpu {
namespace {

Fit fit_samples(const Thresholding& job, const Call& /*call*/) {
  const View& dst = job.dst.front;
  const bool has_one_level = dst.channels == 1 || job.levels.view.depth == 0;
  return fit_if(has_one_level && size_of(dst.type) == 1 && !job.is_missing &&
                !is_wide_integer(job.src.view.front.type));
}

template <class T>
void compare(RangeTest<T> is_chosen, const T* samples, std::uint8_t* out, int count) {
  for (int i = 0; i < count; ++i) out[i] = is_chosen(samples[i]) ? 1 : 0;
}

bool compare_samples(const Thresholding& job, Call& call) {
  Lattice samples = job.pixels;
  samples.width *= job.dst.front.channels;
  dispatch(job.src.view.front.type, [&]<class T>() {
    if constexpr (!is_wide_integer(type_of<T>)) {
      std::vector<RangeTest<T>> tests;
      for (std::int64_t item = 0; item < samples.items; ++item) {
        const auto [low, high] = chosen_by(job, item, 0);
        tests.emplace_back(low > high ? Range{1, 0} : Range{job.src.number(low), job.src.number(high)});
      }
      Processor(call).each_stretch(samples, [&](Processor::Stretch stretch) {
        const Voxel row = stretch.first.moved(-stretch.first.x);
        compare(tests[row.item], pixel_at<T>(job.src.view, row) + stretch.first.x,
                pixel_at<std::uint8_t>(job.dst, row) + stretch.first.x, stretch.count);
      });
    }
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
