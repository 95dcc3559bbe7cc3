/* The drop-in's functions that npp_functions.txt does not list, and the arguments that it does not vary. */
#include <math.h>
#include <nppcore.h>
#include <nppdefs.h>
#include <nppi.h>
#include <nppi_filtering_functions.h>
#include <nppi_morphological_operations.h>
#include <nppi_statistics_functions.h>
#include <nppi_support_functions.h>
#include <stdio.h>
#include <string.h>
#include <tamis_npp.h>

static int failures;

static void expect(int holds, int line, const char* claim) {
  if (!holds) printf("line %d: %s\n", line, claim);
  failures += !holds;
}

#define EXPECT(claim) expect(claim, __LINE__, #claim)
#define OK(call) EXPECT((call) == NPP_SUCCESS)
#define BOTH(name, ...) (OK(name(__VA_ARGS__)), OK(name##_Ctx(__VA_ARGS__, context)))
#define HOLDS(array, type, ...) EXPECT(memcmp(array, (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__})) == 0)

static NppStreamContext context;
static const NppiSize row = {4, 1}, square = {3, 3};
static const NppiPoint origin = {0, 0}, centre = {1, 1};
static Npp8u pixels[] = {9, 2, 7, 4, 1, 8, 3, 6, 5, 0, 12, 10};

static void streams(void) {
  const NppLibraryVersion* version = nppGetLibVersion();
  EXPECT(version->major > 0 && version->minor >= 0 && version->build >= 0 && NPP_VER_MAJOR >= 13);
  OK(nppSetStream(NULL));
  OK(nppGetStreamContext(&context));
  EXPECT(nppGetStream() == NULL && context.hStream == NULL);
}

#define ALLOCATE(t, channels)                                              \
  do {                                                                     \
    int step = 0;                                                          \
    Npp##t* image = nppiMalloc_##t##_C##channels(5, 2, &step);             \
    EXPECT(image != NULL && step >= (int)sizeof(Npp##t) * 5 * (channels)); \
    nppiFree(image);                                                       \
  } while (0)
#define ALLOCATE_134(t) \
  ALLOCATE(t, 1);       \
  ALLOCATE(t, 3);       \
  ALLOCATE(t, 4)
#define ALLOCATE_1234(t) \
  ALLOCATE_134(t);       \
  ALLOCATE(t, 2)

static void allocators(void) {
  ALLOCATE_1234(8u);
  ALLOCATE_1234(16u);
  ALLOCATE_1234(16sc);
  ALLOCATE_1234(32sc);
  ALLOCATE_1234(32f);
  ALLOCATE_1234(32fc);
  ALLOCATE_134(32s);
  ALLOCATE(16s, 1);
  ALLOCATE(16s, 2);
  ALLOCATE(16s, 4);
}

#define MEDIAN_SIZE(ending)                                                   \
  BOTH(nppiFilterMedianGetBufferSize_##ending, row, square, &unsigned_bytes); \
  BOTH(nppiFilterMedianBorderGetBufferSize_##ending, row, square, &unsigned_bytes, NPP_BORDER_REPLICATE)
#define MEDIAN_SIZES(t) \
  MEDIAN_SIZE(t##_C1R); \
  MEDIAN_SIZE(t##_C3R); \
  MEDIAN_SIZE(t##_C4R); \
  MEDIAN_SIZE(t##_AC4R)

static void buffers(void) {
  Npp32u unsigned_bytes = 0;
  size_t size = 0;
  int bytes = 0;
  MEDIAN_SIZES(8u);
  MEDIAN_SIZES(16u);
  MEDIAN_SIZES(16s);
  MEDIAN_SIZES(32f);
  BOTH(nppiCountInRangeGetBufferHostSize_8u_C1R, row, &size);
  BOTH(nppiCountInRangeGetBufferHostSize_8u_C3R, row, &size);
  BOTH(nppiCountInRangeGetBufferHostSize_8u_AC4R, row, &size);
  BOTH(nppiCountInRangeGetBufferHostSize_32f_C1R, row, &size);
  BOTH(nppiCountInRangeGetBufferHostSize_32f_C3R, row, &size);
  BOTH(nppiCountInRangeGetBufferHostSize_32f_AC4R, row, &size);
  OK(nppiDistanceTransformPBAGetBufferSize(row, &size));
  (void)nppiDistanceTransformPBAGetAntialiasingBufferSize(row, &size);
  OK(nppiFilterBoxBorderAdvancedGetDeviceBufferSize(row, 1, &bytes));
  OK(nppiFilterBoxBorderAdvancedGetDeviceBufferSize_64(row, 1, &bytes));
  OK(nppiMorphGetBufferSize_32f_C1R(row, &bytes));
  OK(nppiMorphGetBufferSize_32f_C3R(row, &bytes));
  OK(nppiMorphGetBufferSize_32f_C4R(row, &bytes));
  OK(nppiMorphGetBufferSize_16u_C1R(row, &bytes));
  OK(nppiMorphGetBufferSize_16s_C1R(row, &bytes));
  OK(nppiMorphGetBufferSize_8u_C4R(row, &bytes));
  OK(nppiMorphGetBufferSize_8u_C3R(row, &bytes));
  OK(nppiMorphGetBufferSize_8u_C1R(row, &bytes));

  /* A buffer of the size that the query gave is enough. */
  int step = 0;
  Npp8u* buffer = nppiMalloc_8u_C1(bytes, 1, &step);
  Npp8u* image = nppiMalloc_8u_C1(4, 1, &step);
  OK(nppiMorphOpenBorder_8u_C1R(image, step, row, origin, image, step, row, pixels, square, centre, buffer,
                                NPP_BORDER_REPLICATE));
  nppiFree(image);
  nppiFree(buffer);
}

#define COUNT(name, src, size, low, high, ...)                                      \
  do {                                                                              \
    int plain[3] = {0}, with_context[3] = {0};                                      \
    OK(name(src, sizeof(src), size, plain, low, high, NULL));                       \
    OK(name##_Ctx(src, sizeof(src), size, with_context, low, high, NULL, context)); \
    HOLDS(plain, int, __VA_ARGS__);                                                 \
    HOLDS(with_context, int, __VA_ARGS__);                                          \
  } while (0)

static void counts(void) {
  const NppiSize twelve = {12, 1}, three = {3, 1};
  const Npp32f floats[] = {9, 2, 7, 4, 1, 8, 3, 6, 5, 0, 12, 10};
  Npp8u low[] = {0, 2, 7}, high[] = {9, 6, 7};
  Npp32f float_low[] = {0, 2, 7}, float_high[] = {9, 6, 7};
  COUNT(nppiCountInRange_8u_C1R, pixels, twelve, 3, 9, 7);
  COUNT(nppiCountInRange_8u_C3R, pixels, row, low, high, 4, 2, 1);
  COUNT(nppiCountInRange_8u_AC4R, pixels, three, low, high, 3, 1, 1);
  COUNT(nppiCountInRange_32f_C1R, floats, twelve, 3, 9, 7);
  COUNT(nppiCountInRange_32f_C3R, floats, row, float_low, float_high, 4, 2, 1);
  COUNT(nppiCountInRange_32f_AC4R, floats, three, float_low, float_high, 3, 1, 1);
}

static void borders_and_mask_sizes(void) {
  const struct {
    NppiBorderType type;
    Npp32f sum;
  } borders[] = {{NPP_BORDER_CONSTANT, 9}, {NPP_BORDER_REPLICATE, 27}, {NPP_BORDER_WRAP, 20}, {NPP_BORDER_MIRROR, 18}};
  Npp32f out[4] = {0};
  for (int i = 0; i < 4; ++i) {
    OK(nppiSumWindowRowBorder_8u32f_C1R(pixels, 4, row, origin, out, sizeof out, row, 3, 2, borders[i].type));
    EXPECT(out[0] == borders[i].sum);
  }

  const NppiMaskSize sizes[] = {NPP_MASK_SIZE_3_X_3,   NPP_MASK_SIZE_5_X_5,   NPP_MASK_SIZE_7_X_7,  NPP_MASK_SIZE_9_X_9,
                                NPP_MASK_SIZE_11_X_11, NPP_MASK_SIZE_13_X_13, NPP_MASK_SIZE_15_X_15};
  const Npp32f spike[] = {0, 100, 0, 0}, peaks[] = {45.186F, 30.576F, 23.302F, 18.871F, 15.872F, 13.702F, 12.057F};
  for (int i = 0; i < 7; ++i) {
    OK(nppiFilterGaussBorder_32f_C1R(spike, sizeof spike, row, origin, out, sizeof out, row, sizes[i],
                                     NPP_BORDER_REPLICATE));
    EXPECT(fabsf(out[1] - peaks[i]) < 0.01F);
  }
}

static void other_outputs(void) {
  const NppiSize whole = {4, 3}, one = {1, 1};
  Npp16s x = 0, y = 0, magnitude = 0;
  Npp32f angle = 0;
  OK(nppiGradientVectorSobelBorder_8u16s_C1R(pixels + 5, 4, whole, centre, &x, 2, &y, 2, &magnitude, 2, &angle, 4, one,
                                             NPP_MASK_SIZE_3_X_3, nppiNormL2, NPP_BORDER_REPLICATE));
  EXPECT(x == -9 && y == -3 && magnitude == 9 && fabsf(angle - atan2f(-3, -9)) < 0.001F);

  Npp16s voronoi[8], indices[8], relative[8];
  Npp16u absolute[8];
  OK(nppiDistanceTransformPBA_8u16u_C1R(pixels, 4, 2, 2, voronoi, 16, indices, 16, relative, 16, NULL, 0, row, NULL));
  OK(nppiDistanceTransformAbsPBA_8u16u_C1R(pixels, 4, 2, 2, NULL, 0, NULL, 0, absolute, 16, NULL, 0, row, NULL));
  HOLDS(voronoi, Npp16s, 1, 0, 1, 0, 1, 0, 1, 0);
  HOLDS(indices, Npp16s, 1, 0, 1, 0, 1, 0, 1, 0);
  HOLDS(relative, Npp16s, -1, 0, 0, 0, 1, 0, 2, 0);
  HOLDS(absolute, Npp16u, 1, 0, 0, 0, 1, 0, 2, 0);
}

static void statuses(void) {
  const NppiSize one = {1, 1}, negative = {-1, 1}, empty = {0, 0}, two_rows = {4, 2};
  const Npp32s weight = 1;
  Npp8u out[8];
  EXPECT(NPP_SUCCESS == 0 && NPP_NO_ERROR == 0);
  EXPECT(nppiFilterBox_8u_C1R(NULL, 4, out, 4, row, one, origin) == NPP_NULL_POINTER_ERROR);
  EXPECT(nppiFilterBox_8u_C1R(pixels, 4, out, 4, negative, one, origin) == NPP_SIZE_ERROR);
  EXPECT(nppiFilterBox_8u_C1R(pixels, 2, out, 4, two_rows, one, origin) == NPP_STEP_ERROR);
  EXPECT(nppiFilterBox_8u_C1R(pixels, 4, out, 4, row, empty, origin) == NPP_MASK_SIZE_ERROR);
  EXPECT(nppiFilter_8u_C1R(pixels, 4, out, 4, row, &weight, one, origin, 0) == NPP_DIVISOR_ERROR);
  EXPECT(strlen(tamisNppLastMessage()) > 0);
}

int main(void) {
  streams();
  allocators();
  buffers();
  counts();
  borders_and_mask_sizes();
  other_outputs();
  statuses();
  return failures > 0;
}
