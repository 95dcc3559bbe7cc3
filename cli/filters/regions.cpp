// Steps that segment a picture: thresholds, connected areas, and the peaks and basins of a landscape.
#include "catalogue.hpp"
#include "region_step.hpp"

namespace tamis::cli {
namespace {

class Threshold : public RegionStep {
 public:
  Threshold() : RegionStep(tuning::per_sample) {}

  Flags flags() override {
    return {{"--level", "NUMBER", "Choose the samples above this; by default Otsu's level of each page or volume",
             [this](Text text) { level_.emplace(text); }},
            {"--below", "", "Choose the samples up to the level instead", sets(below_)},
            mask_type_flag()};
  }

  [[nodiscard]] bool takes_volumes() const override { return !level_; }

  Results apply(Inputs inputs, Context& context) const override {
    const Picture& input = *inputs.front();
    if (input.metadata.alpha != io::Alpha::none) {
      throw Error(ErrorCode::bad_size, "threshold takes no alpha; put 'convert --drop-alpha then' before it");
    }
    ThresholdOptions options{.below = below_, .missing = missing_value(input)};
    if (level_) options.level = level_->for_samples(input.image.type());
    const auto call = [&](auto as, View dst, const Execution& execution) {
      threshold(as(input.image.view()), as(dst), options, execution);
    };
    Picture result = make_mask(inputs, context, call, input.image.channels());
    if (level_) context.needs = Needs::same_pixel();
    return only(std::move(result));
  }

 private:
  std::optional<SampleNumber> level_;
  bool below_ = false;
};

/// A step on the connected areas of the samples in --range.
class AreaStep : public RegionStep {
 protected:
  Flags area_flags() {
    return {connectivity_flag(connectivity_),
            range_flag(),
            {"--by-value", "", "Join only equal samples, so that labels that touch stay apart", sets(by_value_)}};
  }

  [[nodiscard]] RegionOptions options_for(const Picture& input) const {
    return {connectivity_, range_for(input), by_value_};
  }

  /// The input's samples, with background for those that are missing.
  [[nodiscard]] Samples source(const Picture& input, const Context& context) const {
    check_one_channel(input, name);
    const std::optional<Range> range = range_for(input);
    if (!range || !input.metadata.nodata) return missing_as(0, input, context.execution);
    for (const double extreme : {double{NAN}, -HUGE_VAL, HUGE_VAL}) {
      const double sample = as_sample(extreme, input.image.type());
      if (!(sample >= range->low && sample <= range->high)) return missing_as(sample, input, context.execution);
    }
    throw Error(ErrorCode::bad_value,
                std::string(name) + ": beside nodata, --range must leave out some value of the type");
  }

  int connectivity_ = 1;

 private:
  bool by_value_ = false;
};

class Label : public AreaStep {
 public:
  Flags flags() override { return area_flags() + Flags{label_type_flag()}; }

  Results apply(Inputs inputs, Context& context) const override {
    const Samples src = source(*inputs[0], context);
    return only(make_labels(inputs, context, true, [&](auto as, View dst, const Execution& execution) {
      label(as(src.view), {as(dst)}, options_for(*inputs[0]), execution);
    }));
  }
};

class Relabel : public RegionStep {
 public:
  Flags flags() override { return {label_type_flag()}; }

  Results apply(Inputs inputs, Context& context) const override {
    const Samples src = as_labels(*inputs[0], name, context.execution);
    return only(make_labels(inputs, context, true, [&](auto as, View dst, const Execution& execution) {
      relabel(as(src.view), {as(dst)}, execution);
    }));
  }
};

std::int64_t to_area(std::string_view text) { return to_integer(text, 0, max_region_pixels); }

class FillHoles : public AreaStep {
 public:
  Flags flags() override {
    return {connectivity_flag(connectivity_, "Of the background: 1 (default), 2 or in a volume 3, as in label"),
            range_flag(),
            {"--max-area", "N", "Leave holes of more pixels, or voxels, open", into(max_area_, to_area)},
            mask_type_flag()};
  }

  Results apply(Inputs inputs, Context& context) const override {
    const Samples src = source(*inputs[0], context);
    const FillHolesOptions options{connectivity_, range_for(*inputs[0]), max_area_};
    return only(make_mask(inputs, context, [&](auto as, View dst, const Execution& execution) {
      fill_holes(as(src.view), as(dst), options, execution);
    }));
  }

 private:
  std::optional<std::int64_t> max_area_;
};

class RemoveSmall : public AreaStep {
 public:
  Flags flags() override {
    return Flags{
               required({"--min-area", "N", "Areas of fewer pixels, or voxels, become 0", into(min_area_, to_area)})} +
           area_flags();
  }

  Results apply(Inputs inputs, Context& context) const override {
    const Samples src = source(*inputs[0], context);
    return only(make_like(*inputs[0], inputs, context, [&](auto as, View dst, const Execution& execution) {
      remove_small(as(src.view), as(dst), min_area_, options_for(*inputs[0]), execution);
    }));
  }

 private:
  std::int64_t min_area_ = 0;
};

class ClearBorder : public AreaStep {
 public:
  Flags flags() override { return area_flags(); }

  Results apply(Inputs inputs, Context& context) const override {
    const Samples src = source(*inputs[0], context);
    return only(make_like(*inputs[0], inputs, context, [&](auto as, View dst, const Execution& execution) {
      clear_border(as(src.view), as(dst), options_for(*inputs[0]), execution);
    }));
  }
};

/// A step on the area round --seed.
class SeededStep : public RegionStep {
 protected:
  Flags seed_flags() {
    return {required({"--seed", "X,Y[,Z]", "The pixel to spread from", into_axes(seed_, to_point)}),
            {"--tolerance", "NUMBER", "How far each channel may be from the seed's; by default 0",
             into(tolerance_, to_number)},
            range_flag("Instead, the values that each channel may have"),
            connectivity_flag(connectivity_)};
  }

  [[nodiscard]] FloodOptions options_for(const Picture& input) const {
    return {connectivity_, tolerance_, range_for(input)};
  }

  [[nodiscard]] Point seed_in(const View& /*pages*/) const { return {seed_.x, seed_.y}; }
  [[nodiscard]] volume::Point seed_in(const volume::View& /*volumes*/) const { return seed_; }

 private:
  volume::Point seed_;
  int connectivity_ = 1;
  double tolerance_ = 0;
};

class Flood : public SeededStep {
 public:
  Flags flags() override { return seed_flags() + Flags{mask_type_flag()}; }

  Results apply(Inputs inputs, Context& context) const override {
    const Picture& input = *inputs[0];
    const Image missing = find_missing(input, context.execution);
    const Samples src =
        missing.view().empty() ? Samples(input.image.view()) : filled(input.image, missing, NAN, context.execution);
    return only(make_mask(inputs, context, [&](auto as, View dst, const Execution& execution) {
      flood(as(src.view), as(dst), seed_in(as(dst)), options_for(input), execution);
    }));
  }
};

class FloodFill : public SeededStep {
 public:
  Flags flags() override {
    const auto set_colour = [this](Text text) {
      for (Text word : to_words(text)) colour_.emplace_back(word);
    };
    return Flags{required(
               {"--colour,--color", "NUMBER", "For all channels, or one for each, alpha too: 255,0,0", set_colour})} +
           seed_flags();
  }

  Results apply(Inputs inputs, Context& context) const override {
    const Picture& input = *inputs[0];
    if (!find_missing(input, context.execution).view().empty()) {
      throw Error(
          ErrorCode::bad_value,
          "flood-fill cannot leave out nodata; use flood and then where, or --missing none to make it a number");
    }
    std::vector<double> colour(colour_.size());
    std::ranges::transform(colour_, colour.begin(), [&](auto& part) { return part.for_samples(input.image.type()); });
    return only(make_like(input, inputs, context, [&](auto as, View dst, const Execution& execution) {
      flood_fill(as(input.image.view()), as(dst), seed_in(as(dst)), colour, options_for(input), execution);
    }));
  }

 private:
  std::vector<SampleNumber> colour_;
};

/// The picture that it starts from is the marker.
class Reconstruct : public RegionStep {
 public:
  Reconstruct() : RegionStep(tuning::per_landscape) {}

  Flags flags() override {
    return {required({"--mask", "NAME|FILE", "The image that this step's input is dilated under",
                      [this](Text text) { mask_ = text; }}),
            {"--by-erosion", "", "Erode the input over the mask instead", sets(options_.by_erosion)},
            connectivity_flag(options_.connectivity)};
  }

  [[nodiscard]] std::vector<std::string> other_inputs() const override { return {mask_}; }

  Results apply(Inputs inputs, Context& context) const override {
    check_one_channel(*inputs[0], name);
    check_one_channel(*inputs[1], "--mask");
    if (const Type type = inputs[1]->image.type(); inputs[0]->image.type() != type) {
      throw Error(ErrorCode::bad_type, "reconstruct: the marker must have the type of --mask; put 'convert --type " +
                                           std::string(tamis::name(type)) + " then' before it");
    }
    // Nothing spreads through the mask's far end.
    const double wall = options_.by_erosion ? HUGE_VAL : -HUGE_VAL;
    const Samples marker = missing_as(wall, *inputs[0], context.execution);
    const Samples mask = missing_as(wall, *inputs[1], context.execution);
    return only(make_like(*inputs[1], inputs, context, [&](auto as, View dst, const Execution& execution) {
      reconstruct(as(marker.view), as(mask.view), as(dst), options_, execution);
    }));
  }

 private:
  std::string mask_;
  ReconstructOptions options_;
};

/// A step whose paths avoid missing samples, and stay in --mask, which is its last input.
class LandscapeStep : public RegionStep {
 public:
  LandscapeStep() : RegionStep(tuning::per_landscape) {}

  [[nodiscard]] std::vector<std::string> other_inputs() const override {
    return mask_ ? std::vector{*mask_} : std::vector<std::string>{};
  }

 protected:
  Flag mask_flag() {
    return {"--mask", "NAME|FILE", "Keep to where this is not 0", [this](Text text) { mask_ = text; }};
  }

  /// Empty if paths may go anywhere.
  [[nodiscard]] std::optional<Samples> open_ground(Inputs inputs, const Execution& execution) const {
    check_one_channel(*inputs[0], name);
    std::optional<Samples> mask;
    if (mask_) {
      check_one_channel(*inputs.back(), "--mask");
      mask = missing_as(0, *inputs.back(), execution);
    }
    const Image missing = find_missing(*inputs[0], execution);
    if (missing.view().empty()) return mask;
    Image open(Type::boolean, missing.size(), 1, missing.device(), pages_of(inputs));
    const ConstView walls = repeated(missing.view(), open.batch());
    if (mask) where(repeated(mask->view, open.batch()), 1., 0., open, {}, execution);
    where(walls, 0., mask ? ImageOrNumber(open) : 1., open, {}, execution);
    return open;
  }

  template <class As>
  static auto as_option(As as, const std::optional<Samples>& mask) {
    return mask ? std::optional(as(mask->view)) : std::nullopt;
  }

 private:
  std::optional<std::string> mask_;
};

class LocalMaxima : public LandscapeStep {
 public:
  Flags flags() override {
    return {{"--prominence", "NUMBER", "Keep a maximum only if every path to a higher pixel falls by this much",
             into(prominence_, to_number)},
            {"--min-distance", "NUMBER", "Drop a maximum that has a higher one nearer than this",
             into(min_distance_, to_number)},
            {"--spacing", "NUMBER",
             "The distance between pixels, or one for each axis, such as 0.5x2. A volume has its file's by default",
             into_axes(spacing_, to_numbers)},
            mask_flag(),
            connectivity_flag(connectivity_, "1, 2 or in a volume 3, as in label; by default the greatest"),
            mask_type_flag()};
  }

  Results apply(Inputs inputs, Context& context) const override {
    const std::optional<Samples> mask = open_ground(inputs, context.execution);
    return only(make_mask(inputs, context, [&](auto as, View dst, const Execution& execution) {
      local_maxima(as(inputs[0]->image.view()), as(dst),
                   {connectivity_, prominence_, min_distance_, spacing_in(as(dst), context), as_option(as, mask)},
                   execution);
    }));
  }

 private:
  [[nodiscard]] Spacing spacing_in(const View& /*pages*/, const Context& /*context*/) const {
    return spacing_ ? Spacing{spacing_->x, spacing_->y} : Spacing{};
  }
  [[nodiscard]] volume::Spacing spacing_in(const volume::View& /*volumes*/, const Context& context) const {
    if (!spacing_ && min_distance_ == 0) return {};  // A flawed calibration then does no harm.
    return voxel_spacing(spacing_, context).value_or(volume::Spacing{});
  }

  std::optional<int> connectivity_;
  double prominence_ = 0;
  double min_distance_ = 0;
  std::optional<volume::PerAxis<double>> spacing_;
};

class Watershed : public LandscapeStep {
 public:
  Flags flags() override {
    return {
        required({"--markers", "NAME|FILE", "The labels to grow. A bool mask, as of local-maxima, is labelled first",
                  [this](Text text) { markers_ = text; }}),
        mask_flag(),
        {"--invert", "", "Grow down from the peaks, as a distance map needs", sets(invert_)},
        connectivity_flag(connectivity_),
        label_type_flag()};
  }

  [[nodiscard]] std::vector<std::string> other_inputs() const override {
    std::vector<std::string> names = LandscapeStep::other_inputs();
    names.insert(names.begin(), markers_);
    return names;
  }

  Results apply(Inputs inputs, Context& context) const override {
    const std::optional<Samples> mask = open_ground(inputs, context.execution);
    Samples markers = as_labels(*inputs[1], "--markers", context.execution);
    if (inputs[1]->metadata.max_value == 1) {  // A mask that was saved as bits has been read as u8.
      Image bits = Image::like(markers.view, Type::boolean);
      scale(markers.view, bits, {}, context.execution);
      markers = std::move(bits);
    }
    const bool are_new = markers.view.type == Type::boolean;
    return only(make_labels(inputs, context, are_new, [&](auto as, View dst, const Execution& execution) {
      watershed(as(inputs[0]->image.view()), as(markers.view), as(dst), {connectivity_, invert_, as_option(as, mask)},
                execution);
    }));
  }

 private:
  std::string markers_;
  int connectivity_ = 1;
  bool invert_ = false;
};

}  // namespace

Filters region_filters() {
  return {
      {"threshold", "A mask of the samples above a level, by default Otsu's", "in.png out.png", step<Threshold>()},
      {"label", "Number the connected areas", "--range 128: --type u16 in.png out.png", step<Label>()},
      {"relabel", "Make labels consecutive", "in.png out.tif", step<Relabel>()},
      {"fill-holes", "A mask of the foreground and all that it encloses", "--range 128: in.png out.png",
       step<FillHoles>()},
      {"remove-small", "Erase the small areas", "--min-area 20 --range 128: in.png out.png", step<RemoveSmall>()},
      {"clear-border", "Erase the areas that touch the edge", "--range 128: in.png out.png", step<ClearBorder>()},
      {"flood", "A mask of the area round a seed", "--seed 10,20 --tolerance 30 in.png out.png", step<Flood>()},
      {"flood-fill", "Paint the area round a seed", "--seed 10,20 --tolerance 30 --colour 255 in.png out.png",
       step<FloodFill>()},
      {"reconstruct", "Dilate a marker under a mask until nothing changes", "--mask mask.png in.png out.png",
       step<Reconstruct>()},
      {"local-maxima", "A mask with one pixel on each peak", "--prominence 50 in.png out.png", step<LocalMaxima>()},
      {"watershed", "Grow markers into basins", "--markers markers.png --mask mask.png in.png out.png",
       step<Watershed>()},
  };
}

}  // namespace tamis::cli
