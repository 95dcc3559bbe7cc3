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
      region_flag(region_),
      filter_alpha_flag(filter_alpha_),
      type_flag(type_),
      rounding_flag(rounding_)};
}

Type WindowedStep::default_type(Type input, const Description& description) const {
  if (input == Type::boolean) return description.type;
  for (const PromisedType& promise : promised_types) {
    if (promise.filter == name && promise.input.value_or(input) == input) return promise.result.value_or(input);
  }
  return description.type;
}

}  // namespace tamis::cli
