// The whole filtering API. Image files are in tamis/io.hpp, a library of its own.
#pragma once

#include "tamis/box.hpp"
#include "tamis/convolve.hpp"
#include "tamis/distance.hpp"
#include "tamis/image.hpp"
#include "tamis/median.hpp"
#include "tamis/morphology.hpp"
