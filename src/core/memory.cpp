#include "core/memory.hpp"

#include <cstring>

#include "core/checks.hpp"
#include "core/gpu.hpp"
#include "tamis/mapped_range.hpp"

namespace tamis::detail {
namespace {

using Kind = Allocation::Kind;

/// Names the slip if the view would have fitted without it.
const char* likely_slip(const ConstView& view, std::size_t room) {
  if (view.batch != 1 || view.row_stride <= 0) return "";
  const auto stride = static_cast<std::size_t>(view.row_stride);
  if (view.size.height > view.size.width && (view.size.width - 1) * stride < room)
    return " (width and height swapped?)";
  return "";
}

void check_fits(const char* function, const char* argument, const ConstView& view, MappedRange mapped) {
  const auto [begin, end] = extent_of(view);
  if (mapped.grow_over(begin, end)) return;
  const Allocation& allocation = mapped.allocation();
  const auto base = reinterpret_cast<std::uintptr_t>(allocation.base);
  if (begin < base || end > base + allocation.size) {
    refuse(ErrorCode::out_of_bounds, function, argument, " is ", view.size, " with a row stride of ", view.row_stride,
           " and spans bytes ", static_cast<std::ptrdiff_t>(begin - base), " to ",
           static_cast<std::ptrdiff_t>(end - base), " of an allocation of ", allocation.size, " bytes",
           likely_slip(view, allocation.size));
  }
  refuse(ErrorCode::out_of_bounds, function, argument, " is ", view.size, " with a row stride of ", view.row_stride,
         " and reaches into the unmapped part of its allocation");
}

}  // namespace

Device check_memory(const char* function, const char* argument, const ConstView& view, Stream stream) {
  if (view.empty()) return view.device;
  if (view.data == nullptr)
    refuse(ErrorCode::null_pointer, function, argument, " is ", view.size, " but its data is null");
  const MappedRange mapped(view.data);
  const Allocation& allocation = mapped.allocation();

  if (!view.device.is_cuda()) {
    if (allocation.kind == Kind::device) {
      refuse(ErrorCode::wrong_device, function, argument, " is a host view but ", view.data, " is memory of GPU ",
             allocation.device, " (use cuda_view)");
    }
    return view.device;
  }

  if constexpr (!TAMIS_WITH_CUDA) gpu::current_device(function);
  if (allocation.kind == Kind::unknown) {
    gpu::current_device(function);
    if (gpu::is_capturing(stream)) return view.device;  // The graph's own allocations are unknown until it runs.
    refuse(ErrorCode::wrong_device, function, argument, " is a GPU view but ", view.data,
           " is not GPU memory (a host pointer, or freed memory?)");
  }
  check_fits(function, argument, view, mapped);
  if (allocation.kind != Kind::device) return view.device;
  if (view.device.index() >= 0 && view.device.index() != allocation.device) {
    refuse(ErrorCode::wrong_device, function, argument, " is a view on ", view.device, " but its memory is on GPU ",
           allocation.device);
  }
  return Cuda{allocation.device};
}

void copy_samples(const char* function, const ConstView& src, const View& dst, Stream stream) {
  if (src.empty()) return;
  if (src.device.is_cuda() || dst.device.is_cuda()) return gpu::copy(function, src, dst, stream);
  for (std::int64_t item = 0; item < src.batch; ++item) {
    for (std::int64_t y = 0; y < src.size.height; ++y) std::memcpy(dst.row(y, item), src.row(y, item), src.row_bytes());
  }
}

}  // namespace tamis::detail
