#include "tamis/median.hpp"

#include "core/mask_cells.hpp"
#include "core/stencil_call.hpp"
#include "ops/rank/op.hpp"

namespace tamis {
namespace {

using namespace detail;
using Kind = Statistic::Kind;

void select(const char* function, Statistic statistic, const ConstView& src, const View& dst,
            const RankOptions& options, const Execution& execution) {
  StencilCall call(function, src, dst, options, {.result = src.type, .only_that_type = true}, execution);
  if (options.window.heights()) call.refuse(ErrorCode::bad_window, "the mask has heights; it must be flat");
  const auto [mask, count] = check_mask(call, options.window);
  check_window(function, "window", options.window.size());
  const double argument = statistic.argument;
  if (statistic.kind == Kind::rank && (argument < 0 || (count > 0 && argument >= static_cast<double>(count)))) {
    call.refuse(ErrorCode::bad_value, "rank is ", argument, "; it must be 0 to ",
                (count > 0 ? count : options.window.size().area()) - 1, ", one less than the mask's set cells");
  }
  if (statistic.kind == Kind::percentile) call.check_number("percent", argument, {0, 100});
  run(Ranking{call.stencil(options.window.size()), mask, static_cast<int>(count), statistic}, call);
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
