// Random cases for the functions on regions, whose results can depend on every pixel.
#pragma once

#include <deque>

#include "reference/regions.hpp"
#include "support/examples.hpp"
#include "support/text.hpp"

namespace tamis::test {

using reference::Numbers;
using reference::Plane;
using reference::Real;

/// A canvas that holds a batch of images or of volumes, and what was drawn on it.
struct Prop {
  Prop(Device device, const Shape& shape, const Layout& layout) : canvas(device, shape, layout) {}

  operator View() const { return view.front; }
  operator ConstView() const { return view.front; }
  operator volume::View() const { return view; }
  operator volume::ConstView() const { return view; }

  [[nodiscard]] Type type() const { return view.front.type; }
  [[nodiscard]] const Numbers& values(std::int64_t plane) const { return picture[plane].values; }

  /// Checks each plane, and that nothing else was written. `tolerance` is relative, beyond a magnitude of `floor`.
  void expect(const std::function<Numbers(std::int64_t plane)>& wanted, Real tolerance = 0, Real floor = 0) const;

  Canvas canvas;
  volume::View view;
  Picture picture;
};

enum class Look : std::uint8_t {
  mask,     ///< Blobs, noise, spirals, or nothing but one value.
  labels,   ///< The same with a few values, of which some are odd.
  terrain,  ///< Smooth, terraced or rough, over the whole of its type's range or little of it.
  specks,   ///< A few labels in zeros.
};

class Stage {
 public:
  explicit Stage(Device device);

  /// With the grid's size.
  Prop& input(Type type, Look look, int channels = 1);
  Prop& output(Type type, int channels = 1);
  /// An output of another size.
  Prop& table(Type type, Size size, int channels = 1);

  [[nodiscard]] bool is_flat() const { return grid.axes == 2; }

  reference::Grid grid;
  std::int64_t batch;

 private:
  Prop& add(Type type, volume::Size size, int channels);

  Device device_;
  std::deque<Prop> props_;
};

Type any_type();
Type any_integer_type();

/// All that differ here: the steps are compiled for AVX2 and for any processor, and `general` runs the GPU's on the
/// CPU.
std::vector<BackEnd> region_back_ends();

class RegionTest : public BackEndTest {
 protected:
  /// Runs TAMIS_TEST_CASES cases, up to the first that fails.
  static void on_random_stages(const std::function<void(Stage&)>& check);
};

}  // namespace tamis::test

/// Calls the function for images or that for volumes.
#define TAMIS_ON(stage, function, ...) \
  ((stage).is_flat() ? tamis::function(__VA_ARGS__) : tamis::volume::function(__VA_ARGS__))
