// The steps of a Gaussian pyramid.
#include "catalogue.hpp"
#include "missing.hpp"

namespace tamis::cli {
namespace {

class PyramidStep : public Step {
 protected:
  /// Calls `filter(src, dst, options, execution)` with a dst of `size`. The result keeps what its input says of its
  /// samples, but not where its pixels lie or how large they are.
  template <class Filter, class Options>
  [[nodiscard]] Results run(const Picture& input, Size size, Context& context, Filter filter,
                            const Options& options) const {
    refuse_nodata(input, name);
    context.needs = {.other_pages = false};
    const ConstView src = input.image;
    const Type type = type_.value_or(describe(filter, src, options).type);
    Picture result{Image(type, size, src.channels, src.device, src.batch), input.metadata, input.format};
    io::Metadata& metadata = result.metadata;
    if (type != src.type && metadata.alpha != io::Alpha::none)
      throw UsageError("--type would change what opacity means; put 'convert --type ... then' before this step");
    if (type != src.type) metadata.max_value = 0;
    if (!io::subjects(placement_of(input)).empty())
      context.warnings.insert("the result has no pixel size, position or axis names, since its pixels are new ones");
    metadata.resolution = {};
    metadata.imagej_description = {};
    metadata.provenance = {};
    filter(src, result.image, options, context.execution);
    return only(std::move(result));
  }

  std::optional<Type> type_;
};

class Down : public PyramidStep {
 public:
  Flags flags() override {
    const auto set_border = [this](Text text) {
      const auto [borders, axes] = to_borders(text);
      if (axes != 1) expected("one rule for both axes", text);
      options_.border = borders.x;
    };
    return {{"--border", "RULE", "Beyond the image: mirror (default), replicate, reflect, wrap or constant, which is 0",
             set_border},
            type_flag(type_),
            rounding_flag(options_.rounding)};
  }

  Results apply(Inputs inputs, Context& context) const override {
    const auto [width, height] = inputs.front()->image.size();
    return run(*inputs.front(), {(width + 1) / 2, (height + 1) / 2}, context, pyramid_down, options_);
  }

 private:
  PyramidDownOptions options_;
};

class Up : public PyramidStep {
 public:
  Flags flags() override {
    return {{"--result-size", "WxH", "Within one pixel of twice the input's, which is the default",
             into_axes(size_, to_size)},
            type_flag(type_),
            rounding_flag(options_.rounding)};
  }

  Results apply(Inputs inputs, Context& context) const override {
    const auto [width, height] = inputs.front()->image.size();
    return run(*inputs.front(), size_ ? size_->slice() : Size{2 * width, 2 * height}, context, pyramid_up, options_);
  }

 private:
  std::optional<volume::Size> size_;
  PyramidUpOptions options_;
};

}  // namespace

Filters pyramid_filters() {
  return {{"pyramid-down", "Blur, and halve each side", "in.png out.png", step<Down>()},
          {"pyramid-up", "Double each side, smoothly", "in.png out.png", step<Up>()}};
}

}  // namespace tamis::cli
