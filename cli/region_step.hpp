// What the steps on regions share: they take whole pages or whole volumes, and make masks, labels or edited pictures.
#pragma once

#include "labels.hpp"
#include "step.hpp"
#include "volumes.hpp"

namespace tamis::cli {

/// A `Call` is `call(as, dst, execution)`. It passes each view through `as`, which gives pages or volumes, so that one
/// line reaches either of the library's two functions.
class RegionStep : public Step {
 public:
  explicit RegionStep(double nanoseconds = tuning::per_area) : nanoseconds_(nanoseconds) {}

  [[nodiscard]] bool takes_volumes() const override { return true; }

 protected:
  template <class Count>
  Flag connectivity_flag(
      Count& connectivity,
      const char* help = "1 (default) for 4 neighbours, 2 for 8; in a volume 1, 2 or 3 for 6, 18 or 26") {
    return {"--connectivity", "N", help, into_axes(connectivity, to_connectivity)};
  }

  Flag range_flag(const char* help = "The foreground, such as 255, 1:9 or 128: (and above); by default all but 0") {
    return {"--range", "LOW:HIGH", help, [this](Text text) { range_.emplace(text); }};
  }

  [[nodiscard]] std::optional<Range> range_for(const Picture& input) const {
    return range_ ? std::optional(range_->for_samples(input.image.type())) : std::nullopt;
  }

  Flag mask_type_flag() { return {"--type", "TYPE", "Of the 0s and 1s; by default bool", into(type_, to_type)}; }

  Flag label_type_flag() {
    return {"--type", "TYPE", "An integer type, such as u16, that must hold every label", [this](Text text) {
              type_ = to_type(text);
              if (is_float(*type_)) expected("an integer type", text);
            }};
  }

  template <class Call>
  [[nodiscard]] Picture make_mask(Inputs inputs, Context& context, Call call, int channels = 1) const {
    Picture result = measurement(inputs, type_.value_or(default_type(inputs, context, call)), channels);
    run(inputs, result.image, context, context.execution, call);
    return result;
  }

  /// New labels are made in a type that has one for every pixel, since a GPU would saturate a narrower one unnoticed.
  template <class Call>
  [[nodiscard]] Picture make_labels(Inputs inputs, Context& context, bool are_new, Call call) const {
    const Type usual = default_type(inputs, context, call);
    const auto pixels = static_cast<double>(inputs[0]->image.size().area()) * static_cast<double>(depth(context));
    Picture result = measurement(inputs, are_new && !holds(usual, pixels) ? Type::u32 : usual, 1);
    run(inputs, result.image, context, context.execution, call);
    result.image = narrowed(std::move(result.image), type_.value_or(usual), name, context.execution);
    return result;
  }

  /// The result is the same kind of picture as `model`, and missing wherever an input is.
  template <class Call>
  [[nodiscard]] Picture make_like(const Picture& model, Inputs inputs, Context& context, Call call) const {
    Picture result = prepare_result(model, model.image.type(), {}, false, context.execution, pages_of(inputs));
    take_placement(result, inputs);
    run(inputs, result.image, context, context.execution, call);
    std::vector<Image> missing;
    for (const Picture* input : inputs) missing.push_back(find_missing(*input, context.execution));
    mark_missing(result, model.metadata.nodata ? model : *inputs[0], missing, context);
    return result;
  }

 private:
  static ForAxes<int> to_connectivity(std::string_view text) {
    if (text != "1" && text != "2" && text != "3")
      expected("1 for 4 neighbours, 2 for 8, or in a volume 3 for 26", text);
    return {text[0] - '0', text == "3" ? 3 : 1};
  }

  static Picture measurement(Inputs inputs, Type type, int channels) {
    const auto pages = [](const Picture* input) { return input->image.batch(); };
    Picture result = prepare_measurement(*std::ranges::max(inputs, {}, pages), type, {}, channels);
    take_placement(result, inputs);
    return result;
  }

  template <class Call>
  Type default_type(Inputs inputs, Context& context, Call call) const {
    Description description;
    run(inputs, {}, context, {.description = &description}, call);
    return description.type;
  }

  template <class Call>
  void run(Inputs inputs, View dst, Context& context, const Execution& execution, Call call) const {
    context.needs = {.other_pages = false, .nanoseconds = nanoseconds_};
    if (in_volume) return call([&](auto view) { return as_volumes(view, context.depth); }, dst, execution);
    call([&](auto view) { return repeated(view, pages_of(inputs)); }, dst, execution);
  }

  double nanoseconds_;
  std::optional<SampleRange> range_;
  std::optional<Type> type_;
};

}  // namespace tamis::cli
