#include "filter.hpp"

#include <algorithm>
#include <span>

#include "array.hpp"

namespace tamis::python {
namespace {

namespace nb = nanobind;

/// Fills the start of `arrays`, with null for None.
void unpack(const nb::tuple& given, std::span<const Array*> arrays) {
  const std::size_t count = given.size();
  if (count > arrays.size()) throw nb::value_error("no filter has that many images");
  for (std::size_t i = 0; i < count; ++i) arrays[i] = nb::cast<const Array*>(given[i]);
}

}  // namespace

Description Filter::describe(const nb::tuple& inputs, std::size_t output, const SharedOptions& shared) const {
  std::array<const Array*, max_images> arrays = {};
  unpack(inputs, arrays);
  Description description;
  Invocation call{name_, shared, {.description = &description}};
  for (std::size_t i = 0; i < max_images; ++i) {
    if (arrays[i] != nullptr) call.inputs[i] = View{.type = arrays[i]->type, .device = arrays[i]->device()};
  }
  call.outputs.at(output) = View{};
  body_(call);
  return description;
}

int Filter::result_type(const nb::tuple& inputs, std::size_t output) const {
  return static_cast<int>(describe(inputs, output, {}).type);
}

std::optional<std::array<std::int64_t, 2>> Filter::halo(const nb::tuple& inputs, const SharedOptions& shared) const {
  const std::optional<Reach> reach = describe(inputs, 0, {.anchor = shared.anchor, .border = shared.border}).reach;
  if (!reach) return {};
  // A reflecting border shows one side of a pixel on the other, so both sides get the larger reach.
  return std::array{std::max(reach->top, reach->bottom), std::max(reach->left, reach->right)};
}

void Filter::run(const nb::tuple& inputs, const nb::tuple& outputs, std::size_t batch_axes, std::uintptr_t stream,
                 const SharedOptions& shared) const {
  std::array<const Array*, 2 * max_images> arrays = {};
  const std::span sources = std::span(arrays).first<max_images>();
  const std::span targets = std::span(arrays).last<max_images>();
  unpack(inputs, sources);
  unpack(outputs, targets);

  const nb::gil_scoped_release no_gil;
  const Batches batches(arrays, batch_axes);
  Invocation call{name_, shared, {.stream = reinterpret_cast<Stream>(stream), .threads = shared.threads}};
  for (std::int64_t batch = 0; batch < batches.count(); ++batch) {
    for (std::size_t i = 0; i < max_images; ++i) {
      if (sources[i] != nullptr) call.inputs[i] = batches.view(*sources[i], batch);
      if (targets[i] != nullptr) call.outputs[i] = batches.view(*targets[i], batch);
    }
    body_(call);
  }
}

}  // namespace tamis::python
