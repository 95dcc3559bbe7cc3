/* NPP's interface as Tamis's drop-in serves it, for building with no NPP installed. */
#ifndef TAMIS_NPP_NPP_H
#define TAMIS_NPP_NPP_H

/* The release whose signatures these are. */
#define NPP_VER_MAJOR 13
#define NPP_VER_MINOR 0
#define NPP_VER_PATCH 0
#define NPP_VER_BUILD 0
#define NPP_VERSION_MAJOR NPP_VER_MAJOR
#define NPP_VERSION_MINOR NPP_VER_MINOR
#define NPP_VERSION_PATCH NPP_VER_PATCH
#define NPP_VERSION_BUILD NPP_VER_BUILD
#define NPP_VERSION (1000 * NPP_VER_MAJOR + 100 * NPP_VER_MINOR + NPP_VER_PATCH)

#include "nppdefs.h"

/* The types are needed from here on. */
#include "../tamis_npp.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

TAMIS_NPP_FUNCTIONS(TAMIS_NPP_DECLARE_CTX)
TAMIS_NPP_STREAMLESS_FUNCTIONS(TAMIS_NPP_DECLARE)
TAMIS_NPP_ALLOCATORS(TAMIS_NPP_DECLARE_ALLOCATOR)
void nppiFree(void* pData);
const NppLibraryVersion* nppGetLibVersion(void);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
