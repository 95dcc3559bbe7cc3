/* An NPP program, built once for each way in. It passes its weights in host memory, which NVIDIA's NPP does not
 * survive, so a right result shows who served the call. */
#include <npp.h>
#include <stdio.h>
#include <string.h>
#ifdef BESIDE_NVIDIA
#include <tamis_npp.h>
#endif

enum { side = 16 };

/* With no GPU, the drop-in's nppiMalloc gives host memory. */
static void copy(void* to, const void* from, size_t bytes) {
#if TAMIS_WITH_CUDA
  int gpus = 0;
  if (cudaGetDeviceCount(&gpus) == cudaSuccess && gpus > 0 &&
      cudaMemcpy(to, from, bytes, cudaMemcpyDefault) == cudaSuccess)
    return;
#endif
  memcpy(to, from, bytes);
}

int main(void) {
  const NppiSize size = {side, 1};
  const NppiSize taps = {3, 1};
  const NppiPoint origin = {0, 0};
  const NppiPoint anchor = {1, 0};
  const Npp32f weights[] = {1, 2, 3};
  Npp32f row[side] = {0, 0, 1};
  int step = 0;
  Npp32f* src = nppiMalloc_32f_C1(side, 1, &step);
  Npp32f* dst = nppiMalloc_32f_C1(side, 1, &step);
  if (src == NULL || dst == NULL) return 1;
  copy(src, row, sizeof row);

#ifdef UNCHANGED
  const NppStreamContext context = {0};
  NppStatus status = nppiFilterBorder_32f_C1R_Ctx(src, step, size, origin, dst, step, size, weights, taps, anchor,
                                                  NPP_BORDER_REPLICATE, context);
#else
  NppStatus status =
      nppiFilterBorder_32f_C1R(src, step, size, origin, dst, step, size, weights, taps, anchor, NPP_BORDER_REPLICATE);
#endif
  copy(row, dst, sizeof row);
  printf("status %d: %g %g %g %g %g\n", status, row[0], row[1], row[2], row[3], row[4]);

#if defined(BESIDE_NVIDIA) || defined(UNCHANGED)
  /* The drop-in lacks this one. */
  const NppPointPolar steps = {1, 1};
  int bytes = 0;
  if (status == NPP_SUCCESS) status = nppiFilterHoughLineGetBufferSize(size, steps, 10, &bytes);
  if (bytes <= 0) return 1;
#endif
  nppiFree(src);
  nppiFree(dst);
  return status == NPP_SUCCESS && row[1] == 1 && row[2] == 2 && row[3] == 3 ? 0 : 1;
}
