// A formula of a few sums over a rectangle, such as a variance. The sums are never stored.
#pragma once

#include "core/hand_on.hpp"
#include "ops/moments/formulas.hpp"

namespace tamis::detail {

/// The missing samples of an image that has dst's size.
struct Holes {
  ConstView image = {};
  MissingTest is_missing = {};
};

/// `second`, `centres` and `holes` have src's channels, or one for all. No sum of floats ever subtracts, so a NaN or an
/// outlier touches only the windows that hold it.
struct MomentImages {
  Stencil stencil = {};   ///< It takes no epilogue.
  ConstView second = {};  ///< For a formula of two inputs. It has src's size, and its border.
  double second_border_value = 0;
  ConstView centres = {};  ///< For a formula that has them. It has dst's size.
  View second_dst = {};    ///< For a formula of two outputs. It is like dst.

  // For a formula that skips what is absent.
  MissingTest src_is_missing = {};
  MissingTest second_is_missing = {};
  std::array<Holes, 2> holes = {};  ///< A centre is absent if its sample in either is missing.
  std::uint64_t out_bits = bits_as<std::uint64_t>(absent<double>);  ///< What dst gets for `absent`.
};

struct Moments : MomentImages {
  formulas::Any formula;

  /// Floats will do if the types fit them, and any sums that cancel are whole numbers that they hold.
  [[nodiscard]] bool computes_in_floats() const;
  /// Whether every sum is a whole number, and of less than that magnitude.
  [[nodiscard]] bool has_whole_sums(double below) const;

  [[nodiscard]] bool skips_absent() const;
  [[nodiscard]] int terms() const;

  /// The job that writes just this band.
  [[nodiscard]] Moments in(const Band& band) const;
};

template <>
JobImages JobImages::of(const Moments& job);
template <>
Moments JobImages::in(Moments job) const;
bool treats_channels_alike(const Moments& job);

template <>
Methods<Moments> cpu_methods();
template <>
Methods<Moments> cuda_methods();

}  // namespace tamis::detail
