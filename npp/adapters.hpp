// What the table's rows call: each puts a kind of NPP function in the library's terms. Enumerations arrive as ints,
// since C callers can pass any value.
#pragma once

#include "fixed.hpp"
#include "request.hpp"
#include "tamis/convolve.hpp"
#include "tamis/morphology.hpp"

namespace tamis::npp {

using Morphology = void (*)(ConstView, View, const MorphologyOptions&, const Execution&);

// linear.cpp
void weigh(Request& request, const Frame& frame, Array weights, NppiSize size, NppiPoint anchor, int divisor);
void weigh_line(Request& request, Axis axis, const Frame& frame, Array weights, int length, int anchor, int divisor);
void weigh_both_axes(Request& request, const Frame& frame, int length, Array weights);
void gauss(Request& request, const Frame& frame, int mask_size);
void fixed(Request& request, const Fixed& filter, const Frame& frame, int mask_size);
void low_pass(Request& request, const Frame& frame, int mask_size);
void mean(Request& request, const Frame& frame, NppiSize size, NppiPoint anchor);
void mean_with_buffer(Request& request, const Frame& frame, NppiSize size, NppiPoint anchor, const void* buffer);
void sum_line(Request& request, Axis axis, const Frame& frame, int length, int anchor);
void gradient(Request& request, const GradientKernel& weights, const Plane& source, const Placement& placement,
              const Outputs& outputs, NppiSize roi, int mask_size, int norm);

// order.cpp
void middle(Request& request, const Frame& frame, NppiSize size, NppiPoint anchor, const void* buffer);
void extremum(Request& request, Morphology filter, const Frame& frame, NppiSize size, NppiPoint anchor);
/// `mask` holds flags if it is of bytes, and otherwise heights.
void masked(Request& request, Morphology filter, const Frame& frame, Array mask, NppiSize size, NppiPoint anchor);
/// `passes` is how many windows deep `filter` reads.
void morph(Request& request, Morphology filter, int passes, const Frame& frame, Array mask, NppiSize size,
           NppiPoint anchor, const void* buffer);

// distance.cpp
void distance(Request& request, const Plane& source, double low, double high, const Outputs& outputs, NppiSize roi,
              const void* buffer, const void* antialiasing_buffer);
void count(Request& request, const Plane& source, NppiSize roi, int* counts, Array low, Array high, const void* buffer);

// sizes.cpp
std::size_t morph_buffer(NppiSize roi, std::size_t pixel_bytes);
std::size_t distance_buffer(NppiSize roi);
void median_size(Request& request, NppiSize roi, NppiSize mask, Npp32u* size, int border);
void box_size(Request& request, NppiSize roi, int channels, int* size);
void morph_size(Request& request, NppiSize roi, std::size_t pixel_bytes, int* size);
void distance_size(Request& request, NppiSize roi, std::size_t* size);
void antialiasing_size(Request& request, NppiSize roi, std::size_t* size);
void count_size(Request& request, NppiSize roi, std::size_t* size);

}  // namespace tamis::npp
