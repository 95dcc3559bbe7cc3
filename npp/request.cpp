#include "request.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <utility>

#include "pixels.hpp"
#include "tamis/image.hpp"

namespace tamis::npp {
namespace {

using Kind = Memory::Kind;

NppiSize roi_of(ConstView view) { return {static_cast<int>(view.size.width), static_cast<int>(view.size.height)}; }

/// Names the mistakes without which `view` would have fitted.
std::string likely_slip(ConstView view, const Memory& memory) {
  const std::int64_t offset = address_of(view.data) - memory.bounds->begin;
  const int sample = size_of(view.type);
  for (const auto& [swapped, scaled] : {std::pair{true, false}, {false, true}, {true, true}}) {
    ConstView meant = view;
    if (swapped) std::swap(meant.size.width, meant.size.height);
    if (scaled) meant.data = reinterpret_cast<const void*>(memory.bounds->begin + offset / sample);
    if (meant.row_bytes() > std::abs(meant.row_stride) || !memory.holds(extent_of(meant))) continue;
    std::string slip = swapped ? " (width and height swapped?)" : "";
    return scaled ? slip + " (an offset in bytes added to a pointer to " + std::to_string(sample) + "-byte samples?)"
                  : slip;
  }
  return {};
}

void check_inside(const Operand& image) {
  const auto& [name, view, memory] = image;
  const Extent extent = extent_of(view);
  if (memory.holds(extent)) return;
  if (!memory.bounds) {
    refuse(NPP_SIZE_ERROR, name, "'s ROI of ", roi_of(view), " with step ", view.row_stride,
           " runs into unmapped memory");
  }
  const auto [begin, end] = *memory.bounds;
  refuse(NPP_SIZE_ERROR, name, "'s ROI of ", roi_of(view), " with step ", view.row_stride, " spans bytes ",
         extent.begin - begin, " to ", extent.end - begin, " of an allocation of ", end - begin, " bytes, which is ",
         (end - begin) / std::abs(view.row_stride), " rows", likely_slip(view, memory));
}

void check_pointer(const char* name, const void* pointer, Type type) {
  if (pointer == nullptr) refuse(NPP_NULL_POINTER_ERROR, name, " is null");
  if (address_of(pointer) % size_of(type) != 0) {
    refuse(NPP_ALIGNMENT_ERROR, name, " is ", pointer, ", which is not aligned to its ", size_of(type),
           "-byte samples");
  }
}

bool is_all_zero(ConstView packed) {
  return std::all_of(packed.row(0), packed.row(packed.size.height), [](std::byte byte) { return byte == std::byte{}; });
}

/// The library's own pool would put allocation nodes in a graph.
class GraphAllocator : public Allocator {
 public:
  void* allocate(std::size_t bytes, Stream stream) override { return gpu::allocate_on_stream(bytes, Cuda{}, stream); }
  void deallocate(void* data, std::size_t /*bytes*/, Stream stream) noexcept override {
    gpu::free_on_stream(data, stream);
  }
};

[[noreturn]] void refuse_mixture(const char* pageable, const char* on_gpu) {
  refuse(NPP_INVALID_DEVICE_POINTER_ERROR, pageable, " is ordinary host memory but ", on_gpu,
         " is on the GPU; they must be in the same place");
}

}  // namespace

void check_roi(NppiSize roi) {
  if (roi.width < 0 || roi.height < 0) refuse(NPP_SIZE_ERROR, "the ROI is ", roi, "; neither side may be negative");
}

void check_not_empty(NppiSize roi) {
  if (roi.width < 1 || roi.height < 1) refuse(NPP_SIZE_ERROR, "the ROI is ", roi, "; each side must be 1 or more");
}

void check_mask_size(NppiSize size) {
  const auto [least, most] = std::minmax(size.width, size.height);
  if (least < 1 || most > max_window_side || size_from(size).area() > max_window_area) {
    refuse(NPP_MASK_SIZE_ERROR, "the mask is ", size, "; each side must be 1 to ", max_window_side,
           " and the area at most ", max_window_area);
  }
}

void check_on_host(const char* name, const void* pointer) {
  if (pointer == nullptr) refuse(NPP_NULL_POINTER_ERROR, name, " is null");
  if (const Memory memory = Memory::at(pointer); memory.kind == Memory::Kind::unreadable || memory.gpu >= 0) {
    refuse(NPP_INVALID_HOST_POINTER_ERROR, name, " is not host memory");
  }
}

Operand operand(const char* name, const Plane& plane, NppiSize roi, Presence presence) {
  const View view{plane.data, plane.type, size_from(roi), plane.channels, plane.step};
  if (plane.data != nullptr || presence == Presence::required) check_pointer(name, plane.data, plane.type);
  check_roi(roi);
  if (plane.data == nullptr || view.empty()) return {name, view};

  if (const std::int64_t step = std::abs(view.row_stride); step < view.row_bytes()) {
    refuse(NPP_STEP_ERROR, name, "'s step is ", plane.step, " bytes but a row of the ", roi, " ROI is ",
           view.row_bytes(),
           step >= roi.width && step < 2 * roi.width                   ? " (a step in pixels?)"
           : step >= roi.height * view.pixel_bytes() && roi.height > 1 ? " (width and height swapped?)"
                                                                       : "");
  }
  if (plane.step % size_of(plane.type) != 0) {
    refuse(NPP_NOT_EVEN_STEP_ERROR, name, "'s step is ", plane.step, " bytes; it must be a multiple of ",
           size_of(plane.type));
  }
  return {name, view};
}

Request::~Request() {
  for (void* data : scratch_) device_.is_cuda() ? gpu::free_on_stream(data, execution_.stream) : std::free(data);
}

bool Request::is_capturing() const { return gpu::is_live(execution_.stream) && gpu::is_capturing(execution_.stream); }

Memory Request::look_up(const char* name, const void* pointer) const {
  const Memory memory = Memory::at(pointer);
  if (memory.kind == Kind::unreadable && !is_capturing()) {
    refuse(NPP_INVALID_DEVICE_POINTER_ERROR, name, " is ", pointer,
           ", which is in no allocation (freed, or an offset in bytes added to a typed pointer?)");
  }
  looked_up_.add(memory.mapped);
  return memory;
}

void Request::admit(std::initializer_list<Operand*> images) {
  const Operand* pageable = nullptr;
  const Operand* on_gpu = nullptr;
  for (Operand* image : images) {
    if (image->view.data == nullptr || image->view.empty()) continue;
    image->memory = look_up(image->name, image->view.data);
    check_inside(*image);
    if (image->memory.kind == Kind::pageable) {
      pageable = image;
    } else if (image->memory.kind != Kind::pinned && (on_gpu == nullptr || on_gpu->memory.gpu < 0)) {
      on_gpu = image;
    }
  }

  if (pageable == nullptr) {
    device_ = Cuda{on_gpu != nullptr ? on_gpu->memory.gpu : -1};
    is_captured_ = execution_.stream != nullptr && gpu::is_capturing(execution_.stream);
    static auto& for_graphs = *new GraphAllocator;
    if (is_captured_) execution_.allocator = &for_graphs;
  } else if (on_gpu != nullptr) {
    refuse_mixture(pageable->name, on_gpu->name);
  } else if (gpu::is_live(execution_.stream)) {
    if (gpu::is_capturing(execution_.stream)) {
      refuse(NPP_INVALID_DEVICE_POINTER_ERROR, pageable->name,
             " is ordinary host memory, which a graph cannot capture");
    }
    synchronize(Cuda{}, execution_.stream);
  }
  for (Operand* image : images) image->view.device = device_;
}

void Request::admit_beside(const Operand& admitted, Operand image) const {
  if (image.view.empty()) return;
  image.memory = look_up(image.name, image.view.data);
  check_inside(image);
  if (image.memory.kind == Kind::pageable && device_.is_cuda()) refuse_mixture(image.name, admitted.name);
  if (image.memory.kind == Kind::gpu && !device_.is_cuda()) refuse_mixture(admitted.name, image.name);
  if (image.memory.gpu >= 0 && device_.index() >= 0 && image.memory.gpu != device_.index()) {
    refuse(NPP_INVALID_DEVICE_POINTER_ERROR, image.name, " is on GPU ", image.memory.gpu, " but ", admitted.name,
           " is on GPU ", device_.index());
  }
}

void Request::check_host_result(const char* name, const void* pointer) const {
  check_on_host(name, pointer);
  if (is_captured_)
    refuse(NPP_NOT_SUPPORTED_MODE_ERROR, name, " is a result for the host, which a graph cannot capture");
}

bool Request::may_look() const {
  return !device_.is_cuda() || (!is_captured_ && (is_strict() || gpu::is_idle(device_, execution_.stream)));
}

void Request::fetch(void* to, const void* from, std::size_t bytes) const {
  if (device_.is_cuda()) return gpu::fetch(to, from, bytes, device_, execution_.stream);
  std::memcpy(to, from, bytes);
}

ConstView Request::cells(const char* name, Array array, NppiSize size) {
  check_pointer(name, array.data, array.type);
  ConstView view{array.data, array.type, size_from(size), 1, std::int64_t{size.width} * size_of(array.type)};
  const Memory memory = look_up(name, array.data);
  const Extent extent = extent_of(view);
  const bool on_the_page_looked_up = !memory.bounds && extent.begin / 4096 == (extent.end - 1) / 4096;
  if (!on_the_page_looked_up && !memory.holds(extent)) {
    refuse(NPP_SIZE_ERROR, name, " is ", size, ", which takes ", view.row_bytes() * size.height,
           " bytes and runs past the end of its allocation");
  }
  const bool on_host = memory.kind == Kind::pageable || (memory.kind == Kind::pinned && !device_.is_cuda());
  if (!on_host) view.device = Cuda{};
  if (on_host && device_.is_cuda() && is_all_zero(view)) {
    refuse(NPP_INVALID_DEVICE_POINTER_ERROR, name, " is host memory that holds only zeros; if it is a __constant__ or ",
           "__device__ array, pass the address that cudaGetSymbolAddress gives, not its name");
  }
  if (on_host && array.type == Type::u8 && is_all_zero(view))
    refuse(NPP_ZERO_MASK_VALUE_ERROR, name, " has no cell set");
  return size.height > 1 ? unpitched(view, memory) : view;
}

ConstView Request::unpitched(ConstView dense, const Memory& memory) {
  const std::optional<Block> block = block_of(memory);
  if (!block || !block->is_marked()) return dense;
  ConstView pitched = dense;
  pitched.row_stride = block->pitch;
  const std::int64_t column = (address_of(dense.data) - block->extent.begin) % block->pitch;
  const std::int64_t padding_begin = block->row_bytes - column;
  const std::int64_t padding_end = std::min(block->pitch - column, dense.row_bytes() * dense.size.height);
  if (dense.row_bytes() > padding_begin || padding_end <= padding_begin || !memory.holds(extent_of(pitched)))
    return dense;

  const View gathered = scratch(dense.type, dense.size);
  Image fetched;
  const void* from = dense.data;
  if (dense.device.is_cuda() && !device_.is_cuda()) {
    const Extent extent = extent_of(pitched);
    fetched =
        Image::from(cuda_view(dense.row<std::uint8_t>(0), {extent.end - extent.begin, 1}), Host{}, execution_.stream);
    from = fetched.view().data;
  }
  for_each({dense.row_bytes(), dense.size.height},
           GatherCells{static_cast<const unsigned char*>(from), gathered.row<unsigned char>(0), dense.row_bytes(),
                       block->pitch, padding_begin, padding_end, sentinel});
  return gathered;
}

ScratchBuffer Request::check_buffer(const void* buffer, std::size_t size) {
  if (buffer == nullptr) return {};
  const Memory memory = look_up("the buffer", buffer);
  if (memory.kind == Kind::pageable && device_.is_cuda()) {
    refuse(NPP_INVALID_DEVICE_POINTER_ERROR, "the buffer is ordinary host memory but the images are on the GPU");
  }
  if (memory.bounds && memory.bounds->end - address_of(buffer) < static_cast<std::int64_t>(size)) {
    refuse(NPP_NO_MEMORY_ERROR, "the buffer has ", memory.bounds->end - address_of(buffer),
           " bytes but this library's size query asks for ", size, "; a null buffer also works");
  }
  // Pinned memory would be far slower than the pool.
  if (!device_.is_cuda() || size <= least_buffer || memory.kind == Kind::pinned) return {};
  return {const_cast<void*>(buffer), size};
}

View Request::scratch(Type type, Size size, int channels) {
  View view{nullptr, type, size, channels, size.width * channels * size_of(type), 1, 0, device_};
  const std::size_t bytes = view.row_stride * size.height;
  scratch_.reserve(scratch_.size() + 1);
  view.data = device_.is_cuda() ? gpu::allocate_on_stream(bytes, device_, execution_.stream) : std::malloc(bytes);
  if (view.data == nullptr) throw std::bad_alloc();
  scratch_.push_back(view.data);
  return view;
}

View Request::scratch_in(ScratchBuffer& buffer, Type type, Size size) {
  const std::size_t bytes = size.area() * size_of(type);
  if (buffer.data == nullptr || std::align(256, bytes, buffer.data, buffer.size) == nullptr) return scratch(type, size);
  const View view{buffer.data, type, size, 1, size.width * size_of(type), 1, 0, device_};
  buffer = {static_cast<std::byte*>(buffer.data) + bytes, buffer.size - bytes};
  return view;
}

void Request::clear(View row) const {
  if (device_.is_cuda()) return gpu::clear(row, execution_.stream);
  std::memset(row.data, 0, row.row_bytes());
}

}  // namespace tamis::npp
