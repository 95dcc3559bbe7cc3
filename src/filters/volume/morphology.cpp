#include "core/volume/chain.hpp"
#include "core/volume/job.hpp"
#include "filters/structuring_element.hpp"
#include "tamis/volume/order.hpp"

namespace tamis::volume {
namespace {

using namespace detail;

struct Job : OnVolumes<Extremum> {};

/// A full cuboid takes a pass along z, and then one over the slices that it gives. Any other mask takes one pass.
void run(const Job& whole, Call& call) {
  const VolumeStencil& stencil = whole.stencil;
  const bool separable = !whole.job.mask && !whole.job.heights && !stencil.empty();
  const std::optional<Axis> axis = separable ? axis_for_first_pass(stencil) : std::nullopt;
  if (!axis) return run_in_one_pass(whole, call);
  in_two_passes(
      call, stencil, {*axis, stencil.src.front.type, stencil.border_value},
      [&](const Stencil& lines) { run(whole.on(lines), call); },
      [&](const VolumeStencil& others) { run(Job{{others, whole.job}}, call); });
}

/// Also checks the mask, and makes the jobs that apply it.
class MorphologyCall : public VolumeStencilCall {
 public:
  MorphologyCall(const char* function, const ConstView& src, const View& dst, const MorphologyOptions& options,
                 const Execution& execution)
      : VolumeStencilCall(function, src, dst, options, morphology_rules(src.front.type), execution),
        window_(options.window.size()),
        element_(*this, src.front.type, options) {}

  Job job(Pass pass) { return job_on(stencil(window_, element_.flip_for(pass)), pass); }

  /// Runs the first pass, and returns the second.
  Job job(Pass first, Pass second) {
    return after(job_on(stencil_as_given(window_, element_.flip_for(second)), second),
                 job_on(stencil_as_given(window_, element_.flip_for(first)), first), *this);
  }

 private:
  [[nodiscard]] Job job_on(VolumeStencil stencil, Pass pass) const {
    const Extremum job = element_.job({.src = stencil.src.front}, pass);
    if (stencil.has_border(Border::ignore) && !job.heights) {
      for (Border* border : {&stencil.border.x, &stencil.border.y, &stencil.border.z}) {
        if (*border == Border::ignore) *border = Border::constant;
      }
      stencil.border_value = job.identity();
    }
    return {{stencil, job}};
  }

  Size window_;
  StructuringElement element_;
};

}  // namespace

void minimum(ConstView src, View dst, const MorphologyOptions& options, const Execution& execution) {
  MorphologyCall call("minimum", src, dst, options, execution);
  run(call.job(Pass::minimum), call);
}

void maximum(ConstView src, View dst, const MorphologyOptions& options, const Execution& execution) {
  MorphologyCall call("maximum", src, dst, options, execution);
  run(call.job(Pass::maximum), call);
}

void erode(ConstView src, View dst, const MorphologyOptions& options, const Execution& execution) {
  MorphologyCall call("erode", src, dst, options, execution);
  run(call.job(Pass::erode), call);
}

void dilate(ConstView src, View dst, const MorphologyOptions& options, const Execution& execution) {
  MorphologyCall call("dilate", src, dst, options, execution);
  run(call.job(Pass::dilate), call);
}

void open(ConstView src, View dst, const MorphologyOptions& options, const Execution& execution) {
  MorphologyCall call("open", src, dst, options, execution);
  run(call.job(Pass::erode, Pass::dilate), call);
}

void close(ConstView src, View dst, const MorphologyOptions& options, const Execution& execution) {
  MorphologyCall call("close", src, dst, options, execution);
  run(call.job(Pass::dilate, Pass::erode), call);
}

void top_hat(ConstView src, View dst, const MorphologyOptions& options, const Execution& execution) {
  MorphologyCall call("top_hat", src, dst, options, execution);
  const Job opening = call.job(Pass::erode, Pass::dilate);
  run(with(opening, Epilogue::subtracted_from, call.src_under_dst()), call);
}

void black_hat(ConstView src, View dst, const MorphologyOptions& options, const Execution& execution) {
  MorphologyCall call("black_hat", src, dst, options, execution);
  const Job closing = call.job(Pass::dilate, Pass::erode);
  run(with(closing, Epilogue::minus, call.src_under_dst()), call);
}

void morphological_gradient(ConstView src, View dst, const MorphologyOptions& options, const Execution& execution) {
  MorphologyCall call("morphological_gradient", src, dst, options, execution);
  run_both(call.job(Pass::dilate), Epilogue::minus, call.job(Pass::erode), call);
}

}  // namespace tamis::volume
