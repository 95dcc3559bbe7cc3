// Labels, which in NPP are the index of each area's first pixel, and their compression to consecutive numbers.
#include <algorithm>
#include <cstring>
#include <numeric>

#include "adapters.hpp"
#include "enumerations.hpp"
#include "label_pixels.hpp"
#include "tamis/regions.hpp"

namespace tamis::npp {
namespace {

/// Zeros have areas too.
RegionOptions areas_of_equal_value(int norm) {
  return {.connectivity = connectivity_from(norm), .range = Range{0, NPP_MAX_32U}, .by_value = true};
}

/// How many images go at once: enough to fill a GPU, with scratch that does not grow with the batch.
int group_size(BatchShape shape) {
  const std::int64_t pixels = (shape.roi.width + std::int64_t{64}) * shape.roi.height;
  return static_cast<int>(std::clamp<std::int64_t>((1 << 25) / pixels, 1, std::min(shape.count, gpu::most_items)));
}

class Compressor {
 public:
  /// For up to `items` images at a time.
  Compressor(Request& request, NppiSize roi, int items, ScratchBuffer buffer) : request_(request) {
    set_.words = (size_from(roi).area() + 31) / 32;
    const std::int64_t length = items * set_.words + 1;
    bits_ = request.scratch_in(buffer, Type::u32, {length, 1});
    set_.bits = bits_.row<Npp32u>(0);
    set_.before = request.scratch_in(buffer, Type::u32, {length, 1}).row<Npp32u>(0);
    if (request.device().is_cuda())
      room_ = request.scratch_in(buffer, Type::u8, {gpu::room_to_count_bits(length, request.device()), 1});
  }

  /// Writes each image's greatest new label to `greatest`.
  void run(const Batch& labels, int items, Npp32u* greatest) const {
    const Size size = size_from(labels.roi);
    const std::int64_t length = bits_.size.width;
    request_.clear(bits_);
    request_.for_each(size, CollectLabels{labels, set_}, items);
    if (request_.device().is_cuda())
      gpu::count_bits_before(set_.bits, set_.before, length, room_, request_.execution().stream);
    else
      std::transform_exclusive_scan(set_.bits, set_.bits + length, set_.before, Npp32u{0}, std::plus{}, CountBits{});
    request_.for_each(size, RankLabels{labels, set_, greatest}, items);
  }

 private:
  const Request& request_;
  LabelSet set_{};
  View bits_;
  View room_;
};

}  // namespace

void label_areas(Request& request, const Plane& source, const Plane& labels, NppiSize roi, int norm,
                 const void* buffer) {
  Operand src = operand("pSrc", source, roi);
  Operand dst = operand("pDst", labels, roi);
  check_not_empty(roi);
  const RegionOptions options = areas_of_equal_value(norm);
  request.admit({&src, &dst});
  request.run_in(request.check_buffer(buffer, label_buffer(roi)),
                 [&](const Execution& execution) { first_pixels(src.view, dst.view, options, execution); });
}

void label_batch(Request& request, Type type, const NppiImageDescriptor* sources, const NppiImageDescriptor* labels,
                 BatchShape shape, int norm) {
  check_batch(shape);
  Operand src_list = operand("pSrcBatchList", list_of(sources), {1, shape.count});
  Operand dst_list = operand("pDstBatchList", list_of(labels), {1, shape.count});
  const RegionOptions options = areas_of_equal_value(norm);
  request.admit({&src_list, &dst_list});
  const std::vector<Batch> batches = checked_batches(request, {{&dst_list, Type::u32}, {&src_list, type}}, shape);

  const Size size = size_from(shape.roi);
  const int group = group_size(shape);
  const Size stacked{(size.width + 15) / 16 * 16, size.height * group};
  const View src_stack = request.scratch(type, stacked);
  const View dst_stack = request.scratch(Type::u32, stacked);
  for (int first = 0, items = 0; first < shape.count; first += items) {
    items = std::min(group, shape.count - first);
    const auto unstacked = [&](const View& stack) {
      return stack.crop({0, 0, size.width, size.height}).batched(items, size.height * stack.row_stride);
    };
    const Batch src = batches[1].from(first);
    request.for_each(size, GatherImages{src, src_stack}, items);
    first_pixels(unstacked(src_stack), unstacked(dst_stack), options, request.execution());
    request.for_each(size, ScatterLabels{dst_stack, src, batches[0].from(first)}, items);
  }
}

void compress(Request& request, const Plane& labels, NppiSize roi, int starting_number, int* count,
              const void* buffer) {
  Operand image = operand("pSrcDst", labels, roi);
  check_batch({1, roi, false});
  request.admit({&image});
  request.check_host_result("pNewNumber", count);
  ScratchBuffer scratch = request.check_buffer(buffer, compress_buffer(starting_number));
  auto* greatest = request.scratch_in(scratch, Type::u32, {1, 1}).row<Npp32u>(0);
  const Batch one{.roi = roi, .sample_bytes = sizeof(Npp32u), .only = {labels.data, labels.step}};
  Compressor(request, roi, 1, scratch).run(one, 1, greatest);
  Npp32u result = 0;
  request.fetch(&result, greatest, sizeof result);
  result = std::min<Npp32u>(result + 1, NPP_MAX_32S);
  std::memcpy(count, &result, sizeof result);
}

/// The caller's buffers are not used, since only the GPU knows where they are.
void compress_batch(Request& request, const NppiImageDescriptor* labels, const NppiBufferDescriptor* buffers,
                    Npp32u* greatest, BatchShape shape, int /*buffer_size*/) {
  check_batch(shape);
  Operand list = operand("pSrcDstBatchList", list_of(labels), {1, shape.count});
  Operand buffer_list = operand("pBufferList", list_of(buffers), {1, shape.count}, Presence::optional);
  Operand results = operand("pNewMaxLabelIDList", {greatest, sizeof *greatest}, {1, shape.count});
  request.admit({&list, &buffer_list, &results});
  const Batch batch = checked_batches(request, {{&list, Type::u32}}, shape).front();
  const int group = group_size(shape);
  const Compressor compressor(request, shape.roi, group, {});
  for (int first = 0, items = 0; first < shape.count; first += items) {
    items = std::min(group, shape.count - first);
    compressor.run(batch.from(first), items, greatest + first);
  }
}

}  // namespace tamis::npp
