// A back end lists each image's different values in order. Each pixel then looks for its own in the list.
#pragma once

#include "ops/relabel/op.hpp"

namespace tamis::detail {

/// Different numbers, in order.
struct ValueList {
  /// How many are less than `value`, which is known to be from `low` to `high`.
  [[nodiscard]] TAMIS_HD std::uint32_t place_of(std::uint64_t value, std::uint32_t low, std::uint32_t high) const {
    for (std::uint32_t span = high - low + 1; span > 1; span -= span / 2)
      low += values[low + span / 2 - 1] < value ? span / 2 : 0;
    return low;
  }
  [[nodiscard]] TAMIS_HD std::uint32_t place_of(std::uint64_t value) const { return place_of(value, 0, *length); }

  const std::uint64_t* values = nullptr;
  const std::uint32_t* length = nullptr;
};

/// Puts the image's number above each ordinal, so that one sort serves a batch.
struct BatchKeys {
  [[nodiscard]] TAMIS_HD std::uint64_t start_of(std::int64_t item) const {
    return value_bits < 64 ? static_cast<std::uint64_t>(item) << value_bits : 0;
  }
  TAMIS_HD std::uint64_t operator()(std::int64_t item, std::uint64_t ordinal) const {
    return start_of(item) | (all_values.values != nullptr ? all_values.place_of(ordinal) : ordinal);
  }

  int value_bits;
  /// Ordinals of 64 bits leave no room for the image, unless their places in this list stand for them.
  ValueList all_values = {};
};

template <class Processor>
void write_places(Processor& processor, const Renumbering& job, BatchKeys keys, ValueList list,
                  const std::uint32_t* starts) {
  const std::uint32_t most = job.goal.most();
  processor.each_stretch(job.pixels, [=] TAMIS_HD(typename Processor::Stretch stretch) {
    const std::int64_t item = stretch.first.item;
    const std::uint32_t first = starts[item];
    const std::uint32_t last = starts[item + 1] - 1;
    const auto label_of = [&](std::uint64_t bits) {
      const std::uint64_t ordinal = job.src.ordinals(bits);
      const std::uint32_t place = list.place_of(keys(item, ordinal), first, last) - first;
      return std::min(place + (ordinal < job.src.ordinals.zero ? 1 : 0), most);
    };
    with_words_at(job.src.view, stretch.first, [&]<class In>(const In* in) {
      with_words_at(job.goal.labels, stretch.first, [&](auto* out) {
        In known = 0;
        std::uint32_t label = 0;
        for (int i = 0; i < stretch.count * stretch.lanes; i += stretch.lanes) {
          const In bits = in[i];
          if (bits != known && bits != 0) label = label_of(known = bits);
          out[i] = bits == 0 ? 0 : label;
        }
      });
    });
  });
}

/// `List` keeps in scratch the keys of the pixels, and that of a 0 in each image.
template <class Processor, ValueList (*List)(Processor&, const Renumbering&, BatchKeys)>
void renumber(const Renumbering& job, Processor& processor) {
  const std::int64_t items = job.pixels.items;
  BatchKeys keys{8 * size_of(job.src.view.front.type)};
  if (keys.value_bits == 64 && items > 1) keys = {32, List(processor, job, keys)};
  const ValueList list = List(processor, job, keys);
  const auto start_of = [=]
      TAMIS_HD(std::int64_t item) { return item == items ? *list.length : list.place_of(keys.start_of(item)); };
  if constexpr (!Processor::on_gpu) {
    for (std::int64_t i = 0; i < items; ++i) job.goal.check_room(processor.call, start_of(i + 1) - start_of(i) - 1);
  }
  auto* starts = processor.call.template scratch<std::uint32_t>(items + 1);
  processor.each(items + 1, [=] TAMIS_HD(std::int64_t item) {
    starts[item] = start_of(item);
    if (item < items) Cell{job.goal.count, {.item = item}}.set_whole(start_of(item + 1) - starts[item] - 1);
  });
  write_places(processor, job, keys, list, starts);
}

}  // namespace tamis::detail
