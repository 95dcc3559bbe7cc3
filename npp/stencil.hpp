#pragma once

#include <optional>

#include "source.hpp"

namespace tamis::npp {

/// A filter's checked source and destination. False if the ROI is empty, which leaves nothing to do.
class Stencil {
 public:
  Stencil(Call& call, const Frame& frame, Reach reach) : skip_alpha_(frame.skip_alpha) {
    Operand src = operand("pSrc", frame.src, frame.roi);
    Operand dst = operand("pDst", frame.dst, frame.roi);
    if (dst.view.empty()) return;
    call.admit({&src, &dst});
    source_.emplace(call, src, frame.placement, reach);
    dst_ = dst.view;
  }

  explicit operator bool() const { return source_.has_value(); }

  /// Calls `filter(src, dst, options)` with the options that the frame decides filled in.
  template <class Options, class Filter>
  void apply(Options options, Filter filter) const {
    options.skip_alpha = skip_alpha_;
    source_->apply(dst_, options, filter);
  }

 private:
  std::optional<Source> source_;
  View dst_;
  bool skip_alpha_;
};

constexpr Point point_from(NppiPoint point) { return {point.x, point.y}; }

}  // namespace tamis::npp
