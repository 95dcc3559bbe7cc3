#include "core/call.hpp"

#include <algorithm>
#include <new>

#include "core/memory.hpp"

namespace tamis::detail {
namespace {

constexpr std::size_t alignment = 256;

}  // namespace

Call::Call(const char* function, const Execution& execution) : function_(function), execution_(execution) {
  if (execution.threads < 0) refuse(ErrorCode::bad_value, "threads is ", execution.threads, "; use 0 for all");
  if (is_query()) *execution.scratch_query = 0;
}

Device Call::check_memory(const char* argument, const ConstView& view) const {
  if (is_query() && view.data == nullptr) return view.device;
  return detail::check_memory(function_, argument, view, execution_.stream);
}

void Call::run_on(Device device) {
  device_ = scope_.emplace(function_, device).device();
  if (const ScratchBuffer buffer = execution_.scratch; on_gpu() && buffer.data != nullptr && !is_query()) {
    const auto size = static_cast<std::int64_t>(std::min<std::size_t>(buffer.size, PTRDIFF_MAX));
    check_memory("the scratch buffer", cuda_view(static_cast<const std::uint8_t*>(buffer.data), {size, 1}));
  }
}

void Call::check_source(const ConstView& src) {
  check_layout(function_, "src", src);
  if (src.type == Type::i64) refuse(ErrorCode::bad_type, "src is i64, which is a type for outputs only");
  allowed_ += 2 * sample_bytes(src);
  run_on(check_memory("src", src));
}

void Call::check_output(const char* argument, const ConstView& view) {
  check_layout(function_, argument, view);
  check_distinct_items(function_, argument, view);
  const Device device = view.device.is_cuda() == on_gpu() ? check_memory(argument, view) : view.device;
  if (device.is_cuda() != on_gpu() || (!view.empty() && device.index() >= 0 && device != device_)) {
    refuse(ErrorCode::wrong_device, argument, " is on ", device, " but src is on ", device_);
  }
  allowed_ += 2 * sample_bytes(view);
}

Cells Call::check_cells(const char* argument, const ConstView& view, std::initializer_list<Type> types) {
  check_window(function_, argument, view.size);
  check_layout(function_, argument, view);
  if (std::ranges::find(types, view.type) == types.end()) {
    refuse(ErrorCode::bad_type, argument, " is ", view.type, "; it must be ", *types.begin(),
           types.size() > 1 ? ", f32 or f64" : "");
  }
  if (view.channels != 1 || view.batch != 1) {
    refuse(ErrorCode::bad_size, argument, " has ", view.channels, " channels and a batch of ", view.batch,
           "; both must be 1");
  }
  // A query may do without GPU cells, which the host never looks at.
  const Device device = view.device.is_cuda() ? check_memory(argument, view)
                                              : detail::check_memory(function_, argument, view, execution_.stream);
  if (on_gpu() && device.index() >= 0 && device != device_) {
    refuse(ErrorCode::wrong_device, argument, " is on ", device, " but src is on ", device_);
  }
  if (device.is_cuda() && !on_gpu() && !is_query()) {
    View fetched = packed_like(view, scratch(sample_bytes(view)));
    fetched.device = Host{};
    copy_samples(function_, view, fetched, execution_.stream);
    return Cells::of(fetched);
  }
  return Cells::of(view);
}

ConstView Call::copy_of(const ConstView& src) {
  const View copy = scratch_like(src);
  if (!is_query()) copy_samples(function_, src, copy, execution_.stream);
  return copy;
}

void* Call::allocate(std::size_t bytes) const {
  if (!on_gpu()) return ::operator new(bytes, std::align_val_t{alignment}, std::nothrow);
  if (const ScratchBuffer buffer = execution_.scratch; buffer.data != nullptr) {
    const auto start = reinterpret_cast<std::uintptr_t>(buffer.data);
    const std::size_t offset = round_up(start, alignment) - start + used_;
    if (offset + bytes > buffer.size) {
      refuse(ErrorCode::scratch_too_small, "the scratch buffer has ", buffer.size, " bytes but at least ",
             offset + bytes, " are needed; scratch_query gives the size");
    }
    return static_cast<std::byte*>(buffer.data) + offset;
  }
  if (execution_.allocator != nullptr) return execution_.allocator->allocate(bytes, execution_.stream);
  return gpu::allocate_pooled(function_, device_.index(), bytes, execution_.stream);
}

void* Call::scratch(std::size_t bytes) {
  bytes = round_up(std::max<std::size_t>(bytes, 1), alignment);
  blocks_.reserve(std::max<std::size_t>(blocks_.size() + 1, 4));
  void* data = is_query() ? nullptr : allocate(bytes);
  if (data == nullptr && !is_query()) {
    refuse(ErrorCode::out_of_memory, "no room on ", device_, " for ", bytes, " bytes of scratch");
  }
  blocks_.push_back({data, bytes});
  used_ += bytes;
  if (is_query() && on_gpu()) *execution_.scratch_query = std::max(*execution_.scratch_query, used_ + alignment);
  return data;
}

View Call::scratch_like(const ConstView& model) { return packed_like(model, scratch(sample_bytes(model))); }

void Call::release_to(std::size_t blocks) noexcept {
  for (; blocks_.size() > blocks; blocks_.pop_back()) {
    const auto [data, bytes] = blocks_.back();
    used_ -= bytes;
    if (is_query() || (on_gpu() && execution_.scratch.data != nullptr)) continue;
    if (!on_gpu()) {
      ::operator delete(data, std::align_val_t{alignment});
    } else if (execution_.allocator != nullptr) {
      execution_.allocator->deallocate(data, bytes, execution_.stream);
    } else {
      gpu::free_pooled(data, execution_.stream);
    }
  }
}

}  // namespace tamis::detail
