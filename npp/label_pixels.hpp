// Moving a batch to where the library can label it, and compressing labels, a pixel at a time.
#pragma once

#include <bit>

#include "batch.hpp"

namespace tamis::npp {

/// Copies each image to the top left of its place in a stack. Its last column and row fill the rest, which neither
/// joins two areas nor gives one an earlier pixel.
struct GatherImages {
  Batch sources;
  View stack;

  TAMIS_HD void operator()(std::int64_t x, std::int64_t y, int item) const {
    const View image = sources.image(item);
    const auto [width, height] = image.size;
    const int bytes = sources.sample_bytes;
    std::uint32_t value = 0;
    if (width > 0)
      value =
          load_unsigned(row_of<char>(image, y < height ? y : height - 1) + (x < width ? x : width - 1) * bytes, bytes);
    store_unsigned(row_of<char>(stack, std::int64_t{item} * sources.roi.height + y) + x * bytes, bytes, value);
  }
};

/// The way back. A label is a pixel's index, so it changes with the image's width.
struct ScatterLabels {
  View stack;
  Batch sources, labels;

  TAMIS_HD void operator()(std::int64_t x, std::int64_t y, int item) const {
    const View image = labels.image(item);
    if (x >= image.size.width || y >= image.size.height || sources.image(item).size.width == 0) return;
    const Npp32u label = row_of<Npp32u>(stack, std::int64_t{item} * labels.roi.height + y)[x];
    const Npp32u spare_columns = labels.roi.width - image.size.width;
    row_of<Npp32u>(image, y)[x] = spare_columns == 0 ? label : label - label / labels.roi.width * spare_columns;
  }
};

struct CountBits {
  TAMIS_HD Npp32u operator()(Npp32u word) const {
#ifdef __CUDA_ARCH__
    return __popc(word);
#else
    return std::popcount(word);
#endif
  }
};

/// The labels that occur in each image. They are below its area, so a bit for each does the work of a sort.
struct LabelSet {
  Npp32u* bits;
  Npp32u* before;      ///< For each word and for the end, how many bits are set in earlier words, modulo 2^32.
  std::int64_t words;  ///< For each image.

  TAMIS_HD void add(int item, Npp32u label) const {
    Npp32u& word = bits[item * words + label / 32];
    const Npp32u bit = 1U << label % 32;
#ifdef __CUDA_ARCH__
    if ((word & bit) == 0) atomicOr(&word, bit);
#else
    word |= bit;
#endif
  }
  [[nodiscard]] TAMIS_HD Npp32u rank(int item, Npp32u label) const {
    const std::int64_t word = item * words + label / 32;
    return before[word] - before[item * words] + CountBits{}(bits[word] & ((1U << label % 32) - 1));
  }
  [[nodiscard]] TAMIS_HD Npp32u count(int item) const { return before[(item + 1) * words] - before[item * words]; }
};

/// Label 0 always counts.
struct CollectLabels {
  Batch labels;
  LabelSet set;

  TAMIS_HD void operator()(std::int64_t x, std::int64_t y, int item) const {
    if (x == 0 && y == 0) set.add(item, 0);
    const View image = labels.image(item);
    if (x >= image.size.width || y >= image.size.height) return;
    const Npp32u* label = row_of<Npp32u>(image, y) + x;
    if (*label < image.size.width * image.size.height && (x == 0 || *label != label[-1])) set.add(item, *label);
  }
};

struct RankLabels {
  Batch labels;
  LabelSet set;
  Npp32u* greatest;

  TAMIS_HD void operator()(std::int64_t x, std::int64_t y, int item) const {
    if (x == 0 && y == 0) greatest[item] = set.count(item) - 1;
    const View image = labels.image(item);
    if (x >= image.size.width || y >= image.size.height) return;
    Npp32u& label = row_of<Npp32u>(image, y)[x];
    if (label < image.size.width * image.size.height) label = set.rank(item, label);
  }
};

}  // namespace tamis::npp
