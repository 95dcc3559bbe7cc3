#include "tamis/median.hpp"

#include "core/stencil_call.hpp"
#include "filters/missing/ranks.hpp"
#include "filters/ranking.hpp"

namespace tamis {
namespace {

using namespace detail;
using Kind = Statistic::Kind;

void select(const char* function, Statistic statistic, const ConstView& src, const View& dst,
            const RankOptions& options, const Execution& execution) {
  StencilCall call(function, src, dst, options, {.result = src.type, .only_that_type = true, .allows_ignore = true},
                   execution);
  Ranking job = checked_ranking(call, options.window, statistic);
  job.stencil = call.stencil(options.window.size());
  run_on_present(job, call);
}

}  // namespace

void median(ConstView src, View dst, const RankOptions& options, const Execution& execution) {
  select("median", {Kind::median, 0}, src, dst, options, execution);
}

void rank(ConstView src, View dst, std::int64_t index, const RankOptions& options, const Execution& execution) {
  select("rank", {Kind::rank, static_cast<double>(index)}, src, dst, options, execution);
}

void percentile(ConstView src, View dst, double percent, const RankOptions& options, const Execution& execution) {
  select("percentile", {Kind::percentile, percent}, src, dst, options, execution);
}

}  // namespace tamis
