/* Every function of the drop-in, once. The headers expand this into declarations and the library into definitions.
 *
 * Each list calls X(name, (parameters), adapter, arguments...). Only the library looks past the parameters.
 */
#ifndef TAMIS_NPP_TABLE_H
#define TAMIS_NPP_TABLE_H
/* clang-format off */

#define TAMIS_NPP_FUNCTIONS(X) \
  TAMIS_NPP_FILTERS(TAMIS_NPP_ROW, X) \
  TAMIS_NPP_GRADIENTS(X, Prewitt, prewitt) \
  TAMIS_NPP_GRADIENTS(X, Scharr, scharr) \
  TAMIS_NPP_GRADIENTS(X, Sobel, sobel) \
  TAMIS_NPP_DISTANCES(X, nppiDistanceTransformPBA, Npp16s) \
  TAMIS_NPP_DISTANCES(X, nppiDistanceTransformAbsPBA, Npp16u) \
  TAMIS_NPP_T_8u_32f(TAMIS_NPP_COUNTS, X) \
  TAMIS_NPP_TT(TAMIS_NPP_LABELS, 8u, 32u, X) TAMIS_NPP_TT(TAMIS_NPP_LABELS, 16u, 32u, X) \
  TAMIS_NPP_T(TAMIS_NPP_LABELS, 32u, X) \
  TAMIS_NPP_COMPRESSIONS(X) \
  TAMIS_NPP_T(TAMIS_NPP_FLOODS, 8u, X) TAMIS_NPP_T(TAMIS_NPP_FLOODS, 16u, X) TAMIS_NPP_T(TAMIS_NPP_FLOODS, 32u, X) \
  TAMIS_NPP_T_COMMON(TAMIS_NPP_C134A, TAMIS_NPP_MEDIAN_SIZES, X)

/* Those that never had a _Ctx form. */
#define TAMIS_NPP_STREAMLESS_FUNCTIONS(X) \
  TAMIS_NPP_T_8u_32f(TAMIS_NPP_C134, TAMIS_NPP_MORPH_SIZE, X) \
  TAMIS_NPP_T_16(TAMIS_NPP_C1, TAMIS_NPP_MORPH_SIZE, X) \
  TAMIS_NPP_BOX_SIZE(X, nppiFilterBoxBorderAdvancedGetDeviceBufferSize) \
  TAMIS_NPP_BOX_SIZE(X, nppiFilterBoxBorderAdvancedGetDeviceBufferSize_64) \
  TAMIS_NPP_T_COMMON(TAMIS_NPP_C134A, TAMIS_NPP_UNSHARP_SIZE, X) \
  TAMIS_NPP_ROI_SIZE(X, nppiFilterCannyBorderGetBufferSize, canny_buffer) \
  TAMIS_NPP_ROI_SIZE(X, nppiFilterHarrisCornersBorderGetBufferSize, harris_buffer) \
  TAMIS_NPP_ROI_SIZE(X, nppiFloodFillGetBufferSize, flood_buffer) \
  TAMIS_NPP_ROI_SIZE(X, nppiLabelMarkersUFGetBufferSize_32u_C1R, label_buffer) \
  X(nppiCompressMarkerLabelsGetBufferSize_32u_C1R, (int nStartingNumber, int* hpBufferSize), \
    compress_size, nStartingNumber, hpBufferSize) \
  X(nppiDistanceTransformPBAGetBufferSize, (NppiSize oSizeROI, size_t* hpBufferSize), \
    distance_size, oSizeROI, hpBufferSize) \
  X(nppiDistanceTransformPBAGetAntialiasingBufferSize, (NppiSize oSizeROI, size_t* hpBufferSize), \
    antialiasing_size, oSizeROI, hpBufferSize)

/* A row stands for nppi<name>[Border]<suffix>_<types>_<channels>, in its plain form, its Border form or both.
 *
 *     name                   suffix forms  types      channels more parameters  adapter and its constants */
#define TAMIS_NPP_FILTERS(R, X) \
  R(X, Filter,                    , BOTH,   INTEGER,   C134A,  KERNEL_32s,    weigh) \
  R(X, Filter,                    , BOTH,   32f,       C1234A, KERNEL_32f,    weigh) \
  R(X, Filter,                    , PLAIN,  64f,       C1,     KERNEL_64f,    weigh) \
  R(X, Filter,                 32f, BOTH,   8,         C1234A, KERNEL_32f,    weigh) \
  R(X, Filter,                 32f, BOTH,   16,        C134A,  KERNEL_32f,    weigh) \
  R(X, Filter,                 32f, BOTH,   32s,       C134A,  KERNEL_32f,    weigh) \
  R(X, Filter,                 32f, BOTH,   TO_16s,    C134A,  KERNEL_32f,    weigh) \
  R(X, Filter,                 32f, BOTH,   16f,       C134,   KERNEL_32f,    weigh) \
  R(X, FilterRow,                 , BOTH,   INTEGER,   C134A,  TAPS_32s,      weigh_line, Axis::x) \
  R(X, FilterRow,                 , BOTH,   32f,       C134A,  TAPS_32f,      weigh_line, Axis::x) \
  R(X, FilterRow,                 , PLAIN,  64f,       C1,     TAPS_64f,      weigh_line, Axis::x) \
  R(X, FilterRow,              32f, BOTH,   INTEGER,   C134A,  TAPS_32f,      weigh_line, Axis::x) \
  R(X, FilterColumn,              , BOTH,   INTEGER,   C134A,  TAPS_32s,      weigh_line, Axis::y) \
  R(X, FilterColumn,              , BOTH,   32f,       C134A,  TAPS_32f,      weigh_line, Axis::y) \
  R(X, FilterColumn,              , PLAIN,  64f,       C1,     TAPS_64f,      weigh_line, Axis::y) \
  R(X, FilterColumn,           32f, BOTH,   INTEGER,   C134A,  TAPS_32f,      weigh_line, Axis::y) \
  R(X, FilterGauss,               , BOTH,   COMMON,    C134A,  MASK_SIZE,     gauss) \
  R(X, FilterGaussAdvanced,       , BOTH,   COMMON,    C134A,  CENTRED_TAPS,  weigh_both_axes) \
  R(X, FilterLowPass,             , BOTH,   COMMON,    C134A,  MASK_SIZE,     low_pass) \
  R(X, FilterHighPass,            , BOTH,   COMMON,    C134A,  MASK_SIZE,     fixed, high_pass) \
  R(X, FilterSharpen,             , BOTH,   COMMON,    C134A,  3X3,           fixed, sharpen) \
  R(X, FilterLaplace,             , BOTH,   EDGES,     C134A,  MASK_SIZE,     fixed, laplacian) \
  R(X, FilterLaplace,             , BOTH,   TO_16s,    C1,     MASK_SIZE,     fixed, laplacian) \
  R(X, FilterPrewittHoriz,        , BOTH,   EDGES,     C134A,  3X3,           fixed, prewitt_horiz) \
  R(X, FilterPrewittVert,         , BOTH,   EDGES,     C134A,  3X3,           fixed, prewitt_vert) \
  R(X, FilterScharrHoriz,         , BOTH,   SLOPES,    C1,     3X3,           fixed, scharr_horiz) \
  R(X, FilterScharrVert,          , BOTH,   SLOPES,    C1,     3X3,           fixed, scharr_vert) \
  R(X, FilterSobelHoriz,          , BOTH,   EDGES,     C134A,  3X3,           fixed, sobel_horiz) \
  R(X, FilterSobelHoriz,          , BOTH,   TO_16s,    C1,     MASK_SIZE,     fixed, sobel_horiz) \
  R(X, FilterSobelHorizMask,      , BOTH,   32f,       C1,     MASK_SIZE,     fixed, sobel_horiz) \
  R(X, FilterSobelHorizSecond,    , BOTH,   SLOPES,    C1,     MASK_SIZE,     fixed, sobel_horiz_second) \
  R(X, FilterSobelVert,           , BOTH,   EDGES,     C134A,  3X3,           fixed, sobel_vert) \
  R(X, FilterSobelVert,           , BOTH,   TO_16s,    C1,     MASK_SIZE,     fixed, sobel_vert) \
  R(X, FilterSobelVertMask,       , BOTH,   32f,       C1,     MASK_SIZE,     fixed, sobel_vert) \
  R(X, FilterSobelVertSecond,     , BOTH,   SLOPES,    C1,     MASK_SIZE,     fixed, sobel_vert_second) \
  R(X, FilterSobelCross,          , BOTH,   SLOPES,    C1,     MASK_SIZE,     fixed, sobel_cross) \
  R(X, FilterRobertsDown,         , BOTH,   EDGES,     C134A,  3X3,           fixed, roberts_down) \
  R(X, FilterRobertsUp,           , BOTH,   EDGES,     C134A,  3X3,           fixed, roberts_up) \
  R(X, FilterCanny,               , BUFFER, 8u,        C1_C3C1, CANNY,        edges) \
  R(X, FilterHarrisCorners,       , BUFFER, 8u32f,     C1,     HARRIS,        corners) \
  R(X, FilterBilateralGauss,      , BORDER, UNSIGNED,  C13,    BILATERAL,     smooth_alike) \
  R(X, FilterUnsharp,             , OFFSET, COMMON,    C134A,  UNSHARP,       sharpen_detail) \
  R(X, FilterWiener,              , BORDER, EDGES,     C134A,  WIENER,        denoise) \
  R(X, FilterThresholdAdaptiveBox, , BORDER, 8u,       C1,     THRESHOLD,     compare_with_mean) \
  R(X, FilterBox,                 , BOTH,   COMMON,    C134A,  WINDOW,        mean) \
  R(X, FilterBox,                 , PLAIN,  64f,       C1,     WINDOW,        mean) \
  R(X, FilterBox,         Advanced, BUFFER, COMMON,    C134,   WINDOW,        mean_with_buffer) \
  R(X, FilterBox,         Advanced, BUFFER, 64f,       C1,     WINDOW,        mean_with_buffer) \
  R(X, SumWindowRow,              , BOTH,   TO_32f,    C134,   LINE,          sum_line, Axis::x) \
  R(X, SumWindowColumn,           , BOTH,   TO_32f,    C134,   LINE,          sum_line, Axis::y) \
  R(X, FilterMedian,              , BOTH,   COMMON,    C134A,  WINDOW_BUFFER, middle) \
  R(X, FilterMin,                 , BOTH,   COMMON,    C134A,  WINDOW,        extremum, minimum) \
  R(X, FilterMax,                 , BOTH,   COMMON,    C134A,  WINDOW,        extremum, maximum) \
  R(X, Erode3x3,                  , BOTH,   UNSIGNED,  C134A,  WINDOW_3X3,    extremum, minimum) \
  R(X, Erode3x3,                  , PLAIN,  64f,       C1,     WINDOW_3X3,    extremum, minimum) \
  R(X, Dilate3x3,                 , BOTH,   UNSIGNED,  C134A,  WINDOW_3X3,    extremum, maximum) \
  R(X, Dilate3x3,                 , PLAIN,  64f,       C1,     WINDOW_3X3,    extremum, maximum) \
  R(X, Erode,                     , BOTH,   UNSIGNED,  C134A,  MASK_8u,       masked, minimum) \
  R(X, Dilate,                    , BOTH,   UNSIGNED,  C134A,  MASK_8u,       masked, maximum) \
  R(X, GrayErode,                 , BORDER, 8u,        C1,     MASK_32s,      masked, minimum) \
  R(X, GrayErode,                 , BORDER, 32f,       C1,     MASK_32f,      masked, minimum) \
  R(X, GrayDilate,                , BORDER, 8u,        C1,     MASK_32s,      masked, maximum) \
  R(X, GrayDilate,                , BORDER, 32f,       C1,     MASK_32f,      masked, maximum) \
  R(X, MorphOpen,                 , BORDER, 8u_32f,    C134,   MASK_BUFFER,   morph, tamis::open, 2) \
  R(X, MorphOpen,                 , BORDER, 16,        C1,     MASK_BUFFER,   morph, tamis::open, 2) \
  R(X, MorphClose,                , BORDER, 8u_32f,    C134,   MASK_BUFFER,   morph, tamis::close, 2) \
  R(X, MorphClose,                , BORDER, 16,        C1,     MASK_BUFFER,   morph, tamis::close, 2) \
  R(X, MorphTopHat,               , BORDER, 8u_32f,    C134,   MASK_BUFFER,   morph, top_hat, 2) \
  R(X, MorphTopHat,               , BORDER, 16,        C1,     MASK_BUFFER,   morph, top_hat, 2) \
  R(X, MorphBlackHat,             , BORDER, 8u_32f,    C134,   MASK_BUFFER,   morph, black_hat, 2) \
  R(X, MorphBlackHat,             , BORDER, 16,        C1,     MASK_BUFFER,   morph, black_hat, 2) \
  R(X, MorphGradient,             , BORDER, 8u_32f,    C134,   MASK_BUFFER,   morph, morphological_gradient, 1) \
  R(X, MorphGradient,             , BORDER, 16,        C1,     MASK_BUFFER,   morph, morphological_gradient, 1)

#define TAMIS_NPP_ROW(X, name, suffix, forms, types, channels, more, ...) \
  TAMIS_NPP_T_##types(TAMIS_NPP_##channels, TAMIS_NPP_##forms, X, nppi##name##suffix, nppi##name##Border##suffix, \
                      TAMIS_NPP_P_##more, __VA_ARGS__)

/* Types: each calls F(the name's part, source sample, destination sample, ...). */
#define TAMIS_NPP_T(F, t, ...)         F(t, Npp##t, Npp##t, __VA_ARGS__)
#define TAMIS_NPP_TT(F, s, d, ...)     F(s##d, Npp##s, Npp##d, __VA_ARGS__)
#define TAMIS_NPP_T_8u(F, ...)         TAMIS_NPP_T(F, 8u, __VA_ARGS__)
#define TAMIS_NPP_T_32s(F, ...)        TAMIS_NPP_T(F, 32s, __VA_ARGS__)
#define TAMIS_NPP_T_16f(F, ...)        TAMIS_NPP_T(F, 16f, __VA_ARGS__)
#define TAMIS_NPP_T_32f(F, ...)        TAMIS_NPP_T(F, 32f, __VA_ARGS__)
#define TAMIS_NPP_T_64f(F, ...)        TAMIS_NPP_T(F, 64f, __VA_ARGS__)
#define TAMIS_NPP_T_8u32f(F, ...)      TAMIS_NPP_TT(F, 8u, 32f, __VA_ARGS__)
#define TAMIS_NPP_T_8(F, ...)          TAMIS_NPP_T(F, 8u, __VA_ARGS__) TAMIS_NPP_T(F, 8s, __VA_ARGS__)
#define TAMIS_NPP_T_16(F, ...)         TAMIS_NPP_T(F, 16u, __VA_ARGS__) TAMIS_NPP_T(F, 16s, __VA_ARGS__)
#define TAMIS_NPP_T_8u_32f(F, ...)     TAMIS_NPP_T(F, 8u, __VA_ARGS__) TAMIS_NPP_T(F, 32f, __VA_ARGS__)
#define TAMIS_NPP_T_INTEGER(F, ...)    TAMIS_NPP_T(F, 8u, __VA_ARGS__) TAMIS_NPP_T_16(F, __VA_ARGS__)
#define TAMIS_NPP_T_COMMON(F, ...)     TAMIS_NPP_T_8u_32f(F, __VA_ARGS__) TAMIS_NPP_T_16(F, __VA_ARGS__)
#define TAMIS_NPP_T_UNSIGNED(F, ...)   TAMIS_NPP_T_8u_32f(F, __VA_ARGS__) TAMIS_NPP_T(F, 16u, __VA_ARGS__)
#define TAMIS_NPP_T_EDGES(F, ...)      TAMIS_NPP_T_8u_32f(F, __VA_ARGS__) TAMIS_NPP_T(F, 16s, __VA_ARGS__)
#define TAMIS_NPP_T_TO_16s(F, ...)     TAMIS_NPP_TT(F, 8u, 16s, __VA_ARGS__) TAMIS_NPP_TT(F, 8s, 16s, __VA_ARGS__)
#define TAMIS_NPP_T_SLOPES(F, ...)     TAMIS_NPP_T_TO_16s(F, __VA_ARGS__) TAMIS_NPP_T(F, 32f, __VA_ARGS__)
#define TAMIS_NPP_T_16_TO(F, d, ...)   TAMIS_NPP_TT(F, 16u, d, __VA_ARGS__) TAMIS_NPP_TT(F, 16s, d, __VA_ARGS__)
#define TAMIS_NPP_T_TO_32f(F, ...)     TAMIS_NPP_TT(F, 8u, 32f, __VA_ARGS__) TAMIS_NPP_T_16_TO(F, 32f, __VA_ARGS__)
#define TAMIS_NPP_T_ANY_TO(F, d, ...)  TAMIS_NPP_TT(F, 8u, d, __VA_ARGS__) TAMIS_NPP_TT(F, 8s, d, __VA_ARGS__) \
                                       TAMIS_NPP_T_16_TO(F, d, __VA_ARGS__)

/* Channels: each calls F(the name's ending, source sample, destination sample, channels, alpha is skipped, ...). */
#define TAMIS_NPP_C1(t, S, D, F, ...)      F(_##t##_C1R, S, D, 1, false, __VA_ARGS__)
#define TAMIS_NPP_C1_C3C1(t, S, D, F, ...) TAMIS_NPP_C1(t, S, D, F, __VA_ARGS__) \
                                           F(_##t##_C3C1R, S, D, 3, false, __VA_ARGS__)
#define TAMIS_NPP_C13(t, S, D, F, ...)     TAMIS_NPP_C1(t, S, D, F, __VA_ARGS__) \
                                           F(_##t##_C3R, S, D, 3, false, __VA_ARGS__)
#define TAMIS_NPP_C134(t, S, D, F, ...)    TAMIS_NPP_C13(t, S, D, F, __VA_ARGS__) \
                                           F(_##t##_C4R, S, D, 4, false, __VA_ARGS__)
#define TAMIS_NPP_C134A(t, S, D, F, ...)   TAMIS_NPP_C134(t, S, D, F, __VA_ARGS__) \
                                           F(_##t##_AC4R, S, D, 4, true, __VA_ARGS__)
#define TAMIS_NPP_C1234A(t, S, D, F, ...)  TAMIS_NPP_C134A(t, S, D, F, __VA_ARGS__) \
                                           F(_##t##_C2R, S, D, 2, false, __VA_ARGS__)

/* Forms. BUFFER is a Border form with a buffer after the border type, and OFFSET is that without oSrcSize. */
#define TAMIS_NPP_BOTH(...) TAMIS_NPP_PLAIN(__VA_ARGS__) TAMIS_NPP_BORDER(__VA_ARGS__)
#define TAMIS_NPP_PLAIN(ending, S, D, channels, alpha, X, plain, bordered, MORE, ...) \
  X(plain##ending, \
    (const S* pSrc, int nSrcStep, D* pDst, int nDstStep, NppiSize oSizeROI MORE(TAMIS_NPP_PARAMETER, TAMIS_NPP_OMIT)), \
    __VA_ARGS__, Frame{{pSrc, nSrcStep, channels}, {pDst, nDstStep, channels}, oSizeROI, alpha} \
    MORE(TAMIS_NPP_ARGUMENT, TAMIS_NPP_CONSTANT))
#define TAMIS_NPP_BORDER(...) TAMIS_NPP_BORDER_THEN(TAMIS_NPP_P_NONE, __VA_ARGS__)
#define TAMIS_NPP_BUFFER(...) TAMIS_NPP_BORDER_THEN(TAMIS_NPP_P_BUFFER, __VA_ARGS__)
#define TAMIS_NPP_BORDER_THEN(LAST, ending, S, D, channels, alpha, X, plain, bordered, MORE, ...) \
  X(bordered##ending, \
    (const S* pSrc, int nSrcStep, NppiSize oSrcSize, NppiPoint oSrcOffset, D* pDst, int nDstStep, NppiSize oSizeROI \
     MORE(TAMIS_NPP_PARAMETER, TAMIS_NPP_OMIT), NppiBorderType eBorderType LAST(TAMIS_NPP_PARAMETER, TAMIS_NPP_OMIT)), \
    __VA_ARGS__, \
    Frame{{pSrc, nSrcStep, channels}, {pDst, nDstStep, channels}, oSizeROI, alpha, {eBorderType, oSrcSize, oSrcOffset}} \
    MORE(TAMIS_NPP_ARGUMENT, TAMIS_NPP_CONSTANT) LAST(TAMIS_NPP_ARGUMENT, TAMIS_NPP_CONSTANT))
#define TAMIS_NPP_OFFSET(ending, S, D, channels, alpha, X, plain, bordered, MORE, ...) \
  X(bordered##ending, \
    (const S* pSrc, int nSrcStep, NppiPoint oSrcOffset, D* pDst, int nDstStep, NppiSize oSizeROI \
     MORE(TAMIS_NPP_PARAMETER, TAMIS_NPP_OMIT), NppiBorderType eBorderType, Npp8u* pBuffer), \
    __VA_ARGS__, \
    Frame{{pSrc, nSrcStep, channels}, {pDst, nDstStep, channels}, oSizeROI, alpha, {eBorderType, {}, oSrcOffset}} \
    MORE(TAMIS_NPP_ARGUMENT, TAMIS_NPP_CONSTANT), pBuffer)

/* More parameters: P(type, name) is one that the caller gives, and K(value) one that only the adapter has. */
#define TAMIS_NPP_P_NONE(P, K)
#define TAMIS_NPP_P_BUFFER(P, K)         P(Npp8u*, pBuffer)
#define TAMIS_NPP_P_MASK_SIZE(P, K)      P(NppiMaskSize, eMaskSize)
#define TAMIS_NPP_P_3X3(P, K)            K(NPP_MASK_SIZE_3_X_3)
#define TAMIS_NPP_P_WINDOW(P, K)         P(NppiSize, oMaskSize) P(NppiPoint, oAnchor)
#define TAMIS_NPP_P_WINDOW_3X3(P, K)     K((NppiSize{3, 3})) K((NppiPoint{1, 1}))
#define TAMIS_NPP_P_WINDOW_BUFFER(P, K)  TAMIS_NPP_P_WINDOW(P, K) P(Npp8u*, pBuffer)
#define TAMIS_NPP_P_LINE(P, K)           P(Npp32s, nMaskSize) P(Npp32s, nAnchor)
#define TAMIS_NPP_P_KERNEL_32s(P, K)     P(const Npp32s*, pKernel) TAMIS_NPP_P_WINDOW(P, K) P(Npp32s, nDivisor)
#define TAMIS_NPP_P_KERNEL_32f(P, K)     P(const Npp32f*, pKernel) TAMIS_NPP_P_WINDOW(P, K) K(1)
#define TAMIS_NPP_P_KERNEL_64f(P, K)     P(const Npp64f*, pKernel) TAMIS_NPP_P_WINDOW(P, K) K(1)
#define TAMIS_NPP_P_TAPS_32s(P, K)       P(const Npp32s*, pKernel) TAMIS_NPP_P_LINE(P, K) P(Npp32s, nDivisor)
#define TAMIS_NPP_P_TAPS_32f(P, K)       P(const Npp32f*, pKernel) TAMIS_NPP_P_LINE(P, K) K(1)
#define TAMIS_NPP_P_TAPS_64f(P, K)       P(const Npp64f*, pKernel) TAMIS_NPP_P_LINE(P, K) K(1)
#define TAMIS_NPP_P_CENTRED_TAPS(P, K)   P(int, nFilterTaps) P(const Npp32f*, pKernel)
#define TAMIS_NPP_P_MASK_8u(P, K)        P(const Npp8u*, pMask) TAMIS_NPP_P_WINDOW(P, K)
#define TAMIS_NPP_P_MASK_32s(P, K)       P(const Npp32s*, pMask) TAMIS_NPP_P_WINDOW(P, K)
#define TAMIS_NPP_P_MASK_32f(P, K)       P(const Npp32f*, pMask) TAMIS_NPP_P_WINDOW(P, K)
#define TAMIS_NPP_P_MASK_BUFFER(P, K)    TAMIS_NPP_P_MASK_8u(P, K) P(Npp8u*, pBuffer)
#define TAMIS_NPP_P_DERIVATIVE(P, K)     P(NppiDifferentialKernel, eFilterType) P(NppiMaskSize, eMaskSize)
#define TAMIS_NPP_P_CANNY(P, K)          TAMIS_NPP_P_DERIVATIVE(P, K) P(Npp16s, nLowThreshold) \
                                         P(Npp16s, nHighThreshold) P(NppiNorm, eNorm)
#define TAMIS_NPP_P_HARRIS(P, K)         TAMIS_NPP_P_DERIVATIVE(P, K) P(NppiMaskSize, eAvgWindowSize) P(Npp32f, nK) \
                                         P(Npp32f, nScale)
#define TAMIS_NPP_P_BILATERAL(P, K)      P(int, nRadius) P(int, nStepBetweenSrcPixels) P(Npp32f, nValSquareSigma) \
                                         P(Npp32f, nPosSquareSigma)
#define TAMIS_NPP_P_UNSHARP(P, K)        P(Npp32f, nRadius) P(Npp32f, nSigma) P(Npp32f, nWeight) P(Npp32f, nThreshold)
#define TAMIS_NPP_P_WIENER(P, K)         TAMIS_NPP_P_WINDOW(P, K) P(Npp32f*, aNoise)
#define TAMIS_NPP_P_THRESHOLD(P, K)      P(NppiSize, oMaskSize) P(Npp32f, nDelta) P(Npp8u, nValGT) P(Npp8u, nValLE)
#define TAMIS_NPP_PARAMETER(type, name)  , type name
#define TAMIS_NPP_ARGUMENT(type, name)   , name
#define TAMIS_NPP_CONSTANT(value)        , value
#define TAMIS_NPP_OMIT(value)

#define TAMIS_NPP_GRADIENTS(X, name, weights) \
  TAMIS_NPP_TT(TAMIS_NPP_GRADIENT_PAIR, 8u, 16s, X, nppiGradientVector##name##Border, weights##_gradient) \
  TAMIS_NPP_T_16_TO(TAMIS_NPP_GRADIENT_PAIR, 32f, X, nppiGradientVector##name##Border, weights##_gradient) \
  TAMIS_NPP_T_32f(TAMIS_NPP_GRADIENT_PAIR, X, nppiGradientVector##name##Border, weights##_gradient)
#define TAMIS_NPP_GRADIENT_PAIR(t, S, D, X, name, weights) \
  TAMIS_NPP_GRADIENT(X, name##_##t##_C1R, S, D, 1, weights) TAMIS_NPP_GRADIENT(X, name##_##t##_C3C1R, S, D, 3, weights)
#define TAMIS_NPP_GRADIENT(X, name, S, D, channels, weights) \
  X(name, (const S* pSrc, int nSrcStep, NppiSize oSrcSize, NppiPoint oSrcOffset, D* pDstX, int nDstXStep, D* pDstY, \
           int nDstYStep, D* pDstMag, int nDstMagStep, Npp32f* pDstAngle, int nDstAngleStep, NppiSize oSizeROI, \
           NppiMaskSize eMaskSize, NppiNorm eNorm, NppiBorderType eBorderType), \
    gradient, weights, Plane{pSrc, nSrcStep, channels}, Placement{eBorderType, oSrcSize, oSrcOffset}, \
    Outputs{{{pDstX, nDstXStep}, {pDstY, nDstYStep}, {pDstMag, nDstMagStep}, {pDstAngle, nDstAngleStep}}}, \
    oSizeROI, eMaskSize, eNorm)

/* M is the sample of the Manhattan pairs. The 64f outputs have a second buffer, which asks for anti-aliasing. */
#define TAMIS_NPP_DISTANCES(X, name, M) \
  TAMIS_NPP_T_ANY_TO(TAMIS_NPP_DISTANCE, 16u, X, name, M, TAMIS_NPP_P_NOT_SMOOTH) \
  TAMIS_NPP_T_ANY_TO(TAMIS_NPP_DISTANCE, 32f, X, name, M, TAMIS_NPP_P_NOT_SMOOTH) \
  TAMIS_NPP_T_ANY_TO(TAMIS_NPP_DISTANCE, 64f, X, name, M, TAMIS_NPP_P_SMOOTH) \
  TAMIS_NPP_TT(TAMIS_NPP_DISTANCE, 32f, 64f, X, name, M, TAMIS_NPP_P_SMOOTH) \
  TAMIS_NPP_T_64f(TAMIS_NPP_DISTANCE, X, name, M, TAMIS_NPP_P_SMOOTH)
#define TAMIS_NPP_P_SMOOTH(P, K)      P(Npp8u*, pAntialiasingDeviceBuffer)
#define TAMIS_NPP_P_NOT_SMOOTH(P, K)  K(nullptr)
#define TAMIS_NPP_DISTANCE(t, S, D, X, name, M, LAST) \
  X(name##_##t##_C1R, \
    (S* pSrc, int nSrcStep, S nMinSiteValue, S nMaxSiteValue, Npp16s* pDstVoronoi, int nDstVoronoiStep, \
     Npp16s* pDstIndices, int nDstIndicesStep, M* pDstManhattan, int nDstManhattanStep, D* pDstTransform, \
     int nDstTransformStep, NppiSize oSizeROI, Npp8u* pDeviceBuffer LAST(TAMIS_NPP_PARAMETER, TAMIS_NPP_OMIT)), \
    distance, Plane{pSrc, nSrcStep}, nMinSiteValue, nMaxSiteValue, \
    Outputs{{{pDstVoronoi, nDstVoronoiStep, 2}, {pDstIndices, nDstIndicesStep, 2}, \
             {pDstManhattan, nDstManhattanStep, 2}, {pDstTransform, nDstTransformStep}}}, \
    oSizeROI, pDeviceBuffer LAST(TAMIS_NPP_ARGUMENT, TAMIS_NPP_CONSTANT))

#define TAMIS_NPP_COUNTS(t, S, D, X) \
  TAMIS_NPP_COUNT(X, _##t##_C1R, S, 1, S, &) \
  TAMIS_NPP_COUNT(X, _##t##_C3R, S, 3, S*, ) \
  TAMIS_NPP_COUNT(X, _##t##_AC4R, S, 4, S*, )
#define TAMIS_NPP_COUNT(X, ending, S, channels, Bound, address) \
  X(nppiCountInRange##ending, (const S* pSrc, int nSrcStep, NppiSize oSizeROI, int* pCounts, Bound lowerBound, \
                               Bound upperBound, Npp8u* pDeviceBuffer), \
    count, Plane{pSrc, nSrcStep, channels}, oSizeROI, pCounts, address lowerBound, address upperBound, pDeviceBuffer) \
  X(nppiCountInRangeGetBufferHostSize##ending, (NppiSize oSizeROI, size_t* hpBufferSize), \
    count_size, oSizeROI, hpBufferSize)

/* In an Advanced batch each image has a size of its own, up to oSizeROI. */
#define TAMIS_NPP_LABELS(t, S, D, X) \
  X(nppiLabelMarkersUF_##t##_C1R, \
    (S* pSrc, int nSrcStep, D* pDst, int nDstStep, NppiSize oSizeROI, NppiNorm eNorm, Npp8u* pBuffer), \
    label_areas, Plane{pSrc, nSrcStep}, Plane{pDst, nDstStep}, oSizeROI, eNorm, pBuffer) \
  TAMIS_NPP_LABEL_BATCH(X, nppiLabelMarkersUFBatch_##t##_C1R, S, false) \
  TAMIS_NPP_LABEL_BATCH(X, nppiLabelMarkersUFBatch_##t##_C1R_Advanced, S, true)
#define TAMIS_NPP_LABEL_BATCH(X, name, S, advanced) \
  X(name, (const NppiImageDescriptor* pSrcBatchList, NppiImageDescriptor* pDstBatchList, int nBatchSize, \
           NppiSize oSizeROI, NppiNorm eNorm), \
    label_batch, sample_type<S>, pSrcBatchList, pDstBatchList, BatchShape{nBatchSize, oSizeROI, advanced}, eNorm)

#define TAMIS_NPP_COMPRESSIONS(X) \
  X(nppiCompressMarkerLabelsUF_32u_C1IR, \
    (Npp32u* pSrcDst, int nSrcDstStep, NppiSize oSizeROI, int nStartingNumber, int* pNewNumber, Npp8u* pBuffer), \
    compress, Plane{pSrcDst, nSrcDstStep}, oSizeROI, nStartingNumber, pNewNumber, pBuffer) \
  TAMIS_NPP_COMPRESS_BATCH(X, nppiCompressMarkerLabelsUFBatch_32u_C1IR, false) \
  TAMIS_NPP_COMPRESS_BATCH(X, nppiCompressMarkerLabelsUFBatch_32u_C1IR_Advanced, true)
#define TAMIS_NPP_COMPRESS_BATCH(X, name, advanced) \
  X(name, (NppiImageDescriptor* pSrcDstBatchList, NppiBufferDescriptor* pBufferList, unsigned int* pNewMaxLabelIDList, \
           int nBatchSize, NppiSize oSizeROI, int nPerImageBufferSize), \
    compress_batch, pSrcDstBatchList, pBufferList, pNewMaxLabelIDList, BatchShape{nBatchSize, oSizeROI, advanced}, \
    nPerImageBufferSize)

/* V is a value for each channel: a sample, or a pointer to three. `address` makes a pointer of either. */
#define TAMIS_NPP_FLOODS(t, S, D, X) \
  TAMIS_NPP_FLOOD_KINDS(X, _##t##_C1IR, S, 1, S, &) TAMIS_NPP_FLOOD_KINDS(X, _##t##_C3IR, S, 3, S*, )
#define TAMIS_NPP_FLOOD_KINDS(X, ending, S, channels, V, address) \
  TAMIS_NPP_FLOOD_PAIR(X, , ending, S, channels, V, address, (), std::nullopt) \
  TAMIS_NPP_FLOOD_PAIR(X, Range, ending, S, channels, V, address, (V minValue, V maxValue,), \
                       (Limits{address minValue, address maxValue, false})) \
  TAMIS_NPP_FLOOD_PAIR(X, Gradient, ending, S, channels, V, address, (V minValue, V maxValue,), \
                       (Limits{address minValue, address maxValue, true}))
#define TAMIS_NPP_FLOOD_PAIR(X, kind, ending, S, channels, V, address, parameters, limits) \
  TAMIS_NPP_FLOOD(X, nppiFloodFill##kind##ending, S, channels, (TAMIS_NPP_UNWRAP parameters const V newValue), \
                  limits, address newValue, std::nullopt) \
  TAMIS_NPP_FLOOD(X, nppiFloodFill##kind##Boundary##ending, S, channels, \
                  (TAMIS_NPP_UNWRAP parameters const V newValue, const V boundaryValue), \
                  limits, address newValue, address boundaryValue)
#define TAMIS_NPP_FLOOD(X, name, S, channels, parameters, ...) \
  X(name, (S* pSrcDst, int nSrcDstStep, NppiPoint oSeed, TAMIS_NPP_UNWRAP parameters, NppiNorm eNorm, \
           NppiSize oSizeROI, NppiConnectedRegion* pConnectedRegion, Npp8u* pBuffer), \
    fill_area, Plane{pSrcDst, nSrcDstStep, channels}, oSizeROI, oSeed, __VA_ARGS__, eNorm, pConnectedRegion, pBuffer)
#define TAMIS_NPP_UNWRAP(...) __VA_ARGS__

#define TAMIS_NPP_ROI_SIZE(X, name, bytes) \
  X(name, (NppiSize oSizeROI, int* hpBufferSize), roi_size, bytes, oSizeROI, hpBufferSize)
#define TAMIS_NPP_UNSHARP_SIZE(ending, S, D, channels, alpha, X) \
  X(nppiFilterUnsharpGetBufferSize##ending, (Npp32f nRadius, Npp32f nSigma, int* hpBufferSize), \
    unsharp_size, nRadius, nSigma, hpBufferSize)
#define TAMIS_NPP_MEDIAN_SIZES(ending, S, D, channels, alpha, X) \
  X(nppiFilterMedianGetBufferSize##ending, (NppiSize oSizeROI, NppiSize oMaskSize, Npp32u* nBufferSize), \
    median_size, oSizeROI, oMaskSize, nBufferSize, NPP_BORDER_NONE) \
  X(nppiFilterMedianBorderGetBufferSize##ending, \
    (NppiSize oSizeROI, NppiSize oMaskSize, Npp32u* nBufferSize, NppiBorderType eBorderType), \
    median_size, oSizeROI, oMaskSize, nBufferSize, eBorderType)
#define TAMIS_NPP_MORPH_SIZE(ending, S, D, channels, alpha, X) \
  X(nppiMorphGetBufferSize##ending, (NppiSize oSizeROI, int* hpBufferSize), \
    morph_size, oSizeROI, channels * sizeof(S), hpBufferSize)
#define TAMIS_NPP_BOX_SIZE(X, name) \
  X(name, (NppiSize oSizeROI, int nChannels, int* hpBufferSize), box_size, oSizeROI, nChannels, hpBufferSize)

/* X(sample, channels) for each nppiMalloc_<sample>_C<channels>. */
#define TAMIS_NPP_ALLOCATORS(X) \
  X(8u, 1)   X(8u, 2)   X(8u, 3)   X(8u, 4)     X(16u, 1)  X(16u, 2)  X(16u, 3)  X(16u, 4) \
  X(16s, 1)  X(16s, 2)             X(16s, 4)    X(16sc, 1) X(16sc, 2) X(16sc, 3) X(16sc, 4) \
  X(32s, 1)             X(32s, 3)  X(32s, 4)    X(32sc, 1) X(32sc, 2) X(32sc, 3) X(32sc, 4) \
  X(32f, 1)  X(32f, 2)  X(32f, 3)  X(32f, 4)    X(32fc, 1) X(32fc, 2) X(32fc, 3) X(32fc, 4)

/* What the headers pass as X. */
#define TAMIS_NPP_DECLARE(name, parameters, ...) NppStatus name parameters;
#define TAMIS_NPP_DECLARE_CTX(name, parameters, ...) NppStatus name##_Ctx TAMIS_NPP_WITH_CTX parameters;
#define TAMIS_NPP_WITH_CTX(...) (__VA_ARGS__, NppStreamContext nppStreamCtx)
#define TAMIS_NPP_DECLARE_ALLOCATOR(t, channels) \
  Npp##t* nppiMalloc_##t##_C##channels(int nWidthPixels, int nHeightPixels, int* pStepBytes);

/* clang-format on */
#endif
