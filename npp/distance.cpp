// The distance transforms, and the count that NPP's users run first to see whether there is a site.
#include "tamis/distance.hpp"

#include "adapters.hpp"
#include "pixels.hpp"
#include "tamis/image.hpp"

namespace tamis::npp {
namespace {

/// NVIDIA's _Ctx form of the function being served.
void* antialiasing_function(const Request& request) {
  const std::string name = request.function();
  void* function = nvidia_symbol("libnppif", (name.ends_with("_Ctx") ? name : name + "_Ctx").c_str());
  if (function == nullptr) {
    refuse(NPP_NOT_SUPPORTED_MODE_ERROR,
           "anti-aliasing needs NVIDIA's libnppif, which is not loaded; or pass a null pAntialiasingDeviceBuffer");
  }
  return function;
}

/// Hands an admitted call on. The caller's own buffer has our query's size, which is too small for NVIDIA's function.
void antialias(Request& request, void* function, const Plane& source, Range sites, const Outputs& outputs, NppiSize roi,
               const void* antialiasing_buffer) {
  if (!request.device().is_cuda()) refuse(NPP_NOT_SUPPORTED_MODE_ERROR, "anti-aliasing needs images on the GPU");
  const auto size_from_nvidia = [&](const char* query) {
    std::size_t bytes = 0;
    pass_on(nvidia_function<NppStatus(NppiSize, std::size_t*)>("libnppif", query)(roi, &bytes));
    return bytes;
  };
  request.check_buffer(antialiasing_buffer, size_from_nvidia("nppiDistanceTransformPBAGetAntialiasingBufferSize"));
  const auto bytes = static_cast<std::int64_t>(size_from_nvidia("nppiDistanceTransformPBAGetBufferSize"));
  const auto call = [&](auto... arguments) {
    pass_on(reinterpret_cast<NppStatus (*)(decltype(arguments)...)>(function)(arguments...));
  };
  const auto call_with = [&](auto low, auto high) {
    const auto& [voronoi, indices, manhattan, transform] = outputs;
    call(source.data, source.step, low, high, voronoi.data, voronoi.step, indices.data, indices.step, manhattan.data,
         manhattan.step, transform.data, transform.step, roi, request.scratch(Type::u8, {bytes, 1}).data,
         antialiasing_buffer, gpu::describe(request.execution().stream));
  };
  if (source.type == Type::f64) return call_with(sites.low, sites.high);
  if (source.type == Type::f32) return call_with(static_cast<float>(sites.low), static_cast<float>(sites.high));
  call_with(static_cast<int>(sites.low), static_cast<int>(sites.high));  // Narrower integers are passed as ints.
}

}  // namespace

void distance(Request& request, const Plane& source, double low, double high, const Outputs& outputs, NppiSize roi,
              const void* buffer, const void* antialiasing_buffer) {
  Operand src = operand("pSrc", source, roi);
  Operand voronoi = operand("pDstVoronoi", outputs[0], roi, Presence::optional);
  Operand indices = operand("pDstVoronoiIndices", outputs[1], roi, Presence::optional);
  Operand manhattan = operand("the Manhattan output", outputs[2], roi, Presence::optional);
  Operand transform = operand("pDstTransform", outputs[3], roi, Presence::optional);
  void* const nvidias = antialiasing_buffer != nullptr ? antialiasing_function(request) : nullptr;
  if (src.view.empty()) return;
  request.admit({&src, &voronoi, &indices, &manhattan, &transform});
  const ScratchBuffer scratch = request.check_buffer(buffer, buffer != nullptr ? distance_buffer(roi) : 0);
  if (nvidias != nullptr) return antialias(request, nvidias, source, {low, high}, outputs, roi, antialiasing_buffer);

  // The library writes the nearest sites into the first output of pairs, and the others are made from that.
  DistanceOutputs results;
  if (transform.view.data != nullptr) results.distance = transform.view;
  for (const Operand* pairs : {&manhattan, &indices, &voronoi}) {
    if (pairs->view.data != nullptr) results.nearest = pairs->view;
  }
  if (results.nearest) {
    if (std::max(roi.width, roi.height) > NPP_MAX_16S) {
      refuse(NPP_SIZE_ERROR, "the ROI is ", roi, " but 16-bit pairs hold sides of up to 32767; pass null for them");
    }
    results.nearest->type = Type::i16;
  } else if (!results.distance) {
    return;
  }
  request.run_in(scratch, [&](const Execution& execution) {
    distance_transform(src.view, results, {.sites = {low, high}, .rounding = Rounding::toward_zero}, execution);
  });
  if (voronoi.view.data != nullptr && indices.view.data != nullptr)
    copy(voronoi.view, indices.view, request.execution());
  if (manhattan.view.data != nullptr) {
    request.for_each(src.view.size, ManhattanPair{*results.nearest, manhattan.view, manhattan.view.type == Type::u16});
  }
}

void count(Request& request, const Plane& source, NppiSize roi, int* counts, Array low, Array high,
           const void* buffer) {
  const int counted = std::min(source.channels, 3);
  Operand src = operand("pSrc", source, roi);
  Operand dst = operand("pCounts", {counts, sizeof(int)}, {1, counted});
  if (counted > 1) {
    check_on_host("aLowerBound", low.data);
    check_on_host("aUpperBound", high.data);
  }
  std::array<Range, 3> ranges;
  for (int c = 0; c < counted; ++c) {
    ranges[c] = {low[c], high[c]};
    if (!(ranges[c].low <= ranges[c].high)) {
      refuse(NPP_RANGE_ERROR, "the bounds are ", ranges[c].low, " and ", ranges[c].high,
             "; the lower must not be above the upper");
    }
  }
  request.admit({&src, &dst});
  request.check_buffer(buffer, least_buffer);
  if (counted == 1) return count_in_range(src.view, dst.view, ranges[0], request.execution());

  // The library counts all channels in one range, so count in each range and keep the diagonal.
  const View all = request.scratch(Type::i32, {1, counted}, source.channels);
  for (int c = 0; c < counted; ++c) count_in_range(src.view, all.crop({0, c, 1, 1}), ranges[c], request.execution());
  View diagonal = all;
  diagonal.channels = 1;
  diagonal.row_stride += sizeof(int);
  copy(diagonal, dst.view, request.execution());
}

}  // namespace tamis::npp
