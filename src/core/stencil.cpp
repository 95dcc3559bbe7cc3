#include "core/stencil.hpp"

#include "core/rounding.hpp"

namespace tamis::detail {
namespace {

constexpr std::int64_t max_anchor = std::int64_t{1} << 31;

double as_sample(Type type, double value) {
  return dispatch(type, [&]<class T>() -> double { return value_of(to_sample<T>(value)); });
}

}  // namespace

void check_images(Call& call, const ConstView& src, const View& dst, const StencilOptions& options,
                  StencilRules rules) {
  const char* function = call.function();
  call.check_source(src);
  check_shape(function, "dst", dst);
  if (options.region) check_inside(function, "region", *options.region, src.size);
  check_matches(function, "dst", dst, options.region ? "region" : "src",
                options.region ? options.region->size() : src.size, src.batch);
  if (dst.channels != src.channels) {
    call.refuse(ErrorCode::bad_size, "dst has ", dst.channels, " channels but src has ", src.channels);
  }
  if (dst.type != src.type && !rules.any_output_type) {
    call.refuse(ErrorCode::bad_type, "dst is ", dst.type, " but src is ", src.type, "; they must be the same");
  }
  call.check_output("dst", dst);

  if (options.border > Border::ignore || (options.border == Border::ignore && !rules.ignore_border)) {
    call.refuse(ErrorCode::bad_value, "border is ", name(options.border),
                "; it must be replicate, reflect, mirror, wrap or constant (ignore is for morphology)");
  }
  const double value = options.border_value;
  if (options.border == Border::constant && !is_float(src.type) && as_sample(src.type, value) != value) {
    const auto [low, high] = limits_of(src.type);
    call.refuse(ErrorCode::bad_value, "border_value is ", value, "; for ", src.type, " it must be a whole number from ",
                low, " to ", high);
  }
}

Stencil make_stencil(const Call& call, const ConstView& src, const View& dst, Size window,
                     const StencilOptions& options, bool flipped) {
  check_window(call.function(), "window", window);
  Point anchor = options.anchor.value_or(Point{window.width / 2, window.height / 2});
  if (anchor.x < -max_anchor || anchor.x > max_anchor || anchor.y < -max_anchor || anchor.y > max_anchor) {
    call.refuse(ErrorCode::bad_window, "anchor is ", anchor, "; each coordinate must be within ", max_anchor, " of 0");
  }
  if (flipped) anchor = {window.width - 1 - anchor.x, window.height - 1 - anchor.y};
  const Rect region = options.region.value_or(Rect{});
  return {.src = src,
          .dst = dst,
          .window = window,
          .origin = {region.x - anchor.x, region.y - anchor.y},
          .border = options.border,
          .border_value = options.border == Border::constant ? as_sample(src.type, options.border_value) : 0,
          .channels = src.channels - (options.skip_alpha ? 1 : 0)};
}

void check_apart(const Call& call, const char* argument, const ConstView& cells, const ConstView& dst) {
  if (!overlap(cells, dst)) return;
  // The ranges of addresses meet, but the cells may yet lie in dst's padding.
  const auto [begin, end] = extent_of(cells);
  for (std::int64_t item = 0; item < dst.batch; ++item) {
    for (std::int64_t y = 0; y < dst.size.height; ++y) {
      const auto row = reinterpret_cast<std::uintptr_t>(dst.row(y, item));
      if (row >= end || row + dst.row_bytes() <= begin) continue;
      for (std::int64_t j = 0; j < cells.size.height; ++j) {
        const auto cell_row = reinterpret_cast<std::uintptr_t>(cells.row(j));
        if (row < cell_row + cells.row_bytes() && cell_row < row + dst.row_bytes()) {
          call.refuse(ErrorCode::bad_value, argument, " lies in dst's pixels, which the call overwrites");
        }
      }
    }
  }
}

}  // namespace tamis::detail
