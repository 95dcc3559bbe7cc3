/* Calls each function of npp_functions.txt, with _Ctx and without, and compares what it writes with the answers there.
 * The images are in host memory, which the drop-in accepts with or without a GPU. */
#include <math.h>
#include <npp.h>
#include <stdio.h>
#include <stdlib.h>

enum { side = 10, step = side * 4 * 8, width = 3, height = 2, untouched = 77 };

typedef enum { is_8u, is_8s, is_16u, is_16s, is_32s, is_16f, is_32f, is_64f } Sample;
static const double least[] = {0, -128, 0, -32768, -1e9, -1e9, -1e9, -1e9};
static const double most[] = {255, 127, 65535, 32767, 1e9, 1e9, 1e9, 1e9};

/* The channels of the source, of the destination, and how many of those are written. */
typedef struct {
  int in, out, written;
} Layout;
static const Layout C1 = {1, 1, 1}, C2 = {2, 2, 2}, C3 = {3, 3, 3}, C4 = {4, 4, 4}, AC4 = {4, 4, 3}, C3C1 = {3, 1, 1};

static char *src, *dst;
static int failures;

/* An Npp16f here is 0 or a positive whole number. */
static short to_half(int value) {
  int exponent = 0;
  const double fraction = frexp(value, &exponent);
  return (short)(value == 0 ? 0 : (exponent + 13) * 1024 + (int)(fraction * 2048));
}

static void store(Sample type, void* row, int i, int value) {
  switch (type) {
    case is_8u:
    case is_8s: ((Npp8u*)row)[i] = value; break;
    case is_16u:
    case is_16s: ((Npp16u*)row)[i] = value; break;
    case is_32s: ((Npp32s*)row)[i] = value; break;
    case is_16f: ((Npp16f*)row)[i].fp16 = to_half(value); break;
    case is_32f: ((Npp32f*)row)[i] = value; break;
    case is_64f: ((Npp64f*)row)[i] = value; break;
  }
}

static double load(Sample type, const void* row, int i) {
  switch (type) {
    case is_8u: return ((const Npp8u*)row)[i];
    case is_8s: return ((const Npp8s*)row)[i];
    case is_16u: return ((const Npp16u*)row)[i];
    case is_16s: return ((const Npp16s*)row)[i];
    case is_32s: return ((const Npp32s*)row)[i];
    case is_16f: {
      const int bits = ((const Npp16f*)row)[i].fp16;
      return bits == 0 ? 0 : ldexp(1024 + bits % 1024, bits / 1024 - 25);
    }
    case is_32f: return ((const Npp32f*)row)[i];
    default: return ((const Npp64f*)row)[i];
  }
}

/* Every channel of the source holds the same picture. */
static void prepare(Sample from, Sample to, Layout layout) {
  for (int y = 0; y < side; ++y) {
    for (int i = 0; i < side * 4; ++i) {
      const int x = i / layout.in;
      store(from, src + y * step, i, (3 * x * x + 5 * y * y + 7 * x * y + x) % 23);
      store(to, dst + y * step, i, untouched);
    }
  }
}

static void check(const char* name, NppStatus status, Sample to, Layout layout, const double* answers) {
  int right = status == NPP_SUCCESS;
  for (int y = 0; y < height; ++y) {
    for (int i = 0; i < side * 4; ++i) {
      const int x = i / layout.out;
      const double answer = x < width && i % layout.out < layout.written ? answers[y * width + x] : untouched;
      right &= fabs(load(to, dst + y * step, i) - fmin(fmax(answer, least[to]), most[to])) < 0.01;
    }
  }
  if (right) return;
  ++failures;
  printf("%s: status %d, first channel", name, status);
  for (int i = 0; i < width * height; ++i) printf(" %g", load(to, dst + i / width * step, i % width * layout.out));
  printf("\n");
}

static const NppiSize whole = {side, side}, roi = {width, height}, window = {3, 2}, square = {3, 3};
static const NppiPoint offset = {1, 0}, anchor = {2, 1}, centre = {1, 1};
static const Npp32s weights_32s[] = {1, 2, 4, 0, 3, 1};
static const Npp32f weights_32f[] = {1, 2, 4, 0, 3, 1}, bell[] = {1, 2, 1};
static const Npp64f weights_64f[] = {1, 2, 4, 0, 3, 1};
static const Npp8u mask[] = {0, 1, 0, 0, 1, 1, 1, 0, 0};
static const NppStreamContext context;

/* NOLINTBEGIN(bugprone-macro-parentheses): types and lists of arguments cannot go in parentheses. */

/* The column "form": the arguments that a function begins with. A plain form reads the neighbours of its ROI. */
#define AT(S, layout, x, y) ((S*)(src + (y) * step + sizeof(S) * (x) * (layout).in))
#define PLAIN(S, D, layout) AT(const S, layout, 4, 4), step, (D*)dst, step, roi
#define BORDER(S, D, layout) AT(const S, layout, 1, 0), step, whole, offset, (D*)dst, step, roi
#define GRADIENT(S, D, layout) \
  AT(const S, layout, 1, 0), step, whole, offset, NULL, 0, NULL, 0, (D*)dst, step, NULL, 0, roi
#define DISTANCE(S, D, layout) AT(S, layout, 0, 0), step, 0, 2, NULL, 0, NULL, 0, NULL, 0, (D*)dst, step, roi

/* The column "more": the arguments that follow. `edge` is a Border form's border type. */
#define PLAIN_EDGE
#define BORDER_EDGE , NPP_BORDER_REPLICATE
#define GRADIENT_EDGE BORDER_EDGE
#define DISTANCE_EDGE
#define NOTHING(edge) edge
#define KERNEL_32s(edge) , weights_32s, window, anchor, 4 edge
#define KERNEL_32f(edge) , weights_32f, window, anchor edge
#define KERNEL_64f(edge) , weights_64f, window, anchor edge
#define TAPS_32s(edge) , weights_32s, 3, 2, 4 edge
#define TAPS_32f(edge) , weights_32f, 3, 2 edge
#define TAPS_64f(edge) , weights_64f, 3, 2 edge
#define BELL(edge) , 3, bell edge
#define SIZE_3(edge) , NPP_MASK_SIZE_3_X_3 edge
#define SIZE_5(edge) , NPP_MASK_SIZE_5_X_5 edge
#define SIZE_7(edge) , NPP_MASK_SIZE_7_X_7 edge
#define NORM(edge) , NPP_MASK_SIZE_3_X_3, nppiNormL1 edge
#define LINE(edge) , 3, 2 edge
#define WINDOW(edge) , window, anchor edge
#define MEDIAN(edge) , window, anchor, NULL edge
#define ADVANCED(edge) , window, anchor edge, NULL
#define MASK(edge) , mask, square, centre edge
#define MORPH(edge) , mask, square, centre, NULL edge
#define HEIGHTS_32s(edge) , weights_32s, window, anchor edge
#define HEIGHTS_32f(edge) , weights_32f, window, anchor edge
#define BUFFER(edge) , NULL
#define BUFFERS(edge) , NULL, NULL

#define TRY(name, form, more, S, D, layout, ...)                                                                       \
  {                                                                                                                    \
    static const double answers[width * height] = {__VA_ARGS__};                                                       \
    prepare(is_##S, is_##D, layout);                                                                                   \
    check(#name, name(form(Npp##S, Npp##D, layout) more(form##_EDGE)), is_##D, layout, answers);                       \
    prepare(is_##S, is_##D, layout);                                                                                   \
    check(#name "_Ctx", name##_Ctx(form(Npp##S, Npp##D, layout) more(form##_EDGE), context), is_##D, layout, answers); \
  }

/* NOLINTEND(bugprone-macro-parentheses) */

int main(void) {
  src = calloc(side, step);
  dst = calloc(side, step);
#include "npp_functions.inc"
  free(src);
  free(dst);
  return failures > 0;
}
