// A batch as NPP passes it: a list of descriptors in the images' own memory, which only their processor reads.
#pragma once

#include <npp.h>

#include <vector>

#include "arguments.hpp"
#include "pixels.hpp"

namespace tamis::npp {

class Request;
struct Operand;

struct Batch {
  /// A descriptor that cannot be right gives an empty image.
  [[nodiscard]] TAMIS_HD View image(int item) const {
    const NppiImageDescriptor entry = list != nullptr ? list[item] : only;
    const NppiSize size = sizes != nullptr ? sizes[item].oSize : roi;
    const std::int64_t step = entry.nStep;
    const bool aligned = ((reinterpret_cast<std::uintptr_t>(entry.pData) | step) & (sample_bytes - 1)) == 0;
    const bool fits = size.width > 0 && size.height > 0 && size.width <= roi.width && size.height <= roi.height &&
                      (step < 0 ? -step : step) >= std::int64_t{size.width} * sample_bytes;
    View view{.data = entry.pData, .row_stride = step};
    if (entry.pData != nullptr && aligned && fits) view.size = {size.width, size.height};
    return view;
  }

  /// The images from this one on.
  [[nodiscard]] Batch from(int item) const {
    return {list + item, sizes != nullptr ? sizes + item : nullptr, roi, sample_bytes};
  }

  const NppiImageDescriptor* list;   ///< Null if there is `only` one image.
  const NppiImageDescriptor* sizes;  ///< The list that has the images' sizes, or null if all are `roi`.
  NppiSize roi;
  int sample_bytes;
  NppiImageDescriptor only = {};
};

void check_batch(BatchShape shape);

/// A list of descriptors, as an image with a pixel for each.
template <class Descriptor>
Plane list_of(const Descriptor* descriptors) {
  return {reinterpret_cast<const std::uint64_t*>(descriptors), sizeof(Descriptor), sizeof(Descriptor) / 8};
}

/// An admitted list, and its images' type.
struct BatchList {
  const Operand* list;
  Type type;
};

/// The first list has the sizes for all. Their images are checked like any others, if the request `may_look`.
std::vector<Batch> checked_batches(Request& request, std::initializer_list<BatchList> lists, BatchShape shape);

}  // namespace tamis::npp
