// The steps that touch every pixel: from samples to bits, and from bits back to samples.
#pragma once

#include "ops/components/runs.hpp"

namespace tamis::detail {

/// A bit for each k below `count` that passes, which is at most `Grain`. It goes by way of bytes, which vectorise.
template <int Grain, class Test>
TAMIS_HD Unsigned<Grain / 8> bits_where(int count, Test test) {
  std::uint8_t passed[Grain];
  if (count == Grain) {
    for (int k = 0; k < Grain; ++k) passed[k] = test(k);
  } else {
    for (int k = 0; k < Grain; ++k) passed[k] = k < count && test(k);
  }
  std::uint64_t bits = 0;
  for (int k = 0; k < Grain; k += 8) {
    std::uint64_t eight = 0;
    memcpy(&eight, passed + k, 8);
    bits |= eight * 0x0102'0408'1020'4080 >> 56 << k;
  }
  return bits;
}

/// The pixels that one thread packs: a word, or on a GPU a byte.
template <class Processor>
inline constexpr int grain = Processor::on_gpu ? 8 : 64;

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
      if (channels == 1)
        inside = bits_where<Grain>(count, [&](int k) { return wanted.contains(ordinals(samples[k])); });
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

/// The samples within `tolerance` of one.
TAMIS_HD inline Interval interval_around(Type type, std::uint64_t bits, double tolerance) {
  const Ordinals ordinals(type);
  const std::uint64_t middle = ordinals(bits);
  if (!is_float(type)) {
    const auto reach = to_sample<std::uint64_t>(tolerance, Rounding::toward_zero);
    return {middle - std::min(reach, middle), middle + std::min(reach, ordinals.last - middle)};
  }
  if (ordinals.is_nan(bits)) return {middle, middle};
  const double value = number_of(type, bits);
  return tolerance == HUGE_VAL ? numbers_of(type) : interval_of(type, {value - tolerance, value + tolerance});
}

template <class Processor>
const Interval* intervals_at(Processor& processor, const Members& members, volume::Point seed) {
  const volume::ConstView src = members.src;
  const double tolerance = *members.tolerance;
  const std::int64_t count = src.front.batch * src.front.channels;
  auto* intervals = processor.call.template scratch<Interval>(count);
  processor.each(count, [=] TAMIS_HD(std::int64_t i) {
    const Voxel p{seed.x, seed.y, seed.z, i / src.front.channels};
    intervals[i] =
        interval_around(src.front.type, bits_at(src, p, static_cast<int>(i % src.front.channels)), tolerance);
  });
  return intervals;
}

template <class Processor>
void pack_members(Processor& processor, const Runs& runs, const Members& members, std::uint64_t* plane,
                  volume::Point seed = {}) {
  const Type type = members.src.front.type;
  const Interval* by_channel = members.tolerance ? intervals_at(processor, members, seed) : nullptr;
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

/// Calls `paint(word, first bit, bits, first sample)` for each word that a stretch touches. On a GPU that is one bit.
template <class Word, class AnyStretch, class Paint>
TAMIS_HD void for_each_word(const Runs& runs, const volume::View& dst, const AnyStretch& stretch, Paint paint) {
  constexpr int length = AnyStretch::lanes == 1 ? 64 : 1;
  const std::int64_t first_word = runs.word_of(Voxel{0, stretch.first.y, stretch.first.z, stretch.first.item});
  Word* row = pixel_at<Word>(dst, stretch.first);
  for (int i = 0; i < stretch.count; i += length) {
    const std::int64_t x = stretch.first.x + i * AnyStretch::lanes;
    Word* out = row + (x - stretch.first.x) * dst.front.channels;
    const auto paint_word = [&](int count) { paint(first_word + (x >> 6), static_cast<int>(x & 63), count, out); };
    length == 1 || stretch.count - i >= length ? paint_word(length) : paint_word(stretch.count - i);
  }
}

/// Writes `colour` where `bits` are set, and elsewhere `backdrop`, or 0 if that is null. It too goes by way of bytes.
template <class Word>
TAMIS_HD void blend(std::uint64_t bits, Word colour, const Word* backdrop, int count, Word* out) {
  std::uint8_t chosen[64];
  for (int k = 0; k < count; k += 8) {
    const std::uint64_t eight = (bits >> k & 255) * 0x0101'0101'0101'0101 & 0x8040'2010'0804'0201;
    memcpy(chosen + k, &eight, 8);
  }
  const auto mask = [&](int k) -> Word { return 0 - Word{chosen[k] != 0}; };
  if (backdrop == nullptr) {
    for (int k = 0; k < count; ++k) out[k] = colour & mask(k);
  } else {
    for (int k = 0; k < count; ++k) out[k] = backdrop[k] ^ ((backdrop[k] ^ colour) & mask(k));
  }
}

/// Writes each member's `tags[run]`, saturated.
template <class Word, class Processor>
void paint_labels(Processor& processor, const Runs& runs, const std::uint32_t* tags, const Labels& goal) {
  const volume::View dst = goal.labels;
  const std::uint32_t most = goal.most();
  processor.each_stretch(runs.pixels, [=] TAMIS_HD(typename Processor::Stretch stretch) {
    for_each_word<Word>(runs, dst, stretch, [&](std::int64_t word, int bit, int count, Word* out) {
      std::uint64_t set = runs.set[word] >> bit;
      std::uint64_t starts = runs.starts[word] >> bit >> 1;
      const std::uint32_t* tag = tags + runs.run_at(word, bit);
      if (set == 0 || (set == ~std::uint64_t{0} && starts == 0)) {
        const Word label = set == 0 ? 0 : std::min(*tag, most);
        for (int k = 0; k < count; ++k) out[k] = label;
        return;
      }
      if (count == 64 && count_bits(starts) <= 4) {
        const Word* so_far = nullptr;
        return runs.for_each_part(word, [&](std::uint32_t run, std::uint64_t part) {
          blend<Word>(part, std::min(tags[run], most), so_far, count, out);
          so_far = out;
        });
      }
      for (int k = 0; k < count; ++k, set >>= 1, tag += starts & 1, starts >>= 1)
        out[k] = std::min(*tag, most) & (0 - static_cast<std::uint32_t>(set & 1));
    });
  });
}

/// Writes the choice's colour where `plane` is set.
template <class Word, class Processor>
void paint_chosen(Processor& processor, const Runs& runs, const std::uint64_t* plane, const Choice& choice) {
  processor.each_stretch(runs.pixels, [=] TAMIS_HD(typename Processor::Stretch stretch) {
    const int channels = choice.dst.front.channels;
    const Word* origin = pixel_at<Word>(choice.dst, stretch.first);
    const Word* backdrop = choice.backdrop.depth > 0 ? pixel_at<Word>(choice.backdrop, stretch.first) : nullptr;
    for_each_word<Word>(runs, choice.dst, stretch, [&](std::int64_t word, int bit, int count, Word* out) {
      const std::uint64_t chosen = plane[word] >> bit;
      const Word* in = backdrop == nullptr ? nullptr : backdrop + (out - origin);
      if (channels == 1) return blend<Word>(chosen, choice.colour[0], in, count, out);
      for (std::int64_t k = 0, i = 0; k < count; ++k) {
        for (int c = 0; c < channels; ++c, ++i) out[i] = chosen >> k & 1 ? choice.colour[std::min(c, 3)] : in[i];
      }
    });
  });
}

template <class Processor>
void paint(Processor& processor, const Runs& runs, const std::uint64_t* plane, const Choice& choice) {
  dispatch_size(choice.dst.front.type, [&]<class Word>() { paint_chosen<Word>(processor, runs, plane, choice); });
}

}  // namespace tamis::detail
