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

}  // namespace

Flags WindowedStep::shared_flags() {
  const auto set_border_value = [this](Text text) {
    if (border_.value_or(Border::constant) != Border::constant) throw UsageError("only --border constant has a value");
    border_ = Border::constant;
    border_value_ = SampleNumber(text);
  };
  return {
      {"--border", "RULE",
       "Beyond the image: replicate (default), reflect, mirror, wrap or constant; morphology adds ignore, its default",
       into(border_, to_border)},
      {"--border-value", "NUMBER", "A constant border of this value", set_border_value},
      region_flag(region),
      filter_alpha_flag(filter_alpha_),
      type_flag(type_),
      rounding_flag(rounding_)};
}

Needs WindowedStep::needs_of(const Description& description, Border border) {
  const auto [left, top, right, bottom] = description.reach.value_or(Reach{});
  return {.other_pages = false,
          .reach = description.reach,
          .wraps = border == Border::wrap,
          .nanoseconds = tuning::per_sample + tuning::per_tap * static_cast<double>(left + top + right + bottom)};
}

Picture WindowedStep::run_call(const Call& call, std::optional<Type> type, const Picture& input,
                               Context& context) const {
  const Traits own = traits(input, context);
  context.needs = needs_of(call.description, call.border);
  context.needs.nanoseconds = own.nanoseconds.value_or(context.needs.nanoseconds);
  if (!type) type = default_type(input.image.type(), call.description);
  Picture result = prepare_result(input, *type, context.region, call.skip_alpha, context.execution);
  if (!own.same_quantity) result.metadata.provenance.same_quantity = false;

  Image missing = find_missing(input, context.execution);
  if (missing.view().empty() || !own.of_present) {
    call.run(input.image, result.image, {});
    spread_missing(missing, *call.description.reach, call.border, context);
  } else {
    const auto in_doubles = [&](ConstView src, std::optional<double> border_value) {
      Image dst = Image::like(result.image, Type::f64);
      call.run(src, dst, border_value);
      return dst;
    };
    store_present(own.of_present(input.image, missing, in_doubles, context.execution), result, input,
                  {.rounding = rounding_, .skip_alpha = call.skip_alpha}, context);
  }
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
