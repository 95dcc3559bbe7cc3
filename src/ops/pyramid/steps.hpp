// The general method for pyramids: each sample of the smaller image reads its own window, and sums it in doubles.
#pragma once

#include "core/steps/numbers.hpp"
#include "ops/pyramid/op.hpp"

namespace tamis::detail {

template <bool GoesUp>
struct PyramidOfSample {
  using Weights = Binomial<double>;
  static constexpr int side = GoesUp ? 3 : 5;
  using Row = std::array<double, side>;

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
  /// The indices in src of a window's columns or rows. They are negative beyond a constant border.
  using Indices = std::array<int, side>;

  [[nodiscard]] TAMIS_HD Indices around(std::int64_t centre, std::int64_t size) const {
    if (centre < side / 2 || centre + side / 2 >= size) return at_border(centre, size);
    Indices indices;
    for (int i = 0; i < side; ++i) indices[i] = static_cast<int>(centre) + i - side / 2;
    return indices;
  }
  [[nodiscard]] [[gnu::noinline]] TAMIS_HD Indices at_border(std::int64_t centre, std::int64_t size) const {
    Indices indices;
    for (int i = 0; i < side; ++i) indices[i] = static_cast<int>(job.index_of(centre + i - side / 2, size));
    return indices;
  }

  /// Returns what reads the columns around `centre` from a row of src.
  [[nodiscard]] TAMIS_HD auto reader_around(const Place& centre) const {
    const ConstView& src = job.stencil.src;
    const Indices columns = around(centre.x, src.size.width);
    const int size = bytes_of(src.type);
    const std::byte* image =
        static_cast<const std::byte*>(src.data) + centre.item * src.batch_stride + centre.channel * size;
    std::array<std::ptrdiff_t, side> offsets;
    for (int i = 0; i < side; ++i) offsets[i] = std::ptrdiff_t{std::max(columns[i], 0)} * src.channels * size;
    return [=, &src, &stencil = job.stencil](int y) {
      const std::byte* first = image + std::max(y, 0) * src.row_stride;
      Row row;
      dispatch(src.type, [&]<class T>() {
        for (int i = 0; i < side; ++i)
          row[i] = static_cast<double>(value_of(*reinterpret_cast<const T*>(first + offsets[i])));
      });
      if (!GoesUp && stencil.border == Border::constant) {
        for (int i = 0; i < side; ++i) row[i] = (y | columns[i]) < 0 ? stencil.border_value : row[i];
      }
      return row;
    };
  }

  TAMIS_HD void go_down(const Place& output) const {
    const auto read = reader_around({2 * output.x, 0, output.item, output.channel});
    const Indices rows = around(2 * output.y, job.stencil.src.size.height);
    const auto along = [&](int j) {
      const auto [a, b, c, d, e] = read(rows[j]);
      return Weights::down(a, b, c, d, e);
    };
    set_number_at(job.stencil.dst, output, Weights::down(along(0), along(1), along(2), along(3), along(4)),
                  job.stencil.rounding);
  }

  /// Writes the four outputs from twice this place on. Beyond twice src's size, the last column is repeated, and the
  /// last row but one.
  TAMIS_HD void go_up(const Place& half) const {
    const auto [width, height] = job.stencil.src.size;
    const auto read = reader_around({std::min(half.x, width - 1), 0, half.item, half.channel});
    const Indices rows = around(std::min(half.y, height - 1), height);
    const Row window[] = {read(rows[0]), read(rows[1]), read(rows[2])};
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
