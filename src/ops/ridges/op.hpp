// The ridges of a gradient's magnitude, graded by two thresholds: all of Canny's algorithm but its hysteresis.
#pragma once

#include "core/method.hpp"
#include "core/stencil.hpp"
#include "tamis/edges.hpp"

namespace tamis::detail {

struct Ridges {
  /// What dst gets, in one channel of u8.
  enum Grade : std::uint8_t { none, weak, strong };
  /// The line through a pixel that is nearest to its gradient. It leads on by (1, 0), (1, 1), (0, 1) or (-1, 1).
  enum Direction : std::uint8_t { horizontal, falling, vertical, rising };

  Stencil stencil = {};            ///< Its window is that of the derivative, and one more cell on every side.
  std::array<int, 3> across = {};  ///< The derivative's weights across its axis, from the middle outward.
  int compared_channels = 1;
  Norm norm = Norm::l2;
  CannyRules rules = CannyRules::opencv;
  double low = 0;
  double high = 0;
  /// The pixels that have a magnitude, counted from dst's first. The rules say what the others have.
  Rect measured = {};

  [[nodiscard]] TAMIS_HD int side() const { return static_cast<int>(stencil.window.width) - 2; }

  /// Floats hold the squares of the smallest kernels on bytes. Other integers need doubles to be exact.
  [[nodiscard]] bool computes_in_floats() const {
    const Type type = stencil.src.type;
    return is_float(type) ? fits_f32(type) : size_of(type) == 1 && across[0] <= 2;
  }
};

template <class Value>
struct Slope {
  Value x;
  Value y;
};

/// The arithmetic of every method. No product is fused, so they all agree bit for bit.
template <class Value>
class RidgeRules {
 public:
  explicit RidgeRules(const Ridges& job)
      : across_{static_cast<Value>(job.across[0]), static_cast<Value>(job.across[1]),
                static_cast<Value>(job.across[2])},
        wins_ties_(job.rules == CannyRules::npp ? 0.5 : 0),
        adds_(job.norm == Norm::l1),
        as_npp_(job.rules == CannyRules::npp),
        compares_sums_(adds_ && !as_npp_ ? 1 : 0) {
    const bool squared = !adds_ && !as_npp_;
    low_ = rounded_down(as_npp_ ? std::nextafter(job.low, -1) : squared ? job.low * job.low : job.low);
    high_ = rounded_down(squared ? job.high * job.high : job.high);
  }

  /// `at(i, j)` is the sample that far from the pixel. Differences come first, so an offset costs no precision.
  template <int Side, class At>
  [[nodiscard]] TAMIS_HD Slope<Value> slope(At at) const {
    return {derivative<Side>(at), derivative<Side>([&](int i, int j) { return at(j, i); })};
  }

  /// How the channels of a pixel are compared. It has no branch.
  [[nodiscard]] TAMIS_HD bool is_steeper(Slope<Value> a, Slope<Value> b) const {
    return ((int{manhattan(a) > manhattan(b)} & compares_sums_) | (int{squared(a) > squared(b)} & ~compares_sums_)) !=
           0;
  }

  /// What neighbours are compared by: the magnitude, or where a root would change nothing, its square.
  [[nodiscard]] TAMIS_HD Value strength(Slope<Value> slope) const {
    const Value plain = adds_ ? manhattan(slope) : squared(slope);
    if (!as_npp_) return plain;
    const Value whole = std::floor(adds_ ? plain : std::sqrt(plain < 1 ? Value{0.25} : plain));  // 0 is slow on a GPU.
    return whole > INT16_MAX ? INT16_MAX : whole;
  }

  /// A `Direction`, in a type that suits the caller's lanes.
  template <class Code>
  TAMIS_HD static Code direction(Slope<Value> slope) {
    using enum Ridges::Direction;
    constexpr Value tangent = 13573.0 / 32768;  // Of 22.5 degrees, as OpenCV rounds it. That of 67.5 is 2 more.
    const Value x = std::abs(slope.x);
    const Value y = std::abs(slope.y);
    const Value bound = unfused_product(x, tangent);
    const Code diagonal = (slope.x < 0) == (slope.y < 0) ? Code{falling} : Code{rising};
    const Code steep = y - (x + x) > bound ? Code{vertical} : diagonal;
    return y <= bound ? Code{horizontal} : steep;
  }

  /// A `Ridges::Grade`, from three strengths along the pixel's direction. It has no branch.
  [[nodiscard]] TAMIS_HD int grade(Value before, Value own, Value after, bool along_an_axis) const {
    const Value raised = own + wins_ties_;
    const int stays = int{raised > before} & (int{raised > after} | (int{own == after} & int{along_an_axis}));
    const Value thinned = stays != 0 ? own : 0;
    return int{thinned > low_} + int{thinned > high_};
  }

  /// The same where `at(i, j)`, the strength that far from the pixel, is in a register.
  template <class At>
  [[nodiscard]] TAMIS_HD int grade_along(std::uint32_t direction, At at) const {
    using enum Ridges::Direction;
    const auto neighbour = [&](int sign) {
      const Value flat = direction == horizontal ? at(sign, 0) : at(sign, sign);
      const Value steep = direction == vertical ? at(0, sign) : at(-sign, sign);
      return direction < vertical ? flat : steep;
    };
    return grade(neighbour(-1), at(0, 0), neighbour(1), direction % 2 == 0);
  }

  /// Whether the strengths beyond `Ridges::measured` are those at its edge, and not 0.
  [[nodiscard]] TAMIS_HD bool replicates() const { return as_npp_; }

 private:
  /// A `Value` is above this just if it is above `bar`.
  static Value rounded_down(double bar) {
    const auto nearest = static_cast<Value>(std::min<double>(bar, std::numeric_limits<Value>::max()));
    return nearest > bar ? std::nextafter(nearest, Value{-1}) : nearest;
  }

  template <int Side, class At>
  [[nodiscard]] TAMIS_HD Value derivative(At at) const {
    const auto difference = [&](int j) {
      const Value inner = at(1, j) - at(-1, j);
      if constexpr (Side == 3)
        return inner;
      else
        return (inner + inner) + (at(2, j) - at(-2, j));
    };
    const Value sum =
        unfused_product(across_[0], difference(0)) + unfused_product(across_[1], difference(-1) + difference(1));
    if constexpr (Side == 3)
      return sum;
    else
      return sum + unfused_product(across_[2], difference(-2) + difference(2));
  }

  TAMIS_HD static Value manhattan(Slope<Value> slope) { return std::abs(slope.x) + std::abs(slope.y); }
  TAMIS_HD static Value squared(Slope<Value> slope) {
    return unfused_product(slope.x, slope.x) + unfused_product(slope.y, slope.y);
  }

  Value across_[3];
  Value low_;
  Value high_;
  Value wins_ties_;  ///< NPP's strengths are whole, so a half more wins a tie and nothing else.
  bool adds_;
  bool as_npp_;
  int compares_sums_;
};

template <>
Methods<Ridges> cpu_methods();
template <>
Methods<Ridges> cuda_methods();

}  // namespace tamis::detail
