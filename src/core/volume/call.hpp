// The calls of filters on volumes. They make the checks of `Call` and `StencilCall`, with one more axis.
#pragma once

#include "core/stencil_call.hpp"
#include "core/volume/stencil.hpp"

namespace tamis::detail {

class VolumeCall : public Call {
 public:
  /// Checks src and the region, and runs on src's device.
  VolumeCall(const char* function, const volume::ConstView& src, const std::optional<volume::Cuboid>& region,
             const Execution& execution, const char* argument = "src");

  [[nodiscard]] const volume::ConstView& src() const { return src_; }
  /// The part of src that the outputs cover.
  [[nodiscard]] volume::Cuboid region() const { return region_; }

  /// Checks an output's shape, layout and memory, and that it is apart from the others. A call that is describing
  /// reports its `default_type` instead.
  volume::View check_output(const char* argument, const volume::View& view, int channels, Type default_type);
  /// Checks weights or a mask, and returns a copy of them in the order of depth.hpp.
  Cells check_cells(const char* argument, const volume::ConstView& view, std::initializer_list<Type> types);

  /// `view`, or a copy of it in scratch if it overlaps an output that has been checked.
  volume::ConstView apart_from_outputs(const volume::ConstView& view);
  /// The same for src, which is copied only once.
  const volume::ConstView& src_apart() { return src_ = apart_from_outputs(src_); }

 protected:
  /// The checks of another input, and of an output, that do not concern its shape.
  void admit(const char* argument, const volume::ConstView& view);
  void admit_output(const char* argument, const volume::View& view);

 private:
  /// Returns the view's device.
  Device check_volume_memory(const char* argument, const volume::ConstView& view) const;

  volume::ConstView src_;
  volume::Cuboid region_;
  const char* model_;  // What messages call the source of an output's size.
  std::vector<std::pair<const char*, volume::ConstView>> outputs_;
  std::vector<std::vector<std::byte>> host_cells_;
};

/// As `StencilOptions`.
struct VolumeStencilOptions {
  template <class Options>
  VolumeStencilOptions(const Options& options)
      : border(options.border),
        border_value(options.border_value),
        region(options.region),
        skip_alpha(options.skip_alpha) {
    if constexpr (requires { options.anchor; }) anchor = options.anchor;
    if constexpr (requires { options.rounding; }) rounding = options.rounding;
    if constexpr (requires { options.missing; }) missing = options.missing;
  }

  volume::Borders border;
  double border_value;
  std::optional<volume::Cuboid> region;
  bool skip_alpha;
  std::optional<volume::Point> anchor;
  Rounding rounding = Rounding::nearest_even;
  Missing missing;
};

/// Its functions are those of `StencilCall`.
class VolumeStencilCall : public VolumeCall {
 public:
  VolumeStencilCall(const char* function, const volume::ConstView& src, const volume::View& dst,
                    const VolumeStencilOptions& options, const StencilRules& rules, const Execution& execution);

  VolumeStencil stencil(volume::Size window, Flip flip = Flip::no);
  [[nodiscard]] VolumeStencil stencil_as_given(volume::Size window, Flip flip = Flip::no) const;
  volume::ConstView src_under_dst() { return apart_from_outputs(src().crop(region())); }
  [[nodiscard]] const Absence& absence() const { return absence_; }

 private:
  VolumeStencilOptions options_;
  volume::View dst_;
  Absence absence_;
};

}  // namespace tamis::detail
