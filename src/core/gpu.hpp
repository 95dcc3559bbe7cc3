// What the core needs of CUDA, without its headers. cuda/ implements it; a build without CUDA has no_gpu.cpp.
#pragma once

#include "tamis/execution.hpp"
#include "tamis/view.hpp"

namespace tamis::detail::gpu {

struct Card {
  int multiprocessors;
  int shared_bytes;   ///< The most that one block may have.
  int architecture;   ///< Of the code that runs on it, which is older than the card if it was compiled from PTX.
  bool is_alone;      ///< The process sees no other GPU.
  bool starts_early;  ///< See `Grid::waits_itself`.
};

/// Of the current GPU, which is `device`.
const Card& card_of(const char* function, int device);

/// Refuses with `no_gpu` if there is none.
int current_device(const char* function);
void set_device(const char* function, int device);
void restore_device(int device) noexcept;

bool is_capturing(Stream stream) noexcept;
void synchronize(const char* function, Stream stream);

/// On the current GPU. Both return null when memory runs out.
void* allocate(const char* function, std::size_t bytes);
void* allocate_pooled(const char* function, int device, std::size_t bytes, Stream stream);
void free(void* data) noexcept;
void free_pooled(void* data, Stream stream) noexcept;

/// Between views that do not overlap, at least one of them on the current GPU. Waits if the other is on the host.
void copy(const char* function, ConstView src, View dst, Stream stream);

}  // namespace tamis::detail::gpu

namespace tamis::detail {

/// Makes a GPU current for its life. Does nothing for the host.
class DeviceScope {
 public:
  DeviceScope(const char* function, Device device) : device_(device) {
    if (!device.is_cuda()) return;
    const int current = gpu::current_device(function);
    if (device.index() < 0) device_ = Cuda{current};
    if (device_.index() == current) return;
    gpu::set_device(function, device_.index());
    previous_ = current;
  }
  ~DeviceScope() {
    if (previous_ >= 0) gpu::restore_device(previous_);
  }
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;

  /// With the GPU's index filled in.
  [[nodiscard]] Device device() const { return device_; }

 private:
  Device device_;
  int previous_ = -1;
};

}  // namespace tamis::detail
