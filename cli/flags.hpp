// The flags of steps. What is here stays supported, so add to it with care.
#pragma once

#include <limits>

#include "step.hpp"
#include "values.hpp"

namespace tamis::cli::flags {

using StepFlag = Flag<Settings>;
using Text = const std::string&;

template <auto Member, auto Parse>
void assign(Settings& settings, Text text) {
  settings.*Member = Parse(text);
}

template <auto Member, bool Value = true>
void set(Settings& settings, Text /*text*/) {
  settings.*Member = Value;
}

inline constexpr std::int64_t most = std::numeric_limits<std::int32_t>::max();

// clang-format off
inline constexpr StepFlag
  type{"--type", "TYPE", "The result's samples, rounded and saturated: u8, i8, u16, i16, i32, i64, f16, f32 or f64",
       assign<&Settings::type, to_type>},
  anchor{"--anchor", "X,Y", "The window's cell that lies on the output pixel; by default the middle",
         assign<&Settings::anchor, to_point>},
  border{"--border", "RULE", "Beyond the image: replicate (default), reflect, mirror, wrap or constant; morphology adds "
         "ignore, its default", [](Settings& settings, Text text) {
           using enum Border;
           settings.border = to_choice<Border>(text, {{"replicate", replicate}, {"reflect", reflect}, {"mirror", mirror},
                                                      {"wrap", wrap}, {"constant", constant}, {"ignore", ignore}});
         }},
  border_value{"--border-value", "NUMBER", "A constant border of this value", [](Settings& settings, Text text) {
                 if (settings.border.value_or(Border::constant) != Border::constant) {
                   throw UsageError("only --border constant has a value");
                 }
                 settings.border = Border::constant;
                 settings.border_value = to_number(text);
               }},
  rounding{"--rounding", "RULE", "To an integer: nearest-even (default) or toward-zero",
           [](Settings& settings, Text text) {
             settings.rounding = to_choice<Rounding>(
                 text, {{"nearest-even", Rounding::nearest_even}, {"toward-zero", Rounding::toward_zero}});
           }},
  region{"--region", "WxH+X+Y", "Give only this part of the result", assign<&Settings::region, to_rect>},
  filter_alpha{"--filter-alpha", "", "Filter opacity like any channel, instead of keeping it",
               set<&Settings::filter_alpha>},

  rectangle{"--window", "SIZE", "Such as 5 or 5x3", assign<&Settings::window, to_size>},
  window{"--window", "SHAPE", "A size such as 5 or 5x3, cross:SIZE or disk:RADIUS; by default 3",
         assign<&Settings::window, to_window>},
  mask{"--mask", "TABLE", "The window as numbers, or a file of them; a cell counts unless it is 0",
       assign<&Settings::mask, to_table>},
  heights{"--heights", "TABLE", "A height for each cell of the window, for grey morphology",
          assign<&Settings::heights, to_table>},
  no_reflect{"--no-reflect", "", "Dilate with the window as written, as NPP and OpenCV do",
             set<&Settings::reflect_dilation, false>},
  rank{"--rank", "N", "The place in ascending order; 0 is the least",
       [](Settings& settings, Text text) { settings.rank = to_integer(text, 0, max_window_area - 1); }, true},
  percent{"--percent", "NUMBER", "From 0 to 100", assign<&Settings::percent, to_number>, true},

  kernel{"--kernel", "TABLE", "The weights, such as '1 2 1; 2 4 2; 1 2 1', or a text, CSV or NPY file of them",
         assign<&Settings::kernel, to_table>},
  kernel_x{"--kernel-x", "TABLE", "Instead, the weights along x of a separable kernel",
           assign<&Settings::kernel_x, to_table>},
  kernel_y{"--kernel-y", "TABLE", "And those along y", assign<&Settings::kernel_y, to_table>},
  divisor{"--divisor", "N", "Divide by this whole number", [](Settings& settings, Text text) {
            settings.divisor = static_cast<std::int32_t>(to_integer(text, -most, most));
            if (settings.divisor == 0) expected("a number other than 0", text);
          }},
  normalize{"--normalize", "", "Divide by the sum of the weights", set<&Settings::normalize>},
  sigma{"--sigma", "NUMBER", "In pixels, or one for each axis, such as 2x0.5", assign<&Settings::sigma, to_pair>, true},
  axis{"--axis", "x|y", "The direction of the derivative",
       [](Settings& settings, Text text) { settings.axis = to_choice<Axis>(text, {{"x", Axis::x}, {"y", Axis::y}}); },
       true},

  sites{"--sites", "LOW:HIGH", "The samples to measure to, such as 255, 1:9 or 128: (and above); by default 0",
        assign<&Settings::range, to_range>},
  range{"--range", "LOW:HIGH", "The samples to count, such as 255, 1:9 or 128: (and above)",
        assign<&Settings::range, to_range>, true},
  spacing{"--spacing", "NUMBER", "The distance between pixels, or one for each axis, such as 0.5x2",
          assign<&Settings::spacing, to_pair>},
  max_distance{"--max-distance", "NUMBER", "A pixel farther than this from every site has none",
               assign<&Settings::max_distance, to_number>},
  signed_distance{"--signed", "", "On a site, give minus the distance to the nearest pixel that is not one",
                  set<&Settings::signed_distance>},
  measure{"--measure", "WHAT", "distance (f32, the default), squared (f64), or the nearest site's x and y (i32)",
          [](Settings& settings, Text text) {
            using enum Measure;
            settings.measure = to_choice<Measure>(text, {{"distance", distance}, {"squared", squared}, {"nearest", nearest}});
          }},

  colour{"--colour,--color", "grey|rgb", "Mix grey by Rec. 601, or RGB from grey or, with no profile, from CMYK",
         [](Settings& settings, Text text) {
           using enum Colour;
           settings.colour = to_choice<Colour>(text, {{"grey", grey}, {"gray", grey}, {"rgb", rgb}});
         }},
  channel{"--channel", "N", "Keep only this channel, counting from 0",
          [](Settings& settings, Text text) { settings.channel = static_cast<int>(to_integer(text, 0, most)); }},
  drop_alpha{"--drop-alpha", "", "Discard opacity", set<&Settings::drop_alpha>},
  stretch{"--stretch", "", "Map the least sample to 0 and the greatest to the type's largest (1 for floats)",
          set<&Settings::stretch>},
  scale{"--scale", "NUMBER", "Then multiply by this", assign<&Settings::scale, to_number>},
  offset{"--offset", "NUMBER", "Then add this", assign<&Settings::offset, to_number>};
// clang-format on

}  // namespace tamis::cli::flags
