// Each row of slopes becomes three rows of products in a ring, which are summed down the columns and then along the
// row. Limited by the loads of those rows.
#include "ops/moments/corners.hpp"

#include "cpu/convert.hpp"
#include "cpu/epilogue.hpp"
#include "cpu/fold.hpp"
#include "cpu/processor.hpp"
#include "cpu/row_writer.hpp"

namespace tamis::detail {
namespace cpu {
namespace {

constexpr int terms = formulas::Corner::terms;

template <class Real>
class CornerRows {
 public:
  CornerRows(const CornerResponse& job, const ThreadTile& tile)
      : job_(job),
        reader_(job.stencil, tile),
        first_{tile.x + job.stencil.origin.x + 1, tile.y + job.stencil.origin.y + 1},
        channels_(job.stencil.src.channels),
        columns_(static_cast<int>(tile.width) + 2 * job.radius()),
        samples_(3, reader_.samples() * sizeof(Real)),
        products_(terms * (job.side() + 1), reader_.samples() * sizeof(Real)) {}

  /// Puts row `j` of the products in the ring.
  void take_products(int j) {
    const int row = job_.shown(j, first_.y, job_.stencil.src.size.height);
    Real* __restrict xx = product(j % job_.side(), 0);
    Real* __restrict xy = product(j % job_.side(), 1);
    Real* __restrict yy = product(j % job_.side(), 2);
    const std::int64_t count = std::int64_t{columns_} * channels_;
    if (row < 0) {
      for (Real* term : {xx, xy, yy}) std::fill_n(term, count, 0);
      return;
    }
    const std::array rows{samples(row), samples(row + 1), samples(row + 2)};
    at_full_speed([=, job = job_, gap = channels_] {
#pragma GCC ivdep
      for (std::int64_t i = 0; i < count; ++i) {
        const auto [x, y] = job.slopes([&](int column, int line) { return rows[line][i + column * gap]; });
        xx[i] = x * x, xy[i] = x * y, yy[i] = y * y;
      }
    });
    for (int k = 0; k < 2 * job_.radius(); ++k) {
      const int x = k < job_.radius() ? k : columns_ - 1 - (k - job_.radius());
      const int shown = job_.shown(x, first_.x, job_.stencil.src.size.width);
      for (std::int64_t c = 0; c < channels_ && shown != x; ++c) {
        for (Real* term : {xx, xy, yy}) term[x * channels_ + c] = shown < 0 ? 0 : term[shown * channels_ + c];
      }
    }
  }

  /// Of the rows in the ring, the first of which is row `y`.
  template <int Side>
  void respond(int y, Real* __restrict results, std::int64_t count) const {
    at_full_speed([&, formula = job_.formula, gap = channels_] {
      for (int k = 0; k < terms; ++k) {
        std::array<const Real*, Side> rows{};
        for (int j = 0; j < Side; ++j) rows[j] = product((y + j) % Side, k);
        Real* __restrict sums = product(Side, k);
#pragma GCC ivdep
        for (std::int64_t i = 0, end = count + (Side - 1) * gap; i < end; ++i)
          sums[i] = sum_of<Side>([&](int j) { return rows[j][i]; });
      }
      const std::array<const Real*, terms> columns{product(Side, 0), product(Side, 1), product(Side, 2)};
#pragma GCC ivdep
      for (std::int64_t i = 0; i < count; ++i) {
        const auto sum = [&](int k) { return sum_of<Side>([&](int x) { return columns[k][i + x * gap]; }); };
        results[i] = formula.template finish<Real>({sum(0), sum(1), sum(2)}, 0, 0)[0];
      }
    });
  }

 private:
  template <int Count, class Term>
  static Real sum_of(Term term) {
    return [&]<int... Index>(std::integer_sequence<int, Index...>) {
      return (... + term(Index));
    }(std::make_integer_sequence<int, Count>{});
  }

  [[nodiscard]] Real* product(int slot, int term) const { return products_.template as<Real>(terms * slot + term); }

  /// Rows are mostly asked for in turn, but a border goes back to earlier ones.
  const Real* samples(int row) {
    if (std::exchange(held_[row % 3], row) != row) read_as(type_of<Real>, reader_, row, samples_[row % 3]);
    return samples_.template as<Real>(row % 3);
  }

  const CornerResponse& job_;
  RowReader reader_;
  Point first_;  // In src, of the slopes.
  std::int64_t channels_;
  int columns_;
  Rows samples_;
  std::array<int, 3> held_{-1, -1, -1};
  Rows products_;  // One more slot than the ring has the sums down the columns.
};

template <class Real>
void corners_of_tile(const CornerResponse& job, const ThreadTile& tile) {
  using Own = CornerRows<Real>;
  constexpr std::array of_side{&Own::template respond<2>, &Own::template respond<3>, &Own::template respond<4>,
                               &Own::template respond<5>, &Own::template respond<6>, &Own::template respond<7>};
  Stencil reals = job.stencil;
  reals.result = type_of<Real>;
  const RowWriter writer(reals, tile);
  Own rows(job, tile);
  for (int j = 0; j < job.side() - 1; ++j) rows.take_products(j);
  for (int y = 0; y < tile.height; ++y) {
    rows.take_products(y + job.side() - 1);
    writer.write_from(y, [&](std::byte* results) {
      (rows.*of_side[job.side() - 2])(y, reinterpret_cast<Real*>(results), writer.samples());
    });
  }
}

bool corners_by_rows(const CornerResponse& job, Call& call) {
  const ThreadTiling tiling = ring_tiling(job.stencil, terms * job.side() + 8, job.computes_in_floats() ? 4 : 8, 4);
  const auto work = job.computes_in_floats() ? corners_of_tile<float> : corners_of_tile<double>;
  return has_simd() &&
         for_each_tile_if_room(call, job.stencil, tiling, [&](const ThreadTile& tile) { work(job, tile); });
}

}  // namespace
}  // namespace cpu

template <>
Methods<CornerResponse> cpu_methods() {
  static constexpr Method<CornerResponse> methods[] = {cpu::folded<CornerResponse>,
                                                       {"corners", nullptr, cpu::corners_by_rows}};
  return methods;
}

}  // namespace tamis::detail
