// Samples that a file declares to be no measurement. All of this works on any device.
#pragma once

#include <span>

#include "context.hpp"
#include "pictures.hpp"

namespace tamis::cli {

/// A mask that is true for each of the picture's samples that is its nodata, or beside that NaN; alpha never is. It is
/// empty if there are none.
Image find_missing(const io::Picture& picture, const Execution& execution);

/// Throws if the picture declares nodata. `taker` is the step or the flag that cannot leave it out, at least `where`.
void refuse_nodata(const io::Picture& picture, std::string_view taker, std::string_view where = {});

/// A picture's own samples, or a changed copy that is held here.
struct Samples {
  Samples(ConstView shared) : view(shared) {}
  Samples(Image changed) : view(changed), copy(std::move(changed)) {}

  ConstView view;
  Image copy;
};

/// The picture's samples, with `value`, saturated, for each that is missing.
Samples missing_as(double value, const io::Picture& picture, const Execution& execution);

/// `src` as `f64`, with `value` where `mask` is true. Refuses integers that this would round.
Image filled(ConstView src, ConstView mask, double value, const Execution& execution);

// For the steps that give the library its option `missing`.

/// The picture's nodata, unless it has none that a sample could equal.
std::optional<long double> missing_value(const io::Picture& picture);

/// The picture's samples, with its nodata in place of any NaN, since the library leaves out only the value it is given.
Samples with_one_missing_value(const io::Picture& picture, const Execution& execution);

/// Gives `result` the nodata that follows from `source`'s, and returns its `missing_value`.
std::optional<long double> declare_nodata(io::Picture& result, const io::Picture& source, const Context& context);

/// Warns if a sample of `result` is missing although that of `source` under it is not.
void announce_losses(const io::Picture& result, const io::Picture& source, Context& context);

// For the other steps.

/// Makes a mask true wherever a window of this reach holds a sample that is.
void spread_missing(Image& mask, Reach reach, Border border, Context& context);

/// Gives `result` the nodata that follows from `source`'s, and writes that wherever one of `masks` is true. They lie
/// under the context's selection, and a result of one channel is missing where any of theirs is.
void mark_missing(io::Picture& result, const io::Picture& source, std::span<const Image> masks, Context& context);

/// `convert`, with what is missing left so.
io::Picture convert_present(const io::Picture& input, const Conversion& conversion, Context& context);

}  // namespace tamis::cli
