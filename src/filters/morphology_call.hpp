// The call of a morphological filter, on images or on volumes: it also checks the mask, and makes the passes.
#pragma once

#include "core/mask_cells.hpp"
#include "filters/missing/extrema.hpp"

namespace tamis::detail {

enum class Pass { minimum, maximum, erode, dilate };

/// `Job` is an `Extremum` or a `CuboidExtremum`.
template <class Job>
struct MorphologyPass : Job {
  Gaps gaps;

  [[nodiscard]] CuboidExtremum on_volumes() const {
    if constexpr (JobOnVolumes<Job>)
      return *this;
    else
      return {{as_volume(this->stencil), *this}};
  }

  friend void run(const MorphologyPass& pass, Call& call) {
    pass.gaps ? run_on_present(pass.on_volumes(), pass.gaps, call) : run(static_cast<const Job&>(pass), call);
  }
};

template <class AnyCall, class Job, class Options>
class MorphologyCall : public AnyCall {
 public:
  template <class Src, class Dst>
  MorphologyCall(const char* function, const Src& src, const Dst& dst, const Options& options,
                 const Execution& execution)
      : AnyCall(function, src, dst, options,
                {.result = as_volume(src).front.type, .only_that_type = true, .allows_ignore = true}, execution),
        options_(options),
        type_(as_volume(src).front.type),
        mask_(check_mask(*this, options.window).cells) {
    if (options.window.heights()) check_heights(*options.window.heights());
  }

  void run_one(Pass pass) {
    const auto job = job_on(this->stencil(window(), flip_for(pass)), pass);
    in_all(job, [&] { run(job, *this); });
  }

  /// The second pass of the first one's result.
  void run_two(Pass first, Pass second) {
    const auto job = after_first(first, second);
    in_all(job, [&] { run(job, *this); });
  }

  /// The same, and then its difference with src.
  void run_hat(Pass first, Pass second, Epilogue (*difference)(const ConstView&)) {
    auto job = after_first(first, second);
    job.gaps.only_where_other_is = job.gaps && !heights_ && takes_own_sample(first) && takes_own_sample(second);
    if constexpr (JobOnVolumes<Job>)
      job = with(job, difference, this->src_under_dst());
    else
      job = with(job, difference(this->src_under_dst()));
    in_all(job, [&] { run(job, *this); }, false);
  }

  void run_gradient() {
    auto dilation = job_on(this->stencil(window(), flip_for(Pass::dilate)), Pass::dilate);
    const auto erosion = between_passes(job_on(this->stencil(window()), Pass::erode));
    dilation.gaps.only_where_other_is = dilation.gaps && have_one_window(dilation.on_volumes(), erosion.on_volumes());
    in_all(dilation, [&] { run_both(dilation, Epilogue::minus, erosion, *this); });
  }

 private:
  [[nodiscard]] auto window() const { return options_.window.size(); }
  [[nodiscard]] Flip flip_for(Pass pass) const {
    return pass == Pass::dilate && options_.reflect_dilation ? Flip::yes : Flip::no;
  }

  template <class AnyView>
  void check_heights(const AnyView& heights) {
    heights_ = is_float(type_) ? this->check_cells("heights", heights, {Type::i32, Type::f32, Type::f64})
                               : this->check_cells("heights", heights, {Type::i32});
    if constexpr (!JobOnVolumes<Job>)
      check_matches(this->function(), "heights", heights, "the mask", window(), 1);
    else if (heights.size() != window())
      this->refuse(ErrorCode::bad_size, "heights is ", heights.size(), " but the mask is ", window());

    if (!this->absence().is_missing) return;
    bool finite = true;
    if (!heights_.on_gpu) heights_.for_each_number([&](double height) { finite &= std::isfinite(height); });
    if (is_wide_integer(type_) || !finite) {
      this->refuse(ErrorCode::bad_value, "with missing, ",
                   finite ? "64-bit integers take only a flat mask" : "heights must be finite");
    }
  }

  /// The stencil must be flipped as `flip_for` says.
  template <class AnyStencil>
  [[nodiscard]] MorphologyPass<Job> job_on(AnyStencil stencil, Pass pass) const {
    const bool flip = flip_for(pass) == Flip::yes;
    Extremum job{.stencil = {.src = {.type = type_}},
                 .maximum = pass == Pass::maximum || pass == Pass::dilate,
                 .mask = flip ? mask_.flipped() : mask_,
                 .heights = flip ? heights_.flipped() : heights_,
                 .height_sign = pass == Pass::erode ? -1 : 1};
    const Gaps gaps{this->absence()};
    const bool as_identity = !gaps && !heights_ && gaps.absence.border_is_missing;
    if (as_identity) stencil.border_value = job.identity();
    if constexpr (JobOnVolumes<Job>) {
      if (as_identity) stencil.border = with_constant_for_ignore(stencil.border);
      return {{{stencil, job}}, gaps};
    } else {
      if (as_identity) stencil.border = Border::constant;
      job.stencil = stencil;
      return {job, gaps};
    }
  }

  [[nodiscard]] MorphologyPass<Job> as_given(Pass pass) const {
    return job_on(this->stencil_as_given(window(), flip_for(pass)), pass);
  }

  [[nodiscard]] MorphologyPass<Job> between_passes(MorphologyPass<Job> pass) const {
    if (pass.gaps) pass.gaps = pass.gaps.between_passes(type_);
    return pass;
  }

  /// Runs the first pass, and returns the second.
  MorphologyPass<Job> after_first(Pass first, Pass second) {
    return after(as_given(second), between_passes(as_given(first)), *this);
  }

  [[nodiscard]] bool takes_own_sample(Pass pass) const {
    if constexpr (JobOnVolumes<Job>)
      return holds_own_sample(as_given(pass), this->region().corner());
    else
      return holds_own_sample(as_given(pass).on_volumes(), {this->corner().x, this->corner().y, 0});
  }

  /// Runs the `work` that writes the dst of `job`. A hat keeps holes by itself.
  template <class Work>
  void in_all(const MorphologyPass<Job>& job, Work work, bool may_fill_holes = true) {
    if (!job.gaps) return work();
    if (may_fill_holes) return keeping_missing(*this, as_volume(job.stencil), work);
    this->rehearse(work);
    work();
  }

  const Options& options_;
  Type type_;
  Cells mask_;
  Cells heights_;
};

}  // namespace tamis::detail
