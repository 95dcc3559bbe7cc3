// Each level becomes an interval of ordinals, so the pass over the image only compares integers.
#pragma once

#include "ops/threshold/op.hpp"

namespace tamis::detail {

/// The ordinals of the samples that are no more than `level`.
TAMIS_HD inline Interval at_most(const OrdinalView& src, Int128 level) {
  const Type type = src.view.front.type;
  if (is_float(type)) {
    const auto nearest = static_cast<double>(level);
    return interval_of(type,
                       {-HUGE_VAL, static_cast<Int128>(nearest) > level ? nextafter(nearest, -HUGE_VAL) : nearest});
  }
  const Int128 ordinal = level + src.ordinals.zero;
  return ordinal < 0 ? Interval{}
                     : Interval{0, static_cast<std::uint64_t>(std::min<Int128>(ordinal, src.ordinals.last))};
}

TAMIS_HD inline Interval chosen_by(const Thresholding& job, std::int64_t item, int channel) {
  const Type type = job.src.view.front.type;
  const OrdinalView& levels = job.levels;
  const bool given = levels.view.depth > 0;
  const std::uint64_t ordinal = given ? levels.ordinals(bits_at(levels.view, {.item = item}, channel)) : 0;
  const double level = given ? levels.number(ordinal) : job.level;
  if (is_nan(level)) return {};
  const Interval lower = given && is_wide_integer(levels.view.front.type)
                             ? at_most(job.src, Int128{ordinal} - levels.ordinals.zero)
                             : interval_of(type, {-HUGE_VAL, level});
  return job.below ? lower : numbers_above(type, lower);
}

template <class Word, class Processor>
void write_chosen(Processor& processor, const Thresholding& job, const Interval* chosen) {
  const Ordinals<Word> ordinals(job.src.view.front.type);
  const std::uint64_t one = bits_of(job.dst.front.type, 1);
  Lattice samples = job.pixels;
  samples.width *= job.dst.front.channels;
  processor.each_stretch(samples, [=] TAMIS_HD(typename Processor::Stretch stretch) {
    const int channels = job.dst.front.channels;
    const Voxel row = stretch.first.moved(-stretch.first.x);
    const Word* in = pixel_at<Word>(job.src.view, row) + stretch.first.x;
    const Interval* of_image = chosen + row.item * channels;
    const Ordinals<Word> ordinal = ordinals;
    const MissingTest is_missing = job.is_missing;
    const int end = stretch.count * stretch.lanes;
    if (job.writes_bytes_by_one_level()) {
      const Interval wanted = *of_image;
      std::uint8_t* out = pixel_at<std::uint8_t>(job.dst, row) + stretch.first.x;
      for (int i = 0; i < end; i += stretch.lanes) out[i] = wanted.contains(ordinal(in[i]));
      if (!is_missing) return;
      for (int i = 0; i < end; i += stretch.lanes) out[i] &= int{!is_missing.of_bits(in[i])};
      return;
    }
    with_words_at(job.dst, row, [&]<class Out>(Out* out) {
      out += stretch.first.x;
      const auto if_chosen = static_cast<Out>(one);
      const int step = stretch.lanes % channels;
      for (int i = 0, channel = static_cast<int>(stretch.first.x % channels); i < end; i += stretch.lanes) {
        out[i] = if_chosen * (int{of_image[channel].contains(ordinal(in[i]))} & int{!is_missing.of_bits(in[i])});
        channel += step - (channel + step >= channels ? channels : 0);
      }
    });
  });
}

template <class Processor>
void apply_threshold(const Thresholding& job, Processor& processor) {
  const int channels = job.dst.front.channels;
  auto* chosen = processor.call.template scratch<Interval>(job.pixels.items * channels);
  processor.each(job.pixels.items * channels, [=] TAMIS_HD(std::int64_t i) {
    chosen[i] = chosen_by(job, i / channels, static_cast<int>(i % channels));
  });
  dispatch_size(job.src.view.front.type, [&]<class Word>() { write_chosen<Word>(processor, job, chosen); });
}

}  // namespace tamis::detail
