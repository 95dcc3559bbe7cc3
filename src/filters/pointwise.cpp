#include "tamis/pointwise.hpp"

#include <span>
#include <utility>

#include "core/result_types.hpp"
#include "ops/pointwise/op.hpp"

namespace tamis {
namespace {

using namespace detail;

/// Checks images that lie on each other pixel by pixel.
class PointwiseCall : public Call {
 public:
  struct Input {
    const char* argument;
    std::optional<ConstView> view;
  };

  /// The first input decides the size and the device. Each has dst's channels, but a mask may have one.
  template <class Options>
  PointwiseCall(const char* function, std::initializer_list<Input> inputs, bool first_is_mask, const View& dst,
                Type default_type, const Options& options, const Execution& execution)
      : Call(function, execution) {
    const Input& first = *inputs.begin();
    OutputShape shape = shape_for(check_source(*first.view, first.argument));
    shape.model = first.argument;
    bool any_channels = first_is_mask && shape.channels == 1;
    for (const Input& input : std::span(inputs).subspan(1)) {
      if (!input.view) continue;
      const ConstView view = check_input(input.argument, *input.view);
      if (std::exchange(any_channels, false)) shape.channels = view.channels;
      if (shape.batch == 1) shape.batch = view.batch;
      check_matches(function, input.argument, view, shape.model, shape.size, view.batch == 1 ? 1 : shape.batch);
      if (view.channels != shape.channels) {
        refuse(ErrorCode::bad_size, input.argument, " has ", view.channels, " channels; it must have ", shape.channels);
      }
    }
    dst_ = check_output("dst", dst, shape, default_type);
    check_rounding(function, options.rounding);
    rounding_ = options.rounding;
    channels_ = dst_.channels - (options.skip_alpha ? 1 : 0);
  }

  /// A checked input as a batch like dst's. It may be dst itself, since a sample is read just before it is written.
  ConstView beside_dst(const ConstView& view) {
    if (dst_.empty()) return {.type = view.type, .channels = view.channels};
    const bool is_dst = view.data == dst_.data && view.pixel_bytes() == dst_.pixel_bytes() &&
                        view.channels == dst_.channels && view.row_stride == dst_.row_stride &&
                        view.batch == dst_.batch && view.batch_stride == dst_.batch_stride;
    const ConstView apart = is_dst ? view : apart_from_outputs(view);
    return apart.batch == 1 ? apart.batched(dst_.batch, 0) : apart;
  }

  /// From a checked input to dst.
  Stencil stencil(const ConstView& src, const Epilogue& epilogue = {}) {
    return {.src = beside_dst(src),
            .dst = dst_,
            .window = {1, 1},
            .channels = channels_,
            .rounding = rounding_,
            .result = src.type,
            .epilogue = epilogue};
  }

 private:
  View dst_;
  Rounding rounding_;
  int channels_;
};

/// The narrowest type for `number` that is no narrower than `type`. A float type may round it, but not to infinity.
Type widened_for(double number, Type type) {
  if (!is_float(type) && number == std::trunc(number)) {
    for (const Type wide : {type, Type::u8, Type::i8, Type::u16, Type::i16, Type::i32, Type::i64, Type::u64}) {
      if (number >= limits_of(wide).low && number <= limits_of(wide).high) return common_type(type, wide);
    }
  }
  for (const Type real : {real_type(type), Type::f32}) {
    const double stored = dispatch(real, [&]<class T>() -> double { return value_of(to_sample<T>(number)); });
    if (std::isinf(stored) == std::isinf(number)) return real;
  }
  return Type::f64;
}

Type type_for(const ImageOrNumber& a, const ImageOrNumber& b) {
  if (a.image && b.image) return common_type(a.image->type, b.image->type);
  if (a.image || b.image) return a.image ? widened_for(b.number, a.image->type) : widened_for(a.number, b.image->type);
  return common_type(widened_for(a.number, Type::u8), widened_for(b.number, Type::u8));
}

/// One of `where`'s choices, in dst's sample type.
Selection::Choice choice_of(const ImageOrNumber& given, const Stencil& selection, PointwiseCall& call) {
  Selection::Choice choice;
  if (!given.image) {
    store_number(selection.dst.type, &choice.sample, given.number, selection.rounding);
  } else if (given.image->type == selection.dst.type || selection.empty()) {
    choice.image = call.beside_dst(*given.image);
  } else {
    Pointwise conversion{call.stencil(*given.image)};
    choice.image = conversion.stencil.dst = call.scratch_like(selection.dst);
    conversion.stencil.channels = selection.dst.channels;
    run(conversion, call);
  }
  return choice;
}

}  // namespace

void subtract(ConstView a, ConstView b, View dst, const SubtractOptions& options, const Execution& execution) {
  PointwiseCall call("subtract", {{"a", a}, {"b", b}}, false, dst, common_type(a.type, b.type), options, execution);
  run(Pointwise{call.stencil(a, Epilogue::minus(call.beside_dst(b)))}, call);
}

void scale(ConstView src, View dst, const ScaleOptions& options, const Execution& execution) {
  PointwiseCall call("scale", {{"src", src}}, false, dst, mean_type(src.type), options, execution);
  constexpr double most = std::numeric_limits<double>::max();
  call.check_number("factor", options.factor, {-most, most});
  call.check_number("offset", options.offset, {-most, most});
  run(Pointwise{call.stencil(src, Epilogue::scale(options.factor, options.offset))}, call);
}

void where(ConstView condition, const ImageOrNumber& if_true, const ImageOrNumber& if_false, View dst,
           const WhereOptions& options, const Execution& execution) {
  PointwiseCall call("where", {{"condition", condition}, {"if_true", if_true.image}, {"if_false", if_false.image}},
                     true, dst, type_for(if_true, if_false), options, execution);
  if (options.range) call.check_range("range", *options.range);
  const Stencil stencil = call.stencil(condition);
  const Selection::Choice yes = choice_of(if_true, stencil, call);
  const Selection::Choice no = choice_of(if_false, stencil, call);
  run(options.range ? Selection{stencil, *options.range, yes, no} : Selection{stencil, {0, 0}, no, yes}, call);
}

}  // namespace tamis
