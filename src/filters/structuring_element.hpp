// What the morphology of images and of volumes share.
#pragma once

#include "core/mask_cells.hpp"
#include "core/stencil_call.hpp"
#include "ops/extrema/op.hpp"

namespace tamis::detail {

enum class Pass { minimum, maximum, erode, dilate };

constexpr StencilRules morphology_rules(Type src) {
  return {.result = src, .only_that_type = true, .allows_ignore = true};
}

/// A checked mask and its heights, and how each pass applies them.
class StructuringElement {
 public:
  template <class AnyCall, class Options>
  StructuringElement(AnyCall& call, Type src, const Options& options)
      : dilation_flip_(options.reflect_dilation ? Flip::yes : Flip::no), mask_(check_mask(call, options.window).cells) {
    const auto& heights = options.window.heights();
    if (!heights) return;
    heights_ = is_float(src) ? call.check_cells("heights", *heights, {Type::i32, Type::f32, Type::f64})
                             : call.check_cells("heights", *heights, {Type::i32});
    check_size(call, *heights, options.window.size());
  }

  [[nodiscard]] Flip flip_for(Pass pass) const { return pass == Pass::dilate ? dilation_flip_ : Flip::no; }

  /// The stencil must be flipped as `flip_for` says.
  [[nodiscard]] Extremum job(const Stencil& stencil, Pass pass) const {
    const bool flip = flip_for(pass) == Flip::yes;
    return {.stencil = stencil,
            .maximum = pass == Pass::maximum || pass == Pass::dilate,
            .mask = flip ? mask_.flipped() : mask_,
            .heights = flip ? heights_.flipped() : heights_,
            .height_sign = pass == Pass::erode ? -1 : 1};
  }

 private:
  static void check_size(const Call& call, const ConstView& heights, Size mask) {
    check_matches(call.function(), "heights", heights, "the mask", mask, 1);
  }
  static void check_size(const Call& call, const volume::ConstView& heights, volume::Size mask) {
    if (heights.size() != mask)
      call.refuse(ErrorCode::bad_size, "heights is ", heights.size(), " but the mask is ", mask);
  }

  Flip dilation_flip_;
  Cells mask_;
  Cells heights_;
};

}  // namespace tamis::detail
