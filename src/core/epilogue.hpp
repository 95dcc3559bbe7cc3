// An epilogue is the pointwise work that an operation does to each result on its way into dst.
//
// The formulas are here and nowhere else. Each back end applies them in its store (cpu/epilogue.cpp and
// cuda/epilogue.cuh), so correlations, boxes, extrema and ranks all take any of them. `subtract` and `scale` are
// epilogues of a copy.
#pragma once

#include "core/rounding.hpp"
#include "tamis/view.hpp"

namespace tamis::detail {

struct Epilogue {
  enum class Kind : std::uint8_t { none, minus, subtracted_from, plus, sharpen, scale };

  ConstView other = {};  ///< A second image, of dst's shape and any type. It does not overlap dst.
  double factor = 1;
  double term = 0;  ///< The offset of `scale`, or the threshold of `sharpen`.
  Kind kind = Kind::none;
  /// For a difference of floats, or of integers of up to 16 bits: where the other is `term`, so is the result.
  bool keeps_holes = false;

  /// result - other.
  static Epilogue minus(const ConstView& other) { return {.other = other, .kind = Kind::minus}; }
  /// other - result.
  static Epilogue subtracted_from(const ConstView& other) { return {.other = other, .kind = Kind::subtracted_from}; }
  /// result + other.
  static Epilogue plus(const ConstView& other) { return {.other = other, .kind = Kind::plus}; }
  /// original + amount x (original - result), but just the original where they differ by less than the threshold.
  static Epilogue sharpen(const ConstView& original, double amount, double threshold) {
    return {original, amount, threshold, Kind::sharpen};
  }
  /// result x factor + offset.
  static Epilogue scale(double factor, double offset) {
    return factor == 1 && offset == 0 ? Epilogue{} : Epilogue{{}, factor, offset, Kind::scale};
  }

  TAMIS_HD explicit operator bool() const { return kind != Kind::none; }
  [[nodiscard]] TAMIS_HD bool reads_other() const { return kind != Kind::none && kind != Kind::scale; }
  [[nodiscard]] TAMIS_HD bool is_difference() const { return kind == Kind::minus || kind == Kind::subtracted_from; }

  /// Calls `use(formula)`, where `formula(result, other)` is the `Value` to store, unless there is nothing to do.
  /// An integer `Value` has the differences only.
  template <class Value, class Use>
  TAMIS_HD void with_formula(Use use) const {
    if constexpr (sizeof(Value) <= 8) {
      if (keeps_holes) {
        return with_difference<Value>([&, hole = static_cast<Value>(term)](auto formula) {
          use([=](Value result, Value other) {
            const Value kept = formula(result, other);
            return other == hole ? hole : kept;
          });
        });
      }
    }
    if (is_difference()) return with_difference<Value>(use);
    if constexpr (std::is_floating_point_v<Value>) {
      const auto times = static_cast<Value>(factor);
      const auto constant = static_cast<Value>(term);
      if (kind == Kind::plus) return use([](Value result, Value other) { return result + other; });
      if (kind == Kind::scale)
        return use([=](Value result, Value) { return unfused_product(result, times) + constant; });
      if (kind == Kind::sharpen) {
        return use([=](Value blurred, Value original) {
          const Value detail = original - blurred;
          return std::abs(detail) < constant ? original : original + times * detail;
        });
      }
    }
  }

  /// The same for an epilogue that `is_difference` and keeps no holes.
  template <class Value, class Use>
  TAMIS_HD void with_difference(Use use) const {
    if (kind == Kind::minus) return use([](Value result, Value other) { return difference(result, other); });
    use([](Value result, Value other) { return difference(other, result); });
  }

 private:
  /// 8 and 16 bits saturate. Wider integers are known to have room.
  template <class Value>
  TAMIS_HD static Value difference(Value a, Value b) {
    if constexpr (sizeof(Value) > 2) {
      return a - b;
    } else if constexpr (std::is_unsigned_v<Value>) {
      return (a > b ? a : b) - b;
    } else {
      constexpr int high = std::numeric_limits<Value>::max();
      const int exact = a - b;
      return static_cast<Value>(exact > high ? high : exact < -high - 1 ? -high - 1 : exact);
    }
  }
};

/// What an epilogue computes in.
enum class Precision : std::uint8_t { f32, f64, i128 };

/// Pointwise work is defined in double, or exactly for integers. This picks floats wherever they give the same samples
/// of `dst`, and for `sharpen`, whose result is a float sum in any case.
TAMIS_HD inline Precision precision_for(Type result, const Epilogue& epilogue, Type dst) {
  const Type other = epilogue.reads_other() ? epilogue.other.type : result;
  const bool whole = !is_float(result) && !is_float(other) && (!epilogue || epilogue.is_difference());
  if (whole && (is_wide_integer(result) || is_wide_integer(other))) return Precision::i128;
  const bool rounds_alike =
      whole || !epilogue || epilogue.kind == Epilogue::Kind::sharpen || (dst == Type::f32 && epilogue.reads_other());
  return fits_f32(result) && fits_f32(other) && rounds_alike ? Precision::f32 : Precision::f64;
}

}  // namespace tamis::detail
