// One call of a public function: its name, its device, its checks and its scratch. A recipe opens one, and all the
// operations that it runs share it.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <vector>

#include "core/cells.hpp"
#include "core/checks.hpp"
#include "core/gpu.hpp"
#include "tamis/description.hpp"

namespace tamis::detail {

inline constexpr bool with_cuda = TAMIS_WITH_CUDA;

/// What an output must look like. Messages call the source of its size `model`.
struct OutputShape {
  const char* model = "src";
  Size size = {};
  int channels = 1;
  std::int64_t batch = 1;
};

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
  /// True while the call goes through the motions but launches nothing: for a scratch query or a description.
  [[nodiscard]] bool is_query() const { return is_query_; }
  /// True if the caller wants only a description. All images are then empty.
  [[nodiscard]] bool is_describing() const { return execution_.description != nullptr; }
  /// Widens the described reach to include `reach`, or for none, the whole image.
  void reaches(std::optional<Reach> reach) const;

  template <class... Parts>
  [[noreturn]] void refuse(ErrorCode code, Parts... parts) const {
    detail::refuse(code, function_, std::move(parts)...);
  }

  /// Lets the caller abandon the call.
  void poll() const {
    if (execution_.watcher != nullptr) execution_.watcher->poll();
  }

  /// The call's GPU.
  [[nodiscard]] const gpu::Card& card() const {
    if (card_ == nullptr) card_ = &gpu::card_of(function_, device_.index());
    return *card_;
  }

  /// Makes `device` the call's, and current.
  void run_on(Device device);

  // The checks come in this order. Each returns what the recipe should use in place of its argument.

  /// Checks the first image, and runs on its device.
  ConstView check_source(const ConstView& src, const char* argument = "src");
  /// Checks another image that is read, which must be on the same device.
  ConstView check_input(const char* argument, const ConstView& view);
  /// The shape of an output that covers `region` of src, which it checks, or all of src.
  [[nodiscard]] OutputShape shape_for(const ConstView& src, const std::optional<Rect>& region = {}) const;
  /// Checks an output's shape, layout and memory, and that it is apart from the others. A call that is describing
  /// reports its `default_type` instead.
  View check_output(const char* argument, const View& view, const OutputShape& shape, Type default_type);
  /// Checks weights or a mask, which may not lie in an output. A CPU call gets a host copy of cells that are on a GPU.
  Cells check_cells(const char* argument, const ConstView& view, std::initializer_list<Type> types);
  /// Checks an option, which may not be NaN.
  void check_number(const char* argument, double value, Range allowed) const {
    if (!(value >= allowed.low && value <= allowed.high))
      refuse(ErrorCode::bad_value, argument, " is ", value, "; it must be ", allowed.low, " to ", allowed.high);
  }
  void check_range(const char* argument, Range range) const {
    if (is_nan(range.low) || is_nan(range.high))
      refuse(ErrorCode::bad_value, argument, " is ", range.low, " to ", range.high, "; neither end may be NaN");
  }

  /// `src`, or a copy of it in scratch if it overlaps `output`.
  ConstView apart_from(const ConstView& src, const ConstView& output) {
    return overlap(src, output) ? copy_of(src) : src;
  }
  /// The same for all the outputs that have been checked.
  ConstView apart_from_outputs(ConstView src);

  /// Memory on the call's device, aligned to 256 bytes, until the call or the enclosing `ScratchScope` ends.
  /// Null in a query.
  void* scratch(std::size_t bytes);
  template <class T>
  T* scratch(std::size_t count) {
    return static_cast<T*>(scratch(count * sizeof(T)));
  }
  /// An image in scratch, shaped like `model`, with no padding.
  View scratch_like(const ConstView& model);
  /// How much more scratch the call may take and keep its promise: twice its images, plus 16 MiB.
  [[nodiscard]] std::size_t scratch_left() const { return allowed_ > used_ ? allowed_ - used_ : 0; }
  /// If the caller lent the scratch, walks through `work` as a query, to refuse a buffer that is too small for any part
  /// of it before the first part writes.
  void rehearse(const std::function<void()>& work);

  /// Gives back the scratch taken during its life. A documented exception may take some `beyond_bound` meanwhile.
  class ScratchScope {
   public:
    explicit ScratchScope(Call& call, std::size_t beyond_bound = 0)
        : call_(call), blocks_(call.blocks_.size()), beyond_bound_(beyond_bound) {
      call.allowed_ += beyond_bound;
    }
    ~ScratchScope() {
      call_.release_to(blocks_);
      call_.allowed_ -= beyond_bound_;
    }
    ScratchScope(const ScratchScope&) = delete;
    ScratchScope& operator=(const ScratchScope&) = delete;

   private:
    Call& call_;
    std::size_t blocks_;
    std::size_t beyond_bound_;
  };

 protected:
  Device check_memory(const char* argument, const ConstView& view) const;
  /// `device` is what `check_memory` found.
  void check_same_device(const char* argument, Device device, bool is_empty) const;
  [[nodiscard]] bool has_lent_scratch() const { return on_gpu() && execution_.scratch.data != nullptr; }
  void check_apart_from_scratch(const char* argument, const ConstView& view) const;
  void check_cell_kind(const char* argument, const ConstView& view, std::initializer_list<Type> types) const;
  /// Returns the cells' device.
  Device check_cell_memory(const char* argument, const ConstView& view) const;
  /// Counts more bytes of images toward the scratch bound.
  void allow_for(std::size_t bytes) { allowed_ += 2 * bytes; }

 private:
  struct Block {
    void* data;
    std::size_t bytes;
  };

  struct Output {
    const char* argument;
    ConstView view;
  };

  void check_beside_src(const char* argument, const ConstView& view) const;
  void check_apart_from_outputs(const char* argument, const ConstView& view) const;
  std::size_t place_in_buffer(std::size_t bytes) const;
  ConstView copy_of(const ConstView& src);
  void* allocate(std::size_t bytes) const;
  void release_to(std::size_t blocks) noexcept;

  const char* function_;
  const Execution& execution_;
  bool is_query_;
  Device device_;
  std::optional<DeviceScope> scope_;
  std::array<Output, 4> outputs_;
  std::size_t output_count_ = 0;
  mutable const gpu::Card* card_ = nullptr;
  std::size_t allowed_ = std::size_t{16} << 20;
  std::size_t used_ = 0;
  std::vector<Block> blocks_;
};

}  // namespace tamis::detail
