// The general method for pyramids: each sample of the smaller image reads its own window, and sums it in doubles. With
// no tile to fill, it also suits a GPU's small images and many channels.
#pragma once

#include "core/steps/numbers.hpp"
#include "ops/pyramid/op.hpp"

namespace tamis::detail {

template <bool GoesUp>
struct PyramidOfSample {
  using Weights = Binomial<double>;
  static constexpr int side = GoesUp ? 3 : 5;
  using Window = std::array<std::array<double, side>, side>;

  /// The lattice counts channels, and then columns, rows and images.
  TAMIS_HD void operator()(Voxel voxel, std::int64_t /*index*/) const {
    const Place place{voxel.y, voxel.z, voxel.item, static_cast<int>(voxel.x)};
    if constexpr (GoesUp)
      go_up(place);
    else
      go_down(place);
  }

  PyramidStep job;

 private:
  [[nodiscard]] TAMIS_HD Window window_on(const Place& centre) const {
    const ConstView& src = job.stencil.src;
    int columns[side];
    int rows[side];
    for (int i = 0; i < side; ++i) {
      columns[i] = index_of(centre.x + i - side / 2, src.size.width);
      rows[i] = index_of(centre.y + i - side / 2, src.size.height);
    }
    const std::byte* image = static_cast<const std::byte*>(src.data) + centre.item * src.batch_stride;
    return dispatch(src.type, [&]<class T>() {
      Window window;
      for (int j = 0; j < side; ++j) {
        const T* row = reinterpret_cast<const T*>(image + std::max(rows[j], 0) * src.row_stride) + centre.channel;
        for (int i = 0; i < side; ++i) {
          window[j][i] = (rows[j] | columns[i]) < 0
                             ? job.stencil.border_value
                             : static_cast<double>(value_of(row[std::int64_t{columns[i]} * src.channels]));
        }
      }
      return window;
    });
  }

  [[nodiscard]] TAMIS_HD int index_of(std::int64_t index, std::int64_t size) const {
    return static_cast<int>(static_cast<std::uint64_t>(index) < static_cast<std::uint64_t>(size) ? index
                                                                                                 : beyond(index, size));
  }
  [[nodiscard]] [[gnu::noinline]] TAMIS_HD std::int64_t beyond(std::int64_t index, std::int64_t size) const {
    return job.index_of(index, size);
  }

  TAMIS_HD void go_down(const Place& output) const {
    const Window window = window_on({2 * output.x, 2 * output.y, output.item, output.channel});
    const auto down = [](auto at) { return Weights::down(at(0), at(1), at(2), at(3), at(4)); };
    const double sum = down([&](int j) { return down([&](int i) { return window[j][i]; }); });
    set_number_at(job.stencil.dst, output, sum, job.stencil.rounding);
  }

  /// Writes the four outputs from twice this place on. Beyond twice src's size, the last column is repeated, and the
  /// last row but one.
  TAMIS_HD void go_up(const Place& half) const {
    const auto [width, height] = job.stencil.src.size;
    const Window window =
        window_on({std::min(half.x, width - 1), std::min(half.y, height - 1), half.item, half.channel});
    const auto up = [](bool is_between, auto at) {
      return is_between ? Weights::between(at(1), at(2)) : Weights::on(at(0), at(1), at(2));
    };
    const View& dst = job.stencil.dst;
    for (int n = 0; n < 4; ++n) {
      const Place output{2 * half.x + n % 2, 2 * half.y + n / 2, half.item, half.channel};
      const double sum =
          up(n / 2 == 1, [&](int j) { return up(n % 2 == 1 || half.x == width, [&](int i) { return window[j][i]; }); });
      if (output.x < dst.size.width && output.y < dst.size.height)
        set_number_at(dst, output, sum, job.stencil.rounding);
    }
  }
};

template <class Processor>
void resample_each_sample(const PyramidStep& job, Processor& processor) {
  const View& dst = job.stencil.dst;
  const Lattice outputs{dst.channels, dst.size.width, dst.size.height, dst.batch};
  if (job.goes_up) return processor.each(outputs.blocks(1, 2, 2), PyramidOfSample<true>{job}, 150);
  processor.each(outputs, PyramidOfSample<false>{job}, 150);
}

}  // namespace tamis::detail
