// The whole filtering API. Image files are in tamis/io.hpp, a library of its own.
#pragma once

#include "tamis/box.hpp"
#include "tamis/convolve.hpp"
#include "tamis/description.hpp"
#include "tamis/distance.hpp"
#include "tamis/gaussian.hpp"
#include "tamis/gradient.hpp"
#include "tamis/image.hpp"
#include "tamis/measure.hpp"
#include "tamis/median.hpp"
#include "tamis/morphology.hpp"
#include "tamis/pointwise.hpp"
#include "tamis/regions.hpp"
#include "tamis/threshold.hpp"
#include "tamis/volume.hpp"
#include "tamis/watershed.hpp"
