// Direct correlation over a ring of converted rows, in the narrowest arithmetic that keeps the promised accuracy.
// A separable kernel runs along each row as it enters the ring. Limited by multiply-adds from about 5x5.
#include <algorithm>
#include <array>
#include <utility>

#include "core/rounding.hpp"
#include "cpu/convert.hpp"
#include "cpu/present.hpp"
#include "cpu/quotient.hpp"
#include "ops/correlate/cpu/kernels.hpp"
#include "ops/correlate/cpu/methods.hpp"

namespace tamis::detail::cpu {
namespace {

template <class Predicate>
bool all_weights(const Cells& weights, Predicate holds) {
  for (int i = 0; i < weights.count(); ++i) {
    if (!holds(weights.number(i % weights.width, i / weights.width))) return false;
  }
  return true;
}

/// The sum of the weights; 1 if there are none.
double total(const Cells& weights) {
  double sum = weights ? 0 : 1;
  for (int i = 0; i < weights.count(); ++i) sum += weights.number(i % weights.width, i / weights.width);
  return sum;
}

/// True for a blur of integers: its results, rounding errors and all, lie within the input's range.
bool stays_in_range(const Correlation& job) {
  const Type type = job.stencil.src.type;
  if (is_float(type) || job.stencil.result != type || job.divisor < 0) return false;
  const auto is_positive = [](double weight) { return weight >= 0; };
  const double error = job.exact() ? 0 : (job.weight_count() + 4) * (fits_f32(type) ? 0x1p-24 : 0x1p-53);
  const auto [low, high] = limits_of(type);
  return all_weights(job.weights, is_positive) && all_weights(job.along_y, is_positive) &&
         largest_sum(job) / job.divisor * (1 + error) < std::max(-low, high) + 0.4;
}

/// The most that one pass in fractions can be out by, in 256ths of a step, if its bias centres the products' errors.
double error_in_fractions(const Cells& weights) {
  double errors[2] = {};  // Of the weights that are too low, and too high.
  for (int i = 0; i < weights.count(); ++i) {
    const double weight = weights.number(i % weights.width, i / weights.width) * 0x1p16;
    const double error = to_sample<std::uint16_t>(weight) - weight;
    errors[error > 0 ? 1 : 0] += std::abs(error);
  }
  return weights.count() / 2.0 + std::max(errors[0], errors[1]);
}

/// Float weights to an integer output may be out by 1/32 of a step, which 16 bits manage for about ten taps.
bool fits_fractions(const Correlation& job) {
  const int taps = job.weight_count();
  const Type type = job.stencil.src.type;
  if (taps > 16 || size_of(type) != 1 || job.divisor != 1 || job.stencil.rounding != Rounding::nearest_even)
    return false;
  // The 128 that is added to each i8 must come through as it is.
  if (type == Type::i8 && std::abs(total(job.weights) * total(job.along_y) - 1) > 1e-6) return false;
  return stays_in_range(job) &&
         error_in_fractions(job.weights) + error_in_fractions(job.along_y) + taps % 2 / 2.0 < 7.9;
}

/// For samples that `fits_f32`.
Arithmetic floats_for(const Correlation& job) {
  // Well inside the range of f32, even over the divisor.
  const auto is_moderate = [](double weight) {
    return weight == 0 || (std::abs(weight) > 0x1p-60 && std::abs(weight) < 0x1p60);
  };
  const bool floats =
      fits_f32(job.stencil.result) && all_weights(job.weights, is_moderate) && all_weights(job.along_y, is_moderate);
  return floats ? Arithmetic::f32 : Arithmetic::f64;
}

Arithmetic arithmetic_for(const Correlation& job) {
  if (!fits_f32(job.stencil.src.type)) return Arithmetic::f64;
  if (job.exact()) {
    if (largest_sum(job) >= largest_i32_sum) return Arithmetic::f64;
    const auto is_short = [](double weight) { return std::abs(weight) <= INT16_MAX; };
    if (!all_weights(job.weights, is_short)) return Arithmetic::i32;
    const bool from_bytes_to_i16 = size_of(job.stencil.src.type) == 1 && job.stencil.result == Type::i16;
    return from_bytes_to_i16 && job.divisor == 1 && largest_sum(job) <= INT16_MAX ? Arithmetic::i16 : Arithmetic::pairs;
  }
  if (fits_fractions(job)) return Arithmetic::fractions;
  return floats_for(job);
}

Type lanes_of(Arithmetic arithmetic) {
  switch (arithmetic) {
    case Arithmetic::fractions: return Type::u16;
    case Arithmetic::i16: return Type::i16;
    case Arithmetic::f32: return Type::f32;
    case Arithmetic::f64: return Type::f64;
    default: return Type::i32;
  }
}

Taps taps_of(const Cells& weights, double divisor, Arithmetic arithmetic, const ConstView& src, int digits) {
  const int span = arithmetic == Arithmetic::pairs ? 2 : 1;
  Taps taps{arithmetic, ceil_div(weights.width, span), weights.height, std::int64_t{span} * digits * src.channels};
  const Type type = span == 2 ? Type::i16 : lanes_of(arithmetic);
  taps.weights.resize(std::size_t{1} * taps.down * taps.across * span * size_of(type));
  for (int y = 0; y < weights.height; ++y) {
    for (int x = 0; x < weights.width; ++x) {
      const double weight = weights.number(x, y) / divisor * (arithmetic == Arithmetic::fractions ? 0x1p16 : 1);
      store_number(type, &taps.weights[(y * taps.across * span + x) * size_of(type)], weight, Rounding::nearest_even);
      if (span == 2 && src.type == Type::u16) taps.bias += static_cast<std::int32_t>(weight) * 0x8000;
    }
  }
  return taps;
}

class Plan {
 public:
  Plan(const Correlation& job, Arithmetic arithmetic, const Division& division, const PresentSums* present = nullptr);
  void run(const ThreadTile& tile) const;

  ThreadTiling tiling;

 private:
  const Stencil& stencil_;
  Arithmetic arithmetic_;
  Taps along_x_;  // Before the ring, if the kernel is separable.
  Taps ring_;
  Division division_;
  const PresentSums* present_;  // If set, it reads and writes the rows.
};

Plan::Plan(const Correlation& job, Arithmetic arithmetic, const Division& division, const PresentSums* present)
    : stencil_(job.stencil), arithmetic_(arithmetic), division_(division), present_(present) {
  const int digits = division.digits;
  tiling = ring_tiling(stencil_, stencil_.window.height + 5, digits * size_of(division.sums),
                       digits * (1 + job.weight_count() / 12.0));
  const auto folded = static_cast<double>(arithmetic_ == Arithmetic::f32 ? std::exchange(division_.divisor, 1) : 1);
  if (job.separable()) {
    along_x_ = taps_of(job.weights, 1, arithmetic_, stencil_.src, digits);
    ring_ = taps_of(job.along_y.transposed(), folded, arithmetic_ == Arithmetic::pairs ? Arithmetic::i32 : arithmetic_,
                    stencil_.src, digits);
  } else {
    ring_ = taps_of(job.weights, folded, arithmetic_, stencil_.src, digits);
  }
  ring_.shares_rows = ring_.down > 1 && row_step(stencil_) == 1;
  if (arithmetic_ == Arithmetic::fractions) {
    ring_.bias = 128 + job.weight_count() / 2 - (stencil_.result == Type::i8 ? 0x8000 : 0);
    division_ = {Type::u16, stencil_.result, 256, Rounding::toward_zero};
  }
}

void Plan::run(const ThreadTile& tile) const {
  const RowReader reader(stencil_, tile);
  const RowWriter writer(stencil_, tile);
  const Type lanes = lanes_of(arithmetic_);
  const int sample = division_.digits * size_of(lanes);
  const std::int64_t count = division_.digits * writer.samples();
  const bool separable = along_x_.across > 0;
  const int rows = ring_.shares_rows ? rows_at_once : 1;
  const int kept = ring_.down + rows - 1;
  const Rows ring(kept, (separable ? writer.samples() : reader.samples()) * sample);
  const Rows converted(1, reader.samples() * sample);
  const Rows raw(1, reader.bytes() + stencil_.src.pixel_bytes());  // The last pixel's partner has the weight 0.
  const Rows sums(rows_at_once, writer.samples() * sample);
  const Correlate along_row = separable ? correlator(along_x_) : nullptr;
  const Correlate over_ring = correlator(ring_);

  const auto load = [&](std::int64_t j) {
    std::byte* slot = ring.cyclic(j);
    std::byte* row = separable ? converted[0] : slot;
    if (present_ != nullptr) {
      present_->read(reader, j, row);
    } else if (arithmetic_ == Arithmetic::pairs) {
      reader.read(j, raw[0]);
      make_pairs(reader.type(), raw[0], stencil_.src.channels, row, reader.samples());
    } else if (arithmetic_ == Arithmetic::fractions) {
      make_fractions(reader.type(), reader.row(j), row, reader.samples());
    } else if (division_.digits > 1) {
      read_digits(division_.digits, reader, j, row);
    } else {
      read_as(lanes, reader, j, row);
    }
    if (separable) along_row(along_x_, &row, &slot, count);
  };

  std::vector<const std::byte*> in(2 * kept);  // Twice round the ring, so that any window's rows are a run of it.
  for (std::size_t j = 0; j < in.size(); ++j) in[j] = ring.cyclic(j);
  const std::array out{sums[0], sums[1]};
  for (std::int64_t y = 0, loaded = 0; y < tile.height; y += rows) {
    const std::int64_t top = y * reader.step();
    while (loaded < top + kept) load(loaded++);
    over_ring(ring_, &in[top % kept], out.data(), count);
    for (int r = 0; r < rows && y + r < tile.height; ++r)
      present_ != nullptr ? present_->write(out[r], writer, y + r) : division_.write(out[r], writer, y + r);
  }
}

}  // namespace

bool correlate_taps(const Correlation& job, Call& call) {
  const Stencil& stencil = job.stencil;
  const Arithmetic arithmetic = arithmetic_for(job);
  Division division{
      lanes_of(arithmetic), stencil.result, job.divisor, stencil.rounding, job.exact() ? largest_sum(job) : 0,
      stays_in_range(job)};
  if (!division.choose_digits(stencil.src.type)) return false;
  const Plan plan(job, arithmetic, division);
  return for_each_tile_if_room(call, job.stencil, plan.tiling, [&](const ThreadTile& tile) { plan.run(tile); });
}

bool correlate_present(const OfPresent<Correlation>& job, Call& call) {
  const double most = job.exact() ? largest_sum(job) : 0;
  const Arithmetic arithmetic = fits_f32(job.stencil.src.type) && most < 0x1p24 ? floats_for(job) : Arithmetic::f64;
  const PresentSums sums{job.stencil, job.absence, job.gain, lanes_of(arithmetic), most};
  const Plan plan(job, arithmetic,
                  {.sums = sums.lanes, .divisor = job.exact() ? 1 : job.divisor, .digits = sums.digits()}, &sums);
  return for_each_tile_if_room(call, job.stencil, plan.tiling, [&](const ThreadTile& tile) { plan.run(tile); });
}

}  // namespace tamis::detail::cpu
