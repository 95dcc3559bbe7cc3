// The part of a random case that all families share: the images, and how a window lies on them.
//
// Most draws are what tuned methods take. The rest reach for everything else that a filter accepts.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "support/canvas.hpp"
#include "support/draw.hpp"

namespace tamis::test {

struct Content {
  std::string name;
  std::function<void(reference::Plane&, Noise&)> paint;
};

struct Scene {
  Shape src;
  Shape dst;
  Layout src_layout;
  Layout dst_layout;
  std::optional<Point> overlap;  ///< dst lies in src's memory, this far from src, if their pixels are alike.
  std::optional<Rect> region;
  Content content;

  Size window = {1, 1};
  std::optional<Point> anchor;
  Border border = Border::replicate;
  double border_value = 0;
  Rounding rounding = Rounding::nearest_even;
  bool skip_alpha = false;

  /// A family's options, with the fields that they all have.
  template <class Options>
  [[nodiscard]] Options options() const {
    Options result{.border = border, .border_value = border_value, .region = region, .skip_alpha = skip_alpha};
    if constexpr (requires { result.anchor; }) result.anchor = anchor;
    if constexpr (requires { result.rounding; }) result.rounding = rounding;
    return result;
  }

  [[nodiscard]] reference::Window placed_window(bool reflected = false) const {
    return {window, anchor.value_or(Point{window.width / 2, window.height / 2}), border, border_value, reflected};
  }
};

std::ostream& operator<<(std::ostream& out, const Scene& scene);

/// Samples of `type`, with NaNs and infinities rare enough that most windows hold none.
Content draw_content(Type type, Size window);

Size draw_window();
Layout draw_layout();

Type draw_input_type();
/// Often `input` itself.
Type draw_output_type(Type input);

/// src has at most about `max_samples`, and dst has its type.
Scene draw_scene(Size window, double max_samples, std::optional<int> channels = {}, std::optional<Type> type = {});

/// Weights, cells or heights, laid out at random: on the host, or for a call on a GPU perhaps there.
class Operand {
 public:
  Operand(reference::Plane plane, Device device);

  [[nodiscard]] ConstView beside(ConstView src) const;
  [[nodiscard]] const reference::Plane& plane() const { return plane_; }
  [[nodiscard]] bool on_gpu() const { return on_gpu_; }
  friend std::ostream& operator<<(std::ostream& out, const Operand& operand);

 private:
  reference::Plane plane_;
  Layout layout_;
  bool on_gpu_;
  mutable std::shared_ptr<Canvas> copies_[2];  // On the host and on the GPU, each made when first asked for.
};

/// One more image that a filter reads, of any shape, with content and a layout of its own.
class SecondImage {
 public:
  explicit SecondImage(const Shape& shape);

  /// On src's device.
  [[nodiscard]] ConstView beside(ConstView src) const;
  /// One channel, or one image, stands for them all.
  [[nodiscard]] reference::Real at(Point p, int channel, std::int64_t item) const;
  [[nodiscard]] const reference::Plane& plane(int channel, std::int64_t item) const;
  [[nodiscard]] Type type() const { return shape_.type; }
  friend std::ostream& operator<<(std::ostream& out, const SecondImage& image);

 private:
  /// It is painted when first asked for, since most cases that are drawn for a forced method are dropped.
  [[nodiscard]] const Picture& picture() const;

  Shape shape_;
  Layout layout_;
  Content content_;
  Noise noise_;
  std::shared_ptr<Picture> picture_ = std::make_shared<Picture>();
  mutable std::shared_ptr<Canvas> copies_[2];  // On the host and on the GPU, each made when first asked for.
};

/// The cells of a mask of `size`: at least one is set. Nothing stands for a full rectangle.
std::optional<Operand> draw_cells(Size size, Device device, int percent_rectangles);

}  // namespace tamis::test
