// Three passes over a slab of slices, with a word for each voxel between them: along z from the runs, then along y and
// along x by the search of lines.cuh. Each pass writes its words as the next wants them, with the lines in groups of 32
// whose words alternate. Limited by integer instructions, or with unequal spacings by those on doubles.
#include "core/chain.hpp"
#include "cuda/roots.cuh"
#include "ops/volume_distance/cuda/lines.cuh"
#include "ops/volume_distance/cuda/methods.hpp"
#include "ops/volume_distance/cuda/voxels.cuh"
#include "ops/volume_distance/tuning.hpp"

namespace tamis::detail::gpu {
namespace {

using namespace volume_distance_tuning;

/// The columns, or the region's rows, of all of a slab's slices.
struct Lines {
  std::uint32_t* words;
  int length;
  int in_a_slice;
  int begin;  ///< The places that are wanted.
  int end;

  [[nodiscard]] std::int64_t words_for(std::int64_t slices) const { return round_up(slices * in_a_slice, 32) * length; }
  [[nodiscard]] __device__ std::uint32_t* at(unsigned line, int place) const {
    return words + ((line / 32 * length + place) * 32 + line % 32);
  }
};

struct Slab {
  std::int64_t first;  ///< Among the job's planes.
  int planes;
  Lines columns;
  Lines rows;
};

template <class T>
__global__ void pass_along_z(const __grid_constant__ VolumeDistanceMap job, InRange<T> is_site, Runs runs, Slab slab,
                             bool as_squares) {
  constexpr int depth = Runs::band_depth;
  const unsigned width = slab.columns.in_a_slice;
  const unsigned height = slab.columns.length;
  for (auto i = static_cast<unsigned>(first_index()); i < width * height * ceil_div(slab.planes, depth);
       i += index_step()) {
    const unsigned x = i % width;
    const unsigned y = i / width % height;
    const int end = min(static_cast<int>(i / width / height + 1) * depth, slab.planes);
    for (int plane = static_cast<int>(i / width / height) * depth; plane < end;) {
      const std::int64_t item = (slab.first + plane) / job.region.depth;
      const auto in_region = static_cast<int>(slab.first + plane - item * job.region.depth);
      int z = static_cast<int>(job.region.z) + in_region;
      const Runs::Row row = runs.row(item, z / depth, y);
      std::int32_t column[] = {row.bits[x], row.before[x], row.after[x]};
      const Runs::Row own{column, column + 1, column + 2, row.first_z};
      const int count = min(min(end - plane, depth - z % depth), static_cast<int>(job.region.depth) - in_region);
      const T* voxel = voxel_at<T>(job.src, item, {x, y, z});
      std::uint32_t sites = 0;  // A bit for each slice. All their loads are in flight at once.
#pragma unroll
      for (int k = 0; k < depth; ++k)
        sites |= k < count && is_site(*moved(voxel, k * job.src.slice_stride)) ? 1U << k : 0;
#pragma unroll 2
      for (const int stop = plane + count; plane < stop;
           ++plane, ++z, sites >>= 1, voxel = moved(voxel, job.src.slice_stride)) {
        const unsigned flags = (sites & site_flag) | (job.has_kinds() ? changes_at(job, is_site, voxel, {x, y, z}) : 0);
        const int nearest = !job.signed_distance && (flags & site_flag) != 0 ? z : own.nearest(0, z);
        const std::uint32_t way = as_squares ? (nearest < 0 ? Squares::no_way : Squares::way_along_z(nearest - z))
                                             : (nearest < 0 ? Offsets::no_way : Offsets::way_along_z(nearest - z));
        *slab.columns.at(plane * width + x, static_cast<int>(y)) = way | flags;
      }
    }
  }
}

/// Searches the lines, and calls `write(target, place, way)` with neighbouring threads on neighbouring places.
/// `target_of(plane, index)` is worked out once for each line.
template <class Form, class TargetOf, class Write>
__device__ void search(const Form& form, const Lines& lines, int planes, std::uint32_t new_kind, TargetOf target_of,
                       Write write) {
  using Target = decltype(target_of(0, 0));
  __shared__ Target all_targets[block_warps][32];
  __shared__ std::uint32_t all_words[block_warps][32][segment_length + 1];
  __shared__ int all_steps[block_warps][Form::keeps_places ? 32 : 1][segment_length + 1];
  const unsigned warp = threadIdx.x / 32;
  const unsigned lane = threadIdx.x % 32;
  const unsigned stretches = ceil_div(lines.end - lines.begin, stretch_length);
  const unsigned task = blockIdx.x * block_warps + warp;
  const unsigned first_line = task / stretches * 32;
  const int count = planes * lines.in_a_slice - static_cast<int>(first_line);
  if (count <= 0) return;
  const unsigned line = first_line + min(lane, count - 1);
  all_targets[warp][lane] = target_of(line / lines.in_a_slice, line % lines.in_a_slice);

  const int begin = lines.begin + static_cast<int>(task % stretches) * stretch_length;
  const int end = min(begin + stretch_length, lines.end);
  const LineSearch<Form> mine(form, lines.at(line, 0), lines.length, new_kind);
  mine.solve(begin, end, [&](int first, const Way(&ways)[segment_length]) {
#pragma unroll
    for (int i = 0; i < segment_length; ++i) {
      all_words[warp][lane][i] = ways[i].word;
      if constexpr (Form::keeps_places) all_steps[warp][lane][i] = ways[i].along;
    }
    __syncwarp();
    const int i = static_cast<int>(lane % segment_length);
    const int lines_here = first + i < end ? min(count, 32) : 0;
#pragma unroll 4
    for (int other = static_cast<int>(lane / segment_length); other < lines_here; other += 32 / segment_length)
      write(all_targets[warp][other], first + i,
            Way{all_words[warp][other][i], Form::keeps_places ? all_steps[warp][other][i] : 0});
    __syncwarp();
  });
}

template <class Form>
__global__ __launch_bounds__(32 * block_warps, 8) void pass_along_y(const __grid_constant__ Form form, Slab slab,
                                                                    bool has_kinds) {
  const auto target_of = [&](unsigned plane, unsigned x) {
    return make_uint2(plane * slab.rows.in_a_slice - slab.columns.begin, x);
  };
  search(form, slab.columns, slab.planes, has_kinds ? new_kind_along_y : 0, target_of,
         [&](uint2 target, int y, Way way) {
           *slab.rows.at(target.x + y, static_cast<int>(target.y)) = way.word | Offsets::way_along_y(way.along);
         });
}

struct RowOfOutputs {
  std::byte* distances;  ///< Where that of x = 0 would be.
  std::int64_t item;
  int y;
  int z;
};

/// Any outputs. A `way` that is none has no place.
template <class Form>
__device__ __noinline__ void write_generally(const VolumeDistanceMap& job, RowOfOutputs row, int x, Way way,
                                             bool negate) {
  const volume::Point voxel{x, row.y, row.z};
  if constexpr (Form::keeps_places) {
    const volume::Point found{x + way.along, row.y + Form::dy_of(way.word), row.z + Form::dz_of(way.word)};
    job.write(row.item, voxel, Form::has_way(way.word) ? found : volume::Point{-1}, negate);
  } else {
    job.write(row.item, voxel, {way.word < Form::no_way ? 0 : -1}, way.word >> flag_bits, negate);
  }
}

/// The usual request is `Plain`: float distances alone, with no limit.
template <class Form, bool Plain>
__global__ __launch_bounds__(32 * block_warps,
                             Plain ? 8 : 4) void pass_along_x(const __grid_constant__ Form form, Slab slab,
                                                              const __grid_constant__ VolumeDistanceMap job) {
  const bool in_doubles = job.distance.front.type == Type::f64;
  const auto target_of = [&](unsigned plane, unsigned y) {
    const std::int64_t item = (slab.first + plane) / job.region.depth;
    const std::int64_t z = slab.first + plane - item * job.region.depth;
    return RowOfOutputs{row_of<std::byte>(job.distance.front, y, item) + z * job.distance.slice_stride -
                            job.region.x * (in_doubles ? 8 : 4),
                        item, static_cast<int>(job.region.y + y), static_cast<int>(job.region.z + z)};
  };
  const double unit = job.spacing.x * job.spacing.x;
  const auto write = [&](const RowOfOutputs& row, int x, Way way) {
    const bool negate = job.signed_distance && (way.word & site_flag) != 0;
    if constexpr (!Plain) return write_generally<Form>(job, row, x, way, negate);
    double length = HUGE_VAL;
    if constexpr (Form::keeps_places) {
      const double area = job.square<double>({}, {way.along, Form::dy_of(way.word), Form::dz_of(way.word)});
      const double root = sqrt(area == 0 ? 1 : area);
      if (Form::has_way(way.word)) length = area == 0 ? 0 : root;
    } else {
      const std::uint32_t steps = way.word >> flag_bits;
      if (!in_doubles && unit == 1 && steps < 1 << 24) {
        const float root = root_of(static_cast<float>(steps));
        reinterpret_cast<float*>(row.distances)[x] = negate ? -root : root;
        return;
      }
      if (way.word < Form::no_way) length = length_of(steps, unit);
    }
    if (in_doubles)
      reinterpret_cast<double*>(row.distances)[x] = negate ? -length : length;
    else
      reinterpret_cast<float*>(row.distances)[x] = static_cast<float>(negate ? -length : length);
  };
  search(form, slab.rows, slab.planes, job.has_kinds() ? new_kind_along_x : 0, target_of, write);
}

template <class Form>
void run_passes(const VolumeDistanceMap& job, Call& call, const Form& for_columns, const Form& for_rows) {
  const auto narrow = [](std::int64_t value) { return static_cast<int>(value); };
  const auto [width, height, depth] = job.src.size();
  const volume::Cuboid& region = job.region;
  const Runs runs = find_runs(job, call);
  Slab slab{.columns = {nullptr, narrow(height), narrow(width), narrow(region.y), narrow(region.y + region.height)},
            .rows = {nullptr, narrow(width), narrow(region.height), narrow(region.x), narrow(region.x + region.width)}};
  const double room =
      std::min(0.99 * static_cast<double>(call.scratch_left()), 2 * most_band_bytes) / sizeof(std::uint32_t);
  const auto fitting = static_cast<std::int64_t>(room - 32.0 * (width + height)) / (width * (height + region.height));
  const std::int64_t most = ceil_div(job.planes(), ceil_div(job.planes(), std::max<std::int64_t>(fitting, 1)));
  for (Lines* lines : {&slab.columns, &slab.rows}) lines->words = call.scratch<std::uint32_t>(lines->words_for(most));

  const auto grid_for = [&](const Lines& lines) {
    const int warps = ceil_div(slab.planes * lines.in_a_slice, 32) * ceil_div(lines.end - lines.begin, stretch_length);
    return Grid{static_cast<unsigned>(ceil_div(warps, block_warps)), 32 * block_warps};
  };
  const Type type = job.distance.front.type;
  const bool plain = (type == Type::f32 || type == Type::f64) && job.squared.empty() && job.nearest.empty() &&
                     job.max_distance == HUGE_VAL && !(Form::keeps_places && job.isotropic() && job.spacing.x != 1);
  for (; slab.first < job.planes(); slab.first += most) {
    slab.planes = narrow(std::min(most, job.planes() - slab.first));
    dispatch(job.src.front.type, [&]<class T>() {
      launch(call, pass_along_z<T>, grid_over(call, width * height * ceil_div(slab.planes, Runs::band_depth)), job,
             InRange<T>(job.sites), runs, slab, !Form::keeps_places);
    });
    launch(call, pass_along_y<Form>, grid_for(slab.columns), for_columns, slab, job.has_kinds());
    launch(call, plain ? pass_along_x<Form, true> : pass_along_x<Form, false>, grid_for(slab.rows), for_rows, slab,
           job);
  }
}

}  // namespace

bool distance_by_search(const VolumeDistanceMap& given, Call& call) {
  // A search takes more steps where they are shorter, so the runs get the finer axis, if there are slices enough then.
  const bool turns =
      given.spacing.y < given.spacing.z && given.region.height >= least_slices_to_turn && is_searchable(given.turned());
  const VolumeDistanceMap job = turns ? given.turned() : given;
  const auto [x, y, z] = job.spacing;
  if (has_ways_as_squares(job))
    run_passes(job, call, Squares{}, Squares{});
  else
    run_passes(job, call, Offsets{y * y, z * z, y * y}, Offsets{y * y, z * z, x * x});
  return true;
}

}  // namespace tamis::detail::gpu
