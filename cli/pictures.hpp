// What the command line does to pictures other than filtering them.
#pragma once

#include <span>

#include "step.hpp"

namespace tamis::cli {

/// Room on `input`'s device for the result of a filter that keeps the channels. If `keep_alpha`, it already has
/// `input`'s opacity, for the filter to leave alone.
io::Picture prepare_result(const io::Picture& input, Type type, std::optional<Rect> region, bool keep_alpha,
                           const Execution& execution);

/// The step `convert`. A change of type or scale stays on the picture's device; the rest is done on the host.
io::Picture convert(const io::Picture& input, const Settings& settings, const Execution& execution);

/// 8-bit RGB on the host, stretched unless it was 8-bit already.
io::Picture viewable(const io::Picture& picture);

/// Host pictures in a grid: as they are if they have one kind of pixel, and otherwise made viewable.
io::Picture montage(std::span<const io::Picture* const> pictures, int columns);

}  // namespace tamis::cli
