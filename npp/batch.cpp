#include "batch.hpp"

#include "request.hpp"
#include "tamis/regions.hpp"

namespace tamis::npp {
namespace {

std::vector<NppiImageDescriptor> fetch_list(const Request& request, const NppiImageDescriptor* list, int count) {
  std::vector<NppiImageDescriptor> entries(count);
  request.fetch(entries.data(), list, count * sizeof *list);
  return entries;
}

}  // namespace

void check_batch(BatchShape shape) {
  if (shape.count < 1) refuse(NPP_SIZE_ERROR, "nBatchSize is ", shape.count, "; it must be 1 or more");
  check_not_empty(shape.roi);
  if (size_from(shape.roi).area() > max_region_pixels)
    refuse(NPP_SIZE_ERROR, "the ROI is ", shape.roi, "; it may have at most ", max_region_pixels, " pixels");
}

std::vector<Batch> checked_batches(Request& request, std::initializer_list<BatchList> lists, BatchShape shape) {
  const auto descriptors = [](const BatchList& each) {
    return static_cast<const NppiImageDescriptor*>(each.list->view.data);
  };
  const NppiImageDescriptor* sizes = shape.has_own_sizes ? descriptors(*lists.begin()) : nullptr;
  std::vector<Batch> batches;
  for (const BatchList& each : lists) batches.push_back({descriptors(each), sizes, shape.roi, size_of(each.type)});
  if (!request.may_look()) return batches;

  std::vector<NppiImageDescriptor> first;
  for (const BatchList& each : lists) {
    const std::vector<NppiImageDescriptor> entries = fetch_list(request, descriptors(each), shape.count);
    if (first.empty()) first = entries;
    for (int i = 0; i < shape.count; ++i) {
      const std::string name = std::string(each.list->name) + '[' + std::to_string(i) + ']';
      const NppiSize size = shape.has_own_sizes ? first[i].oSize : shape.roi;
      if (size.width > shape.roi.width || size.height > shape.roi.height)
        refuse(NPP_SIZE_ERROR, name, " is ", size, ", which is larger than oMaxSizeROI, ", shape.roi);
      request.admit_beside(*each.list, operand(name.c_str(), {entries[i].pData, each.type, entries[i].nStep, 1}, size));
    }
  }
  return batches;
}

}  // namespace tamis::npp
