// From bits back to samples, a word of them at a time.
#pragma once

#include "cpu/processor.hpp"
#include "ops/components/runs.hpp"

namespace tamis::detail::cpu {

/// Calls `paint(word, pixels, first sample)` for each word of a stretch.
template <class Word, class Paint>
void for_each_word(const Runs& runs, const volume::View& dst, const Stretch<1>& stretch, Paint paint) {
  std::int64_t word = runs.word_of(stretch.first);
  Word* row = pixel_at<Word>(dst, stretch.first);
  for (std::int64_t x = 0; x < stretch.count; x += 64, ++word) {
    Word* out = row + x * dst.front.channels;
    stretch.count - x >= 64 ? paint(word, 64, out) : paint(word, static_cast<int>(stretch.count - x), out);
  }
}

/// Writes `colour` where `bits` are set, and elsewhere `backdrop`, or 0 if that is null. Bytes for bits let it
/// vectorise.
template <class Word>
void blend(std::uint64_t bits, Word colour, const Word* backdrop, int count, Word* out) {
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
template <class Word>
void paint_labels(Processor& processor, const Runs& runs, const std::uint32_t* tags, const Labels& goal) {
  const volume::View dst = goal.labels;
  const std::uint32_t most = goal.most();
  processor.each_stretch(runs.pixels, [=](Stretch<1> stretch) {
    for_each_word<Word>(runs, dst, stretch, [&](std::int64_t word, int count, Word* out) {
      std::uint64_t set = runs.set[word];
      std::uint64_t starts = runs.starts[word] >> 1;
      const std::uint32_t* tag = tags + runs.run_at(word, 0);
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
template <class Word>
void paint_chosen(Processor& processor, const Runs& runs, const std::uint64_t* plane, const Choice& choice) {
  processor.each_stretch(runs.pixels, [=](Stretch<1> stretch) {
    const int channels = choice.dst.front.channels;
    const Word* origin = pixel_at<Word>(choice.dst, stretch.first);
    const Word* backdrop = choice.backdrop.depth > 0 ? pixel_at<Word>(choice.backdrop, stretch.first) : nullptr;
    for_each_word<Word>(runs, choice.dst, stretch, [&](std::int64_t word, int count, Word* out) {
      const std::uint64_t chosen = plane[word];
      const Word* in = backdrop == nullptr ? nullptr : backdrop + (out - origin);
      if (channels == 1) return blend<Word>(chosen, choice.colour[0], in, count, out);
      for (std::int64_t k = 0, i = 0; k < count; ++k) {
        for (int c = 0; c < channels; ++c, ++i) out[i] = chosen >> k & 1 ? choice.colour[std::min(c, 3)] : in[i];
      }
    });
  });
}

template <class Word>
void paint_from_table(Processor& processor, const Runs& runs, const std::uint32_t* table, const volume::View& dst) {
  processor.each_stretch(runs.pixels, [=](Stretch<1> stretch) {
    for_each_word<Word>(runs, dst, stretch, [&](std::int64_t word, int count, Word* out) {
      std::fill_n(out, count, std::numeric_limits<Word>::max());
      runs.for_each_part(word, [&](std::uint32_t run, std::uint64_t part) {
        std::fill_n(out + first_bit(part), count_bits(part), table[runs.parent[run]]);
      });
    });
  });
}

inline void look_up(Processor& processor, const Runs& runs, const std::uint32_t* table, const volume::View& dst) {
  dispatch_size(dst.front.type, [&]<class Word>() { paint_from_table<Word>(processor, runs, table, dst); });
}

inline void paint(Processor& processor, const Runs& runs, const std::uint64_t* plane, const Choice& choice) {
  dispatch_size(choice.dst.front.type, [&]<class Word>() { paint_chosen<Word>(processor, runs, plane, choice); });
}

}  // namespace tamis::detail::cpu
