// Volumes whose answers are written out, refusals, descriptions, and volumes that are large enough to go in bands.
#include "support/examples.hpp"

#include <cstring>

#include "support/every_filter.hpp"
#include "volume/scene.hpp"

namespace tamis::test {
namespace {

using enum ErrorCode;
using enum Type;

using Volumes = BackEndTest;

TEST_P(Volumes, DistanceTakesTheSpacingAcrossSlices) {
  const Stacking shape{{4, 1, 2}};
  const Canvas src(device(), reference::Plane{u8, shape.tall(), {0, 1, 1, 1, 1, 1, 1, 0}});
  const Canvas dst(device(), Shape{f32, shape.tall()});
  volume::distance_transform(shape.of(src.view()), shape.of(dst.view()), {.spacing = {1, 1, 5}});
  EXPECT_EQ(dst.samples(), (Values{0, 1, 2, 3, 3, 2, 1, 0}));
}

TEST_P(Volumes, TakeAMaskWhoseRowsOutgrowTheScratchBound) {
  const Stacking shape{{20, 3, 4}};
  const Stacking window{{5, 201, 201}};
  const Canvas src(device(), random_plane(u16, shape.tall()));
  const Canvas dst(device(), Shape{u16, shape.tall()});
  const Canvas expected(device(), Shape{u16, shape.tall()});
  // Beyond the border, the far cells find nothing.
  const volume::Mask core = volume::Mask::ellipsoid(2, 1, 1);
  std::vector<std::uint8_t> cells(window.size.count());
  const volume::View large{{cells.data(), u8, window.size.slice(), 1, 5}, 201, 5 * 201};
  for (int z = 0; z < 3; ++z) copy(core.cells()->slice(z), large.crop({0, 99, 99, 5, 3, 3}).slice(z));
  cells.front() = cells.back() = 1;
  volume::minimum(shape.of(src.view()), shape.of(dst.view()),
                  {.window = volume::Mask(large), .border = Border::ignore});
  volume::minimum(shape.of(src.view()), shape.of(expected.view()), {.window = core, .border = Border::ignore});
  EXPECT_EQ(dst.samples(), expected.samples());
}

TEST_P(Volumes, MistakesAreNamedAndNothingIsWritten) {
  using volume::View;
  const struct {
    std::function<void(View& src, View& dst)> make;
    ErrorCode code;
    std::string words;
  } mistakes[] = {
      {[](View& src, View&) { src.depth = -1; }, bad_size, "src is 8x4x-1"},
      {[](View&, View& dst) { dst.depth = 2; }, bad_size, "is 8x4x2 but src is 8x4x3"},
      {[](View& src, View&) { src.front.data = nullptr; }, null_pointer, "its data is null"},
      {[](View& src, View&) { src.slice_stride = 0; }, bad_stride, "slice stride is 0 bytes but a row is 16"},
      {[](View& src, View&) { src.slice_stride = 65; }, bad_stride, "it must be a multiple of 2"},
      {[](View& src, View&) { src.slice_stride = PTRDIFF_MIN; }, bad_stride, "reaches beyond any memory"},
      {[](View&, View& dst) { dst.slice_stride = 32; }, bad_stride, "its slices overlap each other"},
      {[](View& src, View& dst) { src = src.batched(2, 0), dst = dst.batched(2, 64); }, bad_stride,
       "its volumes overlap each other"},
      {[](View& src, View& dst) { volume::box(src, dst, {.region = volume::Cuboid{0, 0, 1, 8, 4, 3}}); }, bad_size,
       "it must lie inside the volume's 8x4x3"},
      {[](View& src, View& dst) { volume::box(src, dst, {.window = {3, 3, 0}}); }, bad_window, "window is 3x3x0"},
      {[](View& src, View& dst) { volume::median(src, dst, {.window = {300, 300, 300}}); }, bad_window, "at most"},
      {[](View& src, View& dst) { volume::rank(src, dst, 27); }, bad_value, "it must be 0 to 26"},
      {[](View& src, View& dst) {
         volume::erode(src, dst, {.border = {Border::ignore, Border::wrap, Border::constant}});
       },
       bad_value, "cannot be mixed"},
      {[](View& src, View& dst) { volume::gradient(src, {.x = dst, .z = dst}); }, bad_value, "z lies in x's samples"},
      {[](View& src, View& dst) { volume::gaussian(src, dst, {.sigma = {1, 1, 0}, .order = 1}); }, bad_value,
       "for a derivative"},
      {[](View& src, View& dst) { volume::distance_transform(src, dst, {.spacing = {1, 1, 0}}); }, bad_value,
       "spacing is (1, 1, 0)"},
  };
  const Stacking shape{{8, 4, 3}};
  for (const auto& mistake : mistakes) {
    const Canvas src_canvas(device(), Shape{u16, shape.tall()});
    const Canvas dst_canvas(device(), Shape{u16, shape.tall()});
    View src = shape.of(src_canvas.view());
    View dst = shape.of(dst_canvas.view());
    EXPECT_TRUE(is_refused([&] { mistake.make(src, dst), volume::box(src, dst); }, mistake.code, mistake.words));
    EXPECT_TRUE(dst_canvas.untouched()) << mistake.words;
  }
}

// A small region takes one band, as the properties' volumes do.
TEST_P(Volumes, BandsGiveWhatSmallRegionsDo) {
  using Filter = std::function<void(volume::ConstView, volume::View, const VolumeScene&)>;
  const Filter filters[] = {
      [](auto src, auto dst, auto& scene) {
        volume::sobel(src, dst, volume::Axis::z, scene.template options<volume::ConvolveOptions>());
      },
      [](auto src, auto dst, auto& scene) {
        volume::gradient(src, {.magnitude = dst}, scene.template options<volume::GradientOptions>());
      },
      [](auto src, auto dst, auto& scene) {
        volume::morphological_gradient(src, dst, scene.template options<volume::MorphologyOptions>());
      },
      [](auto src, auto dst, auto& scene) {
        volume::top_hat(src, dst, scene.template options<volume::MorphologyOptions>());
      },
  };
  for (const volume::Size size : {volume::Size{200, 200, 190}, volume::Size{3000, 2500, 1}}) {
    Image noise(u8, size.slice(), 1, Host{}, size.depth);
    Noise bytes(1);
    std::generate_n(noise.view().row<std::uint8_t>(0), size.count(),
                    [&] { return bytes.whole(0, 6) * bytes.whole(0, 2); });
    Image src(u8, size.slice(), 1, device(), size.depth);
    copy(noise, src);
    for (const Filter& filter : filters) {
      const auto filtered = [&](volume::Cuboid part) {
        Image dst(u8, part.size().slice(), 1, device(), part.depth);
        filter(volume::stack(src.view()), volume::stack(dst.view()),
               {.region = part, .border = {Border::wrap, Border::mirror, Border::reflect}});
        Image result(u8, part.size().slice(), 1, Host{}, part.depth);
        copy(dst, result);
        return result;
      };
      const Image whole = filtered({0, 0, 0, size.width, size.height, size.depth});
      const Image side = filtered({0, 0, 0, 9, size.height, size.depth});
      std::int64_t wrong = 0;
      for (std::int64_t row = 0; row < size.height * size.depth; ++row)
        wrong += std::memcmp(whole.view().row(row % size.height, row / size.height),
                             side.view().row(row % size.height, row / size.height), 9) != 0
                     ? 1
                     : 0;
      EXPECT_EQ(wrong, 0) << "filter " << &filter - filters << " on " << size;
    }
  }
}

// Every window then sees only the last slice or row, and the pass between must still fill all of dst.
TEST_P(Volumes, WindowsMayLieWhollyOutside) {
  const Stacking shape{{512, 256, 4}};
  const Canvas src(device(), flat(u8, shape.tall(), 7));
  const Values sevens(shape.size.count(), 7);
  for (const volume::Point anchor : {volume::Point{1, 1, -3}, volume::Point{1, -300, 1}}) {
    const Canvas dst(device(), Shape{u8, shape.tall()});
    volume::box(shape.of(src.view()), shape.of(dst.view()), {.anchor = anchor});
    EXPECT_TRUE(dst.samples() == sevens) << anchor;
  }
  const Canvas dst(device(), Shape{u8, shape.tall()});
  open(src, dst, {.anchor = Point{1, -2000}, .border = Border::replicate});
  EXPECT_TRUE(dst.samples() == sevens);
}

TEST_P(Volumes, VoxelsMayLieBeyond32Bits) {
  constexpr Size size{40, 24};
  const Canvas near(device(), random_plane(u8, size));
  const GuardedMemory memory(device(), (std::size_t{1} << 32) + (1 << 20));
  const View far{memory.begin(), u8, size, 1, (std::ptrdiff_t{1} << 32) / (size.height - 1) + 1, 1, 0, device()};
  const View far_result = {far.row(0) + 64, u8, size, 1, far.row_stride, 1, 0, device()};
  copy(near, far);
  for (const Filter& filter : every_volume_filter()) {
    const Canvas expected(device(), Shape{u8, size});
    const Canvas result(device(), Shape{u8, size});
    filter.run(near, expected, {});
    filter.run(far, result, {});
    EXPECT_TRUE(result.samples() == expected.samples()) << filter.name << " from far";
    filter.run(near, far_result, {});
    copy(far_result, result);
    EXPECT_TRUE(result.samples() == expected.samples()) << filter.name << " to far";
  }
}

TAMIS_INSTANTIATE(Volumes, testing::Values(on_cpu, on_cuda));

TEST(VolumeDescription, HasTheTypeAndTheReachOnThreeAxes) {
  const volume::ConstView src{{.type = u8}};
  const Description hat = volume::describe(volume::top_hat, src, volume::MorphologyOptions{.window = {3, 5, 7}});
  EXPECT_EQ(hat.reach, (Reach{2, 4, 2, 4, 6, 6}));
  const Description bell =
      volume::describe(volume::gaussian, src, volume::GaussianOptions{.sigma = {1, 0, 2}, .order = {0, 0, 1}});
  EXPECT_EQ(bell.type, f32);
  EXPECT_EQ(bell.reach, (Reach{4, 0, 4, 0, 8, 8}));
  EXPECT_EQ(volume::describe(volume::gaussian_laplace, src, volume::GaussianLaplaceOptions{}).reach,
            (Reach{4, 4, 4, 4, 4, 4}));
  Description distance;
  volume::distance_transform(src, volume::View{}, {.spacing = {1, 2, 5}, .max_distance = 10},
                             {.description = &distance});
  EXPECT_EQ(distance.reach, (Reach{10, 5, 10, 5, 2, 2}));
}

TEST(VolumeMask, HasItsCells) {
  const auto cells = [](const volume::Mask& mask) {
    const auto* first = mask.cells()->front.row<std::uint8_t>(0);
    return std::vector(first, first + mask.size().count());
  };
  EXPECT_EQ(std::ranges::count(cells(volume::Mask::ball(3)), 1), 123);
  EXPECT_EQ(std::ranges::count(cells(volume::Mask::cross({3, 5, 7})), 1), 13);
  for (int radius = 0; radius < 30; ++radius)
    EXPECT_EQ(cells(volume::Mask::ellipsoid(radius, radius, radius)), cells(volume::Mask::ball(radius))) << radius;
  EXPECT_EQ(volume::Mask::ellipsoid(2.5, 1, 0.5).size(), (volume::Size{5, 3, 1}));
}

}  // namespace
}  // namespace tamis::test
