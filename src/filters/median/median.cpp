#include "filters/median/median.hpp"

#include "core/mask_cells.hpp"
#include "tamis/median.hpp"

namespace tamis {
namespace {

using namespace detail;
using Kind = Statistic::Kind;

void select(const char* function, Statistic statistic, const ConstView& src, const View& dst,
            const RankOptions& options, const Execution& execution) {
  Call call(function, execution);
  check_images(call, src, dst, StencilOptions::of(options), {});
  check_rounding(function, options.rounding);
  if (options.window.heights()) call.refuse(ErrorCode::bad_window, "the mask has heights; it must be flat");
  const auto [mask, count] = check_mask(call, options.window, dst);
  const double argument = statistic.argument;
  if (statistic.kind == Kind::rank && (argument < 0 || (count > 0 && argument >= count))) {
    call.refuse(ErrorCode::bad_value, "rank is ", argument, "; it must be 0 to ",
                (count > 0 ? count : options.window.size().area()) - 1, ", one less than the mask's set cells");
  }
  if (statistic.kind == Kind::percentile && !(argument >= 0 && argument <= 100)) {
    call.refuse(ErrorCode::bad_value, "percent is ", argument, "; it must be 0 to 100");
  }
  Stencil stencil = make_stencil(call, src, dst, options.window.size(), StencilOptions::of(options));
  if (stencil.empty()) return;
  stencil.src = call.apart_from(src, dst);
  run(Ranking{stencil, mask, count, statistic, options.rounding}, call);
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
