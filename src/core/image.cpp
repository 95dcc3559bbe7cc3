#include "tamis/image.hpp"

#include <new>

#include "core/call.hpp"
#include "core/gpu.hpp"
#include "core/memory.hpp"

namespace tamis {
using namespace detail;

Image::Image(Type type, Size size, int channels, Device device, std::int64_t batch) {
  const ConstView shape{nullptr, type, size, channels, 0, batch};
  check_shape("Image", "the image", shape);
  const DeviceScope scope("Image", device);
  const std::size_t bytes = sample_bytes(shape);
  if (bytes != 0) {
    static constexpr std::align_val_t alignment{64};
    if (device.is_cuda()) {
      memory_.reset(gpu::allocate("Image", bytes), gpu::free);
    } else {
      memory_.reset(::operator new(bytes, alignment, std::nothrow),
                    [](void* data) { ::operator delete(data, alignment); });
    }
    if (!memory_) {
      refuse(ErrorCode::out_of_memory, "Image", "no room on ", scope.device(), " for ", bytes, " bytes (", size, ' ',
             type, ')');
    }
  }
  view_ = packed_like(shape, memory_.get());
  view_.device = scope.device();
}

Image Image::from(ConstView source, Device device, Stream stream) {
  Image result(source.type, source.size, source.channels, device, source.batch);
  copy(source, result, {.stream = stream});
  if (source.device.is_cuda()) synchronize(result.device(), stream);
  return result;
}

void copy(ConstView src, View dst, const Execution& execution) {
  const char* function = "copy";
  if (execution.description != nullptr) {
    *execution.description = {src.type, src.channels, Reach{}};
    return;
  }
  check_layout(function, "src", src);
  check_layout(function, "dst", dst);
  check_distinct_items(function, "dst", dst);
  check_matches(function, "dst", dst, "src", src.size, src.batch);
  if (dst.type != src.type) refuse(ErrorCode::bad_type, function, "dst is ", dst.type, " but src is ", src.type);
  if (dst.channels != src.channels) {
    refuse(ErrorCode::bad_size, function, "dst has ", dst.channels, " channels but src has ", src.channels);
  }
  Call call(function, execution);
  if (src.empty() || (call.is_query() && !overlap(src, dst))) return;
  src.device = check_memory(function, "src", src, execution.stream);
  dst.device = check_memory(function, "dst", dst, execution.stream);
  if (overlap(src, dst)) {
    call.run_on(src.device);
    src = call.apart_from(src, dst);
  }
  const DeviceScope scope(function, dst.device.is_cuda() ? dst.device : src.device);
  if (!call.is_query()) copy_samples(function, src, dst, execution.stream);
}

void synchronize(Device device, Stream stream) {
  const DeviceScope scope("synchronize", device);
  if (device.is_cuda()) gpu::synchronize("synchronize", stream);
}

}  // namespace tamis
