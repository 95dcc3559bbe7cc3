// Samples that a file declares to be no measurement. Pictures that have a nodata value are on the host.
#pragma once

#include <functional>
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

/// One channel's samples where `mask` is false, as one row; or one NaN if there are none.
Image present_samples(ConstView src, ConstView mask, int channel);

/// Makes a mask true wherever a window of this reach holds a sample that is.
void spread_missing(Image& mask, Reach reach, Border border, Context& context);

/// Gives `result` the nodata that follows from `source`'s, and writes that wherever one of `masks` is true. They lie
/// under the context's region, and a result of one channel is missing where any of theirs is.
void mark_missing(io::Picture& result, const io::Picture& source, std::span<const Image> masks, Context& context);

/// `convert`, with what is missing left so.
io::Picture convert_present(const io::Picture& input, const Conversion& conversion, Context& context);

/// A step's own filter, from `f64` to `f64`. It may be given another value for a constant border.
using Refilter = std::function<Image(ConstView src, std::optional<double> border_value)>;

/// Gives a filter's results, as `f64`, over the samples where `mask` is false, and NaN where there are none.
using OfPresent =
    std::function<Image(ConstView src, ConstView mask, const Refilter& filter, const Execution& execution)>;

/// For weights that are all at least 0: those present are scaled to the same total.
OfPresent rescaled(double total_weight);

/// For minima and maxima, which take no notice of an infinity.
OfPresent standing_for(double infinity);

/// For order statistics: the mean of the two ranks that `choose` gives, for so many present of so many cells.
using ChooseRanks = std::function<std::pair<std::int64_t, std::int64_t>(std::int64_t present, std::int64_t cells)>;
OfPresent ranked(const RankOptions& options, ChooseRanks choose);

/// Rounds what an `OfPresent` gave into `result`, with NaN as the nodata that `mark_missing` will declare.
void store_present(ConstView values, io::Picture& result, const io::Picture& source, const WhereOptions& options,
                   const Context& context);

}  // namespace tamis::cli
