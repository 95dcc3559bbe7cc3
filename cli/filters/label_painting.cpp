// Shows labels as colours, or as outlines over a picture.
#include <algorithm>
#include <array>
#include <cmath>

#include "catalogue.hpp"
#include "labels.hpp"

namespace tamis::cli {
namespace {

/// Hues a golden angle apart, in three shades, so that labels with near numbers look unlike.
std::array<double, 3> colour_of(std::uint64_t label) {
  const double hue = 6 * std::ldexp(static_cast<double>((label * 0x9e3779b97f4a7c15) >> 40), -24);
  const double least = std::array{20., 20., 130.}[label % 3];
  const double most = std::array{200., 255., 255.}[label % 3];
  const auto part = [&](double offset) {
    return std::rint(std::lerp(least, most, std::clamp(std::abs(std::fmod(hue + offset, 6) - 3) - 1, 0., 1.)));
  };
  return {part(0), part(4), part(2)};
}

/// Labels of any integer type as 64 bits, on the host.
Image widened(ConstView labels, const Execution& execution) {
  Image wide = Image::like(labels, labels.type == Type::u64 ? Type::u64 : Type::i64);
  scale(labels, wide, {}, execution);
  return wide.device().is_cuda() ? wide.to(Host{}) : std::move(wide);
}

/// Whether one of the pixel's four neighbours in the page has another label.
bool on_outline(ConstView labels, std::int64_t x, std::int64_t y) {
  const auto differs = [&](std::int64_t column, std::int64_t row) {
    return column >= 0 && column < labels.size.width && row >= 0 && row < labels.size.height &&
           labels.row<std::uint64_t>(row)[column] != labels.row<std::uint64_t>(y)[x];
  };
  return differs(x - 1, y) || differs(x + 1, y) || differs(x, y - 1) || differs(x, y + 1);
}

std::string to_text(Size size) { return std::to_string(size.width) + "x" + std::to_string(size.height); }

class ShowLabels : public Step {
 public:
  Flags flags() override {
    const auto set_opacity = [this](Text text) {
      opacity_ = to_number(text);
      if (!(opacity_ >= 0 && opacity_ <= 1)) expected("a number from 0 to 1", text);
    };
    return {{"--over", "NAME|FILE", "The picture under the labels, stretched unless it is u8; by default black",
             [this](Text text) { over_ = text; }},
            {"--outlines", "", "Paint only each label's edge", sets(outlines_)},
            {"--opacity", "0..1", "Of the paint; by default 0.4 for whole labels over a picture, and otherwise 1",
             set_opacity}};
  }

  [[nodiscard]] std::vector<std::string> other_inputs() const override {
    return over_ ? std::vector{*over_} : std::vector<std::string>{};
  }
  [[nodiscard]] bool is_filter() const override { return false; }

  Results apply(Inputs inputs, Context& context) const override {
    const Samples given = as_labels(*inputs[0], name, context.execution);
    const Size size = given.view.size;
    if (const Size under = inputs.back()->image.size(); under != size) {
      throw Error(ErrorCode::bad_size,
                  "show-labels: --over is " + to_text(under) + " but the labels are " + to_text(size));
    }
    const bool stretches = over_ && inputs[1]->image.type() != Type::u8;
    context.needs = outlines_ || stretches ? Needs{.other_pages = stretches} : Needs::same_pixel();

    Picture result{Image(Type::u8, size, 3, Host{}, pages_of(inputs)), placement_of(*inputs[0]), inputs[0]->format};
    take_placement(result, inputs);
    result.metadata.provenance.channels.assign(3, -1);
    result.metadata.provenance.same_quantity = false;
    const View canvas = result.image;
    if (over_) {
      copy(repeated(ConstView(viewable(*inputs[1]).image), canvas.batch), canvas);
    } else {
      std::fill_n(canvas.row<std::uint8_t>(0), 3 * size.area() * canvas.batch, 0);
    }

    for (std::int64_t page = 0; page < canvas.batch; ++page) {
      paint(widened(repeated(given.view, canvas.batch).item(page), context.execution), canvas.item(page));
    }
    return only(std::move(result));
  }

 private:
  /// One page, of `widened` labels.
  void paint(ConstView labels, View canvas) const {
    const double opacity = opacity_.value_or(over_ && !outlines_ ? 0.4 : 1);
    std::uint64_t last = 0;
    std::array<double, 3> colour{};
    for (std::int64_t y = 0; y < labels.size.height; ++y) {
      for (std::int64_t x = 0; x < labels.size.width; ++x) {
        const std::uint64_t label = labels.row<std::uint64_t>(y)[x];
        if (label == 0 || (outlines_ && !on_outline(labels, x, y))) continue;
        if (std::exchange(last, label) != label) colour = colour_of(label);
        std::uint8_t* pixel = canvas.row<std::uint8_t>(y) + 3 * x;
        for (int c = 0; c < 3; ++c)
          pixel[c] = static_cast<std::uint8_t>(std::lrint(pixel[c] + opacity * (colour[c] - pixel[c])));
      }
    }
  }

  std::optional<std::string> over_;
  bool outlines_ = false;
  std::optional<double> opacity_;
};

}  // namespace

Filters label_painting_filters() {
  return {{"show-labels", "Labels as colours, or as outlines over a picture",
           "--over in.png --outlines markers.png out.png", step<ShowLabels>()}};
}

}  // namespace tamis::cli
