# Finds CUDA, if it is wanted, and sets TAMIS_WITH_CUDA.

set(TAMIS_WITH_CUDA OFF)
if(TAMIS_CUDA STREQUAL "AUTO")
  include(CheckLanguage)
  check_language(CUDA)
  if(NOT CMAKE_CUDA_COMPILER)
    message(STATUS "Tamis: nvcc was not found, so only the CPU back end is built")
    return()
  endif()
elseif(NOT TAMIS_CUDA)
  return()
endif()

if(DEFINED CMAKE_CUDA_ARCHITECTURES OR DEFINED ENV{CUDAARCHS})
  enable_language(CUDA)
else()
  enable_language(CUDA)
  unset(CMAKE_CUDA_ARCHITECTURES CACHE)  # That is only nvcc's default.
endif()
if(CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 12.2)
  if(TAMIS_CUDA STREQUAL "AUTO")
    message(STATUS "Tamis: CUDA ${CMAKE_CUDA_COMPILER_VERSION} is older than 12.2, so only the CPU back end is built")
    return()
  endif()
  message(FATAL_ERROR "Tamis needs CUDA 12.2 or newer; found ${CMAKE_CUDA_COMPILER_VERSION}")
endif()

include(${CMAKE_CURRENT_LIST_DIR}/Architectures.cmake)
if(TAMIS_EVERY_GPU)
  tamis_known_architectures(known ${CMAKE_CUDA_COMPILER})
  tamis_every_architecture(chosen "${known}")
  set(CMAKE_CUDA_ARCHITECTURES ${chosen} CACHE STRING "CUDA architectures" FORCE)
elseif(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
  # Build for this machine's first GPU, or for the H100 if it has none.
  execute_process(COMMAND nvidia-smi --id=0 --query-gpu=compute_cap --format=csv,noheader
                  OUTPUT_VARIABLE capability ERROR_QUIET)
  set(gpu 90)
  if(capability MATCHES "^([0-9]+)\\.([0-9])")
    set(gpu ${CMAKE_MATCH_1}${CMAKE_MATCH_2})
  endif()
  tamis_known_architectures(known ${CMAKE_CUDA_COMPILER})
  tamis_architecture_for(chosen "${known}" ${gpu})
  if(NOT chosen)
    set(why "CUDA ${CMAKE_CUDA_COMPILER_VERSION} cannot compile for this machine's GPU, which is sm_${gpu}")
    if(TAMIS_CUDA STREQUAL "AUTO")
      message(WARNING "Tamis: ${why}, so only the CPU back end is built")
      return()
    endif()
    message(FATAL_ERROR "${why}; set TAMIS_CUDA=OFF, or CMAKE_CUDA_ARCHITECTURES to build for another")
  endif()
  set(CMAKE_CUDA_ARCHITECTURES ${chosen} CACHE STRING "CUDA architectures")
endif()

find_package(CUDAToolkit REQUIRED)
set(TAMIS_WITH_CUDA ON)

# CMake before 3.25.2 does not know nvcc's flag for C++20.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_CUDA_RUNTIME_LIBRARY None)  # Targets link CUDA::cudart_static themselves.
add_compile_options(
  "$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr;--extended-lambda;-Xfatbin=-compress-all;-Xcompiler=-Wall,-ffp-contract=off>"
  "$<$<AND:$<COMPILE_LANGUAGE:CUDA>,$<BOOL:${TAMIS_WERROR}>>:-Werror=all-warnings>")
if(CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
  add_compile_options($<$<COMPILE_LANGUAGE:CUDA>:--compress-mode=size>)  # Drivers for CUDA 12 may not read it.
else()
  # For the host, nvcc empties a device function's body, so one that is `[[nodiscard]] auto` seems to return void.
  add_compile_options($<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wno-attributes>)
endif()
