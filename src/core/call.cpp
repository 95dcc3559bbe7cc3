#include "core/call.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <new>
#include <span>

#include "core/memory.hpp"

namespace tamis::detail {
namespace {

constexpr std::size_t alignment = 256;

ConstView view_of(ScratchBuffer buffer) {
  const auto size = static_cast<std::int64_t>(std::min<std::size_t>(buffer.size, PTRDIFF_MAX));
  return cuda_view(static_cast<const std::uint8_t*>(buffer.data), {size, 1});
}

/// A large block comes fresh from the kernel on every call, and faulting it in by small pages is slow.
void* allocate_on_host(std::size_t bytes) {
  auto* data = static_cast<std::byte*>(::operator new(bytes, std::align_val_t{alignment}, std::nothrow));
#ifdef MADV_HUGEPAGE
  constexpr std::size_t page = 2 << 20;
  const std::size_t skip = -reinterpret_cast<std::uintptr_t>(data) % page;
  if (data != nullptr && bytes >= 8 * page) madvise(data + skip, (bytes - skip) / page * page, MADV_HUGEPAGE);
#endif
  return data;
}

}  // namespace

Call::Call(const char* function, const Execution& execution)
    : function_(function),
      execution_(execution),
      is_query_(execution.scratch_query != nullptr || execution.description != nullptr) {
  if (execution.threads < 0) refuse(ErrorCode::bad_value, "threads is ", execution.threads, "; use 0 for all");
  if (execution.scratch_query != nullptr) *execution.scratch_query = 0;
  if (is_describing()) *execution.description = {.reach = Reach{}};
}

void Call::reaches(std::optional<Reach> reach) const {
  std::optional<Reach>& total = execution_.description->reach;
  if (!reach || !total) return total.reset();
  for (const auto side : {&Reach::left, &Reach::top, &Reach::right, &Reach::bottom, &Reach::front, &Reach::back})
    (*total).*side = std::max((*total).*side, (*reach).*side);
}

Device Call::check_memory(const char* argument, const ConstView& view) const {
  if (is_query() && view.data == nullptr) return view.device;
  return detail::check_memory(function_, argument, view, execution_.stream);
}

void Call::run_on(Device device) {
  device_ = scope_.emplace(function_, device).device();
  if (has_lent_scratch() && !is_query()) check_memory("the scratch buffer", view_of(execution_.scratch));
}

ConstView Call::check_source(const ConstView& src, const char* argument) {
  if (is_describing()) return check_input(argument, src);
  check_layout(function_, argument, src);
  allow_for(sample_bytes(src));
  run_on(check_memory(argument, src));
  check_apart_from_scratch(argument, src);
  return src;
}

ConstView Call::check_input(const char* argument, const ConstView& view) {
  const ConstView used = is_describing() ? ConstView{.type = view.type, .channels = view.channels} : view;
  check_layout(function_, argument, used);
  check_beside_src(argument, used);
  allow_for(sample_bytes(used));
  return used;
}

OutputShape Call::shape_for(const ConstView& src, const std::optional<Rect>& region) const {
  if (!region || is_describing()) return {"src", src.size, src.channels, src.batch};
  check_inside(function_, "region", *region, src.size);
  return {"region", region->size(), src.channels, src.batch};
}

View Call::check_output(const char* argument, const View& view, const OutputShape& shape, Type default_type) {
  if (is_describing()) {
    if (output_count_++ == 0) *execution_.description = {default_type, shape.channels, Reach{}};
    return {.type = default_type, .channels = shape.channels};
  }
  check_shape(function_, argument, view);
  check_matches(function_, argument, view, shape.model, shape.size, shape.batch);
  if (view.channels != shape.channels) {
    refuse(ErrorCode::bad_size, argument, " has ", view.channels, " channels; it must have ", shape.channels);
  }
  check_layout(function_, argument, view);
  check_distinct_items(function_, argument, view);
  check_beside_src(argument, view);
  check_apart_from_outputs(argument, view);
  allow_for(sample_bytes(view));
  outputs_.at(output_count_++) = {argument, view};
  return view;
}

void Call::check_beside_src(const char* argument, const ConstView& view) const {
  const Device device = view.device.is_cuda() == on_gpu() ? check_memory(argument, view) : view.device;
  check_same_device(argument, device, view.empty());
  check_apart_from_scratch(argument, view);
}

void Call::check_same_device(const char* argument, Device device, bool is_empty) const {
  if (device.is_cuda() != on_gpu() || (!is_empty && device.index() >= 0 && device != device_)) {
    refuse(ErrorCode::wrong_device, argument, " is on ", device, " but src is on ", device_);
  }
}

void Call::check_apart_from_scratch(const char* argument, const ConstView& view) const {
  if (has_lent_scratch() && share_samples(view_of(execution_.scratch), view)) {
    refuse(ErrorCode::bad_value, "the scratch buffer overlaps ", argument, "; it must be memory of its own");
  }
}

void Call::check_apart_from_outputs(const char* argument, const ConstView& view) const {
  for (const Output& output : std::span(outputs_).first(output_count_)) {
    if (share_samples(view, output.view)) {
      refuse(ErrorCode::bad_value, argument, " lies in ", output.argument, "'s pixels, which the call overwrites");
    }
  }
}

void Call::check_cell_kind(const char* argument, const ConstView& view, std::initializer_list<Type> types) const {
  if (std::ranges::find(types, view.type) == types.end()) {
    refuse(ErrorCode::bad_type, argument, " is ", view.type, "; it must be ", *types.begin(),
           types.size() > 1 ? ", f32 or f64" : "");
  }
  if (view.channels != 1 || view.batch != 1) {
    refuse(ErrorCode::bad_size, argument, " has ", view.channels, " channels and a batch of ", view.batch,
           "; both must be 1");
  }
}

Device Call::check_cell_memory(const char* argument, const ConstView& view) const {
  // A query may do without GPU cells, which the host never looks at.
  const Device device = view.device.is_cuda() ? check_memory(argument, view)
                                              : detail::check_memory(function_, argument, view, execution_.stream);
  if (on_gpu() && device.index() >= 0 && device != device_) {
    refuse(ErrorCode::wrong_device, argument, " is on ", device, " but src is on ", device_);
  }
  check_apart_from_scratch(argument, view);
  return device;
}

Cells Call::check_cells(const char* argument, const ConstView& view, std::initializer_list<Type> types) {
  check_window(function_, argument, view.size);
  check_layout(function_, argument, view);
  check_cell_kind(argument, view, types);
  const Device device = check_cell_memory(argument, view);
  check_apart_from_outputs(argument, view);
  if (device.is_cuda() && !on_gpu() && !is_query()) {
    View fetched = packed_like(view, scratch(sample_bytes(view)));
    fetched.device = Host{};
    copy_samples(function_, view, fetched, execution_.stream);
    return Cells::of(fetched);
  }
  return Cells::of(view);
}

ConstView Call::apart_from_outputs(ConstView src) {
  for (const Output& output : std::span(outputs_).first(output_count_)) src = apart_from(src, output.view);
  return src;
}

ConstView Call::copy_of(const ConstView& src) {
  const View copy = scratch_like(src);
  if (!is_query()) copy_samples(function_, src, copy, execution_.stream);
  return copy;
}

std::size_t Call::place_in_buffer(std::size_t bytes) const {
  const auto start = reinterpret_cast<std::uintptr_t>(execution_.scratch.data);
  const std::size_t offset = round_up(start, alignment) - start + used_;
  if (offset + bytes > execution_.scratch.size) {
    refuse(ErrorCode::scratch_too_small, "the scratch buffer has ", execution_.scratch.size, " bytes but at least ",
           offset + bytes, " are needed; scratch_query gives the size");
  }
  return offset;
}

void* Call::allocate(std::size_t bytes) const {
  if (!on_gpu()) return allocate_on_host(bytes);
  if (execution_.scratch.data != nullptr)
    return static_cast<std::byte*>(execution_.scratch.data) + place_in_buffer(bytes);
  if (execution_.allocator != nullptr) return execution_.allocator->allocate(bytes, execution_.stream);
  return gpu::allocate_pooled(function_, device_.index(), bytes, execution_.stream);
}

void* Call::scratch(std::size_t bytes) {
  bytes = round_up(std::max<std::size_t>(bytes, 1), alignment);
  blocks_.reserve(std::max<std::size_t>(blocks_.size() + 1, 4));
  const bool rehearsing = is_query() && execution_.scratch_query == nullptr && on_gpu();
  if (rehearsing) place_in_buffer(bytes);
  void* data = is_query() ? nullptr : allocate(bytes);
  if (data == nullptr && !is_query()) {
    refuse(ErrorCode::out_of_memory, "no room on ", device_, " for ", bytes, " bytes of scratch");
  }
  blocks_.push_back({data, bytes});
  used_ += bytes;
  if (std::size_t* answer = execution_.scratch_query; answer != nullptr && on_gpu())
    *answer = std::max(*answer, used_ + alignment);
  return data;
}

void Call::rehearse(const std::function<void()>& work) {
  if (is_query() || !has_lent_scratch()) return;
  is_query_ = true;
  {
    const ScratchScope scope(*this);
    work();
  }
  is_query_ = false;
}

View Call::scratch_like(const ConstView& model) { return packed_like(model, scratch(sample_bytes(model))); }

void Call::release_to(std::size_t blocks) noexcept {
  for (; blocks_.size() > blocks; blocks_.pop_back()) {
    const auto [data, bytes] = blocks_.back();
    used_ -= bytes;
    if (is_query() || has_lent_scratch()) continue;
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
