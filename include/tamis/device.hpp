// Where memory lives, and what the machine offers.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "tamis/export.hpp"

namespace tamis {

struct Host {};

struct Cuda {
  /// The GPU's index. When negative: for a view, whichever GPU owns its memory; for a new image, the current one.
  int index = -1;
};

/// The host, or a GPU.
class Device {
 public:
  constexpr Device() = default;
  constexpr Device(Host /*unused*/) {}
  constexpr Device(Cuda gpu) : cuda_(true), index_(gpu.index) {}

  [[nodiscard]] constexpr bool is_cuda() const { return cuda_; }
  [[nodiscard]] constexpr int index() const { return index_; }
  friend constexpr bool operator==(Device, Device) = default;

 private:
  bool cuda_ = false;
  int index_ = -1;
};

struct GpuInfo {
  std::string name;
  int compute_capability = 0;  ///< 90 for sm_90.
  std::size_t memory = 0;      ///< In bytes.
};

struct GpuList {
  std::vector<GpuInfo> devices;  ///< By CUDA index.
  std::string why_none;          ///< Why `devices` is empty, when it is.
};

/// The GPUs, if this build can run on the current one. Starts CUDA; never throws for want of a driver.
TAMIS_API GpuList gpus();

/// The SIMD instruction set that CPU filters use on this machine, such as "AVX2".
TAMIS_API std::string_view simd_target();

/// "major.minor.patch".
TAMIS_API std::string_view version();

/// What the CUDA driver knows about an address.
struct Allocation {
  enum class Kind {
    unknown,  ///< Pageable host memory, freed or unmapped memory, or an allocation made during graph capture.
    pinned,
    device,
    managed,
  };
  Kind kind = Kind::unknown;
  int device = -1;
  const void* base = nullptr;  ///< For a virtual-memory mapping, `base` and `size` give the whole reservation.
  std::size_t size = 0;
};

/// Looks `address` up without touching it. Never starts CUDA: until something else has, every address is unknown.
TAMIS_API Allocation locate(const void* address) noexcept;

}  // namespace tamis
