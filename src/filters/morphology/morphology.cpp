// Checks morphology's arguments and turns each filter into one or two `Extremum` passes.
#include "filters/morphology/morphology.hpp"

#include <algorithm>

#include "core/mask_cells.hpp"
#include "tamis/morphology.hpp"

namespace tamis {
namespace {

using namespace detail;

enum class Pass { minimum, maximum, erode, dilate };

struct Interval {
  std::int64_t begin;
  std::int64_t end;
};

/// A part of an axis that holds every pixel that `reach` stands for, and on which the border works out the same.
Interval source_of(Interval reach, std::int64_t size, Border border) {
  const std::int64_t before = std::max<std::int64_t>(-reach.begin, 0);
  const std::int64_t after = std::max<std::int64_t>(reach.end - size, 0);
  if (before == 0 && after == 0) return reach;
  if (border == Border::wrap) return {0, size};
  const bool bounces = border == Border::reflect || border == Border::mirror;
  const std::int64_t begin = std::min(reach.begin, size - 1 - (bounces ? after : 0));
  const std::int64_t end = std::max(reach.end, 1 + (bounces ? before : 0));
  return {std::max<std::int64_t>(begin, 0), std::min(end, size)};
}

class Morphology {
 public:
  Morphology(const char* function, const ConstView& src, const View& dst, const MorphologyOptions& options,
             const Execution& execution)
      : call_(function, execution), src_(src), dst_(dst), options_(options) {
    check_images(call_, src, dst, StencilOptions::of(options), {.ignore_border = true});
    mask_ = check_mask(call_, options.window, dst).cells;
    if (const auto& heights = options.window.heights()) {
      heights_ = is_float(src.type) ? call_.check_cells("heights", *heights, {Type::i32, Type::f32, Type::f64})
                                    : call_.check_cells("heights", *heights, {Type::i32});
      check_matches(function, "heights", *heights, "the mask", options.window.size(), 1);
      check_apart(call_, "heights", *heights, dst);
    }
  }

  void single(Pass pass) {
    Extremum job = job_for(pass);
    if (job.stencil.empty()) return;
    job.stencil.src = call_.apart_from(src_, dst_);
    run(job, call_);
  }

  /// `second` of `first` of src, which is the `other` image of `store`.
  void chain(Pass first_pass, Pass second_pass, Store store = Store::extremum) {
    Extremum first = job_for(first_pass);
    Extremum second = job_for(second_pass);
    if (second.stencil.empty()) return;
    const Rect region = options_.region.value_or(Rect{0, 0, src_.size.width, src_.size.height});
    second.store = store;
    if (store != Store::extremum) second.other = call_.apart_from(src_.crop(region), dst_);

    // The first pass covers just what the second reads.
    const Stencil& last = second.stencil;
    const Interval x =
        source_of({last.origin.x, last.origin.x + region.width + last.window.width - 1}, src_.size.width, last.border);
    const Interval y = source_of({last.origin.y, last.origin.y + region.height + last.window.height - 1},
                                 src_.size.height, last.border);
    first.stencil.dst = call_.scratch_like(src_.crop({x.begin, y.begin, x.end - x.begin, y.end - y.begin}));
    first.stencil.origin = {first.stencil.origin.x - region.x + x.begin, first.stencil.origin.y - region.y + y.begin};
    first.stencil.channels = src_.channels;
    second.stencil.src = first.stencil.dst;
    second.stencil.origin = {last.origin.x - x.begin, last.origin.y - y.begin};
    run(first, call_);
    run(second, call_);
  }

  void gradient() {
    Extremum low = job_for(Pass::erode);
    Extremum high = job_for(Pass::dilate);
    if (high.stencil.empty()) return;
    high.stencil.src = call_.apart_from(src_, dst_);
    high.store = Store::extremum_minus_other;
    high.other = low.stencil.dst = call_.scratch_like(dst_);
    low.stencil.channels = src_.channels;
    run(low, call_);
    run(high, call_);
  }

 private:
  [[nodiscard]] Extremum job_for(Pass pass) const {
    const bool flip = pass == Pass::dilate && options_.reflect_dilation;
    const auto turned = [&](const Cells& cells) { return flip && cells.data != nullptr ? cells.flipped() : cells; };
    Extremum job{.stencil = make_stencil(call_, src_, dst_, options_.window.size(), StencilOptions::of(options_), flip),
                 .maximum = pass == Pass::maximum || pass == Pass::dilate,
                 .mask = turned(mask_),
                 .heights = turned(heights_),
                 .height_sign = pass == Pass::erode ? -1 : 1};
    if (job.stencil.border == Border::ignore && !heights_) {
      job.stencil.border = Border::constant;
      job.stencil.border_value = job.identity();
    }
    return job;
  }

  Call call_;
  const ConstView& src_;
  const View& dst_;
  const MorphologyOptions& options_;
  Cells mask_;
  Cells heights_;
};

}  // namespace

void minimum(ConstView src, View dst, const MorphologyOptions& options, const Execution& execution) {
  Morphology("minimum", src, dst, options, execution).single(Pass::minimum);
}

void maximum(ConstView src, View dst, const MorphologyOptions& options, const Execution& execution) {
  Morphology("maximum", src, dst, options, execution).single(Pass::maximum);
}

void erode(ConstView src, View dst, const MorphologyOptions& options, const Execution& execution) {
  Morphology("erode", src, dst, options, execution).single(Pass::erode);
}

void dilate(ConstView src, View dst, const MorphologyOptions& options, const Execution& execution) {
  Morphology("dilate", src, dst, options, execution).single(Pass::dilate);
}

void open(ConstView src, View dst, const MorphologyOptions& options, const Execution& execution) {
  Morphology("open", src, dst, options, execution).chain(Pass::erode, Pass::dilate);
}

void close(ConstView src, View dst, const MorphologyOptions& options, const Execution& execution) {
  Morphology("close", src, dst, options, execution).chain(Pass::dilate, Pass::erode);
}

void top_hat(ConstView src, View dst, const MorphologyOptions& options, const Execution& execution) {
  Morphology("top_hat", src, dst, options, execution).chain(Pass::erode, Pass::dilate, Store::other_minus_extremum);
}

void black_hat(ConstView src, View dst, const MorphologyOptions& options, const Execution& execution) {
  Morphology("black_hat", src, dst, options, execution).chain(Pass::dilate, Pass::erode, Store::extremum_minus_other);
}

void morphological_gradient(ConstView src, View dst, const MorphologyOptions& options, const Execution& execution) {
  Morphology("morphological_gradient", src, dst, options, execution).gradient();
}

}  // namespace tamis
