/* NPP's types and constants, as far as Tamis's drop-in and its callers use them. Values and layouts are those of
 * NPP 13.0, with the names that 13.2 added. */
#ifndef TAMIS_NPP_NPPDEFS_H
#define TAMIS_NPP_NPPDEFS_H

/* Programs test for this to learn that NppStatus is declared. */
#define NV_NPPIDEFS_H

#include <stdlib.h>

#if defined(__has_include) && !defined(TAMIS_NPP_NO_CUDA_HEADER)
#if __has_include(<cuda_runtime.h>)
#include <cuda_runtime.h>
#endif
#endif
#ifndef CUDART_VERSION
typedef struct CUstream_st* cudaStream_t;
#endif

/* clang-format off */
typedef unsigned char Npp8u;        typedef signed char Npp8s;
typedef unsigned short Npp16u;      typedef short Npp16s;
typedef unsigned int Npp32u;        typedef int Npp32s;
typedef unsigned long long Npp64u;  typedef long long Npp64s;
typedef float Npp32f;               typedef double Npp64f;

typedef struct { short fp16; } Npp16f;
typedef struct { Npp16s re, im; } Npp16sc;
typedef struct { Npp32s re, im; } Npp32sc;
typedef struct { Npp32f re, im; } Npp32fc;
typedef struct { Npp64f re, im; } Npp64fc;

typedef struct { int x, y; } NppiPoint;
typedef struct { int width, height; } NppiSize;
typedef struct { int x, y, width, height; } NppiRect;
typedef struct { int major, minor, build; } NppLibraryVersion;

typedef struct { void* pData; int nStep; NppiSize oSize; } NppiImageDescriptor;
typedef struct { void* pData; int nBufferSize; } NppiBufferDescriptor;
/* The box's width and height hold its last column and row. */
typedef struct { NppiRect oBoundingBox; Npp32u nConnectedPixelCount, aSeedPixelValue[3]; } NppiConnectedRegion;

typedef Npp32u NppWorkspace;

/* The drop-in reads only hStream. */
typedef struct {
  cudaStream_t hStream;
  int nCudaDeviceId, nMultiProcessorCount, nMaxThreadsPerMultiProcessor, nMaxThreadsPerBlock;
  size_t nSharedMemPerBlock;
  int nCudaDevAttrComputeCapabilityMajor, nCudaDevAttrComputeCapabilityMinor;
  unsigned int nStreamFlags;
  __extension__ union { int nReserved0; NppWorkspace hWorkspace; };
} NppStreamContext;

typedef enum {
  NPP_MASK_SIZE_1_X_3 = 0, NPP_MASK_SIZE_1_X_5 = 1, NPP_MASK_SIZE_3_X_1 = 100, NPP_MASK_SIZE_5_X_1 = 101,
  NPP_MASK_SIZE_3_X_3 = 200, NPP_MASK_SIZE_5_X_5 = 201, NPP_MASK_SIZE_7_X_7 = 400, NPP_MASK_SIZE_9_X_9 = 500,
  NPP_MASK_SIZE_11_X_11 = 600, NPP_MASK_SIZE_13_X_13 = 700, NPP_MASK_SIZE_15_X_15 = 800
} NppiMaskSize;

typedef enum {
  NPP_BORDER_NONE = 0, NPP_BORDER_UNDEFINED = 0,
  NPP_BORDER_CONSTANT = 1, NPP_BORDER_REPLICATE = 2, NPP_BORDER_WRAP = 3, NPP_BORDER_MIRROR = 4,
  NPP_BORDER_MIRROR_REFL = 5
} NppiBorderType;

typedef enum { nppiNormInf = 0, nppiNormL1 = 1, nppiNormL2 = 2 } NppiNorm;

typedef enum { NPP_FILTER_SOBEL = 0, NPP_FILTER_SCHARR = 1 } NppiDifferentialKernel;

typedef enum {
  NPP_SUCCESS = 0, NPP_NO_ERROR = 0,

  /* The errors that the drop-in returns. */
  NPP_ERROR = -2, NPP_BAD_ARGUMENT_ERROR = -5, NPP_SIZE_ERROR = -6, NPP_RANGE_ERROR = -7, NPP_NULL_POINTER_ERROR = -8,
  NPP_MEMORY_ALLOCATION_ERR = -9, NPP_NO_MEMORY_ERROR = -4, NPP_OUT_OFF_RANGE_ERROR = -11, NPP_STEP_ERROR = -14,
  NPP_MASK_SIZE_ERROR = -33, NPP_ANCHOR_ERROR = -34, NPP_DIVISOR_ERROR = -51, NPP_ZERO_MASK_VALUE_ERROR = -59,
  NPP_NOT_EVEN_STEP_ERROR = -108, NPP_CUDA_KERNEL_EXECUTION_ERROR = -1000, NPP_ALIGNMENT_ERROR = -1002,
  NPP_INVALID_DEVICE_POINTER_ERROR = -1031, NPP_INVALID_HOST_POINTER_ERROR = -1032,
  NPP_NOT_SUPPORTED_MODE_ERROR = -9999,

  /* The rest, for programs that name them. */
  NPP_ERROR_RESERVED = -1, NPP_NOT_IMPLEMENTED_ERROR = -3, NPP_DIVIDE_BY_ZERO_ERROR = -10, NPP_DATA_TYPE_ERROR = -12,
  NPP_SCALE_RANGE_ERROR = -13, NPP_FFT_ORDER_ERROR = -15, NPP_FFT_FLAG_ERROR = -16, NPP_CONTEXT_MATCH_ERROR = -17,
  NPP_THRESHOLD_ERROR = -18, NPP_THRESHOLD_NEGATIVE_LEVEL_ERROR = -19, NPP_MOMENT_00_ZERO_ERROR = -20,
  NPP_MIRROR_FLIP_ERROR = -21, NPP_INTERPOLATION_ERROR = -22, NPP_RESIZE_FACTOR_ERROR = -23, NPP_STRIDE_ERROR = -37,
  NPP_CHANNEL_ERROR = -47, NPP_COI_ERROR = -52, NPP_NUMBER_OF_CHANNELS_ERROR = -53, NPP_COEFFICIENT_ERROR = -56,
  NPP_RECTANGLE_ERROR = -57, NPP_QUADRANGLE_ERROR = -58, NPP_CHANNEL_ORDER_ERROR = -60, NPP_CORRUPTED_DATA_ERROR = -61,
  NPP_LUT_NUMBER_OF_LEVELS_ERROR = -106, NPP_HISTOGRAM_NUMBER_OF_LEVELS_ERROR = -107, NPP_OVERFLOW_ERROR = -109,
  NPP_RESIZE_NO_OPERATION_ERROR = -201, NPP_QUALITY_INDEX_ERROR = -210, NPP_ROUND_MODE_NOT_SUPPORTED_ERROR = -213,
  NPP_STREAM_CTX_ERROR = -215, NPP_MEMCPY_ERROR = -1003, NPP_MEMSET_ERROR = -1004, NPP_MEMFREE_ERROR = -1005,
  NPP_HAAR_CLASSIFIER_PIXEL_MATCH_ERROR = -1006, NPP_WRONG_INTERSECTION_ROI_ERROR = -1020,
  NPP_TEXTURE_BIND_ERROR = -1024, NPP_NOT_SUFFICIENT_COMPUTE_CAPABILITY = -1027,
  NPP_ZC_MODE_NOT_SUPPORTED_ERROR = -1028, NPP_LUT_PALETTE_BITSIZE_ERROR = -1030,
  NPP_LIBRARY_VERSION_MISMATCH_ERROR = -9998,
  NPP_NO_OPERATION_WARNING = 1, NPP_DIVIDE_BY_ZERO_WARNING = 6, NPP_AFFINE_QUAD_INCORRECT_WARNING = 28,
  NPP_WRONG_INTERSECTION_ROI_WARNING = 29, NPP_WRONG_INTERSECTION_QUAD_WARNING = 30, NPP_DOUBLE_SIZE_WARNING = 35,
  NPP_MISALIGNED_DST_ROI_WARNING = 10000
} NppStatus;
/* clang-format on */

#define NPP_MIN_8U 0
#define NPP_MAX_8U 0xff
#define NPP_MIN_8S (-0x80)
#define NPP_MAX_8S 0x7f
#define NPP_MIN_16U 0
#define NPP_MAX_16U 0xffff
#define NPP_MIN_16S (-0x8000)
#define NPP_MAX_16S 0x7fff
#define NPP_MIN_32U 0
#define NPP_MAX_32U 0xffffffffU
#define NPP_MIN_32S (-NPP_MAX_32S - 1)
#define NPP_MAX_32S 0x7fffffff
#define NPP_MINABS_32F __FLT_MIN__
#define NPP_MAXABS_32F __FLT_MAX__
#define NPP_MINABS_64F __DBL_MIN__
#define NPP_MAXABS_64F __DBL_MAX__

/* Every one of NPP's header names declares everything. */
#include "npp.h"

#endif
