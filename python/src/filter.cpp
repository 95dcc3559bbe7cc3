#include "filter.hpp"

#include <algorithm>
#include <span>

#include "array.hpp"
#include "released.hpp"

namespace tamis::python {
namespace {

namespace nb = nanobind;

/// Fills the start of `arrays`, with null for None.
void unpack(const nb::tuple& given, std::span<const Array*> arrays) {
  const std::size_t count = given.size();
  if (count > arrays.size()) throw nb::value_error("no filter has that many images");
  for (std::size_t i = 0; i < count; ++i) arrays[i] = nb::cast<const Array*>(given[i]);
}

/// A view with the array's type and device and no samples, which is all that a description looks at.
template <class AnyView>
AnyView blank_view(const Array& array) {
  return AnyView{View{.type = array.type, .device = array.device()}};
}

}  // namespace

Description Filter::describe(const nb::tuple& inputs, std::size_t output, const SharedOptions& shared) const {
  std::array<const Array*, max_inputs> arrays = {};
  unpack(inputs, arrays);
  Description description;
  const auto ask = [&]<class AnyView>(const Body<AnyView>& body) {
    BasicInvocation<AnyView> call{name_, shared, {.description = &description}};
    for (std::size_t i = 0; i < max_inputs; ++i) {
      if (arrays[i] != nullptr) call.inputs[i] = blank_view<AnyView>(*arrays[i]);
    }
    call.outputs.at(output) = AnyView{};
    body(call);
  };
  std::visit(ask, body_);
  return description;
}

int Filter::result_type(const nb::tuple& inputs, std::size_t output) const {
  return static_cast<int>(describe(inputs, output, {}).type);
}

std::optional<Extents> Filter::halo(const nb::tuple& inputs, const SharedOptions& shared) const {
  const std::optional<Reach> reach =
      describe(inputs, 0, {.anchor = shared.anchor, .border = shared.border, .missing = shared.missing}).reach;
  if (!reach) return {};
  // A reflecting border shows one side of a pixel on the other, so both sides get the larger reach.
  Extents sides{std::max(reach->top, reach->bottom), std::max(reach->left, reach->right)};
  if (std::holds_alternative<Body<volume::View>>(body_))
    sides.insert(sides.begin(), std::max(reach->front, reach->back));
  return sides;
}

void Filter::run(const nb::tuple& inputs, const nb::tuple& outputs, std::size_t batch_axes, std::uintptr_t stream,
                 const SharedOptions& shared) const {
  std::array<const Array*, max_inputs + max_outputs> arrays = {};
  const std::span sources = std::span(arrays).first<max_inputs>();
  const std::span targets = std::span(arrays).last<max_outputs>();
  unpack(inputs, sources);
  unpack(outputs, targets);

  const int threads = threads_or_default(shared.threads);
  Released no_gil;
  const Batches batches(arrays, batch_axes);
  const Execution execution{.stream = reinterpret_cast<Stream>(stream), .threads = threads, .watcher = &no_gil};
  const auto run_batches = [&]<class AnyView>(const Body<AnyView>& body) {
    BasicInvocation<AnyView> call{name_, shared, execution};
    for (std::int64_t batch = 0; batch < batches.count(); ++batch) {
      for (std::size_t i = 0; i < max_inputs; ++i) {
        if (sources[i] != nullptr) call.inputs[i] = batches.view<AnyView>(*sources[i], batch);
      }
      for (std::size_t i = 0; i < max_outputs; ++i) {
        if (targets[i] != nullptr) call.outputs[i] = batches.view<AnyView>(*targets[i], batch);
      }
      body(call);
    }
  };
  std::visit(run_batches, body_);
}

}  // namespace tamis::python
