// Every method of every operation takes any epilogue, whether or not a public filter asks for that yet. So these
// recipes are written here, against the library's own headers.
#include "core/chain.hpp"
#include "core/mask_cells.hpp"
#include "ops/box/op.hpp"
#include "ops/correlate/op.hpp"
#include "ops/extrema/op.hpp"
#include "ops/rank/op.hpp"
#include "support/property.hpp"
#include "tamis/box.hpp"
#include "tamis/mask.hpp"

namespace tamis::test {
namespace {

using detail::Epilogue;
using detail::StencilCall;
using reference::Estimate;
using reference::Plane;
using reference::Real;

Estimate finished(Estimate result, const Epilogue& epilogue, Real other, Type src) {
  const auto near = [&](Real value, Real gain) {
    const Real size =
        std::abs(gain) * (std::abs(result.value) + std::abs(other)) + std::abs(value) + std::abs(epilogue.term);
    return Estimate{value, std::abs(gain) * result.error + size * (src == Type::f64 ? 0x1p-51 : 0x1p-22)};
  };
  switch (epilogue.kind) {
    case Epilogue::Kind::minus: return near(result.value - other, 1);
    case Epilogue::Kind::subtracted_from: return near(other - result.value, 1);
    case Epilogue::Kind::plus: return near(result.value + other, 1);
    case Epilogue::Kind::sharpen: return near(other + epilogue.factor * (other - result.value), epilogue.factor);
    default: return near(result.value * epilogue.factor + epilogue.term, epilogue.factor);
  }
}

class Epilogues : public PropertyTest {
 protected:
  /// `make_job(call, window)` lays the operation from src to dst, and `define(src, p, scene)` gives its result.
  template <class MakeJob, class Define>
  static Case with_any_epilogue(Size window, const MakeJob& make_job, const Define& define) {
    Scene scene = draw_scene(window, affordable(4.0 * window.area()));
    scene.dst.type = draw_output_type(scene.src.type);
    const SecondImage other(
        {chance(60) ? scene.src.type : draw_input_type(), scene.dst.size, scene.dst.channels, scene.dst.batch});
    const Epilogue drawn = one_of({Epilogue::minus({}), Epilogue::subtracted_from({}), Epilogue::plus({}),
                                   Epilogue::sharpen({}, 1.5, 0), Epilogue::scale(0.25, 3)});
    const auto run = [=](ConstView src, View dst, const Execution& execution) {
      StencilCall call("recipe", src, dst, scene.options<BoxOptions>(), {src.type}, execution);
      Epilogue epilogue = drawn;
      if (epilogue.reads_other()) epilogue.other = call.check_input("other", other.beside(src));
      detail::run(with(make_job(call, window), epilogue), call);
    };
    const auto oracle = [=](const Plane& src) -> Oracle {
      return [=, &src](const Output& output) {
        const Rect region = scene.region.value_or(Rect{});
        const Real second =
            other.at({output.point.x - region.x, output.point.y - region.y}, output.channel, output.item);
        const Estimate result =
            finished(define(src, output.point, scene), drawn, drawn.reads_other() ? second : 0, src.type);
        return reference::Expected::around(result, scene.dst.type, scene.rounding);
      };
    };
    return {scene, text("epilogue ", static_cast<int>(drawn.kind), " with ", other), run, oracle};
  }
};

/// The methods that write straight from registers take no epilogue, and leave those jobs to the others. The masks here
/// are flat; the tests of top-hats have grey ones.
auto storing_back_ends(Family family) {
  std::vector<BackEnd> all = back_ends(family);
  std::erase_if(all, [&](const BackEnd& back_end) {
    const bool in_registers =
        back_end.method == "strips" || back_end.method == "small_image" || back_end.method == "running";
    return (in_registers && family != Family::morphology) || back_end.method == "grey" || back_end.method == "fft" ||
           back_end.method.ends_with("vectors") || back_end.method == "quads" ||
           (back_end.method == "toeplitz" && family == Family::convolve) ||
           back_end.name.find("SSE4") != std::string::npos;
  });
  return testing::ValuesIn(all);
}

using CorrelateEpilogues = Epilogues;

TEST_P(CorrelateEpilogues, MatchesTheReference) {
  holds_for([] {
    const Size window = draw_window();
    const bool separable = chance(50);
    const bool whole = chance(50);
    const auto draw_weights = [&](Size size) {
      Plane plane{whole ? Type::i32 : Type::f32, size};
      Noise noise;
      for (reference::Real& weight : plane.values) weight = noise.whole(-3, 9) / (whole ? 1 : 8);
      return Operand(plane, device());
    };
    const Operand first = draw_weights(separable ? Size{window.width, 1} : window);
    const Operand second = draw_weights({window.height, 1});
    reference::Weights weights{.divisor = window.area()};
    (separable ? weights.along_x : weights.cells) = first.plane().values;
    if (separable) weights.along_y = second.plane().values;
    return with_any_epilogue(
        window,
        [=](StencilCall& call, Size size) {
          const detail::Stencil stencil = call.stencil(size);
          const auto cells = [&](const Operand& operand) { return detail::Cells::of(operand.beside(stencil.src)); };
          return detail::Correlation{stencil, cells(first), separable ? cells(second) : detail::Cells{}, size.area()};
        },
        [=](const Plane& src, Point p, const Scene& scene) {
          return float_sum(src, p, scene.placed_window(), weights);
        });
  });
}

TAMIS_INSTANTIATE(CorrelateEpilogues, storing_back_ends(Family::convolve));

using BoxEpilogues = Epilogues;

TEST_P(BoxEpilogues, MatchesTheReference) {
  holds_for([] {
    return with_any_epilogue(
        draw_window(), [](StencilCall& call, Size size) { return detail::BoxSum{call.stencil(size), size.area()}; },
        [](const Plane& src, Point p, const Scene& scene) {
          return float_sum(src, p, scene.placed_window(), {.divisor = scene.window.area()});
        });
  });
}

TAMIS_INSTANTIATE(BoxEpilogues, storing_back_ends(Family::box));

/// A mask's cells for a job, and for the reference.
struct AnyMask {
  Size window = draw_window();
  std::optional<Operand> cells;
  reference::Cells plain;

  explicit AnyMask(Device device) : cells(draw_cells(window, device, 60)) {
    if (cells) plain.cells = cells->plane().values;
  }
  [[nodiscard]] detail::MaskCells checked(StencilCall& call) const {
    return check_mask(call, cells ? Mask(cells->beside(call.stencil_as_given(window).src)) : Mask(window));
  }
};

using ExtremaEpilogues = Epilogues;

TEST_P(ExtremaEpilogues, MatchesTheReference) {
  holds_for([] {
    const AnyMask mask(device());
    return with_any_epilogue(
        mask.window,
        [=](StencilCall& call, Size size) {
          return detail::Extremum{call.stencil(size), true, mask.checked(call).cells};
        },
        [=](const Plane& src, Point p, const Scene& scene) {
          return Estimate{
              reference::MorphologyOf(src, reference::Morphology::maximum, scene.placed_window(), mask.plain)(p).low};
        });
  });
}

TAMIS_INSTANTIATE(ExtremaEpilogues, storing_back_ends(Family::morphology));

using RankEpilogues = Epilogues;

TEST_P(RankEpilogues, MatchesTheReference) {
  holds_for([] {
    const AnyMask mask(device());
    return with_any_epilogue(
        mask.window,
        [=](StencilCall& call, Size size) {
          const auto [cells, count] = mask.checked(call);
          return detail::Ranking{
              call.stencil(size), cells, static_cast<int>(count), {detail::Statistic::Kind::median, 0}};
        },
        [=](const Plane& src, Point p, const Scene& scene) {
          return Estimate{order_statistic(src, p, scene.placed_window(), mask.plain, {}, scene.rounding).low};
        });
  });
}

TAMIS_INSTANTIATE(RankEpilogues, storing_back_ends(Family::median));

}  // namespace
}  // namespace tamis::test
