// Missing samples: cases with their answers written out, refusals, and the filters that need their whole window.
#include "support/examples.hpp"
#include "reference/missing.hpp"
#include "support/text.hpp"
#include "tamis/volume.hpp"

namespace tamis::test {
namespace {

using reference::Plane;
using reference::Real;
using enum Type;

class MissingExamples : public BackEndTest {
 protected:
  /// `filter(src, dst)` on one row.
  template <class Filter>
  static std::string on_row(Type from, const Values& row, Type to, Filter filter) {
    const Canvas src(device(), Plane{from, {std::ssize(row), 1}, row});
    const Canvas dst(device(), Shape{to, {std::ssize(row), 1}});
    filter(src.view(), dst.view());
    std::ostringstream out;
    out.precision(20);
    for (const Real sample : dst.samples()) (std::isnan(sample) ? out << "NaN" : out << sample) << ' ';
    return out.str().substr(0, out.str().size() - 1);
  }

  static auto box_with(const BoxOptions& options) {
    return [=](ConstView src, View dst) { box(src, dst, options); };
  }
};

TEST_P(MissingExamples, ANanIsNotMultipliedByZero) {
  EXPECT_EQ(on_row(f32, {NAN, 2, 4, NAN, NAN, NAN, 8}, f32, box_with({.window = {3, 1}, .missing = {NAN}})),
            "2 3 3 4 NaN 8 8");
  EXPECT_EQ(
      on_row(f32, {NAN, 2, 4, NAN, 8}, f32, box_with({.window = {3, 1}, .missing = {.value = NAN, .keep = true}})),
      "NaN 3 3 NaN 8");
}

TEST_P(MissingExamples, TheBorderDoesNotDependOnWhetherAnythingIsMissing) {
  const auto mean = box_with({.window = {3, 1}, .border = Border::ignore, .missing = {NAN}});
  EXPECT_EQ(on_row(f32, {3, 6, 9, 12, 15}, f32, mean), "4.5 6 9 12 13.5");
  EXPECT_EQ(on_row(f32, {3, 6, 9, 12, NAN}, f32, mean), "4.5 6 9 10.5 12");
  EXPECT_EQ(on_row(u8, {3, 6, 9, 12, 15}, f32, mean), "4.5 6 9 12 13.5");
}

TEST_P(MissingExamples, AGaussianOfAFlatImageIsFlatAroundItsHoles) {
  const auto blur = [](ConstView src, View dst) { gaussian(src, dst, {.sigma = 0.5, .missing = {-9999}}); };
  const Real hole = -9999;
  EXPECT_EQ(on_row(i16, {70, hole, 70, hole, hole, hole, hole, hole, 70}, i16, blur), "70 70 70 70 70 -9999 70 70 70");
  EXPECT_EQ(on_row(i16, {hole, hole}, f32, blur), "NaN NaN");
}

TEST_P(MissingExamples, ATrueExtremeIsNotTakenForAnEmptyWindow) {
  const auto least = [](ConstView src, View dst) { minimum(src, dst, {.window = {3, 1}, .missing = {7}}); };
  EXPECT_EQ(on_row(u8, {255, 7, 7, 7, 0, 8}, u8, least), "255 255 7 0 0 0");
  EXPECT_EQ(on_row(f32, {INFINITY, 7, 7, 7, NAN}, f32, least), "inf inf 7 NaN NaN");
}

TEST_P(MissingExamples, AResultThatEqualsTheSentinelCanBeToldFromAHole) {
  const auto hat = [](ConstView src, View dst) {
    top_hat(src, dst, {.window = {3, 1}, .missing = {.value = 0, .out = 255}});
  };
  EXPECT_EQ(on_row(u8, {5, 5, 9, 5, 0, 5}, u8, hat), "0 0 4 0 255 0");
}

TEST_P(MissingExamples, ASentinelOf64BitsIsExact) {
  const Real hole = -9223372036854775806.0L;
  const auto most = [=](ConstView src, View dst) { maximum(src, dst, {.window = {3, 1}, .missing = {hole}}); };
  EXPECT_EQ(on_row(i64, {hole - 1, hole, hole}, i64, most),
            "-9223372036854775807 -9223372036854775807 -9223372036854775806");
}

TEST_P(MissingExamples, AWideOutputIsMarkedExactly) {
  const Real hole = 7;
  const std::pair<Type, Real> marks[] = {
      {u64, 0x1p64L - 2}, {i64, -0x1p63L + 2}, {i64, 0x1p60L + 1}, {i64, 0x1p40L}, {u32, 0x1p31L}};
  for (const auto& [to, mark] : marks) {
    for (const Type from : {u8, i16, f16, f32, f64}) {
      const Canvas src(device(), Plane{from, {40, 40}, Values(1600, hole)});
      const Missing missing{.value = hole, .out = mark};
      const auto marks_all = [&](auto filter) {
        const Canvas dst(device(), Shape{to, {40, 40}});
        filter(dst.view());
        return dst.samples() == Values(1600, mark);
      };
      SCOPED_TRACE(text(name(from), " to ", name(to), " with ", mark));
      EXPECT_TRUE(marks_all([&](View dst) { box(src, dst, {.window = {3, 3}, .missing = missing}); }));
      EXPECT_TRUE(marks_all([&](View dst) { gaussian(src, dst, {.sigma = 1, .missing = missing}); }));
    }
  }
}

TEST_P(MissingExamples, BadOptionsAreRefused) {
  const auto refuses = [](Type from, Type to, const auto& filter, const std::string& words) {
    return is_refused([&] { on_row(from, {1, 1}, to, filter); }, ErrorCode::bad_value, words);
  };
  EXPECT_TRUE(refuses(u8, u8, box_with({.missing = {-9999}}), "missing is -9999; for u8 it must be a whole number"));
  EXPECT_TRUE(refuses(u8, u8, box_with({.missing = {0, 0.5}}), "missing_out is 0.5"));
  EXPECT_TRUE(refuses(f32, u8, box_with({.missing = {NAN}}), "give missing_out"));
  EXPECT_TRUE(refuses(f32, f16, box_with({.missing = {-9999}}), "f16, cannot hold"));
  EXPECT_TRUE(refuses(f16, f16, box_with({.missing = {1e30}}), "too large for f16"));
  const ConvolveOptions ignoring{.border = Border::ignore};
  EXPECT_TRUE(
      refuses(f32, f32, [&](ConstView src, View dst) { sobel(src, dst, Axis::x, ignoring); }, "border is ignore"));
  EXPECT_TRUE(refuses(
      f32, f32, [&](ConstView src, View dst) { convolve(src, dst, Kernel({2, 1}, std::vector{1.0, -1.0}), ignoring); },
      "both signs"));
}

/// A filter that needs its whole window, which is a square or a cube of `side`.
struct WholeWindow {
  const char* name;
  std::int64_t side;
  bool on_volumes;
  std::function<void(volume::ConstView, volume::View, Border, const Missing&)> run;
};

std::vector<WholeWindow> whole_windows() {
  std::vector<WholeWindow> all;
  const auto add = [&]<class Options, class VolumeOptions>(const char* name, std::int64_t side, Options of_image,
                                                           VolumeOptions of_volume, auto filter) {
    const auto with = [](auto options, Border border, const Missing& missing) {
      options.border = border, options.missing = missing;
      return options;
    };
    all.push_back({name, side, false, [=](auto src, auto dst, Border border, const Missing& missing) {
                     filter(src.slices(), dst.slices(), with(of_image, border, missing));
                   }});
    all.push_back({name, side, true, [=](auto src, auto dst, Border border, const Missing& missing) {
                     filter(src, dst, with(of_volume, border, missing));
                   }});
  };
  add("laplace", 3, ConvolveOptions{}, volume::ConvolveOptions{}, [](auto... all) { laplace(all...); });
  add("derivative", 5, GaussianOptions{.sigma = 0.5, .order_x = 1}, volume::GaussianOptions{0.5, {1, 0, 0}},
      [](auto... all) { gaussian(all...); });
  add("gaussian_laplace", 5, GaussianLaplaceOptions{0.5}, volume::GaussianLaplaceOptions{0.5},
      [](auto... all) { gaussian_laplace(all...); });
  add("difference_of_gaussians", 5, DifferenceOfGaussiansOptions{0.3}, volume::DifferenceOfGaussiansOptions{0.3},
      [](auto... all) { difference_of_gaussians(all...); });
  add("unsharp", 5, UnsharpOptions{0.5}, volume::UnsharpOptions{0.5}, [](auto... all) { unsharp(all...); });
  add("gradient", 3, GradientOptions{}, volume::GradientOptions{},
      [](auto src, auto dst, auto options) { gradient(src, {.magnitude = dst}, options); });
  return all;
}

TEST_P(MissingExamples, AHoleSpoilsJustTheWindowsThatHoldIt) {
  constexpr volume::Size size{37, 21, 7};
  const auto sliced = [&](View tall) {
    return volume::stack(tall.crop({0, 0, size.width, size.height}).batched(size.depth, size.height * tall.row_stride));
  };
  for (const auto& [type, hole] : {std::pair<Type, Real>{f32, NAN}, {f32, -9999}, {u8, 200}}) {
    const Plane whole = random_plane(type, {size.width, size.height * size.depth});
    Plane holey = whole;
    for (std::size_t i = 5; i < holey.values.size(); i += 997) holey.values[i] = hole;
    const Canvas clean(device(), whole);
    const Canvas src(device(), holey);
    const Canvas plain(device(), Shape{f32, whole.size});
    const Canvas dst(device(), Shape{f32, whole.size});
    for (const WholeWindow& filter : whole_windows()) {
      for (const Border border : {Border::mirror, Border::ignore}) {
        SCOPED_TRACE(
            text(filter.name, filter.on_volumes ? " on volumes of " : " of ", type, " with ", hole, ' ', border));
        const Real out = std::isnan(hole) ? NAN : 1e6;
        filter.run(sliced(clean), sliced(plain), Border::mirror, {});
        filter.run(sliced(src), sliced(dst), border, {hole, out});
        const std::int64_t depth = filter.on_volumes ? filter.side : 1;
        const reference::Window window{{filter.side, filter.side * depth},
                                       {filter.side / 2, filter.side / 2},
                                       border,
                                       0,
                                       false,
                                       reference::Slices{size.height, depth, depth / 2, border, border}};
        const Values results = dst.samples();
        const Values expected = plain.samples();
        for (std::int64_t i = 0; i < std::ssize(results); ++i) {
          const bool spoilt = has_a_hole(holey, {i % size.width, i / size.width}, window, {hole});
          const Real right = spoilt ? out : expected[i];
          ASSERT_TRUE(std::isnan(right) ? std::isnan(results[i]) : std::abs(results[i] - right) < 0.01)
              << i << ": " << results[i];
        }
      }
    }
  }
}

TEST_P(MissingExamples, EachOutputOfAGradientIsMarkedInItsOwnType) {
  Canvas src(device(), Shape{i16, {5, 1}, 2});
  src.write(src, {{i16, {5, 1}, {1, 2, 3, 4, 5}}, {i16, {5, 1}, {0, 0, 0, 0, -99}}});
  const Canvas x(device(), Shape{i32, {5, 1}});
  const Canvas angle(device(), Shape{f32, {5, 1}});
  gradient(src, {.x = x.view(), .angle = angle.view()}, {.steepest_channel = true, .missing = {-99}});
  EXPECT_EQ(x.samples(), (Values{4, 8, 8, -99, -99}));
  EXPECT_TRUE(angle.samples()[2] == 0 && std::isnan(angle.samples()[3]));
}

TEST_P(MissingExamples, AWeightTooSmallForAFloatStillCounts) {
  Plane column = flat(u8, {40, 3 * 5}, 0);
  for (int y = 0; y < column.size.height; ++y) column(0, y) = 200;
  const Canvas src(device(), column);
  const Canvas dst(device(), Shape{u8, column.size});
  const auto slices = [](const View& image) {
    return volume::View{image.crop({0, 0, 40, 5}), 3, 5 * image.row_stride};
  };
  volume::gaussian(slices(src), slices(dst), {.sigma = 1, .window = volume::Size{33, 33, 3}, .missing = {0}});
  const Values results = dst.samples();
  for (int x = 0; x < column.size.width; ++x) EXPECT_EQ(results[x], x <= 16 ? 200 : 0) << x;
}

TEST_P(MissingExamples, EverySumOfEveryCountOfBytesRoundsToEven) {
  constexpr Size window{4, 3};
  constexpr int hole = 7;
  Values wanted;
  std::vector<Values> rows(window.height);
  for (int count = 0; count <= window.area(); ++count) {
    for (int sum = 0; sum <= 255 * count; ++sum) {
      Values cells(window.area(), hole);
      for (int i = 0; i < count; ++i) cells[i] = std::div(sum + i, count).quot;
      if (std::ranges::count(cells, hole) != window.area() - count) continue;
      for (int i = 0; i < window.area(); ++i) rows[i / window.width].push_back(cells[i]);
      wanted.push_back(count == 0 ? hole : std::nearbyint(static_cast<Real>(sum) / count));
    }
  }
  Plane windows{u8, {std::ssize(rows[0]), window.height}};
  for (int y = 0; y < window.height; ++y) std::ranges::copy(rows[y], &windows(0, y));
  const Canvas dst(device(), Shape{u8, windows.size});
  box(Canvas(device(), windows), dst, {.window = window, .anchor = Point{0, 0}, .missing = {hole}});
  const Values means = dst.samples();
  for (std::size_t i = 0; i < wanted.size(); ++i) ASSERT_EQ(means[i * window.width], wanted[i]) << i;
}

TAMIS_INSTANTIATE(MissingExamples, testing::Values(on_cpu, on_cuda));

}  // namespace
}  // namespace tamis::test
