// The flood fills. The library finds the area, and one pass paints it and its boundary, and measures it.
#include <cstring>

#include "adapters.hpp"
#include "enumerations.hpp"
#include "flood_pixels.hpp"
#include "tamis/regions.hpp"

namespace tamis::npp {
namespace {

/// A C1 form's values were passed as they are, and need no check.
Colour colour_from(const char* name, Array values, int channels) {
  if (channels > 1) check_on_host(name, values.data);
  Colour colour{};
  for (int c = 0; c < channels; ++c) colour.samples[c] = static_cast<Npp32u>(values[c]);
  return colour;
}

void set_limits(FloodOptions& options, const Limits& limits, int channels) {
  const Colour lows = colour_from("aMin", limits.low, channels);
  const Colour highs = colour_from("aMax", limits.high, channels);
  options.relative = limits.from_seed;
  for (int c = 0; c < channels; ++c) {
    const double low = lows.samples[c];
    const double high = highs.samples[c];
    if (!limits.from_seed && low > high)
      refuse(NPP_RANGE_ERROR, "the range is ", low, " to ", high, "; its minimum must not be above its maximum");
    options.channel_ranges.push_back({limits.from_seed ? -low : low, high});
  }
}

}  // namespace

void fill_area(Request& request, const Plane& plane, NppiSize roi, NppiPoint seed, std::optional<Limits> limits,
               Array value, std::optional<Array> boundary, int norm, NppiConnectedRegion* region, const void* buffer) {
  Operand image = operand("pSrcDst", plane, roi);
  check_not_empty(roi);
  if (seed.x < 0 || seed.y < 0 || seed.x >= roi.width || seed.y >= roi.height)
    refuse(NPP_OUT_OFF_RANGE_ERROR, "oSeed is ", seed, ", which is outside the ", roi, " ROI");
  FloodOptions options{.connectivity = connectivity_from(norm)};
  if (limits) set_limits(options, *limits, plane.channels);
  const Colour colour = colour_from("aNewValues", value, plane.channels);
  const Colour rim = boundary ? colour_from("aBoundaryValues", *boundary, plane.channels) : colour;
  request.admit({&image});
  if (region != nullptr) request.check_host_result("pConnectedRegion", region);
  ScratchBuffer scratch = request.check_buffer(buffer, flood_buffer(roi));

  const Size size = image.view.size;
  const View total = region != nullptr ? request.scratch_in(scratch, Type::u8, {sizeof(Tally), 1}) : View{};
  const View mask = request.scratch_in(scratch, Type::u8, {(size.width + 15) / 16 * 16, size.height})
                        .crop({0, 0, size.width, size.height});
  request.run_in(scratch,
                 [&](const Execution& execution) { flood(image.view, mask, {seed.x, seed.y}, options, execution); });
  const PaintArea paint{mask, image.view, size_of(plane.type), seed, colour, rim, boundary.has_value()};
  if (region == nullptr) return request.for_each(size, paint);

  request.clear(total);
  request.add_up(size, paint, static_cast<Tally*>(total.data));
  Tally tally;
  request.fetch(&tally, total.data, sizeof tally);
  const NppiConnectedRegion result = tally.region();
  std::memcpy(region, &result, sizeof result);
}

}  // namespace tamis::npp
