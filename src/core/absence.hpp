// The option `missing`, once it is checked: which samples do not count, and what an output gets if it is missing.
#pragma once

#include "core/call.hpp"
#include "core/sample.hpp"
#include "tamis/missing.hpp"

namespace tamis::detail {

/// Tells the missing samples of one type. By default there are none.
struct MissingTest {
  std::uint64_t mask = 0;  ///< A sample is missing if these of its bits make a number from `low` to `low` + `span`.
  std::uint64_t low = 1;
  std::uint64_t span = 0;
  double value = NAN;  ///< The same as a number, which is rounded for a 64-bit integer beyond 2^53.

  /// Whether any sample can be missing.
  TAMIS_HD explicit operator bool() const { return mask != 0; }

  /// `Word` is at least as large as a sample. It has no branch, so that loops over it vectorise.
  template <class Word>
  [[nodiscard]] TAMIS_HD bool of_bits(Word bits) const {
    return static_cast<Word>((bits & static_cast<Word>(mask)) - static_cast<Word>(low)) <= static_cast<Word>(span);
  }

  /// For a sample that has become a float or a double, exactly.
  template <class Number>
  [[nodiscard]] TAMIS_HD bool of_number(Number number) const {
    return is_nan(value) ? mask != 0 && is_nan(number) : number == static_cast<Number>(value);
  }
};

struct Absence {
  MissingTest is_missing;      ///< For src's samples.
  std::uint64_t out_bits = 0;  ///< What a missing output gets, as a sample of dst's type,
  double out = NAN;            ///< and as a number.
  bool out_fits_f32 = true;    ///< Whether that number, as a float, gives those bits again.
  bool has_value = false;      ///< Whether the caller named one, even one that no sample of this type has.
  bool keep = false;
  bool border_is_missing = false;  ///< The border is `ignore`, or a constant that is missing.
  /// Whether the filter must look for cells that do not count: `missing` has a value, or the border is `ignore`.
  bool matters = false;

  explicit operator bool() const { return matters; }
};

/// Checks `value` for samples of `type`. Messages call it `argument`.
MissingTest checked_missing(const Call& call, const char* argument, std::optional<long double> value, Type type);

/// Checks the whole option, for a filter from the type `src` to `dst`.
Absence checked_absence(const Call& call, const Missing& missing, Border border, double border_value, Type src,
                        Type dst);

/// Whether `test.value` is a missing sample of `type`, so that it can be a stencil's `border_value`.
bool value_is_missing(const MissingTest& test, Type type);

/// What turns a sum over the samples present into a result: it is scaled by total weight / weight present.
struct Gain {
  double numerator = 1;
  double denominator = 1;
  bool exact = false;  ///< Whether the sums are whole and not yet divided. Otherwise both have had the divisor.
  int rescales = 1;    ///< 0 for weights of both signs, whose sums stay as they are.

  static TAMIS_HD Gain of(double total_weight, bool one_sign, double divisor, bool exact) {
    if (!one_sign) return {1, exact ? divisor : 1, exact, 0};
    return exact && total_weight != divisor ? Gain{total_weight, divisor, true}
                                            : Gain{total_weight / divisor, 1, exact};
  }

  [[nodiscard]] bool is_one() const { return numerator == 1 && denominator == 1; }

  /// With one division, so that an exact quotient that is a tie stays one.
  template <class Number>
  [[nodiscard]] TAMIS_HD Number result(Number sum, Number weight) const {
    const auto times = static_cast<Number>(numerator);
    return sum * (exact ? times : 1) / ((rescales ? weight : 1) * static_cast<Number>(denominator)) *
           (exact ? 1 : times);
  }
};

/// An operation's job on images, over the samples present. Its list of methods has no general one: what they leave
/// becomes a chain of plain jobs (filters/missing/). Its border is not `ignore`, but a constant that is missing.
template <class Job>
struct OfPresent : Job {
  Absence absence;
  Gain gain = {};  ///< For sums.
};

}  // namespace tamis::detail
