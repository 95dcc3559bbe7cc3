#include "reference/adaptive.hpp"

#include "support/estimates.hpp"
#include "support/examples.hpp"
#include "volume/scene.hpp"

namespace tamis::test {
namespace {

using reference::Estimate;
using reference::Expected;
using reference::Plane;
using reference::Real;
using enum Type;

/// About the differences that `draw_content` gives.
double draw_contrast(Type type) {
  const auto range = static_cast<double>(is_float(type) ? 1300 : reference::highest(type));
  return std::min(one_of({2.0, 20.0, range / 8, range}), 1e14);
}

/// Often none. Otherwise the scene gets holes, and perhaps a border of that value. It has its dst's type by now.
Missing draw_holes(Scene& scene) {
  if (chance(50)) return {};
  const Type src = scene.src.type;
  const Type dst = scene.dst.type;
  const Real value = is_float(src) ? reference::to_sample(src, one_of<Real>({NAN, NAN, 0, -9999}))
                                   : one_of<Real>({0, reference::lowest(src), reference::highest(src)});
  const double share = one_of({0.02, 0.3, 0.97});
  scene.content.name += text(" with holes at ", share);
  scene.content.paint = [=, paint = scene.content.paint](Plane& plane, Noise& noise) {
    paint(plane, noise);
    for (Real& sample : plane.values) sample = noise.real() < share ? value : sample;
  };
  if (!(std::abs(value) > 0x1p53) && chance(30)) scene.border_value = static_cast<double>(value);
  Missing missing{.value = value, .keep = chance(50)};
  if (dst != src || chance(50)) missing.out = is_float(dst) ? one_of<Real>({NAN, -1}) : reference::highest(dst) - 1;
  return missing;
}

Expected missing_output(const Missing& missing) {
  const Real out = missing.out ? *missing.out : missing.value.value_or(NAN);
  return {out, out};
}

std::string missing_text(const Missing& missing) {
  return text(text_if("missing", missing.value), text_if("out", missing.out), missing.keep ? " kept" : "");
}

/// The options of either bilateral filter that the scene does not give, and the reference for them.
template <class Options>
auto draw_bilateral(Options& options, Scene& scene, reference::Window window, const std::optional<Operand>& cells,
                    volume::PerAxis<double> sigma_space) {
  options.sigma_range = draw_contrast(scene.src.type);
  options.norm = one_of({Norm::l2, Norm::l1});
  options.per_channel = scene.src.channels > 9 || chance(30);
  scene.window.height *= 10 * (options.per_channel ? 1 : scene.src.channels);  // What the reference spends.
  const reference::Bilateral definition{window,       cells ? cells->plane().values : Values{},
                                        sigma_space,  options.sigma_range,
                                        options.norm, {options.missing.value}};
  return [=](const Output& output, Point p) {
    if (reference::Holes{options.missing.value}.has(output.planes[output.channel](p.x, p.y)))
      return missing_output(options.missing);
    const Real unit = reference::unit_for(scene.src.type, scene.dst.type);
    const auto joint = output.planes.first(output.planes.size() - (scene.skip_alpha ? 1 : 0));
    const Estimate mean = options.per_channel ? definition(joint.subspan(output.channel, 1), 0, p, unit)
                                              : definition(joint, output.channel, p, unit);
    return Expected::around(mean, scene.dst.type, scene.rounding);
  };
}

template <class Options>
std::string bilateral_text(const Options& options, const std::optional<Operand>& cells) {
  return text("bilateral ", options.window.size(), " sigma_range ", options.sigma_range, ' ',
              options.per_channel ? "per channel" : name(options.norm), text_if("cells", cells),
              missing_text(options.missing));
}

double draw_sigma() { return one_of({0.4, 1.5, 30.0}); }

using Bilateral = PropertyTest;

TEST_P(Bilateral, MatchesTheReference) {
  holds_for([] {
    Size window = draw_window();
    while (window.area() > 3000) window = draw_window();
    const auto channels = chance(15) ? std::optional<int>(between(5, 18)) : std::nullopt;
    Scene scene = draw_scene(window, affordable(12.0 * window.area()), channels);
    scene.anchor = {};
    const std::optional<Operand> cells = draw_cells(window, device(), 50);
    scene.dst.type = draw_output_type(scene.src.type);
    const Missing missing = draw_holes(scene);
    if (chance(20)) scene.border = Border::ignore;
    auto options = scene.options<BilateralOptions>();
    options.missing = missing;
    options.window = window;
    options.sigma_space = draw_sigma();
    if (chance(30)) options.sigma_space_y = draw_sigma();
    const auto expected = draw_bilateral(options, scene, scene.placed_window(), cells,
                                         {options.sigma_space, options.sigma_space_y.value_or(options.sigma_space), 1});
    const auto run = [=](ConstView src, View dst, const Execution& how) {
      BilateralOptions masked = options;
      if (cells) masked.window = Mask(cells->beside(src));
      bilateral(src, dst, masked, how);
    };
    return Case{scene, bilateral_text(options, cells), run, [=](const Plane&) -> Oracle {
                  return [=](const Output& output) { return expected(output, output.point); };
                }};
  });
}

TAMIS_INSTANTIATE(Bilateral, testing::ValuesIn(back_ends(Family::bilateral)));

using VolumeBilateral = PropertyTest;

TEST_P(VolumeBilateral, MatchesTheReference) {
  holds_for([] {
    const volume::Size window = draw_volume_window();
    VolumeScene scene = draw_volume_scene(window, affordable(30.0 * window.count()));
    scene.anchor = {};
    scene.src.interleaved = false;  // So all the planes of an output have one slice below another.
    const std::optional<Operand> cells = draw_cells(scene.window.tall(), device(), 50);
    scene.images.dst.type = draw_output_type(scene.images.src.type);
    const Missing missing = draw_holes(scene.images);
    if (chance(40)) {
      for (Border* border : {&scene.images.border, &scene.border.x, &scene.border.y, &scene.border.z})
        *border = *border == Border::constant ? Border::ignore : *border;
    }
    auto options = scene.options<volume::BilateralOptions>();
    options.missing = missing;
    options.window = window;
    options.sigma_space = {draw_sigma(), draw_sigma(), draw_sigma()};
    const auto expected = draw_bilateral(options, scene.images, scene.placed_window(), cells, options.sigma_space);
    const auto run = [=](volume::ConstView src, volume::View dst, const Execution& how) {
      volume::BilateralOptions masked = options;
      if (cells) masked.window = volume::Mask(scene.window.of(cells->beside(src.front)));
      volume::bilateral(src, dst, masked, how);
    };
    return scene.as_case(bilateral_text(options, cells), run, [=](const Plane&) -> Oracle {
      return [=](const Output& output) { return expected(output, scene.pixel(output)); };
    });
  });
}

TAMIS_INSTANTIATE(VolumeBilateral,
                  testing::ValuesIn(volume_back_ends(Family::bilateral, {"folded", "pairs", "direct"})));

using Wiener = PropertyTest;

TEST_P(Wiener, MatchesTheReference) {
  holds_for([] {
    Scene scene = draw_scene(draw_window(), affordable(400));
    auto options = scene.options<WienerOptions>();
    options.window = scene.window;
    options.noise = chance(10) ? 0 : std::pow(draw_contrast(scene.src.type), 2) / 10;
    const int channels = scene.src.channels - (scene.skip_alpha ? 1 : 0);
    if (channels <= 4 && chance(40)) {
      for (int c = 0; c < channels; ++c) options.channel_noise.push_back(options.noise * one_of({0, 1, 3}));
    }
    options.report_variance = chance(50);
    scene.dst.type = draw_output_type(scene.src.type);
    const reference::Window window = scene.placed_window();
    scene.window.height *= 4;  // What the reference spends.
    const Real unit = is_float(scene.src.type) ? 0x1p-53 : reference::unit_for(scene.src.type, scene.dst.type);
    return Case{scene,
                text("wiener ", options.window, " noise ", options.noise, " for ", options.channel_noise.size(),
                     " channels, report_variance ", options.report_variance),
                [=](ConstView src, View dst, const Execution& how) { wiener(src, dst, options, how); },
                [=](const Plane& src) -> Oracle {
                  return [=, &src](const Output& output) {
                    const double noise =
                        options.channel_noise.empty() ? options.noise : options.channel_noise[output.channel];
                    const Estimate result = options.report_variance && noise == 0
                                                ? reference::variance(src, output.point, window, unit)
                                                : reference::wiener(src, output.point, window, noise, unit);
                    return allowed_by(result, output, scene);
                  };
                }};
  });
}

using LocalThreshold = PropertyTest;

TEST_P(LocalThreshold, MatchesTheReference) {
  holds_for([] {
    Scene scene = draw_scene(chance(30) ? one_of<Size>({{3, 3}, {5, 5}}) : draw_window(), affordable(400));
    auto options = scene.options<LocalThresholdOptions>();
    options.window = scene.window;
    options.level = static_cast<LocalLevel>(between(0, 2));
    options.offset = one_of({0.0, 0.0, 1.0, -0.375, 20.0});
    if (chance(30)) options.sigma = 0.2 * static_cast<double>(std::max(scene.window.width, scene.window.height));
    if (chance(50)) options.k = one_of({0.5, -0.1}), options.r = draw_contrast(scene.src.type);
    scene.dst.type = draw_output_type(one_of({boolean, u8}));
    if (scene.dst.type != boolean && chance(40)) options.above_value = 100, options.other_value = 99;
    scene.window.height *= 4;
    const auto oracle = [=](const Plane& src) -> Oracle {
      return [=, &src](const Output& output) {
        const Real sample = src(output.point.x, output.point.y);
        const auto [level, error] = reference::local_level(src, output.point, options);
        const Real doubt = std::isfinite(level) ? error : 0;
        const auto value_for = [&](Real limit) { return sample > limit ? options.above_value : options.other_value; };
        return Expected{value_for(level + doubt), value_for(level - doubt)};
      };
    };
    return Case{scene,
                text("local_threshold ", options.window, ' ', name(options.level), " offset ", options.offset,
                     text_if("sigma", options.sigma), " k ", options.k, text_if("r", options.r)),
                [=](ConstView src, View dst, const Execution& how) { local_threshold(src, dst, options, how); },
                oracle};
  });
}

using Guided = PropertyTest;

TEST_P(Guided, MatchesTheReference) {
  holds_for([] {
    const Size window = chance(70) ? one_of<Size>({{3, 3}, {4, 4}, {7, 7}}) : Size{between(1, 20), between(1, 9)};
    Scene scene = draw_scene(window, affordable(800));
    Shape shape = scene.src;
    shape.type = chance(50) ? shape.type : draw_input_type();
    shape.channels = one_of({1, shape.channels});
    shape.batch = one_of<std::int64_t>({1, shape.batch, shape.batch});
    const auto guide = chance(75) ? std::optional(SecondImage(shape)) : std::nullopt;
    if (!guide) shape = scene.src;
    scene.dst.type = draw_output_type(scene.src.type);
    const Missing missing = draw_holes(scene);
    if (chance(20)) scene.border = Border::ignore;
    if (shape.type != scene.src.type) scene.border_value = static_cast<double>(between(0, 1));
    auto options = scene.options<GuidedOptions>();
    options.window = window;
    options.epsilon = std::pow(draw_contrast(shape.type), 2) / 10;
    options.missing = missing;
    scene.window = {3 * window.area(), 3 * window.area()};
    const Real unit = size_of(shape.type) == 1 ? reference::unit_for(scene.src.type, scene.dst.type) : 0x1p-53;

    const auto oracle = [=](const Plane& src) -> Oracle {
      return [=, &src](const Output& output) {
        const Plane& guiding = guide ? guide->plane(output.channel, output.item) : src;
        const std::optional<Estimate> mean = reference::guided(src, guiding, output.point, options, unit);
        return mean ? allowed_by(*mean, output, scene) : missing_output(missing);
      };
    };
    const auto run = [=](ConstView src, View dst, const Execution& how) {
      guided(src, guide ? guide->beside(src) : src, dst, options, how);
    };
    return Case{scene,
                text("guided ", window, " epsilon ", options.epsilon, text_if("guide", guide), missing_text(missing)),
                run, oracle};
  });
}

const BackEnd in_strips{"cuda_strips", Cuda{}, 0, "strips"};
const BackEnd in_vectors{"cuda_vectors", Cuda{}, 0, "vectors"};

TAMIS_INSTANTIATE(Wiener, testing::ValuesIn(back_ends(Family::moments)));
TAMIS_INSTANTIATE(LocalThreshold, testing::ValuesIn(back_ends(Family::moments)));
TAMIS_INSTANTIATE(Guided, testing::ValuesIn(back_ends(Family::moments)));
INSTANTIATE_TEST_SUITE_P(Small, Wiener, testing::Values(in_strips), testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Small, LocalThreshold, testing::Values(in_strips, in_vectors),
                         testing::PrintToStringParamName());

using AdaptiveExamples = BackEndTest;

TEST_P(AdaptiveExamples, BilateralIgnoresSignAndOffset) {
  for (const Real offset : {0, 1000}) {
    const Canvas src(device(), Plane{f32, {3, 1}, {offset - 6, offset - 4, offset + 3}});
    const Canvas dst(device(), Shape{f32, {3, 1}});
    bilateral(src, dst, {.window = {3, 1}, .sigma_space = 1, .sigma_range = 2});
    const Values wanted{-5.6274, -4.5306, 2.9942};
    for (int i = 0; i < 3; ++i) EXPECT_NEAR(dst.samples()[i] - offset, wanted[i], 1e-4);
  }
}

TEST_P(AdaptiveExamples, AnInfiniteChannelSpoilsItsPixelOnALineAsOnAnImage) {
  constexpr std::int64_t width = 1 << 19;
  for (const std::int64_t height : {1, 2}) {
    std::vector<float> samples(3 * width * height, 5);
    for (std::int64_t y = 0; y < height; ++y) samples[3 * width * y] = INFINITY;
    const Image src = Image::from(host_view(samples.data(), {width, height}, 0, 3), device());
    Image dst(f32, {width, height}, 3, device());
    bilateral(src, dst, {.window = {3, 3}, .sigma_space = 1, .sigma_range = 2, .border = Border::mirror});
    EXPECT_TRUE(std::isnan(Image::from(dst, Host{}).view().row<float>(0)[1])) << height;
  }
}

TEST_P(AdaptiveExamples, APhotographsBlackGuidesTheFillingOfHoles) {
  const Canvas depth(device(), Plane{u16, {8, 1}, {500, 0, 500, 0, 0, 0, 0, 0}});
  const Canvas photograph(device(), flat(u8, {8, 1}, 0));
  const Canvas dst(device(), Shape{u16, {8, 1}});
  guided(depth, photograph, dst, {.window = {3, 1}, .missing = {0}});
  EXPECT_EQ(dst.samples(), (Values{500, 500, 500, 500, 500, 0, 0, 0}));
  guided(depth, photograph, dst, {.window = {3, 1}, .missing = {.value = 0, .out = 9, .keep = true}});
  EXPECT_EQ(dst.samples(), (Values{500, 9, 500, 9, 9, 9, 9, 9}));
}

TEST_P(AdaptiveExamples, ALargeOffsetCancelsNothing) {
  constexpr Size size{90, 70};
  const Plane plain = random_plane(f32, size);
  Plane raised = plain;
  for (Real& value : raised.values) value += 1e6;
  const Canvas low(device(), plain);
  const Canvas high(device(), raised);
  const auto expect_shift = [&](Real shift, Real tolerance, const std::function<void(ConstView, View)>& filter) {
    const Canvas both(device(), Shape{f64, size, 1, 2});
    filter(low, both.view().item(0));
    filter(high, both.view().item(1));
    const Values results = both.samples();
    for (std::int64_t i = 0; i < size.area(); ++i) ASSERT_NEAR(results[i] + shift, results[i + size.area()], tolerance);
  };
  expect_shift(1e6, 1e-4, [](ConstView src, View dst) { wiener(src, dst, {.noise = 300}); });
  expect_shift(1e6, 1e-4, [](ConstView src, View dst) { guided(src, src, dst, {.epsilon = 300}); });
  expect_shift(0, 1e-4, [&](ConstView guide, View dst) { guided(low, guide, dst, {.epsilon = 300}); });
  expect_shift(0, 0, [](ConstView src, View dst) { local_threshold(src, dst); });
  expect_shift(0, 0, [](ConstView src, View dst) { harris(src, dst); });
}

// Sums in doubles are too many for the scratch bound of an image this large.
TEST_P(AdaptiveExamples, BandsLeaveNoSeams) {
  constexpr Size size{2100, 1100};
  const Canvas src(device(), random_plane(u16, size));
  for (const Border border : {Border::reflect, Border::wrap}) {
    const Canvas whole(device(), Shape{u16, size});
    guided(src, src, whole, {.window = {9, 6}, .epsilon = 300, .border = border});
    for (const std::int64_t x : {0, 2080}) {
      const Rect column{x, 0, 20, size.height};
      const Canvas part(device(), Shape{u16, column.size()});
      guided(src, src, part, {.window = {9, 6}, .epsilon = 300, .border = border, .region = column});
      const Image expected = part.read(part);
      const Image result = whole.read(whole.view().crop(column));
      EXPECT_TRUE(std::equal(expected.view().row(0), expected.view().row(size.height), result.view().row(0)));
    }
  }
}

TEST_P(AdaptiveExamples, BadArgumentsAreRefused) {
  const Canvas src(device(), Shape{u8, {9, 9}, 3});
  const Canvas dst(device(), Shape{u8, {9, 9}, 3});
  const Canvas pairs(device(), Shape{u8, {9, 9}, 2});
  using enum ErrorCode;
  EXPECT_TRUE(is_refused([&] { bilateral(src, dst, {.sigma_range = 0}); }, bad_value, "sigma_range is 0"));
  EXPECT_TRUE(is_refused([&] { bilateral(src, dst, {.sigma_space_y = NAN}); }, bad_value, "sigma_space is nan"));
  EXPECT_TRUE(is_refused([&] { bilateral(src, dst, {.window = Mask::from_rows({{0}})}); }, bad_window, "no cell set"));
  EXPECT_TRUE(
      is_refused([&] { guided(src, pairs, dst); }, bad_size, "guide has 2 channels; it must have 1, or src's 3"));
  EXPECT_TRUE(is_refused([&] { guided(src, src.view().crop({0, 0, 9, 8}), dst); }, bad_size, "guide is 9x8 but src"));
  EXPECT_TRUE(is_refused([&] { guided(src, src, dst, {.epsilon = 0}); }, bad_value, "epsilon is 0"));
  EXPECT_TRUE(is_refused([&] { wiener(src, dst, {.noise = -1}); }, bad_value, "noise is -1"));
  EXPECT_TRUE(is_refused([&] { wiener(src, dst, {.channel_noise = {1, 2}}); }, bad_value, "has 2 numbers and 3"));
  EXPECT_TRUE(is_refused([&] { local_threshold(src, dst, {.above_value = NAN}); }, bad_value, "above_value is nan"));
  EXPECT_TRUE(is_refused([&] { local_threshold(src, dst, {.level = LocalLevel{3}}); }, bad_value, "level is invalid"));
  EXPECT_TRUE(
      is_refused([&] { local_threshold(src, dst, {.level = LocalLevel::sauvola, .r = 0}); }, bad_value, "r is 0"));
  EXPECT_TRUE(dst.untouched());
}

TAMIS_INSTANTIATE(AdaptiveExamples, testing::Values(on_cpu, on_cuda));

}  // namespace
}  // namespace tamis::test
