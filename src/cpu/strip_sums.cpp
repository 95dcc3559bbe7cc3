// A block of sums stays in registers from the loads of src's samples to the stores of dst's. The commonest
// windows have no loop over their taps, which would take as long as the arithmetic.
#include "cpu/strip_sums.hpp"

#include <algorithm>

#include "cpu/byte_blurs.hpp"
#include "cpu/epilogue.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/strip_sums.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#if TAMIS_SIMD
#include "cpu/sum_lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace tamis::detail::cpu::HWY_NAMESPACE {

/// `add_up(i, sums)` gives those of each row from result `i` on.
template <class Lanes, class AddUp>
HWY_INLINE void store_sums(const Lanes& lanes, const Strip& strip, AddUp add_up) {
  using V = typename Lanes::V;
  constexpr int vectors = Lanes::vectors;
  for_each_block<Lanes::parts * Lanes::samples, sizeof(typename Lanes::Sample)>(
      strip, [&](std::int64_t i) TAMIS_INLINED {
        V block[strip_height][Lanes::parts * vectors];
#pragma GCC unroll 1
        for (int part = 0; part < Lanes::parts; ++part) {
          V sums[strip_height][vectors];
          add_up(i + part * Lanes::samples, sums);
          each_of<strip_height * vectors>([&](int n) TAMIS_INLINED {
            block[n / vectors][part * vectors + n % vectors] = sums[n / vectors][n % vectors];
          });
        }
        if constexpr (std::is_integral_v<typename Lanes::Sample> && std::is_floating_point_v<hn::TFromV<V>>) {
#pragma GCC unroll 1  // These have many ways to store.
          for (int r = 0; r < strip_height; ++r) lanes.store(block[r], {strip.out[r], strip.store}, i);
        } else {
          each_of<strip_height>([&](int r) TAMIS_INLINED { lanes.store(block[r], {strip.out[r], strip.store}, i); });
        }
      });
}

/// For `LaneTaps::sum`: loads the windows of the results from `i` on.
template <class Lanes>
HWY_INLINE auto loader(const Lanes& lanes, const Strip& strip, std::int64_t i) {
  return [&, i](std::int64_t j, std::int64_t at, typename Lanes::V* to)
             TAMIS_INLINED { lanes.load(reinterpret_cast<const typename Lanes::Sample*>(strip.in[j]) + i + at, to); };
}

template <class Lanes, bool Separable>
void sum_strip(const WeightedSums& job, const Strip& given) {
  using V = typename Lanes::V;
  const Strip strip = given;
  const Lanes lanes(job);
  const typename Lanes::Taps along_x(job.along_x);
  const typename Lanes::Taps last(job.last);
  store_sums(lanes, strip, [&](std::int64_t i, auto& sums) TAMIS_INLINED {
    const auto load = loader(lanes, strip, i);
    if constexpr (Separable) {
      last.template sum<Shape::column>(sums, [&](std::int64_t j, std::int64_t /*at*/, V* to) TAMIS_INLINED {
        V row[1][strip_vectors];
        along_x.template sum<Shape::row>(
            row, [&](auto /*first*/, std::int64_t at, V* tap) TAMIS_INLINED { load(j, at, tap); });
        each_of<strip_vectors>([&](int v) TAMIS_INLINED { to[v] = row[0][v]; });
      });
    } else {
      last.template sum<Shape::grid>(sums, load);
    }
  });
}

/// The same for a separable square. Where `Adjacent` samples are in pairs, every other cell is made of its neighbours'
/// lanes, since loads that cross cache lines are the limit.
template <class Lanes, int Side, bool Adjacent = false>
void sum_square(const WeightedSums& job, const Strip& given) {
  using V = typename Lanes::V;
  using Taps = typename Lanes::Taps;
  const Strip strip = given;
  const Lanes lanes(job);
  const Taps along_x(job.along_x);
  const Taps along_y(job.last);
  // After the first, a box is the one above it with a row more and a row fewer.
  constexpr bool slides = Taps::arithmetic == Arithmetic::additions && Side > 3;
  V x_weights[Side];
  V y_weights[Side];
  along_x.spread(x_weights);
  along_y.spread(y_weights);
  store_sums(lanes, strip, [&](std::int64_t i, auto& sums) TAMIS_INLINED {
    each_of<strip_height>([&](int r) TAMIS_INLINED { along_y.start(sums[r]); });
    V rows[Side + strip_height - 1][Lanes::vectors];
    each_of<Side + strip_height - 1>([&](int j) TAMIS_INLINED {
      auto& row = rows[j];
      each_of<Lanes::vectors>([&](int v) TAMIS_INLINED { row[v] = hn::Zero(hn::DFromV<V>()); });
      V cells[Side][Lanes::vectors];
      each_of<Side>([&](int x) TAMIS_INLINED {
        if (!Adjacent || x % 2 == 0)
          loader(lanes, strip, Adjacent ? i + x : held(i + x * along_x.step))(j, 0, cells[x]);
      });
      each_of<Side>([&](int x) TAMIS_INLINED {
        if constexpr (Adjacent) {
          if (x % 2 == 1) Lanes::between(cells[x - 1], cells[x + 1], cells[x]);
        }
        Taps::add(cells[x], x_weights[x], row);
      });
      if (const int r = j + 1 - Side; slides && r > 0) {
        each_of<Lanes::vectors>(
            [&](int v) TAMIS_INLINED { sums[r][v] = hn::Add(hn::Sub(sums[r - 1][v], rows[r - 1][v]), row[v]); });
      }
      each_of<Side>([&](int y) TAMIS_INLINED {
        if (j >= y && j - y < (slides ? 1 : strip_height)) Taps::add(row, y_weights[y], sums[j - y]);
        if (!many_registers && j >= y && j - y < strip_height && !slides) settle(sums[j - y]);
      });
    });
  });
}

/// The same for a grid of 3x3.
template <class Lanes>
void sum_small_grid(const WeightedSums& job, const Strip& given) {
  using Taps = typename Lanes::Taps;
  const HeldStrip<3> strip(given);
  const Lanes lanes(job);
  const Taps taps(job.last);
  typename Lanes::V weights[9];
  taps.spread(weights);
  store_sums(lanes, strip, [&](std::int64_t i, auto& sums) TAMIS_INLINED {
    each_of<strip_height>([&](int r) TAMIS_INLINED { taps.start(sums[r]); });
    each_of<3 * (strip_height + 2)>([&](int n) TAMIS_INLINED {
      const int j = n / 3;
      typename Lanes::V cell[Lanes::vectors];
      loader(lanes, strip, held(i + n % 3 * taps.step))(j, 0, cell);
      settle(cell);
      each_of<3>([&](int y) TAMIS_INLINED {
        if (j >= y && j - y < strip_height) Taps::add(cell, weights[3 * y + n % 3], sums[j - y]), settle(sums[j - y]);
      });
    });
  });
}

/// For a grid that has a `derivative_axis`.
template <class Lanes, Axis Along>
void sum_derivative(const WeightedSums& job, const Strip& given) {
  using V = typename Lanes::V;
  const HeldStrip<3> strip(given);
  const Lanes lanes(job);
  const typename Lanes::Taps taps(job.last);
  const V side = hn::Set(hn::DFromV<V>(), taps.weight(8));
  const V middle = hn::Set(hn::DFromV<V>(), taps.weight(Along == Axis::x ? 5 : 7));
  const auto weigh = [=](Axis axis, V before, V on, V after) TAMIS_INLINED {
    return axis == Along ? hn::Sub(after, before) : hn::Add(hn::Mul(hn::Add(before, after), side), hn::Mul(on, middle));
  };
  store_sums(lanes, strip, [&](std::int64_t i, auto& sums) TAMIS_INLINED {
    V rows[strip_height + 2][Lanes::vectors];
    each_of<strip_height + 2>([&](int j) TAMIS_INLINED {
      V cells[3][Lanes::vectors];
      each_of<3>([&](int x) TAMIS_INLINED { loader(lanes, strip, held(i + x * taps.step))(j, 0, cells[x]); });
      each_of<Lanes::vectors>([&](int v) TAMIS_INLINED {
        rows[j][v] = weigh(Axis::x, cells[0][v], cells[1][v], cells[2][v]);
        if (j >= 2) sums[j - 2][v] = weigh(Axis::y, rows[j - 2][v], rows[j - 1][v], rows[j][v]);
      });
    });
  });
}

/// For two digits, which take many instructions to load.
template <class Lanes>
void sum_columns_first(const WeightedSums& job, const Strip& given) {
  using V = typename Lanes::V;
  constexpr int vectors = strip_height * strip_vectors;
  const hn::DFromV<V> d;
  const Strip strip = given;
  const Lanes lanes(job);
  const typename Lanes::Taps along_x(job.along_x);
  const typename Lanes::Taps along_y(job.last);
  ColumnResults<hn::TFromV<V>, 2> columns(strip, (along_x.across - 1) * along_x.step);
  const auto place_of = [&](std::int64_t i, int n) TAMIS_INLINED {
    return columns.at(i + n % strip_vectors / 2 * Lanes::lanes, n / strip_vectors, n % 2);
  };
  store_sums(lanes, strip, [&](std::int64_t i, auto& sums) TAMIS_INLINED {
    columns.template cover<Lanes::samples>(i, [&](std::int64_t at) TAMIS_INLINED {
      along_y.template sum<Shape::column>(sums, loader(lanes, strip, at));
      each_of<vectors>(
          [&](int n) TAMIS_INLINED { hn::StoreU(sums[n / strip_vectors][n % strip_vectors], d, place_of(at, n)); });
    });
    V all[1][vectors];
    along_x.template sum<Shape::row>(all, [&](auto /*first*/, std::int64_t at, V* tap) TAMIS_INLINED {
      each_of<vectors>([&](int n) TAMIS_INLINED { tap[n] = hn::LoadU(d, place_of(i + at, n)); });
    });
    each_of<vectors>([&](int n) TAMIS_INLINED { sums[n / strip_vectors][n % strip_vectors] = all[0][n]; });
  });
}

template <class Lanes>
SumStrip kernel_of(const SumForm& form) {
  if constexpr (Lanes::Taps::arithmetic == Arithmetic::additions) {
    return sum_strip<Lanes, true>;
  } else {
    return form.separable ? sum_strip<Lanes, true> : sum_strip<Lanes, false>;
  }
}

template <template <class, int> class Lanes, class In>
SumStrip integer_kernel(const SumForm& form) {
  using Narrow = Lanes<In, 2>;
  if constexpr (unrolls_small_windows && Narrow::Taps::arithmetic == Arithmetic::i16) {
    if (form.derivative == Axis::x) return sum_derivative<Narrow, Axis::x>;
    if (form.derivative == Axis::y) return sum_derivative<Narrow, Axis::y>;
    if (!form.separable && form.window == Size{3, 3}) return sum_small_grid<Narrow>;
  } else if constexpr (unrolls_small_windows) {
    if constexpr (vector_bytes == cache_line && sizeof(In) <= 2) {
      if (form.separable && form.is_one_channel && form.window == Size{5, 5}) return sum_square<Narrow, 5, true>;
    }
    if (form.separable && form.window == Size{3, 3}) return sum_square<Narrow, 3>;
    if (form.separable && form.window == Size{5, 5}) return sum_square<Narrow, 5>;
  }
  return kernel_of<Lanes<In, strip_vectors>>(form);
}

/// Null if the window has none of its own.
template <class Lanes>
SumStrip small_float_kernel(const SumForm& form) {
  if (form.window == Size{3, 3}) return form.separable ? sum_square<Lanes, 3> : sum_small_grid<Lanes>;
  return form.separable && form.window == Size{5, 5} ? sum_square<Lanes, 5> : nullptr;
}

template <class In, class Lane>
SumStrip float_kernel(const SumForm& form) {
  using Present = PresentFloatSums<In, Lane>;
  using Plain = FloatSums<In, Lane>;
  if (form.present) return form.separable ? sum_columns_first<Present> : sum_strip<Present, false>;
  if constexpr (unrolls_small_windows && std::is_same_v<In, Lane>) {
    using Final = FinalSums<float_arithmetic(type_of<Lane>), In, Lane, 2>;
    // With many registers, the loops are as quick unless there is nothing left to do but store.
    using Small = std::conditional_t<many_registers, Final, Plain>;
    const SumStrip kernel = small_float_kernel<Small>(form);
    if (kernel != nullptr && (form.is_final || !many_registers)) return kernel;
  }
  return kernel_of<Plain>(form);
}

SumStrip strip_summer(Type type, const SumForm& form) {
  using enum Arithmetic;
  return dispatch(with_bool_as_u8(type), [&]<class In>() -> SumStrip {
    if constexpr (std::is_integral_v<In> && !std::is_same_v<In, bool> && sizeof(In) <= 4) {
      if (form.arithmetic == additions) return integer_kernel<PairMeans, In>(form);
      if constexpr (sizeof(In) == 1) {
        if (form.arithmetic == fractions) return integer_kernel<ByteFractions, In>(form);
        if (form.arithmetic == i16) return integer_kernel<ShortSums, In>(form);
      }
    }
    if constexpr (is_wide_integer(type_of<In>)) {
      if (form.arithmetic == additions) return integer_kernel<LongMeans, In>(form);
    }
    constexpr Type in = type_of<In>;
    if constexpr (in == Type::f64 || in == Type::i32 || in == Type::f32 || in == Type::u16) {
      if (form.arithmetic == f64) return float_kernel<In, double>(form);
    }
    if constexpr (many_registers && (in == Type::u32 || is_wide_integer(in))) {
      if (form.arithmetic == f64 && !form.present) return kernel_of<FloatSums<In, double>>(form);
    }
    if constexpr (fits_f32(in) && in != Type::boolean && (converts_halves || in != Type::f16)) {
      if (form.arithmetic == f32) return float_kernel<In, float>(form);
    }
    return nullptr;
  });
}

}  // namespace tamis::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace tamis::detail::cpu {
namespace {

/// Null if there is none.
SumStrip strip_summer(Type type, const SumForm& form) { return TAMIS_DISPATCH(strip_summer)(type, form); }

/// For a 3x3 in `i16` that is (-1, 0, 1) along one axis and symmetric along the other, as Sobel's and Scharr's are.
std::optional<Axis> derivative_axis(const Taps& taps) {
  if (taps.arithmetic != Arithmetic::i16 || taps.across != 3 || taps.down != 3) return std::nullopt;
  const std::span weights(reinterpret_cast<const std::int16_t*>(taps.weights.data()), 9);
  const int side = weights[8];
  const int x = weights[5];
  const int y = weights[7];
  if (std::ranges::equal(weights, std::array{-side, 0, side, -x, 0, x, -side, 0, side})) return Axis::x;
  if (std::ranges::equal(weights, std::array{-side, -y, -side, 0, 0, 0, side, y, side})) return Axis::y;
  return std::nullopt;
}

/// Whether a kernel with float lanes rounds its results itself. They may be wider than the samples if they are exact.
bool rounds_results(const Stencil& stencil, Type lanes, bool is_exact) {
  const Type in = stencil.src.type;
  const Type out = stencil.result;
  if (is_float(in)) return lanes == Type::f32 && is_short_float(out) && best_target() <= HWY_AVX2;
  if (is_float(out)) return false;
  if (size_of(out) == size_of(in)) return !is_wide_integer(out);
  return is_exact && lanes == Type::f32 &&
         (size_of(out) == 2 || (out == Type::i32 && stencil.rounding == Rounding::nearest_even));
}

/// What the kernel writes: the stencil's results if it can, and otherwise its lanes, which the store then converts. A
/// kernel for the samples present rounds only to integers.
Type written_type(const Stencil& stencil, const WeightedSums& sums) {
  const Type lanes = lanes_of(sums.last.arithmetic);
  if (sums.present != nullptr && is_float(stencil.src.type)) return lanes;
  const bool is_exact = sums.present == nullptr && sums.division.largest_sum > 0;
  return is_float(lanes) && !rounds_results(stencil, lanes, is_exact) ? lanes : stencil.result;
}

}  // namespace

bool is_exact_in_floats(const Division& division) {
  const int divisor_bits = division.output == Type::f64 ? 0 : is_short_float(division.output) ? 11 : 19;
  return division.largest_sum < 0x1p23 && std::abs(division.divisor) <= 1 << divisor_bits;
}

bool can_sum_in_strips(const Stencil& stencil, Arithmetic arithmetic) {
  const Type lanes = lanes_of(arithmetic);
  const bool writes_results = !is_float(lanes) || lanes == stencil.result || rounds_results(stencil, lanes, false);
  return fits_strips(stencil) && (!stencil.epilogue || writes_results) &&
         strip_summer(stencil.src.type, {arithmetic}) != nullptr;
}

bool can_sum_in_strips(const PresentSums& sums, bool separable) {
  const Stencil& stencil = sums.stencil;
  const std::int64_t halo = (stencil.window.width - 1) * stencil.src.channels * size_of(sums.lanes);
  const bool fits = separable ? fits_strips(stencil, most_separable_strip_side) && halo <= most_strip_halo_bytes
                              : fits_strips(stencil);
  return fits && sums.quotient_type() == sums.lanes &&
         strip_summer(stencil.src.type, {.arithmetic = float_arithmetic(sums.lanes), .present = true}) != nullptr;
}

bool sum_in_strips(const Call& call, const Stencil& stencil, WeightedSums sums) {
  const Arithmetic arithmetic = sums.last.arithmetic;
  SumStrip kernel = sums.present != nullptr ? byte_blur_for(sums) : nullptr;
  Stencil written = stencil;
  written.result = sums.division.output = written_type(stencil, sums);
  if (kernel == nullptr)
    kernel =
        strip_summer(stencil.src.type, {arithmetic, stencil.window, static_cast<bool>(sums.along_x),
                                        sums.present != nullptr, derivative_axis(sums.last), stencil.src.channels == 1,
                                        sums.division.divisor == 1 && written.result == lanes_of(arithmetic)});
  const int taps = 2 * sums.along_x.across + sums.last.across * sums.last.down;
  const double cycles = (12.0 + taps) * size_of(lanes_of(arithmetic)) * (sums.present != nullptr ? 2 : 1) / 64;
  return for_each_strip(call, written, cycles, [&](const Strip& strip) { kernel(sums, strip); });
}

}  // namespace tamis::detail::cpu
#endif
