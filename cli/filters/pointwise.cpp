// Steps that compute each pixel from the same pixel of their inputs.
#include <algorithm>
#include <array>
#include <limits>

#include "catalogue.hpp"
#include "missing.hpp"

namespace tamis::cli {
namespace {

/// The first that declares nodata, or else the last.
const Picture& source_of_nodata(Inputs inputs) {
  return **std::find_if(inputs.begin(), inputs.end() - 1,
                        [](const Picture* input) { return !!input->metadata.nodata; });
}

class PointwiseStep : public Step {
 protected:
  Flags shared_flags() { return {filter_alpha_flag(filter_alpha_), type_flag(type_), rounding_flag(rounding_)}; }

  /// Calls `function(dst, options, execution)`. The result takes its channels, metadata and alpha from `model`, and
  /// has as many pages as the longest of `inputs`.
  template <class Options, class Function>
  [[nodiscard]] Picture run(Inputs inputs, const Picture& model, Context& context, Options options,
                            Function function) const {
    const Execution& execution = context.execution;
    context.needs = Needs::same_pixel();
    options.rounding = rounding_;
    options.skip_alpha = model.metadata.alpha != io::Alpha::none && !filter_alpha_;
    Description description;
    function(View{}, options, Execution{.description = &description});
    Picture result =
        prepare_result(model, type_.value_or(description.type), {}, options.skip_alpha, execution, pages_of(inputs));
    take_placement(result, inputs);
    function(result.image.view(), options, execution);
    return result;
  }

 private:
  std::optional<Type> type_;
  Rounding rounding_ = Rounding::nearest_even;
  bool filter_alpha_ = false;
};

class Subtract : public PointwiseStep {
 public:
  Flags flags() override {
    const auto set_minus = [this](Text text) {
      if (is_number(text)) throw UsageError("expected a name or a file; to take a number away, use scale --offset");
      minus_ = text;
    };
    return Flags{
               required({"--minus", "NAME|FILE", "The image to take away; one page serves a whole stack", set_minus})} +
           shared_flags();
  }

  [[nodiscard]] std::vector<std::string> other_inputs() const override { return {minus_}; }

  Results apply(Inputs inputs, Context& context) const override {
    Picture result = run(inputs, *inputs[0], context, SubtractOptions{},
                         [&](const auto&... rest) { subtract(inputs[0]->image, inputs[1]->image, rest...); });
    result.metadata.provenance.same_quantity = false;
    const std::array missing{find_missing(*inputs[0], context.execution), find_missing(*inputs[1], context.execution)};
    mark_missing(result, source_of_nodata(inputs), missing, context);
    return only(std::move(result));
  }

 private:
  std::string minus_;
};

class Scale : public PointwiseStep {
 public:
  Flags flags() override {
    return Flags{{"--factor", "NUMBER", "Multiply by this", into(options_.factor, to_number)},
                 {"--offset", "NUMBER", "Then add this", into(options_.offset, to_number)}} +
           shared_flags();
  }

  Results apply(Inputs inputs, Context& context) const override {
    const Picture& input = *inputs.front();
    Picture result = run(inputs, input, context, options_, [&](const auto&... rest) { scale(input.image, rest...); });
    if (options_.factor != 1 || options_.offset != 0) result.metadata.provenance.same_quantity = false;
    mark_missing(result, input, std::array{find_missing(input, context.execution)}, context);
    return only(std::move(result));
  }

 private:
  ScaleOptions options_;
};

/// The picture that it starts from is the condition.
class Where : public PointwiseStep {
 public:
  Flags flags() override {
    return Flags{required({"--if-true", "NAME|FILE|NUMBER", "The result where this step's input is true",
                           [this](Text text) { if_true_ = text; }}),
                 required({"--if-false", "NAME|FILE|NUMBER", "The result elsewhere",
                           [this](Text text) { if_false_ = text; }}),
                 {"--range", "LOW:HIGH", "The samples that are true, such as 255, 1:9 or 128:; by default all but 0",
                  [this](Text text) { range_.emplace(text); }}} +
           shared_flags();
  }

  [[nodiscard]] std::vector<std::string> other_inputs() const override {
    std::vector<std::string> images{if_true_, if_false_};
    std::erase_if(images, is_number);
    return images;
  }

  Results apply(Inputs inputs, Context& context) const override {
    const Picture& first_choice = *inputs[inputs.size() > 1 ? 1 : 0];
    WhereOptions options;
    if (range_) options.range = range_->for_samples(inputs[0]->image.type());
    Picture result = run(inputs, first_choice, context, options, [&](View dst, const auto&... rest) {
      where(inputs[0]->image, choice(if_true_, dst.type, first_choice), choice(if_false_, dst.type, *inputs.back()),
            dst, rest...);
    });
    if (inputs.size() == 1) result.metadata.provenance.same_quantity = false;
    keep_missing(result, inputs, options.range, context);
    return only(std::move(result));
  }

 private:
  /// A result is missing if the choice taken is, or if the condition is and --range does not ask for that value.
  void keep_missing(Picture& result, Inputs inputs, std::optional<Range> range, Context& context) const {
    const Picture& condition = *inputs[0];
    const std::optional<double> nodata = condition.metadata.nodata;
    const bool selects_nodata = nodata && range && range->low == *nodata && range->high == *nodata;
    std::array<Image, 2> missing{selects_nodata ? Image{} : find_missing(condition, context.execution)};
    if (inputs.size() == 1) {
      if (nodata && !context.nodata_out && (to_number(if_true_) == *nodata || to_number(if_false_) == *nodata)) {
        context.warnings.insert("a choice is the nodata value, so the result declares none; see --missing-out");
        return result.metadata.nodata.reset();
      }
      return mark_missing(result, condition, missing, context);
    }

    const Image if_true = is_number(if_true_) ? Image{} : find_missing(*inputs[1], context.execution);
    const Image if_false = is_number(if_false_) ? Image{} : find_missing(*inputs.back(), context.execution);
    if (!if_true.view().empty() || !if_false.view().empty()) {
      const auto or_none = [](const Image& mask) { return mask.view().empty() ? ImageOrNumber(0.) : mask; };
      missing[1] = Image::like(result.image, Type::boolean);
      where(condition.image, or_none(if_true), or_none(if_false), missing[1], {.range = range}, context.execution);
    }
    mark_missing(result, source_of_nodata(std::array{inputs[1], inputs.back(), inputs[0]}), missing, context);
  }

  static ImageOrNumber choice(Text text, Type result, const Picture& unless_a_number) {
    if (is_number(text)) return SampleNumber(text).for_samples(result);
    return unless_a_number.image;
  }

  std::string if_true_;
  std::string if_false_;
  std::optional<SampleRange> range_;
};

Colour to_colour(std::string_view text) {
  return to_choice<Colour>(text, {{"grey", Colour::grey}, {"gray", Colour::grey}, {"rgb", Colour::rgb}});
}

int to_channel(std::string_view text) { return static_cast<int>(to_integer(text, 0, std::numeric_limits<int>::max())); }

class Convert : public Step {
 public:
  Flags flags() override {
    return {type_flag(conversion_.type),
            {"--colour,--color", "grey|rgb", "Mix grey by Rec. 601, or RGB from grey or, with no profile, from CMYK",
             into(conversion_.colour, to_colour)},
            {"--channel", "N", "Keep only this channel, counting from 0", into(conversion_.channel, to_channel)},
            {"--drop-alpha", "", "Discard opacity", sets(conversion_.drop_alpha)},
            {"--stretch", "", "Map the least sample to 0 and the greatest to the type's largest (1 for floats)",
             sets(conversion_.stretch)},
            {"--scale", "NUMBER", "Then multiply by this", into(conversion_.scale, to_number)},
            {"--offset", "NUMBER", "Then add this", into(conversion_.offset, to_number)},
            rounding_flag(conversion_.rounding)};
  }

  [[nodiscard]] bool is_filter() const override { return false; }

  Results apply(Inputs inputs, Context& context) const override {
    if (!conversion_.stretch) context.needs = Needs::same_pixel();
    return only(convert_present(*inputs.front(), conversion_, context));
  }

 private:
  Conversion conversion_;
};

}  // namespace

Filters pointwise_filters() {
  return {
      {"subtract", "One image minus another", "--minus in.png --type i16 in.png out.tif", step<Subtract>()},
      {"scale", "Multiply, add, and round to a type", "--factor -1 --offset 255 in.png out.png", step<Scale>()},
      {"where", "Choose between two images or numbers", "--range 128: --if-true input --if-false 0 in.png out.png",
       step<Where>()},
      {"convert", "Change the format, sample type, scale or channels",
       "--colour grey --stretch --type u16 in.png out.tif", step<Convert>()},
  };
}

}  // namespace tamis::cli
