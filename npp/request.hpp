// One call to the drop-in: checks the caller's memory in NPP's terms, and so learns where the call runs.
#pragma once

#include <vector>

#include "arguments.hpp"
#include "gpu.hpp"
#include "memory.hpp"
#include "status.hpp"
#include "tamis/error.hpp"
#include "tamis/execution.hpp"

namespace tamis::npp {

/// A checked image. Its view has no data if it is an output that was not asked for.
struct Operand {
  const char* name;
  View view;
  Memory memory = {};
};

enum class Presence : bool { required, optional };

/// Checks what can be checked of `plane` without looking its memory up.
Operand operand(const char* name, const Plane& plane, NppiSize roi, Presence presence = Presence::required);

void check_roi(NppiSize roi);
void check_not_empty(NppiSize roi);
void check_mask_size(NppiSize size);
void check_on_host(const char* name, const void* pointer);

/// No size query answers less. The library needs no buffer from most callers, and has a pool for when it does.
inline constexpr std::size_t least_buffer = 256;

class Request {
 public:
  Request(const char* function, Stream stream) : function_(function), execution_{.stream = stream} {}
  ~Request();
  Request(const Request&) = delete;
  Request& operator=(const Request&) = delete;

  [[nodiscard]] const char* function() const { return function_; }
  [[nodiscard]] const Execution& execution() const { return execution_; }
  [[nodiscard]] Device device() const { return device_; }

  /// Checks that each image is inside its allocation and that all are within one processor's reach, and puts their
  /// views there. Before running on the host, waits for the stream.
  void admit(std::initializer_list<Operand*> images);

  /// The same checks for one more image, which must be where an admitted one is.
  void admit_beside(const Operand& admitted, Operand image) const;

  /// Checks the place for a result that the call must wait for. Call after `admit`.
  void check_host_result(const char* name, const void* pointer) const;

  /// Whether to `fetch` memory just to check it: if the stream is idle, or if TAMIS_NPP_STRICT asks for the wait.
  [[nodiscard]] bool may_look() const;

  /// Copies to the host from where the call runs, after the work that is queued there.
  void fetch(void* to, const void* from, std::size_t bytes) const;

  /// A view of weights or a mask, wherever they are and however they were stored. Call after `admit`.
  ConstView cells(const char* name, Array array, NppiSize size);

  /// Checks that the caller's buffer, if there is one, has the `size` that its query gives. Call after `admit`.
  ScratchBuffer check_buffer(const void* buffer, std::size_t size);

  /// Runs `filter(execution)` in the caller's buffer, or in the library's pool if its size query, which sees
  /// only the ROI, did not foresee how much this call needs.
  template <class Filter>
  void run_in(ScratchBuffer buffer, Filter filter) const {
    try {
      filter(Execution{.stream = execution_.stream, .scratch = buffer, .allocator = execution_.allocator});
    } catch (const Error& error) {
      if (error.code() != ErrorCode::scratch_too_small) throw;
      filter(execution_);
    }
  }

  /// A packed image where the call runs, that lasts as long as the call's work.
  View scratch(Type type, Size size, int channels = 1);

  /// The same, but taken off the front of the caller's buffer if it has room.
  View scratch_in(ScratchBuffer& buffer, Type type, Size size);

  /// Zeroes an image of one row.
  void clear(View row) const;

  /// Calls `pixel(x, y, item)` where the call runs, in any order.
  template <class Pixel>
  void for_each(Size size, const Pixel& pixel, int items = 1) const {
    if (device_.is_cuda()) return gpu::for_each(size, items, pixel, device_, execution_.stream);
    for (int item = 0; item < items; ++item) {
      for (std::int64_t y = 0; y < size.height; ++y) {
        for (std::int64_t x = 0; x < size.width; ++x) pixel(x, y, item);
      }
    }
  }

  /// The same for one image, adding what `pixel` returns to `total`.
  template <class Pixel, class Sum>
  void add_up(Size size, const Pixel& pixel, Sum* total) const {
    if (device_.is_cuda()) return gpu::add_up(size, pixel, total, device_, execution_.stream);
    for (std::int64_t y = 0; y < size.height; ++y) {
      for (std::int64_t x = 0; x < size.width; ++x) *total = *total + pixel(x, y, 0);
    }
  }

 private:
  /// As `Memory::at`, but refuses what nobody can read.
  Memory look_up(const char* name, const void* pointer) const;
  [[nodiscard]] bool is_capturing() const;
  ConstView unpitched(ConstView dense, const Memory& memory);

  const char* function_;
  Execution execution_;
  Device device_;
  bool is_captured_ = false;  ///< Known once the images are admitted.
  std::vector<void*> scratch_;
  mutable KnownMemory looked_up_;
};

}  // namespace tamis::npp
