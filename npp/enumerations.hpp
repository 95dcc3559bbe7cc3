// NPP's enumerations in the library's terms. They arrive as ints, since C callers can pass any value.
#pragma once

#include "status.hpp"
#include "tamis/gradient.hpp"

namespace tamis::npp {

inline int side_of(int mask_size, const char* name = "eMaskSize") {
  switch (mask_size) {
    case NPP_MASK_SIZE_3_X_3: return 3;
    case NPP_MASK_SIZE_5_X_5: return 5;
    case NPP_MASK_SIZE_7_X_7: return 7;
    case NPP_MASK_SIZE_9_X_9: return 9;
    case NPP_MASK_SIZE_11_X_11: return 11;
    case NPP_MASK_SIZE_13_X_13: return 13;
    case NPP_MASK_SIZE_15_X_15: return 15;
    default: refuse(NPP_MASK_SIZE_ERROR, name, " is ", mask_size, ", which is none of NppiMaskSize's squares");
  }
}

[[noreturn]] inline void refuse_side(int side, bool has_large, const char* name = "eMaskSize") {
  refuse(NPP_MASK_SIZE_ERROR, name, " is ", NppiSize{side, side}, " but this filter is 3x3",
         has_large ? " or 5x5" : "");
}

inline Norm norm_from(int norm) {
  if (norm != nppiNormL1 && norm != nppiNormL2)
    refuse(NPP_BAD_ARGUMENT_ERROR, "eNorm is ", norm, "; it must be nppiNormL1 or nppiNormL2");
  return norm == nppiNormL2 ? Norm::l2 : Norm::l1;
}

inline int connectivity_from(int norm) {
  if (norm != nppiNormL1 && norm != nppiNormInf)
    refuse(NPP_BAD_ARGUMENT_ERROR, "eNorm is ", norm, "; it must be nppiNormL1 for 4 neighbours or nppiNormInf for 8");
  return norm == nppiNormInf ? 2 : 1;
}

}  // namespace tamis::npp
