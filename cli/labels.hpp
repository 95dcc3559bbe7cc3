// How steps take labels, which many files hold as floats, and how they fit them to a type.
#pragma once

#include <cmath>

#include "missing.hpp"
#include "numbers.hpp"

namespace tamis::cli {

/// The least and the greatest finite sample of all pages of one channel. It waits for a GPU.
inline Range limits_of(ConstView pages, const Execution& execution) {
  if (pages.empty()) return {};
  Image found(Type::f64, {2, 1}, 1, pages.device);
  volume::histogram(volume::stack(pages), {.limits = found}, {}, execution);
  const Image limits = found.to(Host{});
  return {limits.view().row<double>(0)[0], limits.view().row<double>(0)[1]};
}

/// A picture as labels of an integer type, with 0 for missing samples. `taker` is the step or the flag.
inline Samples as_labels(const io::Picture& picture, std::string_view taker, const Execution& execution) {
  check_one_channel(picture, taker);
  Samples given = missing_as(0, picture, execution);
  if (!is_float(given.view.type)) return given;
  Image labels = Image::like(given.view, Type::i32);
  Image errors = Image::like(given.view, Type::f64);
  scale(given.view, labels, {}, execution);
  subtract(given.view, labels, errors, {}, execution);
  where(errors, 1., 0., errors, {}, execution);
  if (limits_of(errors, execution).high != 0) {
    throw Error(ErrorCode::bad_value, std::string(taker) +
                                          " takes labels, but these floats are not all whole numbers " +
                                          "that fit i32; --stored-types reads 32- and 64-bit integers as they are");
  }
  return labels;
}

/// `labels` in another integer type, which must hold them all.
inline Image narrowed(Image labels, Type type, std::string_view step, const Execution& execution) {
  if (labels.type() == type) return labels;
  const Range limits = limits_of(labels, execution);
  for (const double label : {limits.high, limits.low}) {
    if (holds(type, label)) continue;
    throw Error(ErrorCode::bad_type, std::string(step) + ": the labels reach " + std::to_string(std::llround(label)) +
                                         ", which " + std::string(name(type)) + " cannot hold; give a wider --type");
  }
  Image result = Image::like(labels, type);
  scale(labels, result, {}, execution);
  return result;
}

}  // namespace tamis::cli
