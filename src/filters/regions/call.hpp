// The call of a function on regions. It sees an image as a volume of one slice, so one recipe serves both.
#pragma once

#include "core/steps/labels.hpp"
#include "core/steps/terrain.hpp"
#include "core/volume/call.hpp"
#include "tamis/volume/regions.hpp"

namespace tamis::detail {

/// An image or a volume.
template <class Void>
struct Solid {
  Solid(const BasicView<Void>& image) : view{image, 1}, axes(2) {}
  Solid(const volume::BasicView<Void>& volume) : view(volume), axes(3) {}

  volume::BasicView<Void> view;
  int axes;
};

using In = Solid<const void>;
using Out = Solid<void>;

/// Some consecutive images of a batch.
struct Group {
  template <class Void>
  BasicView<Void> operator()(const BasicView<Void>& view) const {
    return view.empty() ? view : view.item(first).batched(pixels.items, view.batch_stride);
  }
  template <class Void>
  volume::BasicView<Void> operator()(volume::BasicView<Void> view) const {
    if (!view.empty()) view.front = (*this)(view.front);
    return view;
  }

  std::int64_t first;
  Lattice pixels;
};

enum class RowsJoin : std::uint8_t { within_images, across_images };

/// For work to which it makes no difference where a sample lies: rows with no gaps between them count as one.
Lattice with_joined_rows(Lattice pixels, std::initializer_list<volume::ConstView> views,
                         RowsJoin joining = RowsJoin::within_images);

class RegionCall : public VolumeCall {
 public:
  enum class Channels : std::uint8_t { one, any };

  RegionCall(const char* function, const In& src, const Execution& execution, Channels channels = Channels::one,
             const char* argument = "src");

  [[nodiscard]] Lattice pixels() const { return lattice_of(src(), axes_); }
  [[nodiscard]] Type type() const { return src().front.type; }

  // Outputs are checked before further inputs. Each check returns what the recipe should use.

  /// It has src's size.
  volume::View output(const char* argument, const Out& given, Type default_type, int channels = 1);
  /// The same, with src's type and channels.
  volume::View output_like_src(const Out& given);
  Labels labels(const Out& given, const std::optional<View>& count);
  /// An image of another size, with src's batch. It is empty if it was not given.
  View table(const char* argument, const std::optional<View>& given, Size size, int channels, Type default_type);
  /// It has src's size, and is copied if it overlaps an output.
  volume::ConstView input(const char* argument, const In& given, Channels channels = Channels::one);
  /// The same for an image of another size.
  volume::ConstView small_input(const char* argument, const ConstView& given, Size size, int channels);
  template <class Options>
  Terrain terrain(const Options& options) {
    return {src_apart(), options.mask ? input("mask", *options.mask) : volume::ConstView{}};
  }

  void check_connectivity(int connectivity) const { check_number("connectivity", connectivity, {1, 1.0 * axes_}); }
  void check_integers(const char* argument, Type type) const;
  void check_counts(const char* argument, Type type) const;
  void check_same_type(const char* argument, Type type, const char* model, Type wanted) const;
  volume::Spacing checked_spacing(Spacing spacing) const;
  volume::Spacing checked_spacing(volume::Spacing spacing) const;

  /// Does `work`, unless the call only describes or the batch is empty.
  void perform(const std::function<void()>& work, std::optional<Reach> reach = {});
  /// The same, for groups of at most that many pixels, or else of one image.
  void in_groups(const std::function<void(const Group&)>& work, std::int64_t most_pixels = max_region_pixels);

  /// A packed volume like a group of src's, with one channel of `type`.
  volume::View scratch_for(const Group& group, Type type);

 private:
  void check_size(const char* argument, const volume::ConstView& view) const;
  void check_channels(const char* argument, int channels, int wanted) const;

  const char* source_;
  int axes_;
};

}  // namespace tamis::detail
