// KISS FFT transforms one sequence of complex numbers. Here each of its numbers is a pair of vectors, so that it
// transforms a column in every lane; rows become columns by a transposition in registers.
#include "ops/correlate/cpu/fourier.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <memory>
#include <utility>
#include <vector>

#include "core/sample.hpp"
#include "cpu/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/correlate/cpu/fourier.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#if TAMIS_SIMD
HWY_BEFORE_NAMESPACE();
namespace tamis::detail::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// A complex number in each lane, with as much of `std::complex`'s interface as KISS FFT uses.
template <class T>
struct alignas(HWY_MAX_BYTES) Complex {
  using Vector = hn::Vec<hn::ScalableTag<T>>;
  using Part = decltype(Vector::raw);

  Complex() = default;
  Complex(const Complex&) = default;
  Complex(Part real, Part imaginary) : re{real}, im{imaginary} {}
  Complex(T real, T imaginary) : Complex(Part{} + real, Part{} + imaginary) {}
  /// By whole vectors. The default copies in smaller pieces, which stall the loads that follow.
  Complex& operator=(const Complex& other) {  // NOLINT(bugprone-unhandled-self-assignment)
    re.raw = other.re.raw, im.raw = other.im.raw;
    return *this;
  }

  [[nodiscard]] Part real() const { return re.raw; }
  [[nodiscard]] Part imag() const { return im.raw; }
  Complex operator+(const Complex& z) const { return {real() + z.real(), imag() + z.imag()}; }
  Complex operator-(const Complex& z) const { return {real() - z.real(), imag() - z.imag()}; }
  Complex operator*(T factor) const { return {real() * factor, imag() * factor}; }
  Complex operator*(const Complex& z) const {
    return {hn::NegMulAdd(im, z.im, hn::Mul(re, z.re)).raw, hn::MulAdd(im, z.re, hn::Mul(re, z.im)).raw};
  }
  void operator+=(const Complex& z) { *this = *this + z; }
  void operator*=(Part factor) { *this = {real() * factor, imag() * factor}; }

  Vector re;
  Vector im;
};

// The library's template is compiled here for each target, and finds `Complex` under the name `std::complex`.
namespace kiss {
namespace std {
using namespace ::std;

template <class T>
using complex = Complex<T>;

/// Of a number that is the same in every lane.
template <class T>
Complex<T> exp(const Complex<T>& z) {
  const ::std::complex<T> power = ::std::exp(::std::complex<T>(hn::GetLane(z.re), hn::GetLane(z.im)));
  return {power.real(), power.imag()};
}
}  // namespace std

#undef KISSFFT_CLASS_HH
#include <kissfft/kissfft.hh>
}  // namespace kiss

/// Turns a square of as many vectors as they have lanes.
template <class V, int Count>
HWY_INLINE void transpose(V (&square)[Count]) {
  const hn::DFromV<V> d;
#pragma GCC unroll 4
  for (int round = 1; round < Count; round *= 2) {
    V next[Count];
    for (int i = 0; i < Count / 2; ++i) {
      next[i] = hn::ConcatEven(d, square[2 * i + 1], square[2 * i]);
      next[Count / 2 + i] = hn::ConcatOdd(d, square[2 * i + 1], square[2 * i]);
    }
    for (int i = 0; i < Count; ++i) square[i].raw = next[i].raw;
  }
}

/// Only forward transforms are needed, since exchanging the parts before and after one makes it an inverse.
template <class T>
class Correlator {
 public:
  explicit Correlator(ComplexPlane& weights)
      : size_(weights.size),
        along_x_(size_.width, false),
        along_y_(size_.height, false),
        spectrum_(size_.area() / lanes) {
    Line in(std::max(size_.width, size_.height));
    Line out(in.size());
    transform_columns(weights, in, out, false);
    for (std::int64_t y = 0; y < size_.height; y += lanes) {
      read_rows(weights, y, in);
      along_x_.transform(in.data(), &spectrum_[y / lanes * size_.width]);
    }
  }

  void run(ComplexPlane& plane) const {
    Line in(std::max(size_.width, size_.height));
    Line out(in.size());
    transform_columns(plane, in, out, false);
    for (std::int64_t y = 0; y < size_.height; y += lanes) {
      read_rows(plane, y, in);
      along_x_.transform(in.data(), out.data());
      // z x conj(w) with its parts exchanged is w x z with z's exchanged.
      const Complex<T>* weights = &spectrum_[y / lanes * size_.width];
      for (std::int64_t x = 0; x < size_.width; ++x) in[x] = weights[x] * Complex<T>(out[x].imag(), out[x].real());
      along_x_.transform(in.data(), out.data());
      write_rows(out, plane, y);
    }
    transform_columns(plane, in, out, true);
  }

 private:
  using Line = std::vector<Complex<T>>;
  using Vector = typename Complex<T>::Vector;
  static constexpr hn::ScalableTag<T> d{};
  static constexpr int lanes = hn::MaxLanes(d);

  /// With `exchange`, the parts of the results change places.
  void transform_columns(ComplexPlane& plane, Line& in, Line& out, bool exchange) const {
    const std::int64_t height = size_.height;
    const std::int64_t stride = plane.rows.as<T>(1) - plane.rows.as<T>(0);
    for (std::int64_t x = 0; x < size_.width; x += lanes) {
      T* re = plane.rows.as<T>(0) + x;
      T* im = plane.rows.as<T>(height) + x;
      for (std::int64_t y = 0; y < height; ++y)
        in[y] = {hn::Load(d, re + y * stride).raw, hn::Load(d, im + y * stride).raw};
      along_y_.transform(in.data(), out.data());
      if (exchange) std::swap(re, im);
      for (std::int64_t y = 0; y < height; ++y) {
        hn::Store(out[y].re, d, re + y * stride);
        hn::Store(out[y].im, d, im + y * stride);
      }
    }
  }

  /// Each row from `y` on goes into a lane.
  void read_rows(const ComplexPlane& plane, std::int64_t y, Line& line) const {
    for (const auto& [first, part] : {std::pair{y, &Complex<T>::re}, {size_.height + y, &Complex<T>::im}}) {
      for (std::int64_t x = 0; x < size_.width; x += lanes) {
        Vector square[lanes];
        for (int i = 0; i < lanes; ++i) square[i] = hn::Load(d, plane.rows.as<T>(first + i) + x);
        transpose(square);
        for (int i = 0; i < lanes; ++i) (line[x + i].*part).raw = square[i].raw;
      }
    }
  }

  void write_rows(const Line& line, ComplexPlane& plane, std::int64_t y) const {
    for (const auto& [first, part] : {std::pair{y, &Complex<T>::re}, {size_.height + y, &Complex<T>::im}}) {
      for (std::int64_t x = 0; x < size_.width; x += lanes) {
        Vector square[lanes];
        for (int i = 0; i < lanes; ++i) square[i].raw = (line[x + i].*part).raw;
        transpose(square);
        for (int i = 0; i < lanes; ++i) hn::Store(square[i], d, plane.rows.as<T>(first + i) + x);
      }
    }
  }

  Size size_;
  kiss::kissfft<T> along_x_;
  kiss::kissfft<T> along_y_;
  Line spectrum_;  // In the order that `run` reads it.
};

CircularCorrelation circular_correlation(ComplexPlane weights) {
  return dispatch_among<float, double>(weights.lanes, [&]<class T>() -> CircularCorrelation {
    return std::bind_front(&Correlator<T>::run, std::make_shared<Correlator<T>>(weights));
  });
}

}  // namespace tamis::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace tamis::detail::cpu {

CircularCorrelation circular_correlation(ComplexPlane weights) {
  return TAMIS_DISPATCH(circular_correlation)(std::move(weights));
}

}  // namespace tamis::detail::cpu
#endif
