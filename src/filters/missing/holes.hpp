// What the filters of the samples present share. They are all written for volumes, of which an image is one with one
// slice.
//
// A filter that has no method for missing samples becomes a chain: in bands, src is split into its values, with
// something harmless in the holes, and their presence; plain jobs run on those; and a last step joins their results.
#pragma once

#include "core/absence.hpp"
#include "core/volume/chain.hpp"
#include "core/volume/job.hpp"
#include "ops/absence/op.hpp"
#include "ops/reshape/op.hpp"

namespace tamis::detail {

/// Tells the zeros of a presence or a count.
inline constexpr MissingTest is_zero{UINT64_MAX, 0, 0, 0};

/// Runs one of the small steps around a filter, which is not the call's `last_method`.
template <class Job>
void run_aside(const Job& job, Call& call) {
  if (call.on_gpu() || !call.is_query()) methods_on<Job>(call.device()).front().run(job, call);
}

/// Calls `work(images_of)` as few times as the strides allow. `images_of(view)` picks a batch from any of the `views`,
/// which have one shape.
template <class Work>
void for_each_stack(std::initializer_list<volume::ConstView> views, Work work) {
  if (std::ranges::all_of(views, is_one_stack)) return work([](const auto& view) { return all_slices(view); });
  for (std::int64_t item = 0; item < views.begin()->front.batch; ++item)
    work([=](const auto& view) { return view.empty() ? view.front : view.slices(item); });
}

/// Writes `bits` to the stencil's dst wherever `flags` is missing.
void mark(const VolumeStencil& stencil, std::uint64_t bits, const volume::ConstView& flags,
          const MissingTest& is_missing, Call& call, const Gain* unless_rescaled = nullptr);

/// The volumes that a chain keeps for each band, beside the presence. All have src's channels.
struct Rooms {
  std::vector<Type> sources = {};  ///< Of the shape that the band's windows cover. The first is for the values.
  std::vector<Type> outputs = {};
  double fill = 0;  ///< The value for each missing sample.
};

/// One band of a chain.
class Split {
 public:
  /// Makes the band's presence in the last of the `sources`, and its values in the first if that is another.
  Split(const VolumeStencil& whole, const VolumeBand& band, std::span<const volume::View> sources,
        std::span<const volume::View> outputs, double fill, const Absence& absence, Call& call);

  /// The stencil of the band, but on its values.
  [[nodiscard]] VolumeStencil on_values() const;
  /// The same on its presence, with the last of the `outputs` as its dst.
  [[nodiscard]] VolumeStencil on_presence() const;
  [[nodiscard]] const volume::View& presence() const { return sources.back(); }

  VolumeBand part;
  /// That part of the whole stencil.
  VolumeStencil stencil;
  std::span<const volume::View> sources;
  std::span<const volume::View> outputs;

 private:
  [[nodiscard]] VolumeStencil reading(const volume::View& src, double border_value) const;

  double fill_;
  bool border_is_missing_;
  volume::Cuboid source_;
};

/// Calls `work` for each band.
void for_each_split(const VolumeStencil& stencil, const Rooms& rooms, const Absence& absence, Call& call,
                    const std::function<void(const Split&)>& work);

/// Has a border `ignore` made of missing samples instead. False if there can be none.
bool make_border_missing(Stencil& stencil, const Absence& absence);

/// False, with nothing done, if no method takes the job. Its border may still be `ignore`.
template <class Job>
bool run_at_once(OfPresent<Job> job, Call& call) {
  const std::string_view forced = forced_method();
  const bool wanted = forced.empty() || forced.starts_with("present") || forced == "mosaic" || forced == "folded";
  return wanted && !job.stencil.empty() && make_border_missing(job.stencil, job.absence) &&
         run_best(methods_on<OfPresent<Job>>(call.device()), job, call);
}

/// A job on one row or one column as its operation's `on_a_row`, and any other as it is.
template <class Job>
Job with_line_as_row(const Job& job) {
  return !job.stencil.empty() && is_line(job) ? on_a_row(job) : job;
}

/// Calls `work(job, call)`, or for narrow images and many channels, calls it on parts of a better shape.
template <class Job, class Work>
void in_a_good_shape(const Job& job, std::int64_t steps, const Absence& absence, Call& call, Work work,
                     bool is_separable_sum = false) {
  const auto on_part = [&](const Stencil& stencil, Call& own) {
    Job part = job;
    part.stencil = stencil;
    work(part, own);
  };
  Stencil stencil = job.stencil;
  make_border_missing(stencil, absence);  // A new shape has the border copied in, which `ignore` cannot be.
  if (!run_reshaped({stencil, steps, on_part, is_separable_sum}, call)) work(job, call);
}

/// Runs `work`, which writes the stencil's dst in any number of steps, and then does what `keep` asks.
template <class AnyCall, class Work>
void keeping_missing(AnyCall& call, const VolumeStencil& stencil, Work work) {
  const Absence& absence = call.absence();
  const bool keeps = absence.keep && !stencil.empty();
  const volume::ConstView own = keeps ? as_volume(call.src_under_dst()) : volume::ConstView{};
  call.rehearse(work);
  work();
  if (keeps) mark(stencil, absence.out_bits, own, absence.is_missing, call);
}

}  // namespace tamis::detail
