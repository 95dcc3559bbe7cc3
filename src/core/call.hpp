// One call of a public function: its name, its device, its checks and its scratch.
#pragma once

#include <optional>
#include <vector>

#include "core/cells.hpp"
#include "core/checks.hpp"
#include "core/gpu.hpp"

namespace tamis::detail {

inline constexpr bool with_cuda = TAMIS_WITH_CUDA;

class Call {
 public:
  Call(const char* function, const Execution& execution);
  /// Gives back the scratch and restores the current GPU.
  ~Call() { release_to(0); }
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

  [[nodiscard]] const char* function() const { return function_; }
  [[nodiscard]] const Execution& execution() const { return execution_; }
  [[nodiscard]] Device device() const { return device_; }
  [[nodiscard]] bool on_gpu() const { return device_.is_cuda(); }
  /// True for a scratch query, which goes through the motions but launches nothing.
  [[nodiscard]] bool is_query() const { return execution_.scratch_query != nullptr; }

  template <class... Parts>
  [[noreturn]] void refuse(ErrorCode code, Parts... parts) const {
    detail::refuse(code, function_, std::move(parts)...);
  }

  /// The call's GPU.
  [[nodiscard]] const gpu::Card& card() const {
    if (card_ == nullptr) card_ = &gpu::card_of(function_, device_.index());
    return *card_;
  }

  /// Makes `device` the call's, and current.
  void run_on(Device device);
  /// Checks src, and runs on its device. Comes before the other checks.
  void check_source(const ConstView& src);
  /// Checks an output's layout and memory, and that it is on src's device.
  void check_output(const char* argument, const ConstView& view);
  /// Checks weights or a mask. A CPU call gets a host copy of cells that are on a GPU.
  Cells check_cells(const char* argument, const ConstView& view, std::initializer_list<Type> types);

  /// `src`, or a copy of it in scratch if it overlaps `output`.
  ConstView apart_from(const ConstView& src, const View& output) { return overlap(src, output) ? copy_of(src) : src; }

  /// Memory on the call's device, aligned to 256 bytes, until the call or the enclosing `ScratchScope` ends.
  /// Null in a query.
  void* scratch(std::size_t bytes);
  template <class T>
  T* scratch(std::size_t count) {
    return static_cast<T*>(scratch(count * sizeof(T)));
  }
  /// An image in scratch, shaped like `model`.
  View scratch_like(const ConstView& model);
  /// How much more scratch the call may take and keep its promise: twice its images, plus 16 MiB.
  [[nodiscard]] std::size_t scratch_left() const { return allowed_ > used_ ? allowed_ - used_ : 0; }

  /// Gives back the scratch taken during its life.
  class ScratchScope {
   public:
    explicit ScratchScope(Call& call) : call_(call), blocks_(call.blocks_.size()) {}
    ~ScratchScope() { call_.release_to(blocks_); }
    ScratchScope(const ScratchScope&) = delete;
    ScratchScope& operator=(const ScratchScope&) = delete;

   private:
    Call& call_;
    std::size_t blocks_;
  };

 private:
  struct Block {
    void* data;
    std::size_t bytes;
  };

  Device check_memory(const char* argument, const ConstView& view) const;
  ConstView copy_of(const ConstView& src);
  void* allocate(std::size_t bytes) const;
  void release_to(std::size_t blocks) noexcept;

  const char* function_;
  const Execution& execution_;
  Device device_;
  std::optional<DeviceScope> scope_;
  mutable const gpu::Card* card_ = nullptr;
  std::size_t allowed_ = std::size_t{16} << 20;
  std::size_t used_ = 0;
  std::vector<Block> blocks_;
};

}  // namespace tamis::detail
