// What the command line does to pictures other than filtering them.
#pragma once

#include <optional>
#include <span>

#include "tamis/io.hpp"
#include "tamis/tamis.hpp"

namespace tamis::cli {

struct Pages {
  std::int64_t first = 0;
  std::int64_t count = 1;
};

/// Some pages of a picture, and the same pixels of each. By default it is all of them.
struct Selection {
  std::optional<Rect> rect = {};
  std::optional<Pages> pages = {};

  [[nodiscard]] ConstView of(ConstView image) const;
};

/// An image of one page goes with every page of a stack.
template <class Void>
BasicView<Void> repeated(const BasicView<Void>& image, std::int64_t pages) {
  return image.batch == 1 && pages != 1 ? image.batched(pages, 0) : image;
}

/// Room on `input`'s device for the result of a filter that keeps the channels. If `keep_alpha`, it already has
/// `input`'s opacity, for the filter to leave alone. An input of one page can have a result of any number of `pages`.
io::Picture prepare_result(const io::Picture& input, Type type, const Selection& selection, bool keep_alpha,
                           const Execution& execution, std::optional<std::int64_t> pages = {});

/// The metadata that says where a picture's pixels lie and where they come from, but not what their samples mean.
io::Metadata placement_of(const io::Picture& picture);

/// If `result` says nothing of where it lies, as after a file of bare samples, it lies where one of `inputs` does.
void take_placement(io::Picture& result, std::span<const io::Picture* const> inputs);

/// Room for a result that is a measurement rather than a picture, so that nothing said about colour applies to it.
io::Picture prepare_measurement(const io::Picture& input, Type type, const Selection& selection, int channels);

/// Refuses a picture of several channels, and says how to make it one. `taker` is the step or the flag.
void check_one_channel(const io::Picture& picture, std::string_view taker);

enum class Colour { grey, rgb };

/// The flags of the step `convert`.
struct Conversion {
  std::optional<Type> type = {};
  Rounding rounding = Rounding::nearest_even;
  std::optional<Colour> colour = {};
  std::optional<int> channel = {};
  bool drop_alpha = false;
  bool stretch = false;
  double scale = 1;
  double offset = 0;
};

/// A change of type or scale stays on the picture's device; the rest is done on the host.
io::Picture convert(const io::Picture& input, const Conversion& conversion, const Execution& execution);

/// 8-bit RGB on the host, stretched unless it was 8-bit already.
io::Picture viewable(const io::Picture& picture);

/// Host pictures in a grid: as they are if they have one kind of pixel, and otherwise made viewable.
io::Picture montage(std::span<const io::Picture* const> pictures, int columns);

}  // namespace tamis::cli
