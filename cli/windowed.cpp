#include "windowed.hpp"

namespace tamis::cli {
namespace {

/// The library chooses a result's default type, except where the command line has promised another.
struct PromisedType {
  std::string_view filter;
  std::optional<Type> input = {};   ///< If empty, the promise holds for any input but `boolean`.
  std::optional<Type> result = {};  ///< If empty, the result has the input's type.
};

/// These are all of the exceptions. Do not add to them.
constexpr PromisedType promised_types[] = {
    {"sobel"}, {"scharr"}, {"prewitt"}, {"laplace"}, {"box-sum", Type::i32, Type::f64}};

volume::PerAxis<bool> axes_with(Border rule, volume::Borders borders) {
  return {borders.x == rule, borders.y == rule, borders.z == rule};
}

}  // namespace

Flags WindowedStep::shared_flags() {
  const auto set_border_value = [this](Text text) {
    if (!border_) border_ = Border::constant;
    if (axes_with(Border::constant, *border_) == volume::PerAxis(false))
      throw UsageError("only --border constant has a value");
    border_value_ = SampleNumber(text);
  };
  return {{"--border", "RULE",
           "Beyond the image: replicate (default), reflect, mirror, wrap, constant or ignore (default for morphology). "
           "A volume may have three: wrap,wrap,mirror",
           into_axes(border_, to_borders)},
          {"--border-value", "NUMBER", "A constant border of this value", set_border_value},
          {"--fill-missing", "", "Give missing pixels a result from those around, instead of keeping them missing",
           sets(fill_missing_)},
          region_flag(region),
          filter_alpha_flag(filter_alpha_),
          type_flag(type_),
          rounding_flag(rounding_)};
}

Flag WindowedStep::anchor_flag() {
  return {"--anchor", "X,Y[,Z]", "The window's cell that lies on the output pixel; by default the middle",
          into_axes(anchor_, to_point)};
}

Flag WindowedStep::rectangle_flag() {
  return {"--window", "SIZE", "Such as 5, 5x3 or 5x5x3", into_axes(rectangle_, to_size)};
}

Needs WindowedStep::needs_of(const Description& description, volume::Borders border) {
  const Reach reach = description.reach.value_or(Reach{});
  const std::int64_t taps = reach.left + reach.top + reach.right + reach.bottom + reach.front + reach.back;
  return {.other_pages = false,
          .reach = description.reach,
          .wraps = axes_with(Border::wrap, border),
          .nanoseconds = tuning::per_sample + tuning::per_tap * static_cast<double>(taps)};
}

Picture WindowedStep::run_call(const Call& call, std::optional<Type> type, const Picture& input,
                               Context& context) const {
  const Traits own = traits(input, context);
  context.needs = needs_of(call.description, call.border);
  context.needs.nanoseconds = own.nanoseconds.value_or(context.needs.nanoseconds);
  if (!type) type = default_type(input.image.type(), call.description);
  Picture result = prepare_result(input, *type, context.selection(), call.skip_alpha, context.execution);
  if (!own.same_quantity) result.metadata.provenance.same_quantity = false;

  if (call.skips_missing) {
    const Samples src = with_one_missing_value(input, context.execution);
    call.run(src.view, result.image, declare_nodata(result, input, context));
    announce_losses(result, input, context);
    return result;
  }
  call.run(input.image, result.image, {});
  Image missing = find_missing(input, context.execution);
  spread_missing(missing, *call.description.reach, call.border.x, context);
  mark_missing(result, input, {&missing, 1}, context);
  return result;
}

Type WindowedStep::default_type(Type input, const Description& description) const {
  if (input == Type::boolean) return description.type;
  for (const PromisedType& promise : promised_types) {
    if (promise.filter == name && promise.input.value_or(input) == input) return promise.result.value_or(input);
  }
  return description.type;
}

}  // namespace tamis::cli
