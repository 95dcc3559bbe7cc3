// The GPU's own `ComponentStages`, and its method for small images.
#pragma once

#include "cuda/processor.cuh"
#include "ops/components/runs.hpp"

namespace tamis::detail::gpu {

Fit fit_pixels(const Components& job, const Call& call);
bool join_pixels(const Components& job, Call& call);

void number(Processor& processor, const Runs& runs, bool by_value);
void join_in_tiles(Processor& processor, const Contacts& contacts);
void write_labels(Processor& processor, const Runs& runs, const Labels& goal);
void look_up(Processor& processor, const Runs& runs, const std::uint32_t* table, const volume::View& dst);
void paint(Processor& processor, const Runs& runs, const std::uint64_t* plane, const Choice& choice);

}  // namespace tamis::detail::gpu
