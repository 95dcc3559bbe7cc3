// Edges and corners.
#include "catalogue.hpp"
#include "windowed.hpp"

namespace tamis::cli {
namespace {

CannyRules to_rules(std::string_view text) {
  return to_choice<CannyRules>(text, {{"opencv", CannyRules::opencv}, {"npp", CannyRules::npp}});
}

class Canny : public FlatStep {
 public:
  Flags flags() override {
    return Flags{
               required({"--low", "NUMBER", "An edge goes on while the gradient is above this", into(low_, to_number)}),
               required({"--high", "NUMBER", "It must be above this somewhere", into(high_, to_number)}),
               {"--sigma", "NUMBER", "Blur by this many pixels first", into(options_.sigma, to_number)},
               derivative_flag(options_.kernel),
               {"--norm", "l2|l1", "The gradient's length (default), or |x| + |y|", into(options_.norm, to_norm)},
               {"--rules", "NAME", "Whose way with ties: opencv (default) or npp", into(options_.rules, to_rules)}} +
           shared_flags();
  }

  Results apply(Inputs inputs, Context& context) const override {
    const Picture& input = *inputs.front();
    refuse_nodata(input, name);
    const CannyOptions options = with_shared(options_, input, context);
    const Description description = describe(canny, input.image, low_, high_, options);
    context.needs = needs_of(description, options.border);
    context.needs.nanoseconds = tuning::per_area;
    Picture result = prepare_measurement(input, type_.value_or(description.type), context.selection(), 1);
    canny(input.image, result.image, low_, high_, options, context.execution);
    return only(std::move(result));
  }

 private:
  double low_ = 0;
  double high_ = 0;
  CannyOptions options_;
};

class Harris : public FlatStep {
 public:
  Flags flags() override {
    return Flags{rectangle_flag(),
                 {"--k", "NUMBER", "How much an edge counts against a corner; by default 0.04",
                  into(options_.k, to_number)},
                 derivative_flag(options_.kernel),
                 {"--scale", "NUMBER", "Multiply the response by this", into(options_.scale, to_number)}} +
           shared_flags();
  }

  Results apply(Inputs inputs, Context& context) const override { return run(inputs, context, harris, options_); }

 private:
  HarrisOptions options_;
};

}  // namespace

Filters edge_filters() {
  return {{"canny", "Thin, connected edges", "--low 50 --high 150 --sigma 1 in.png out.png", step<Canny>()},
          {"harris", "A response that is positive at corners", "--window 5 in.png out.tif", step<Harris>()}};
}

}  // namespace tamis::cli
