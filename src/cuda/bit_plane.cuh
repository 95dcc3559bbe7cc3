#pragma once

#include "cuda/lane_types.hpp"

namespace tamis::detail::gpu {

/// The samples of an image of one channel, as their bits. It makes a shorter launch than a view does.
class BitPlane {
 public:
  explicit BitPlane(const ConstView& view)
      : data_(static_cast<std::byte*>(const_cast<void*>(view.data))),
        row_stride_(view.row_stride),
        batch_stride_(view.batch_stride),
        bits_(key_lane(view.type)) {}

  /// Calls `visit(sample)`, where `sample(y)` is the one in column `x` of this block's image.
  template <class Visit>
  __device__ void with_column(int x, Visit visit) const {
    std::byte* image = data_ + blockIdx.z * batch_stride_;
    dispatch_among<std::uint8_t, std::uint32_t, std::uint16_t, std::uint64_t>(bits_, [&]<class T>() {
      visit([&](unsigned y) -> T& { return reinterpret_cast<T*>(image + y * row_stride_)[x]; });
    });
  }

 private:
  std::byte* data_;
  std::ptrdiff_t row_stride_;
  std::ptrdiff_t batch_stride_;
  Type bits_;
};

}  // namespace tamis::detail::gpu
