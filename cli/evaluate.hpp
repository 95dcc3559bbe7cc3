// Puts one part through a chain.
#pragma once

#include "report.hpp"
#include "survey.hpp"

namespace tamis::cli {

/// For each slot, its picture while there is one.
using Slots = std::vector<std::shared_ptr<const Picture>>;

/// A chain makes one or the other.
struct Product {
  Picture picture;
  Table table;
};

/// `slots` start with the files' voxels in `cuboids`. Each picture goes to `device` when a step first needs it there,
/// and is freed after its last use. The result is on the host.
Product evaluate(const Command& command, const Survey& survey, const Cuboids& cuboids, Slots slots, Device device,
                 Times& times, Warnings& warnings);

}  // namespace tamis::cli
