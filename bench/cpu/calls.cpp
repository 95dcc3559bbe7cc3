// The benchmark's filters behind one C function, so that compare.py can time them beside OpenCV in one process.
#include <iostream>
#include <string_view>

#include "tamis/methods.hpp"
#include "tamis/tamis.hpp"

namespace {

using namespace tamis;

/// A packed NumPy array.
struct Array {
  void* data;
  const char* type;
  std::int64_t width;
  std::int64_t height;
  std::int64_t channels;

  [[nodiscard]] View view() const {
    View result{data, Type::u8, {width, height}, static_cast<int>(channels)};
    while (name(result.type) != type && result.type != Type::f64)
      result.type = Type{static_cast<std::uint8_t>(static_cast<int>(result.type) + 1)};
    result.row_stride = result.row_bytes();
    return result;
  }
};

/// `cells` has the window's size, and holds the weights or the mask if the filter has any. `parameter` is a divisor or
/// a sigma.
void filter(std::string_view op, ConstView src, View dst, ConstView cells, double parameter, const Execution& how) {
  const Size window = cells.size;
  if (op == "convolve") return correlate(src, dst, Kernel(cells).divided_by(static_cast<int>(parameter)), {}, how);
  if (op == "convolve_tolerant")
    return correlate(src, dst, Kernel(cells).divided_by(static_cast<int>(parameter)), {.tolerance = 1e-5}, how);
  if (op == "sobel") return sobel(src, dst, Axis::x, {}, how);
  if (op == "laplace") return laplace(src, dst, {}, how);
  if (op == "gaussian") return gaussian(src, dst, {.sigma = parameter, .window = window}, how);
  if (op == "box") return box(src, dst, {.window = window}, how);
  if (op == "min") return minimum(src, dst, {.window = window}, how);
  if (op == "erode_disk") return erode(src, dst, {.window = Mask(cells)}, how);
  if (op == "median") return median(src, dst, {.window = window}, how);
  if (op == "median_skip_alpha") return median(src, dst, {.window = window, .skip_alpha = true}, how);
  if (op == "top_hat") return top_hat(src, dst, {.window = window}, how);
  if (op == "distance") return distance_transform(src, dst, {}, how);
  if (op == "canny") return canny(src, dst, 50, 150, {.edge_value = 255}, how);
  if (op == "bilateral") {
    const BilateralOptions options{.window = Mask(cells),
                                   .sigma_space = parameter,
                                   .sigma_range = src.type == Type::u8 ? 30 : 0.1,
                                   .norm = Norm::l1,
                                   .border = Border::mirror};
    return bilateral(src, dst, options, how);
  }
  if (op == "pyramid_down") return pyramid_down(src, dst, {}, how);
  if (op == "pyramid_up") return pyramid_up(src, dst, {}, how);
  if (op == "harris") return harris(src, dst, {.window = window, .scale = parameter}, how);
  if (op == "local_threshold") return local_threshold(src, dst, {.window = window, .offset = 3.5}, how);
  if (op == "local_threshold_gaussian")
    return local_threshold(src, dst, {.window = window, .level = LocalLevel::gaussian, .offset = 3.5}, how);
  if (op == "guided") return guided(src, src, dst, {.window = window, .epsilon = parameter}, how);
  if (op == "wiener") return wiener(src, dst, {.window = window, .noise = parameter}, how);
  throw Error(ErrorCode::bad_value, "no such filter");
}

}  // namespace

/// Returns the method that ran, or null after an error.
extern "C" TAMIS_API const char* run(const char* op, const Array* src, const Array* dst, const Array* cells,
                                     double parameter, int threads, const char* method) {
  try {
    const ForceMethod forced(method);
    filter(op, src->view(), dst->view(), cells->view(), parameter, {.threads = threads});
    static std::string used;
    used = last_method();
    return used.c_str();
  } catch (const Error& error) {
    std::cerr << error.what() << '\n';
    return nullptr;
  }
}
