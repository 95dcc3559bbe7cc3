// The CPU's methods for thresholds. Beside the shared steps, `samples` spares the work of making ordinals, and
// `channels` repeats a pixel's levels along a row, so that they fill vectors.
#include "cpu/processor.hpp"
#include "cpu/range.hpp"
#include "ops/threshold/steps.hpp"

namespace tamis::detail {
namespace cpu {
namespace {

Fit fit_samples(const Thresholding& job, const Call& /*call*/) {
  const bool doubles_hold_the_ends =
      !is_wide_integer(job.src.view.front.type) || (job.levels.view.depth == 0 && std::abs(job.level) < 0x1p53);
  return fit_if(job.writes_bytes_by_one_level() && !job.is_missing && doubles_hold_the_ends);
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

Fit fit_channels(const Thresholding& job, const Call& /*call*/) {
  return fit_if(size_of(job.dst.front.type) == 1 && !job.writes_bytes_by_one_level());
}

template <class Word>
void compare_turn(Ordinals<Word> ordinals, MissingTest is_missing, const Word* samples, const Word* lows,
                  const Word* highs, std::uint8_t* out, std::int64_t count) {
#pragma GCC ivdep
  for (std::int64_t i = 0; i < count; ++i) {
    const Word bits = samples[i];
    const Word ordinal = ordinals(bits);
    out[i] = int{ordinal >= lows[i]} & int{ordinal <= highs[i]} & int{!is_missing.of_bits(bits)};
  }
}

template <class Word>
void compare_stretch(const Thresholding& job, Processor::Stretch stretch) {
  const int channels = job.dst.front.channels;
  const std::int64_t count = std::int64_t{stretch.count} * channels;
  const std::int64_t turn = std::min<std::int64_t>(stretch.count, channels < 64 ? 64 : 1) * channels;
  std::vector<Word> ends(2 * turn);
  Word* lows = ends.data();
  Word* highs = lows + turn;
  for (int channel = 0; channel < channels; ++channel) {
    const Interval chosen = chosen_by(job, stretch.first.item, channel);
    for (std::int64_t i = channel; i < turn; i += channels)
      lows[i] = static_cast<Word>(chosen.low), highs[i] = static_cast<Word>(chosen.high);
  }
  const Ordinals<Word> ordinals(job.src.ordinals);
  const Word* in = pixel_at<Word>(job.src.view, stretch.first);
  auto* out = pixel_at<std::uint8_t>(job.dst, stretch.first);
  for (std::int64_t i = 0; i < count; i += turn)
    compare_turn(ordinals, job.is_missing, in + i, lows, highs, out + i, std::min(turn, count - i));
}

bool compare_channels(const Thresholding& job, Call& call) {
  dispatch_size(job.src.view.front.type, [&]<class Word>() {
    Processor(call).each_stretch(job.pixels, [&](Processor::Stretch stretch) { compare_stretch<Word>(job, stretch); });
  });
  return true;
}

}  // namespace
}  // namespace cpu

template <>
Methods<Thresholding> cpu_methods() {
  static constexpr Method<Thresholding> methods[] = {{"samples", cpu::fit_samples, cpu::compare_samples},
                                                     {"channels", cpu::fit_channels, cpu::compare_channels},
                                                     in_steps<Thresholding, cpu::Processor, apply_threshold>};
  return methods;
}

}  // namespace tamis::detail
