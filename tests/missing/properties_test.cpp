// The filters of the samples present, on images and on volumes.
#include <algorithm>
#include <numeric>

#include "missing/scene.hpp"

#include "support/weights.hpp"
#include "tamis/tamis.hpp"

namespace tamis::test {
namespace {

using reference::Expected;
using reference::Plane;
using reference::Real;
using Definition = HoleyScene::Definition;
using In = volume::ConstView;
using Out = volume::View;
using How = const Execution&;

// Where a function's name has no namespace, its arguments choose between the one for images and the one for volumes.

Case sum_case(const HoleyScene& scene, const std::string& name, const HoleyScene::Run& run,
              const reference::Weights& weights, bool flipped = false) {
  return scene.as_case(name, run, [=](const Plane& src) -> Definition {
    return [=, &src, window = scene.placed_window(flipped), one_sign = has_one_sign(weights)](Point p) {
      const auto [type, rounding] = std::pair{scene.images.dst.type, scene.images.rounding};
      if (one_sign) return sum_of_present(src, p, window, weights, scene.holes(), type, rounding);
      if (has_a_hole(src, p, window, scene.holes())) return std::optional<Expected>();
      return std::optional(weighted_sum(src, p, window, weights, type, rounding));
    };
  });
}

/// The GPU's vectors and quads take few scenes, so for them only such ones are drawn.
HoleyScene draw_scene_for(std::string_view method, double max_steps, bool is_sum) {
  for (;;) {
    HoleyScene scene = draw_holey_scene(max_steps, is_sum, !is_sum);
    if (method != "vectors" && !method.ends_with("quads")) return scene;
    Scene& images = scene.images;
    const bool is_small = images.window == Size{3, 3} || images.window == Size{5, 5};
    const bool fills_quads = method == "vectors" || images.dst.size.width * images.dst.channels % 4 == 0;
    images.src_layout = images.dst_layout = {.row_alignment = 16};
    if (scene.is_image && is_small && fills_quads && (size_of(images.src.type) <= 2 || images.src.type == Type::f32))
      return scene;
  }
}

using BoxOfPresent = PropertyTest;

TEST_P(BoxOfPresent, MatchesTheReference) {
  holds_for([] {
    const HoleyScene scene = draw_scene_for(GetParam().method, 100 * affordable(100), true);
    const bool mean = chance(80);
    const auto run = [=](In from, Out to, How how) {
      scene.call<BoxOptions, volume::BoxOptions>(from, to, [&](auto src, auto dst, auto options) {
        options.window = scene.window_for(src);
        mean ? box(src, dst, options, how) : box_sum(src, dst, options, how);
      });
    };
    return sum_case(scene, mean ? "box" : "box_sum", run, {.divisor = mean ? scene.window.size.count() : 1});
  });
}

TAMIS_INSTANTIATE(BoxOfPresent,
                  testing::ValuesIn(back_ends_named(Family::box, {"present", "present_strips", "present_vectors",
                                                                  "present_quads", "present_toeplitz", "rim", "line",
                                                                  "folded", "planar", "mosaic"})));

class WeightsOfPresent : public PropertyTest {
 protected:
  static Case full(const HoleyScene& scene) {
    Plane cells = draw_weights(scene.window.tall(), chance(50));
    if (!scene.missing.value || chance(50)) {
      const Real sign = chance(90) ? 1 : -1;
      for (Real& weight : cells.values) weight = sign * std::min<Real>(std::abs(weight), INT32_MAX - 127);
    }
    const std::int32_t divisor = draw_divisor(cells);
    const reference::Weights weights{cells.values, {}, {}, divisor, cells.type == Type::i32};
    // On the GPU, whole weights of both signs have their sums in a double.
    const bool doubles_hold = !weights.whole || has_one_sign(weights) || size_of(scene.images.src.type) <= 2;
    const Operand operand(cells, doubles_hold ? device() : Device{});
    const bool flipped = chance(50);
    const auto run = [=](In from, Out to, How how) {
      scene.call<ConvolveOptions, volume::ConvolveOptions>(from, to, [&]<class Src>(Src src, auto dst, auto options) {
        using AnyKernel = std::conditional_t<std::is_same_v<Src, In>, volume::Kernel, Kernel>;
        const auto kernel = AnyKernel(scene.cells_for(src, operand)).divided_by(divisor);
        flipped ? convolve(src, dst, kernel, options, how) : correlate(src, dst, kernel, options, how);
      });
    };
    return sum_case(scene, text(flipped ? "convolve " : "correlate ", operand, " over ", divisor), run, weights,
                    flipped);
  }

  static Case separable(const HoleyScene& scene) {
    const auto [width, height, depth] = scene.window.size;
    const bool whole = chance(50);
    std::array<std::vector<double>, 3> rows{std::vector<double>(width), std::vector<double>(height),
                                            std::vector<double>(depth, 1)};
    const bool steep = chance(40);  // As a Gaussian's tails are, which may be all that is present.
    Noise noise;
    for (auto& row : std::span(rows).first(scene.is_image ? 2 : 3))
      std::ranges::generate(row, [&] {
        return whole ? noise.whole(0, 3) : steep ? std::exp2(2 - 16 * noise.real()) : 0.01 + noise.real();
      });
    const auto reals = [&](int axis) { return std::vector<Real>(rows[axis].begin(), rows[axis].end()); };
    const auto total = [&](int axis) { return std::reduce(rows[axis].begin(), rows[axis].end()); };
    const auto divisor = static_cast<std::int32_t>(std::max(total(0) * total(1) * total(2), 1.0));
    const auto run = [=](In from, Out to, How how) {
      const auto factor = [&](int axis) { return Kernel({std::ssize(rows[axis]), 1}, rows[axis]); };
      scene.call<ConvolveOptions, volume::ConvolveOptions>(from, to, [&]<class Src>(Src src, auto dst, auto options) {
        if constexpr (std::is_same_v<Src, In>)
          correlate_separable(src, dst, factor(0).divided_by(divisor), factor(1), factor(2), options, how);
        else
          correlate_separable(src, dst, factor(0).divided_by(divisor), factor(1), options, how);
      });
    };
    return sum_case(scene, whole ? "whole factors" : "real factors", run,
                    {{}, reals(0), reference::down_all_slices(reals(1), reals(2)), divisor, whole});
  }
};

TEST_P(WeightsOfPresent, MatchesTheReference) {
  holds_for(
      [&] { return (chance(50) ? full : separable)(draw_scene_for(GetParam().method, 100 * affordable(100), true)); });
}

TAMIS_INSTANTIATE(WeightsOfPresent,
                  testing::ValuesIn(back_ends_named(Family::convolve,
                                                    {"present", "present_strips", "present_vectors", "present_quads",
                                                     "present_toeplitz", "present_tensor", "rim", "line", "folded",
                                                     "planar", "mosaic"})));

/// Sets `options.window`, and returns the options.
template <class Options, class Src>
Options with_mask(Options options, const HoleyScene& scene, Src src, const std::optional<Operand>& cells) {
  using AnyMask = decltype(options.window);
  options.window = cells ? AnyMask(scene.cells_for(src, *cells)) : AnyMask(scene.window_for(src));
  return options;
}

using MorphologyOfPresent = PropertyTest;

TEST_P(MorphologyOfPresent, MatchesTheReference) {
  holds_for([method = GetParam().method] {
    using M = reference::Morphology;
    const auto operation = static_cast<M>(between(0, static_cast<int>(M::gradient)));
    const bool two_passes = operation >= M::open && operation != M::gradient;
    const HoleyScene scene = draw_scene_for(method, two_passes ? 1e6 : 100 * affordable(100), false);
    const Type type = scene.images.src.type;
    const std::optional<Operand> cells = draw_cells(scene.window.tall(), device(), 55);
    reference::Cells mask{cells ? cells->plane().values : std::vector<Real>{}};
    std::optional<Operand> heights;
    if (chance(15) && type != Type::i64 && type != Type::u64) {
      Plane plane = draw_heights(scene.window.tall(), type);
      std::ranges::replace_if(plane.values, [](Real height) { return !std::isfinite(height); }, 0);
      mask.heights = heights.emplace(plane, device()).plane().values;
    }
    const bool reflect = chance(80);
    const auto run = [=](In from, Out to, How how) {
      scene.call<MorphologyOptions, volume::MorphologyOptions>(from, to, [&](auto src, auto dst, const auto& given) {
        auto options = with_mask(given, scene, src, cells);
        if (heights) options.window = options.window.with_heights(scene.cells_for(src, *heights));
        options.reflect_dilation = reflect;
        switch (operation) {
          case M::minimum: return minimum(src, dst, options, how);
          case M::maximum: return maximum(src, dst, options, how);
          case M::erode: return erode(src, dst, options, how);
          case M::dilate: return dilate(src, dst, options, how);
          case M::open: return open(src, dst, options, how);
          case M::close: return close(src, dst, options, how);
          case M::top_hat: return top_hat(src, dst, options, how);
          case M::black_hat: return black_hat(src, dst, options, how);
          case M::gradient: return morphological_gradient(src, dst, options, how);
        }
      });
    };
    const auto shared = std::make_shared<reference::Cells>(mask);
    return scene.as_case(text("morphology ", static_cast<int>(operation), text_if("cells", cells),
                              text_if("heights", heights), reflect ? "" : " unreflected"),
                         run, [=](const Plane& src) -> Definition {
                           return [shared, at = reference::MorphologyOf(src, operation, scene.placed_window(reflect),
                                                                        *shared, scene.holes())](Point p) {
                             return at.of_present(p);
                           };
                         });
  });
}

TAMIS_INSTANTIATE(MorphologyOfPresent,
                  testing::ValuesIn(with_layers(back_ends_named(Family::morphology,
                                                                {"sliding", "vectors", "quads", "whole_nested", "whole",
                                                                 "tiers", "two_pass", "ring"}))));

using RanksOfPresent = PropertyTest;

TEST_P(RanksOfPresent, MatchesTheReference) {
  holds_for([] {
    const HoleyScene scene = draw_holey_scene(20 * affordable(20), false, false);
    const std::optional<Operand> cells = draw_cells(scene.window.tall(), device(), 65);
    const reference::Cells mask{cells ? cells->plane().values : std::vector<Real>{}};
    const std::int64_t count = scene.window.size.count() - std::ranges::count(mask.cells, 0);
    const auto kind = one_of<std::string>({"median", "median", "rank", "percentile"});
    const auto index = one_of<std::int64_t>({0, count - 1, between(0, count - 1), between(0, count - 1)});
    const auto percent = one_of<double>({0, 100, 50, static_cast<double>(between(0, 400)) / 4});
    const auto run = [=](In from, Out to, How how) {
      scene.call<RankOptions, volume::RankOptions>(from, to, [&](auto src, auto dst, const auto& given) {
        const auto options = with_mask(given, scene, src, cells);
        if (kind == "median") return median(src, dst, options, how);
        kind == "rank" ? rank(src, dst, index, options, how) : percentile(src, dst, percent, options, how);
      });
    };
    const auto index_among = [=](std::int64_t present) -> std::optional<std::int64_t> {
      if (kind == "median") return {};
      if (kind == "rank") return index == count - 1 ? present - 1 : index * present / count;
      return static_cast<std::int64_t>(static_cast<double>(present) * percent / 100);
    };
    return scene.as_case(text(kind, ' ', index, " or ", percent, '%', text_if("cells", cells)), run,
                         [=](const Plane& src) -> Definition {
                           return [=, &src](Point p) {
                             return order_of_present(src, p, scene.placed_window(), mask, scene.holes(), index_among,
                                                     scene.images.rounding);
                           };
                         });
  });
}

TAMIS_INSTANTIATE(RanksOfPresent,
                  testing::ValuesIn(back_ends_named(Family::median,
                                                    {"present", "present_balance", "present_bits", "present_thresholds",
                                                     "rim", "sort", "bit_sliced", "histogram", "sorted_tile",
                                                     "bisection", "line", "folded", "planar", "mosaic"})));

}  // namespace
}  // namespace tamis::test
