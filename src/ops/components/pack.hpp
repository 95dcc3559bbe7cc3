// From samples to bits.
#pragma once

#include "ops/components/runs.hpp"

namespace tamis::detail {

/// A bit for each k below `count` that passes, which is at most `Grain`. A CPU goes by way of bytes, which vectorise.
template <int Grain, class Test>
TAMIS_HD Unsigned<Grain / 8> bits_where(int count, Test test) {
  std::uint64_t bits = 0;
#ifdef __CUDA_ARCH__
#pragma unroll
  for (int k = 0; k < Grain; ++k) bits |= k < count && test(k) ? 1U << k : 0;
#else
  std::uint8_t passed[Grain];
  if (count == Grain) {
    for (int k = 0; k < Grain; ++k) passed[k] = test(k);
  } else {
    memset(passed, 0, sizeof passed);
    for (int k = 0; k < count; ++k) passed[k] = test(k);
  }
  for (int k = 0; k < Grain; k += 8) {
    std::uint64_t eight = 0;
    memcpy(&eight, passed + k, 8);
    bits |= eight * 0x0102'0408'1020'4080 >> 56 << k;
  }
#endif
  return bits;
}

/// The same for the samples that lie in an interval. A GPU fetches them as vectors if it can.
template <int Grain, class Word>
TAMIS_HD std::uint64_t bits_within(const Word* samples, int count, const Ordinals<Word>& ordinals, Interval wanted) {
#ifdef __CUDA_ARCH__
  if (count == Grain && reinterpret_cast<std::uintptr_t>(samples) % 16 == 0) {
    uint4 vectors[Grain * sizeof(Word) / 16];
#pragma unroll
    for (int i = 0; i < std::ssize(vectors); ++i) vectors[i] = reinterpret_cast<const uint4*>(samples)[i];
    Word words[Grain];
    memcpy(words, vectors, sizeof words);
    if (ordinals.sign == 0)
      return bits_where<Grain>(Grain, [&](int k) { return wanted.contains(Word(words[k] ^ ordinals.zero)); });
    return bits_where<Grain>(Grain, [&](int k) { return wanted.contains(ordinals(words[k])); });
  }
#endif
  return bits_where<Grain>(count, [&](int k) { return wanted.contains(ordinals(samples[k])); });
}

/// The pixels that one thread packs: a word, or on a GPU a vector of bytes.
template <class Processor>
inline constexpr int grain = Processor::on_gpu ? 16 : 64;

/// Fills `plane` with `pack(first voxel, count)`.
template <class Processor, class Pack>
void pack_into(Processor& processor, const Runs& runs, std::uint64_t* plane, const Pack& pack, double cycles = 60) {
  constexpr int length = grain<Processor>;
  Lattice pieces = runs.words;
  pieces.width *= 64 / length;
  const std::int64_t width = runs.pixels.width;
  const auto step = [=] TAMIS_HD(Voxel p, std::int64_t piece) {
    p.x *= length;
    const auto count = static_cast<int>(std::min<std::int64_t>(width - p.x, +length));
    reinterpret_cast<Unsigned<length / 8>*>(plane)[piece] = count > 0 ? pack(p, count) : 0;
  };
  processor.each(pieces, step, cycles);
}

template <class Word, int Grain>
struct PackMembers {
  TAMIS_HD std::uint64_t operator()(Voxel p, int count) const {
    const Word* samples = pixel_at<Word>(src, p);
    const int channels = src.front.channels;
    std::uint64_t inside = ~std::uint64_t{0};
    for (int channel = 0; channel < channels; ++channel) {
      const Interval wanted = by_channel != nullptr ? by_channel[p.item * channels + channel] : interval;
      if (channels == 1) inside = bits_within<Grain>(samples, count, ordinals, wanted);
      for (std::int64_t k = 0; channels > 1 && k < count; ++k)
        inside &= ~(std::uint64_t{!wanted.contains(ordinals(samples[k * channels + channel]))} << k);
    }
    return (outside ? ~inside : inside) << (64 - count) >> (64 - count);
  }

  volume::ConstView src;
  Ordinals<Word> ordinals;
  Interval interval;
  const Interval* by_channel;  ///< For each channel of each image, if they differ.
  bool outside;
};

/// The pixels that differ from their left neighbour.
template <class Word, int Grain>
struct PackChanges {
  TAMIS_HD std::uint64_t operator()(Voxel p, int count) const {
    const int skipped = p.x == 0 ? 1 : 0;
    const Word* left = pixel_at<Word>(src, p) + skipped - 1;
    const auto changes = [&](int k) { return ordinals(left[k]) != ordinals(left[k + 1]); };
    return std::uint64_t{bits_where<Grain>(count - skipped, changes)} << skipped;
  }

  volume::ConstView src;
  Ordinals<Word> ordinals;
};

/// The samples whose difference from one is in `range`, which holds 0.
TAMIS_HD inline Interval interval_around(Type type, std::uint64_t bits, Range range) {
  const Ordinals ordinals(type);
  const std::uint64_t middle = ordinals(bits);
  if (!is_float(type)) {
    const auto below = to_sample<std::uint64_t>(-range.low, Rounding::toward_zero);
    const auto above = to_sample<std::uint64_t>(range.high, Rounding::toward_zero);
    return {middle - std::min(below, middle), middle + std::min(above, ordinals.last - middle)};
  }
  if (ordinals.is_nan(bits)) return {middle, middle};
  const double value = number_of(type, bits);
  const auto moved = [&](double difference) {
    return std::abs(difference) == HUGE_VAL ? difference : value + difference;
  };
  return interval_of(type, {moved(range.low), moved(range.high)});
}

/// One for each channel of each image.
template <class Processor>
const Interval* channel_intervals(Processor& processor, const Members& members, volume::Point seed) {
  const volume::ConstView src = members.src;
  const std::array<Range, 4> ranges = *members.channel_ranges;
  const bool relative = members.relative;
  const std::int64_t count = src.front.batch * src.front.channels;
  auto* intervals = processor.call.template scratch<Interval>(count);
  processor.each(count, [=] TAMIS_HD(std::int64_t i) {
    const Voxel p{seed.x, seed.y, seed.z, i / src.front.channels};
    const auto channel = static_cast<int>(i % src.front.channels);
    const Range range = ranges[std::min(channel, 3)];
    intervals[i] = relative ? interval_around(src.front.type, bits_at(src, p, channel), range)
                            : interval_of(src.front.type, range);
  });
  return intervals;
}

template <class Processor>
void pack_members(Processor& processor, const Runs& runs, const Members& members, std::uint64_t* plane,
                  volume::Point seed = {}) {
  const Type type = members.src.front.type;
  const Interval* by_channel = members.channel_ranges ? channel_intervals(processor, members, seed) : nullptr;
  dispatch_size(type, [&]<class Word>() {
    pack_into(processor, runs, plane,
              PackMembers<Word, grain<Processor>>{members.src, Ordinals<Word>(type), interval_of(type, members.range),
                                                  by_channel, members.outside});
  });
}

template <class Processor>
void pack_changes(Processor& processor, const Runs& runs, const volume::ConstView& src) {
  dispatch_size(src.front.type, [&]<class Word>() {
    pack_into(processor, runs, runs.starts, PackChanges<Word, grain<Processor>>{src, Ordinals<Word>(src.front.type)});
  });
}

}  // namespace tamis::detail
