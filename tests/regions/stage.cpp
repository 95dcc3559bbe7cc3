#include "regions/stage.hpp"

#include <hwy/targets.h>

#include <iomanip>

#include "volume/scene.hpp"

namespace tamis::test {
namespace {

/// From 0 to 1, at each pixel.
std::function<double(std::int64_t)> draw_field(const reference::Grid& grid, Noise& noise) {
  const auto point = [&](std::int64_t i) { return grid.point(i); };
  switch (weighted<int>({{4, 0}, {4, 1}, {2, 2}, {1, 3}})) {
    case 0: return [&](std::int64_t) { return noise.real(); };
    case 1:
      return [=, &noise, pace = one_of({0.05, 0.2, 0.6}), phase = 9 * noise.real(),
              grain = one_of({0.0, 0.0, 0.1})](std::int64_t i) {
        const auto [x, y, z] = point(i);
        const double waves = std::sin(pace * (x + 0.4 * y) + phase) + std::sin(pace * (y - 0.7 * z) + 2 * phase) +
                             std::sin(0.6 * pace * (z + x - 0.3 * y));
        return (1 - grain) * (3 + waves) / 6.001 + grain * noise.real();
      };
    case 2:  // A square spiral.
      return [=, &grid, pitch = one_of({2, 4, 7})](std::int64_t i) {
        const auto [x, y, z] = point(i);
        const std::int64_t ring = std::min({x + pitch, y, grid.size.width - 1 - x, grid.size.height - 1 - y});
        return (ring + z / 3) % pitch == 0 ? 0.999 : 0.0;
      };
    default: return [level = one_of({0.0, 0.999})](std::int64_t) { return level; };
  }
}

void paint(Plane& plane, const reference::Grid& grid, Look look) {
  Noise noise;
  const auto field = draw_field(grid, noise);
  const Real low = is_float(plane.type) ? -60'000 : reference::lowest(plane.type);
  const Real high = is_float(plane.type) ? 60'000 : reference::highest(plane.type);
  const Real odd_values[] = {NAN, INFINITY, -INFINITY, -0.0, low, high};
  const double oddness = look == Look::specks ? 0 : one_of({0.0, 0.0, 0.003, 0.2});
  const double cut = one_of({0.1, 0.41, 0.5, 0.59, 0.7, 0.9});  // Noise percolates near some of these.
  const double specks = one_of({0.0, 0.0005, 0.005, 0.05, 0.5});
  const double terraces = one_of({2.0, 5.0, 100.0, 1e9});
  const auto [base, span] = one_of<std::pair<Real, Real>>({{0, 100}, {-3, 7}, {low, high - low}, {high - 90, 90}});
  for (std::int64_t i = 0; i < std::ssize(plane.values); ++i) {
    const double height = field(i);
    Real value = height > cut ? 1 : 0;
    if (look == Look::labels) value = std::floor(7 * height) - 2;
    if (look == Look::terrain) value = base + span * std::floor(height * terraces) / terraces;
    if (look == Look::specks) value = noise.real() < specks ? noise.whole(-3, 120) : 0;
    if (noise.real() < oddness) value = odd_values[static_cast<int>(noise.whole(0, 5))];
    plane.values[i] = reference::to_sample(plane.type, value);
  }
}

}  // namespace

void Prop::expect(const std::function<Numbers(std::int64_t)>& wanted, Real tolerance, Real floor) const {
  const int channels = view.front.channels;
  ASSERT_EQ(canvas.stray_write(canvas.view(), channels), std::nullopt);
  const Numbers got = canvas.samples();
  for (std::int64_t plane = 0; plane < view.front.batch * channels; ++plane) {
    const Numbers values = wanted(plane);
    ASSERT_EQ(std::ssize(values), view.size().count());
    for (std::size_t i = 0; i < values.size(); ++i) {
      const Real sample = got[(plane / channels * values.size() + i) * channels + plane % channels];
      const Real value = reference::to_sample(type(), values[i]);
      if (sample == value || (std::isnan(sample) && std::isnan(value))) continue;
      if (std::isfinite(value) && std::abs(sample - value) <= tolerance * std::max(std::abs(value), floor)) continue;
      FAIL() << std::setprecision(20) << "sample " << i << " of plane " << plane << " is " << sample << ", not "
             << value;
    }
  }
}

Stage::Stage(Device device) : batch(weighted<int>({{6, 1}, {2, 2}, {1, 5}})), device_(device) {
  grid.axes = one_of({2, 3});
  grid.connectivity = between(1, grid.axes);
  // Only a GPU has seams as far apart as the largest.
  const double room = weighted<double>({{3, 300}, {6, 6e3}, {1, device.is_cuda() ? 3e5 : 3e4}}) / batch;
  const auto side = [](double most) { return chance(10) ? 1 : between(1, std::max<std::int64_t>(1, most)); };
  const std::int64_t width =
      chance(20) ? one_of({63, 64, 65, 128, 1025, 4100}) : side(3 * std::pow(room, 1.0 / grid.axes));
  const std::int64_t height = side(1 + 2 * std::pow(room / width, 1.0 / (grid.axes - 1)));
  grid.size = {width, height, is_flat() ? 1 : side(1 + 2 * room / width / height)};
}

Prop& Stage::add(Type type, volume::Size size, int channels) {
  const Stacking stacking{size};
  const Layout layout{.row_padding = one_of({0, 0, 1, 7}),
                      .image_padding = one_of({0, 3}),
                      .bottom_up = chance(15),
                      .last_image_first = chance(15),
                      .at_end = chance(50)};
  Prop& prop = props_.emplace_back(device_, Shape{type, stacking.tall(), channels, batch}, layout);
  prop.view = stacking.of(prop.canvas.view());
  return prop;
}

Prop& Stage::input(Type type, Look look, int channels) {
  Prop& prop = add(type, grid.size, channels);
  prop.picture.assign(batch * channels, Plane{type, prop.canvas.view().size});
  for (Plane& plane : prop.picture) paint(plane, grid, look);
  prop.canvas.write(prop.canvas.view(), prop.picture);
  return prop;
}

Prop& Stage::output(Type type, int channels) { return add(type, grid.size, channels); }
Prop& Stage::table(Type type, Size size, int channels) { return add(type, {size.width, size.height, 1}, channels); }

Type any_type() { return static_cast<Type>(between(0, static_cast<int>(Type::boolean))); }

Type any_integer_type() {
  for (;;) {
    if (const Type type = any_type(); !is_float(type)) return type;
  }
}

std::vector<BackEnd> region_back_ends() {
  return {on_cpu,
          {"cpu_plain", Host{}, HWY_EMU128 | HWY_SCALAR},
          {"cpu_general", Host{}, 0, "general"},
          on_cuda,
          {"cuda_general", Cuda{}, 0, "general"}};
}

void RegionTest::on_random_stages(const std::function<void(Stage&)>& check) {
  const std::int64_t first = setting("TAMIS_TEST_SEED").value_or(0) << 20;
  for (std::int64_t i = 0; i < setting("TAMIS_TEST_CASES").value_or(60) && !HasFailure(); ++i) {
    with_seed(first + i, [&] {
      Stage stage(device());
      const auto [width, height, depth] = stage.grid.size;
      SCOPED_TRACE(text("case ", i, ": ", stage.batch, " of ", width, "x", height, "x", depth, ", ", stage.grid.axes,
                        " axes, connectivity ", stage.grid.connectivity));
      check(stage);
    });
  }
}

}  // namespace tamis::test
