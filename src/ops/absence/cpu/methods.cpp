// The CPU's one method for each job, a stretch of a row at a time. Limited by memory.
#include "cpu/epilogue.hpp"
#include "cpu/processor.hpp"
#include "ops/absence/op.hpp"

namespace tamis::detail {
namespace cpu {
namespace {

/// Some neighbouring pixels of one row, in each of several views of one size.
struct Pixels {
  Voxel first;
  std::int64_t count;

  template <class Word, class Void>
  [[nodiscard]] auto* in(const BasicView<Void>& view) const {
    return pixel_at<Word>(volume::BasicView<Void>{view, 1}, first);
  }
};

template <class Work>
void for_each_stretch(Call& call, const ConstView& shape, const Work& work) {
  const std::int64_t length = ceil_div(16 * stretch, shape.channels);
  const std::int64_t width = shape.size.width;
  Processor(call).each(
      lattice_of({shape, 1}).blocks(length),
      [&](Voxel p, std::int64_t) {
        p.x *= length;
        work(Pixels{p, std::min(length, width - p.x)});
      },
      20 + std::min(length, width) * shape.channels / 2.0);
}

bool fill(const Filling& job, Call& call) {
  dispatch_size(job.src.type, [&]<class Word>() {
    for_each_stretch(call, job.src, [&](Pixels pixels) {
      const Word* first = pixels.in<Word>(job.src);
      const Word* last = first + pixels.count * job.src.channels;
      const auto split = [&, test = job.is_missing, fill = static_cast<Word>(job.fill)](auto* to, auto choose) {
        std::transform(first, last, to, [=](Word bits) { return choose(test.of_bits(bits), fill, bits); });
      };
      if (!job.values.empty())
        split(pixels.in<Word>(job.values), [](bool missing, Word fill, Word bits) { return missing ? fill : bits; });
      if (!job.presence.empty())
        split(pixels.in<std::uint8_t>(job.presence), [](bool missing, Word, Word) { return missing ? 0 : 1; });
    });
  });
  return true;
}

/// `to[i]` gets `bits` where `is_missing(i)`, for the leading `channels` of `count` pixels.
template <class Word, class IsMissing>
void mark_row(Word* to, std::int64_t count, int all_channels, int channels, Word bits, IsMissing is_missing) {
  if (channels == all_channels) {
    for (std::int64_t i = 0; i < count * channels; ++i) to[i] = is_missing(i) ? bits : to[i];
    return;
  }
  for (std::int64_t i = 0; i < count * all_channels; i += all_channels) {
    for (int c = 0; c < channels; ++c) to[i + c] = is_missing(i + c) ? bits : to[i + c];
  }
}

bool mark(const Marking& job, Call& call) {
  dispatch_size(job.flags.type, [&]<class Flag>() {
    dispatch_size(job.dst.type, [&]<class Word>() {
      for_each_stretch(call, job.dst, [&](Pixels pixels) {
        const auto with = [&, test = job.is_missing](const Flag* flags, auto gap) {
          mark_row<Word>(pixels.in<Word>(job.dst), pixels.count, job.dst.channels, job.channels, job.bits,
                         [=](std::int64_t i) { return test.of_bits(flags[i * gap]); });
        };
        if (job.flags.channels != job.dst.channels) return with(pixels.in<Flag>(job.flags), job.flags.channels);
        with(pixels.in<Flag>(job.flags), std::integral_constant<int, 1>{});
      });
    });
  });
  return true;
}

template <class Number, class Sum>
void rescale_pixels(const Rescaling& job, Pixels pixels) {
  const View& dst = job.dst;
  const std::int64_t total = pixels.count * dst.channels;
  const std::int64_t bytes = size_of(dst.type);
  std::byte* row = dst.row(pixels.first.y, pixels.first.item) + pixels.first.x * dst.pixel_bytes();
  for (std::int64_t first = 0; first < total; first += stretch) {
    const std::int64_t count = std::min(stretch, total - first);
    const Sum* sums = pixels.in<Sum>(job.sums) + first;
    const Sum* weights = pixels.in<Sum>(job.weights) + first;
    Number results[stretch];
    std::transform(sums, sums + count, weights, results,
                   [gain = job.gain](Sum sum, Sum weight) { return gain.result<Number>(sum, weight); });
    dispatch_size(dst.type, [&]<class Word>() {
      Word samples[stretch];
      convert_row(type_of<Number>, results, dst.type, samples, count, job.rounding);
      auto* to = reinterpret_cast<Word*>(row + first * bytes);
      const auto sample = [&, out = static_cast<Word>(job.out_bits)](std::int64_t i) {
        const Word result = samples[i];
        return weights[i] == 0 ? out : result;
      };
      if (job.channels == dst.channels) {
        for (std::int64_t i = 0; i < count; ++i) to[i] = sample(i);
        return;
      }
      for (std::int64_t i = 0; i < count; ++i) {
        if ((first + i) % dst.channels < job.channels) to[i] = sample(i);
      }
    });
  }
}

bool rescale(const Rescaling& job, Call& call) {
  const auto each = [&]<class Number, class Sum>() {
    for_each_stretch(call, job.dst, [&](Pixels pixels) { rescale_pixels<Number, Sum>(job, pixels); });
  };
  if (job.floats_will_do())
    each.template operator()<float, float>();
  else
    dispatch_among<std::int32_t, float, double>(job.sums.type,
                                                [&]<class Sum>() { each.template operator()<double, Sum>(); });
  return true;
}

bool count_ranks(const RankCounting& job, Call& call) {
  auto* counts = static_cast<std::int32_t*>(job.counts.data);
  Processor(call).each(sample_bytes(job.counts) / 4, [=](std::int64_t i) { counts[i] = job.count_for(counts[i]); }, 2);
  return true;
}

}  // namespace
}  // namespace cpu

template <>
Methods<Filling> cpu_methods() {
  return only_method<Filling, cpu::fill>();
}

template <>
Methods<Marking> cpu_methods() {
  return only_method<Marking, cpu::mark>();
}

template <>
Methods<Rescaling> cpu_methods() {
  return only_method<Rescaling, cpu::rescale>();
}

template <>
Methods<RankCounting> cpu_methods() {
  return only_method<RankCounting, cpu::count_ranks>();
}

}  // namespace tamis::detail
