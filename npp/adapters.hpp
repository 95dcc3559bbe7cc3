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

// edges.cpp
void edges(Request& request, Frame frame, int kernel, int mask_size, int low, int high, int norm, const void* buffer);
void corners(Request& request, const Frame& frame, int kernel, int mask_size, int window_size, double k, double scale,
             const void* buffer);

// adaptive.cpp
void smooth_alike(Request& request, const Frame& frame, int radius, int step, double value_variance,
                  double place_variance);
void sharpen_detail(Request& request, Frame frame, double radius, double sigma, double weight, double threshold,
                    const void* buffer);
void denoise(Request& request, const Frame& frame, NppiSize size, NppiPoint anchor, Array noise);
void compare_with_mean(Request& request, const Frame& frame, NppiSize size, double delta, int above, int other);

// labels.cpp
void label_areas(Request& request, const Plane& source, const Plane& labels, NppiSize roi, int norm,
                 const void* buffer);
void label_batch(Request& request, Type type, const NppiImageDescriptor* sources, const NppiImageDescriptor* labels,
                 BatchShape shape, int norm);
void compress(Request& request, const Plane& labels, NppiSize roi, int starting_number, int* count, const void* buffer);
void compress_batch(Request& request, const NppiImageDescriptor* labels, const NppiBufferDescriptor* buffers,
                    Npp32u* greatest, BatchShape shape, int buffer_size);

// flood.cpp
void fill_area(Request& request, const Plane& plane, NppiSize roi, NppiPoint seed, std::optional<Limits> limits,
               Array value, std::optional<Array> boundary, int norm, NppiConnectedRegion* region, const void* buffer);

// sizes.cpp
int canny_buffer(NppiSize roi);
int harris_buffer(NppiSize roi);
int flood_buffer(NppiSize roi);
int label_buffer(NppiSize roi);
int compress_buffer(int starting_number);
std::size_t morph_buffer(NppiSize roi, std::size_t pixel_bytes);
std::size_t distance_buffer(NppiSize roi);
void median_size(Request& request, NppiSize roi, NppiSize mask, Npp32u* size, int border);
void box_size(Request& request, NppiSize roi, int channels, int* size);
void morph_size(Request& request, NppiSize roi, std::size_t pixel_bytes, int* size);
void roi_size(Request& request, int (*bytes)(NppiSize), NppiSize roi, int* size);
void unsharp_size(Request& request, double radius, double sigma, int* size);
void compress_size(Request& request, int starting_number, int* size);
void distance_size(Request& request, NppiSize roi, std::size_t* size);
void antialiasing_size(Request& request, NppiSize roi, std::size_t* size);
void count_size(Request& request, NppiSize roi, std::size_t* size);

}  // namespace tamis::npp
