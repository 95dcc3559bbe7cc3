#include "core/absence.hpp"

#include "core/steps/ordinals.hpp"

namespace tamis::detail {
namespace {

/// The bits of `number` as a sample of `type`. None if that is an integer type which does not hold it.
std::optional<std::uint64_t> sample_bits(Type type, long double number) {
  if (is_float(type)) return bits_of(type, static_cast<double>(number));
  const auto [low, high] = limits_of(type);
  const bool within = number >= low && (is_wide_integer(type) ? number < high : number <= high);
  if (!within || number != std::trunc(number)) return {};
  return static_cast<std::uint64_t>(static_cast<Int128>(number)) & Ordinals(type).last;
}

std::uint64_t checked_bits(const Call& call, const char* argument, long double number, Type type) {
  if (const auto bits = sample_bits(type, number)) return *bits;
  const auto [low, high] = limits_of(type);
  call.refuse(ErrorCode::bad_value, argument, " is ", static_cast<double>(number), "; for ", type,
              " it must be a whole number from ", low, " to ", high);
}

/// What a missing output gets if the caller does not say.
std::uint64_t default_out(const Call& call, const MissingTest& test, long double value, Type src, Type dst) {
  if (!test || (is_float(dst) && !is_float(src))) return bits_of(dst, NAN);
  const long double sample = is_float(src) ? test.value : value;
  const auto bits = sample_bits(dst, sample);
  if (bits && (!is_float(dst) || std::isnan(sample) || number_of(dst, *bits) == sample)) return *bits;
  call.refuse(ErrorCode::bad_value, "missing is ", test.value, ", which the result's type, ", dst,
              ", cannot hold; give missing_out (in C++, missing.out) a value that it can");
}

}  // namespace

MissingTest checked_missing(const Call& call, const char* argument, std::optional<long double> value, Type type) {
  if (!value || (std::isnan(*value) && !is_float(type))) return {};
  const Ordinals ordinals(type);
  const std::uint64_t magnitude = ordinals.last & ~ordinals.sign;
  if (std::isnan(*value)) return {magnitude, ordinals.infinity + 1, magnitude - ordinals.infinity - 1, NAN};
  const std::uint64_t bits = checked_bits(call, argument, *value, type);
  const double number = number_of(type, bits);
  if (std::isinf(number) && !std::isinf(*value))
    call.refuse(ErrorCode::bad_value, argument, " is ", static_cast<double>(*value), ", which is too large for ", type);
  return number == 0 ? MissingTest{magnitude, 0, 0, 0} : MissingTest{ordinals.last, bits, 0, number};
}

bool value_is_missing(const MissingTest& test, Type type) { return test.of_bits(bits_of(type, test.value)); }

Absence checked_absence(const Call& call, const Missing& missing, Border border, double border_value, Type src,
                        Type dst) {
  const bool ignores = border == Border::ignore;
  if (!missing.value && !ignores) return {};
  const MissingTest test = checked_missing(call, "missing", missing.value, src);
  Absence absence{
      .is_missing = test,
      .has_value = missing.value.has_value(),
      .keep = missing.keep && test,
      .border_is_missing = ignores || (border == Border::constant && test.of_bits(bits_of(src, border_value))),
      .matters = test || ignores};
  if (call.is_describing()) return absence;
  absence.out_bits = missing.out ? checked_bits(call, "missing_out", *missing.out, dst)
                                 : default_out(call, test, missing.value.value_or(NAN), src, dst);
  absence.out = number_of(dst, absence.out_bits);
  const double rounded = static_cast<float>(absence.out);
  absence.out_fits_f32 = std::isnan(rounded) || (rounded == absence.out && bits_of(dst, rounded) == absence.out_bits);
  return absence;
}

}  // namespace tamis::detail
