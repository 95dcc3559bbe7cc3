#pragma once

#include <optional>

#include "surroundings.hpp"

namespace tamis::npp {

/// A filter's checked source and destination. False if the ROI is empty, which leaves nothing to do.
class CheckedFrame {
 public:
  CheckedFrame(Request& request, const Frame& frame, Reach reach) : skip_alpha_(frame.skip_alpha) {
    Operand src = operand("pSrc", frame.src, frame.roi);
    Operand dst = operand("pDst", frame.dst, frame.roi);
    if (dst.view.empty()) return;
    request.admit({&src, &dst});
    surroundings_.emplace(request, src, frame.placement, reach);
    dst_ = dst.view;
  }

  explicit operator bool() const { return surroundings_.has_value(); }

  /// Calls `filter(src, dst, options)` with the options that the frame decides filled in.
  template <class Options, class Filter>
  void apply(Options options, Filter filter) const {
    options.skip_alpha = skip_alpha_;
    surroundings_->for_each_part(std::move(options), [&](ConstView src, Rect part, const Options& placed) {
      filter(src, reframed(dst_, part), placed);
    });
  }

 private:
  std::optional<Surroundings> surroundings_;
  View dst_;
  bool skip_alpha_;
};

constexpr Point point_from(NppiPoint point) { return {point.x, point.y}; }

}  // namespace tamis::npp
