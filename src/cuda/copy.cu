// Copies to, from and within a GPU.
#include <algorithm>

#include "cuda/capture.hpp"
#include "cuda/samples.cuh"

namespace tamis::detail::gpu {
namespace {

__global__ void probe() {}

__global__ void copy_bytes(ConstView src, View dst) {
  const std::int64_t width = src.row_bytes();
  for (std::int64_t i = first_index(); i < width * src.size.height * src.batch; i += index_step()) {
    const std::int64_t line = i / width;
    const std::int64_t item = line / src.size.height;
    const std::int64_t y = line - item * src.size.height;
    row_of<std::byte>(dst, y, item)[i - line * width] = row_of<const std::byte>(src, y, item)[i - line * width];
  }
}

/// The view as one image that cudaMemcpy2D can take, if it is one.
template <class Void>
std::optional<BasicView<Void>> as_one_image(BasicView<Void> view) {
  if (view.size.height == 1) view.row_stride = view.batch == 1 ? view.row_bytes() : view.batch_stride;
  if (view.row_stride < view.row_bytes() || (view.row_stride > INT32_MAX && view.row_stride != view.row_bytes()))
    return {};
  if (view.batch > 1 && view.batch_stride != view.row_stride * view.size.height) return {};
  view.size.height *= view.batch;
  view.batch = 1;
  return view;
}

bool try_memcpy(const char* function, ConstView src, View dst, Stream stream) {
  const auto from = as_one_image(src);
  const auto to = as_one_image(dst);
  if (!from || !to) return false;
  const std::ptrdiff_t width = src.row_bytes();
  const cudaError_t status = from->row_stride == width && to->row_stride == width
                                 ? cudaMemcpyAsync(dst.data, src.data, sample_bytes(src), cudaMemcpyDefault, stream)
                                 : cudaMemcpy2DAsync(dst.data, to->row_stride, src.data, from->row_stride, width,
                                                     from->size.height, cudaMemcpyDefault, stream);
  // CUDA may not take a view that lies in two registered ranges, which the other ways of copying do.
  if (status == cudaErrorInvalidValue) {
    cudaGetLastError();
    return false;
  }
  check(function, status);
  return true;
}

}  // namespace

const void* probe_kernel() { return reinterpret_cast<const void*>(probe); }

void copy(const char* function, ConstView src, View dst, Stream stream) {
  const bool with_host = src.device.is_cuda() != dst.device.is_cuda();
  const bool two_gpus = src.device.index() >= 0 && dst.device.index() >= 0 && src.device != dst.device;
  if (with_host && is_capturing(stream)) {
    refuse(ErrorCode::wrong_device, function,
           "a copy between the host and a GPU waits, so it cannot be captured in a graph");
  }
  std::optional<RelaxedCapture> relaxed;
  if (with_host) relaxed.emplace();
  if (try_memcpy(function, src, dst, stream)) {
  } else if (with_host || two_gpus) {
    for (std::int64_t item = 0; item < src.batch; ++item) {
      if (try_memcpy(function, src.item(item), dst.item(item), stream)) continue;
      for (std::int64_t y = 0; y < src.size.height; ++y) {
        check(function,
              cudaMemcpyAsync(dst.row(y, item), src.row(y, item), src.row_bytes(), cudaMemcpyDefault, stream));
      }
    }
  } else {
    const auto blocks = static_cast<unsigned>(std::min<std::size_t>(ceil_div(sample_bytes(src), 256), 1 << 16));
    void* arguments[] = {&src, &dst};
    check(function, cudaLaunchKernel(reinterpret_cast<const void*>(copy_bytes), blocks, 256, arguments, 0, stream));
  }
  if (with_host) synchronize(function, stream);
}

}  // namespace tamis::detail::gpu
