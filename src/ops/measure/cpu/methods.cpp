// The CPU's one method for measurements: the shared steps.
#include "cpu/processor.hpp"
#include "ops/measure/steps.hpp"

namespace tamis::detail {
namespace cpu {

template <class Pass>
void tally(Processor& processor, const Measurement& job, const Pass& pass) {
  constexpr std::int64_t width = 128;
  constexpr std::int64_t height = 16;
  const auto step = [=, pixels = job.pixels, labels = job.labels, lines = job.lines](Voxel at, std::int64_t) {
    const std::int64_t right = std::min((at.x + 1) * width, pixels.width);
    const std::int64_t bottom = std::min((at.y + 1) * height, pixels.height);
    std::int64_t line = -1;
    typename Pass::Part part{};
    Voxel p = at;
    for (p.y = at.y * height; p.y < bottom; ++p.y) {
      int length = 1;
      for (p.x = at.x * width; p.x < right; p.x += length) {
        const std::uint64_t bits = with_words_at(labels.view, p, [&](const auto* row) -> std::uint64_t {
          for (length = 1; p.x + length < right && row[length] == row[0];) ++length;
          return row[0];
        });
        const std::int64_t found = line_of(labels, lines, p.item, bits);
        if (found < 0) continue;
        if (found != line) {
          if (line >= 0) pass.end(line, part);
          part = pass.begin(line = found);
        }
        pass.add(part, Run{p, length});
      }
    }
    if (line >= 0) pass.end(line, part);
  };
  processor.each(job.pixels.blocks(width, height), step, 8 * width * height);
}

}  // namespace cpu

template <>
Methods<Measurement> cpu_methods() {
  return only_steps<Measurement, cpu::Processor, measure_in_passes>();
}

}  // namespace tamis::detail
