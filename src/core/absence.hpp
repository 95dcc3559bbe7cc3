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
  bool keep = false;
  /// Whether the filter must look for cells that do not count: `missing` has a value, or the border is `ignore`.
  bool matters = false;

  explicit operator bool() const { return matters; }
};

/// Checks `value` for samples of `type`. Messages call it `argument`.
MissingTest checked_missing(const Call& call, const char* argument, std::optional<long double> value, Type type);

/// Checks the whole option, for a filter from the type `src` to `dst`.
Absence checked_absence(const Call& call, const Missing& missing, bool ignores_border, Type src, Type dst);

}  // namespace tamis::detail
