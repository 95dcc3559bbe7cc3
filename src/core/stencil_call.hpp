// The call of a filter that has a window. It checks the images and options that all such filters share.
#pragma once

#include <functional>
#include <optional>

#include "core/absence.hpp"
#include "core/stencil.hpp"

namespace tamis::detail {

/// The options that every windowed filter has, from any of the public structs. Those that a struct lacks keep their
/// defaults.
struct StencilOptions {
  template <class Options>
  StencilOptions(const Options& options)
      : border(options.border),
        border_value(options.border_value),
        region(options.region),
        skip_alpha(options.skip_alpha) {
    if constexpr (requires { options.anchor; }) anchor = options.anchor;
    if constexpr (requires { options.rounding; }) rounding = options.rounding;
    if constexpr (requires { options.missing; }) missing = options.missing;
  }

  Border border;
  double border_value;
  std::optional<Rect> region;
  bool skip_alpha;
  std::optional<Point> anchor;
  Rounding rounding = Rounding::nearest_even;
  Missing missing;
};

/// What sets a filter apart from the others in those checks.
struct StencilRules {
  Type result;                  ///< Its default result type; see result_types.hpp.
  bool only_that_type = false;  ///< Whether dst may have no other.
  /// Whether its stencils may have the border `ignore`. Other filters take that only with a missing value, and see it
  /// as a constant that is missing.
  bool allows_ignore = false;
  bool one_channel = false;         ///< Whether dst has one channel, and not src's.
  const char* output_name = "dst";  ///< For messages.
};

// Those checks, which filters of volumes make too.

void check_result_type(const Call& call, Type dst, const StencilRules& rules);
void check_border(const Call& call, Border border, const StencilRules& rules, const Missing& missing = {});
/// A `border_value`, as a sample of `type` holds it.
double checked_constant(const Call& call, double value, Type type);

inline constexpr std::int64_t max_anchor = std::int64_t{1} << 31;
constexpr bool is_anchor(std::int64_t coordinate) { return coordinate >= -max_anchor && coordinate <= max_anchor; }

enum class Flip : bool { no, yes };

class StencilCall : public Call {
 public:
  StencilCall(const char* function, const ConstView& src, const View& dst, const StencilOptions& options,
              const StencilRules& rules, const Execution& execution);

  /// Checks one more output of dst's shape. Comes before any stencil is made.
  View check_another_output(const char* argument, const View& view);

  /// Checks the window's sides and the anchor, and lays the window from src to dst. A flipped window is turned about
  /// its anchor. If src overlaps an output, the stencil reads a copy of it.
  Stencil stencil(Size window, Flip flip = Flip::no);
  /// The same, but with no copy: for a job that writes elsewhere, or reads elsewhere, in a chain.
  [[nodiscard]] Stencil stencil_as_given(Size window, Flip flip = Flip::no) const;

  /// The pixels of src that lie under dst's, apart from the outputs: an epilogue's `other`.
  ConstView src_under_dst();

  /// Runs a `recipe` of several jobs, which treats all channels alike and makes its stencils as it runs. A GPU may
  /// first transpose many channels to a batch of planes, once for all the jobs, and those are then the call's src and
  /// dst. `second` is empty, or like src and apart from dst; the recipe is given what stands for it.
  void in_planes(const ConstView& second, const std::function<void(const ConstView& second)>& recipe);
  void in_planes(const std::function<void()>& recipe) {
    in_planes({}, [&](const ConstView& /*second*/) { recipe(); });
  }

  [[nodiscard]] const Absence& absence() const { return absence_; }

  /// Where in src dst's first pixel lies.
  [[nodiscard]] Point corner() const {
    return options_.region ? Point{options_.region->x, options_.region->y} : Point{};
  }

 private:
  StencilOptions options_;
  ConstView src_;
  OutputShape shape_;
  View dst_;
  Absence absence_;
};

}  // namespace tamis::detail
