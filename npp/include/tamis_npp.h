/* What Tamis's drop-in has beyond NPP 13: the names that CUDA 13 removed, and its messages. Works beside NVIDIA's
 * headers or ours. */
#ifndef TAMIS_NPP_H
#define TAMIS_NPP_H

#include "tamis_npp_table.h"
#ifndef NPP_VER_MAJOR
#include <npp.h>
#endif

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

#if NPP_VER_MAJOR >= 13
/* Each function without _Ctx. It runs on the process's one stream that nppSetStream chose, at first the default. */
TAMIS_NPP_FUNCTIONS(TAMIS_NPP_DECLARE)
NppStatus nppSetStream(cudaStream_t hStream);
cudaStream_t nppGetStream(void);
NppStatus nppGetStreamContext(NppStreamContext* pNppStreamContext);
#endif

/* Tells the library which NPP's headers the program was compiled with, and so which numbers its statuses have. */
#ifndef TAMIS_NPP_LIBRARY
/* NOLINTNEXTLINE(misc-definitions-in-headers) */
__attribute__((weak)) NppLibraryVersion tamisNppHeaderVersion = {NPP_VER_MAJOR, NPP_VER_MINOR, NPP_VER_PATCH};
#endif

/* This thread's latest error or warning, or "". It lasts until the thread's next one. */
const char* tamisNppLastMessage(void);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
