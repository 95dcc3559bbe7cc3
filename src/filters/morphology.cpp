#include "tamis/morphology.hpp"

#include "filters/morphology_call.hpp"

namespace tamis {
namespace {

using namespace detail;
using Morphology = MorphologyCall<StencilCall, Extremum, MorphologyOptions>;

}  // namespace

void minimum(ConstView src, View dst, const MorphologyOptions& options, const Execution& execution) {
  Morphology("minimum", src, dst, options, execution).run_one(Pass::minimum);
}

void maximum(ConstView src, View dst, const MorphologyOptions& options, const Execution& execution) {
  Morphology("maximum", src, dst, options, execution).run_one(Pass::maximum);
}

void erode(ConstView src, View dst, const MorphologyOptions& options, const Execution& execution) {
  Morphology("erode", src, dst, options, execution).run_one(Pass::erode);
}

void dilate(ConstView src, View dst, const MorphologyOptions& options, const Execution& execution) {
  Morphology("dilate", src, dst, options, execution).run_one(Pass::dilate);
}

void open(ConstView src, View dst, const MorphologyOptions& options, const Execution& execution) {
  Morphology call("open", src, dst, options, execution);
  call.in_planes([&] { call.run_two(Pass::erode, Pass::dilate); });
}

void close(ConstView src, View dst, const MorphologyOptions& options, const Execution& execution) {
  Morphology call("close", src, dst, options, execution);
  call.in_planes([&] { call.run_two(Pass::dilate, Pass::erode); });
}

void top_hat(ConstView src, View dst, const MorphologyOptions& options, const Execution& execution) {
  Morphology call("top_hat", src, dst, options, execution);
  call.in_planes([&] { call.run_hat(Pass::erode, Pass::dilate, Epilogue::subtracted_from); });
}

void black_hat(ConstView src, View dst, const MorphologyOptions& options, const Execution& execution) {
  Morphology call("black_hat", src, dst, options, execution);
  call.in_planes([&] { call.run_hat(Pass::dilate, Pass::erode, Epilogue::minus); });
}

void morphological_gradient(ConstView src, View dst, const MorphologyOptions& options, const Execution& execution) {
  Morphology call("morphological_gradient", src, dst, options, execution);
  call.in_planes([&] { call.run_gradient(); });
}

}  // namespace tamis
