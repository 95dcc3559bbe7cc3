#include "array.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>

namespace tamis::python {
namespace {

namespace nb = nanobind;

nb::dlpack::dtype dlpack_type(Type type) {
  using enum nb::dlpack::dtype_code;
  const auto code = type == Type::boolean         ? Bool
                    : type == Type::bf16          ? Bfloat
                    : is_float(type)              ? Float
                    : name(type).starts_with('u') ? UInt
                                                  : Int;
  return {static_cast<std::uint8_t>(code), static_cast<std::uint8_t>(8 * size_of(type)), 1};
}

Type type_from(nb::dlpack::dtype dtype) {
  for (int code = 0; code <= static_cast<int>(Type::boolean); ++code) {
    if (const auto type = static_cast<Type>(code); dlpack_type(type) == dtype) return type;
  }
  throw nb::type_error("the array's dtype is none of Tamis's sample types");
}

Device device_of(int gpu) { return gpu < 0 ? Device(Host{}) : Device(Cuda{gpu}); }

/// The bytes to the next image along `axis`. An axis of length 1 repeats its only image.
std::int64_t step(const Array& array, std::size_t axis) { return array.shape[axis] == 1 ? 0 : array.strides[axis]; }

}  // namespace

Array::Array(std::uintptr_t data, Extents shape, Extents strides, int stride_bytes, int type, int gpu)
    : data(reinterpret_cast<std::byte*>(data)),
      shape(std::move(shape)),
      strides(std::move(strides)),
      type(static_cast<Type>(type)),
      gpu(gpu) {
  for (std::int64_t& stride : this->strides) stride *= stride_bytes;
}

Array::Array(nb::handle buffer, int type) : data(nullptr), type(static_cast<Type>(type)), gpu(-1) {
  Py_buffer view;
  if (PyObject_GetBuffer(buffer.ptr(), &view, PyBUF_STRIDES) != 0) throw nb::python_error();
  data = static_cast<std::byte*>(view.buf);
  shape.assign(view.shape, view.shape + view.ndim);
  strides.assign(view.strides, view.strides + view.ndim);
  PyBuffer_Release(&view);
}

Array::Array(const nb::ndarray<nb::ro>& array)
    : data(static_cast<std::byte*>(const_cast<void*>(array.data()))),
      shape(array.shape_ptr(), array.shape_ptr() + array.ndim()),
      strides(array.stride_ptr(), array.stride_ptr() + array.ndim()),
      type(type_from(array.dtype())),
      gpu(array.device_type() == nb::device::cpu::value ? -1 : array.device_id()),
      owner(array) {
  for (std::int64_t& stride : strides) stride *= size_of(type);
}

Array Array::dense_like(std::uintptr_t address, int sample_type) const {
  Extents steps(shape.size());
  std::exclusive_scan(shape.rbegin(), shape.rend(), steps.rbegin(), std::int64_t{1}, std::multiplies());
  return {address, shape, std::move(steps), size_of(static_cast<Type>(sample_type)), sample_type, gpu};
}

Array Array::bools_as_bytes() const {
  Array bytes = *this;
  if (type == Type::boolean) bytes.type = Type::u8;
  return bytes;
}

Device Array::device() const { return device_of(gpu); }

bool Array::fits(bool interleaved, std::size_t filtered_axes) const {
  if (std::ranges::count(shape, 0) != 0) return true;
  std::size_t axis = shape.size();
  std::int64_t dense = size_of(type);
  if (reinterpret_cast<std::uintptr_t>(data) % dense != 0) return false;
  for (int inner = interleaved ? 2 : 1; inner > 0; --inner) {
    --axis;
    if (shape[axis] > 1 && strides[axis] != dense) return false;
    dense *= shape[axis];
  }
  for (std::size_t outer = 1; outer < filtered_axes; ++outer) {
    --axis;
    if (shape[axis] > 1 && std::abs(strides[axis]) < dense) return false;
  }
  return std::ranges::all_of(strides, [&](std::int64_t stride) { return stride % size_of(type) == 0; });
}

View Array::image(bool interleaved, std::ptrdiff_t offset) const {
  const std::size_t x = shape.size() - (interleaved ? 2 : 1);
  if (interleaved && shape.back() > INT32_MAX) throw Error(ErrorCode::bad_size, "the image has over 2^31 channels");
  const int channels = interleaved ? static_cast<int>(shape.back()) : 1;
  return {data + offset, type, {shape[x], x == 0 ? 1 : shape[x - 1]}, channels, x == 0 ? 0 : strides[x - 1], 1, 0,
          device()};
}

volume::View Array::volume(bool interleaved, std::ptrdiff_t offset) const {
  const std::size_t z = shape.size() - (interleaved ? 4 : 3);
  return {image(interleaved, offset), shape[z], strides[z]};
}

Batches::Batches(std::span<const Array* const> arrays, std::size_t axes) : axes_(axes), looped_axes_(axes) {
  for (const Array* array : arrays) {
    if (array != nullptr) shape_ = &array->shape;
  }
  // The last axes become one for as long as every array steps evenly through them.
  for (; looped_axes_ > 0; images_ *= (*shape_)[--looped_axes_]) {
    const std::size_t axis = looped_axes_ - 1;
    const auto continues = [&](const Array* array) {
      return array == nullptr || step(*array, axis) == step(*array, innermost_) * images_;
    };
    if (images_ == 1) innermost_ = axis;
    if ((*shape_)[axis] != 1 && !std::ranges::all_of(arrays, continues)) break;
  }
  for (std::size_t axis = 0; axis < looped_axes_; ++axis) count_ *= (*shape_)[axis];
}

template <class AnyView>
AnyView Batches::view(const Array& array, std::int64_t index) const {
  std::ptrdiff_t offset = 0;
  for (std::size_t axis = 0; axis < looped_axes_; index /= (*shape_)[axis++]) {
    offset += index % (*shape_)[axis] * step(array, axis);
  }
  const bool goes_with_all = images_ > 1 && array.shape[innermost_] == 1;
  const std::int64_t count = goes_with_all ? 1 : images_;
  const std::size_t own_axes = array.shape.size() - axes_;
  if constexpr (std::is_same_v<AnyView, View>) {
    return array.image(own_axes == 3, offset).batched(count, array.strides[innermost_]);
  } else {
    return array.volume(own_axes == 4, offset).batched(count, array.strides[innermost_]);
  }
}

template View Batches::view(const Array&, std::int64_t) const;
template volume::View Batches::view(const Array&, std::int64_t) const;

nb::ndarray<nb::array_api> new_array(const std::vector<std::size_t>& shape, int type, int gpu) {
  const auto count = std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies());
  auto image = std::make_unique<Image>(static_cast<Type>(type), Size{1, 1}, 1, device_of(gpu), count);
  void* data = image->view().data;
  const nb::capsule owner(image.release(), [](void* kept) noexcept { delete static_cast<Image*>(kept); });
  return {data,
          shape.size(),
          shape.data(),
          owner,
          nullptr,
          dlpack_type(static_cast<Type>(type)),
          gpu < 0 ? nb::device::cpu::value : nb::device::cuda::value,
          std::max(gpu, 0)};
}

}  // namespace tamis::python
