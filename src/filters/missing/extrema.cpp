// The methods for flat masks leave missing samples out by themselves. For the others, the holes are filled with the
// identity.
#include "filters/missing/extrema.hpp"

#include "core/result_types.hpp"
#include "core/steps/ordinals.hpp"
#include "ops/pointwise/op.hpp"

namespace tamis::detail {
namespace {

void mark_empty_windows(const CuboidExtremum& whole, const Absence& absence, Call& call) {
  for_each_split(whole.stencil, {.outputs = {Type::u8}}, absence, call, [&](const Split& band) {
    const VolumeStencil any_present = band.on_presence();
    run(CuboidExtremum{{any_present, {.maximum = true, .mask = whole.job.mask}}}, call);
    mark(band.stencil, absence.out_bits, any_present.dst, is_zero, call);
  });
}

/// No integer is neutral to a height, so those become floats, and the holes infinite.
void run_on_floats(const CuboidExtremum& whole, const Absence& absence, Call& call) {
  const Type type = whole.stencil.src.front.type;
  const Type real = real_type(type);
  const double identity = whole.job.maximum ? -HUGE_VAL : HUGE_VAL;
  for_each_split(whole.stencil, {{type, real}, {type}}, absence, call, [&](const Split& band) {
    VolumeStencil stencil = band.on_values();
    const volume::View floats = band.sources[1];
    for_each_stack({floats}, [&](auto images_of) {
      const View dst = images_of(floats);
      run_aside(Pointwise{{.src = images_of(stencil.src), .dst = dst, .channels = dst.channels, .result = type}}, call);
    });
    mark({.dst = floats, .channels = floats.front.channels}, bits_of(real, identity), band.presence(), is_zero, call);
    stencil.src = floats;
    if (absence.border_is_missing) stencil.border_value = identity;

    // The results are rounded to the samples' type before any epilogue.
    VolumeStencil store = band.stencil;
    stencil.write_to(band.outputs[0]);
    stencil.result = real;
    run(CuboidExtremum{{stencil, whole.job}}, call);
    store.src = stencil.dst, store.window = {1, 1, 1}, store.origin = {};
    run_in_one_pass(OnVolumes<Pointwise>{store, {}}, call);
  });
}

void run_filled(const CuboidExtremum& whole, const Absence& absence, Call& call) {
  const Type type = whole.stencil.src.front.type;
  if (whole.job.heights && !is_float(type)) return run_on_floats(whole, absence, call);
  const double identity = whole.on({.src = whole.stencil.src.front}).identity();
  for_each_split(whole.stencil, {.sources = {type}, .fill = identity}, absence, call,
                 [&](const Split& band) { run(CuboidExtremum{{band.on_values(), whole.job}}, call); });
}

/// Whether a plain difference is missing wherever its other image is: as a NaN, or by saturating to 0.
bool holes_spread(const VolumeStencil& stencil, const Absence& absence) {
  const double value = absence.is_missing.value;
  if (std::isnan(value)) return std::isnan(absence.out);
  return stencil.epilogue.kind == Epilogue::Kind::subtracted_from && value == 0 && absence.out == 0 &&
         limits_of(stencil.src.front.type).low == 0;
}

bool store_can_keep_holes(const VolumeStencil& stencil, const Absence& absence) {
  const Type type = stencil.src.front.type;
  return (is_float(type) || size_of(type) <= 2) && absence.out_bits == bits_of(type, absence.is_missing.value);
}

}  // namespace

Gaps Gaps::between_passes(Type type) const {
  Gaps gaps = *this;
  gaps.absence.out_bits = std::isnan(absence.is_missing.value) ? bits_of(type, NAN) : absence.is_missing.low;
  return gaps;
}

void run_on_present(const CuboidExtremum& whole, const Gaps& gaps, Call& call) {
  const VolumeStencil& stencil = whole.stencil;
  const Absence& absence = gaps.absence;
  const MissingTest& is_missing = absence.is_missing;
  const bool by_itself = !whole.job.heights && value_is_missing(is_missing, stencil.src.front.type);
  const bool spreads = by_itself && holes_spread(stencil, absence);
  const bool store_keeps = by_itself && !spreads && stencil.epilogue && store_can_keep_holes(stencil, absence);
  if (by_itself) {
    CuboidExtremum job = whole;
    if (store_keeps) job.stencil.epilogue.keeps_holes = true, job.stencil.epilogue.term = is_missing.value;
    job.job.missing = is_missing;
    job.stencil.border = with_constant_for_ignore(stencil.border);
    if (absence.border_is_missing) job.stencil.border_value = is_missing.value;
    run(job, call);
  } else {
    run_filled(whole, absence, call);
  }

  if (stencil.epilogue) {
    if (spreads && std::isnan(is_missing.value)) return;
    if (!spreads && !store_keeps) mark(stencil, absence.out_bits, stencil.other(), is_missing, call);
    if (!gaps.only_where_other_is) mark_empty_windows(whole, absence, call);
  } else if (!by_itself) {
    mark_empty_windows(whole, absence, call);
  } else if (!is_missing.of_bits(absence.out_bits)) {
    mark(stencil, absence.out_bits, stencil.dst, is_missing, call);
  }
}

bool holds_own_sample(const CuboidExtremum& whole, volume::Point corner) {
  const auto [window, origin] = std::tie(whole.stencil.window, whole.stencil.origin);
  const auto [x, y, z] = volume::Point{corner.x - origin.x, corner.y - origin.y, corner.z - origin.z};
  const Cells& mask = whole.job.mask;
  return lies_within(x, 1, window.width) && lies_within(y, 1, window.height) && lies_within(z, 1, window.depth) &&
         !mask.on_gpu && mask.is_set(static_cast<int>(x), static_cast<int>(y * window.depth + z));
}

bool have_one_window(const CuboidExtremum& a, const CuboidExtremum& b) {
  const Cells& mask = a.job.mask;
  bool same = a.stencil.origin == b.stencil.origin && !mask.on_gpu;
  for (int i = 0; same && i < mask.count(); ++i)
    same = mask.is_set(i % mask.width, i / mask.width) == b.job.mask.is_set(i % mask.width, i / mask.width);
  return same;
}

}  // namespace tamis::detail
