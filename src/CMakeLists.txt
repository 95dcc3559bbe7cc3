# libtamis, shared (tamis::tamis) and static (tamis::static), from one set of objects.

find_package(hwy 1.0.3 REQUIRED)
find_package(TBB REQUIRED)
# Only a header of KISS FFT is used, so nothing links to it.
find_path(TAMIS_KISSFFT_INCLUDE_DIR kissfft/kissfft.hh REQUIRED)

# Planners check, plan and launch. They touch no pixel.
file(GLOB planners CONFIGURE_DEPENDS core/*.cpp core/*/*.cpp filters/*.cpp filters/*/*.cpp ops/*.cpp ops/*/*.cpp)
file(GLOB kernels CONFIGURE_DEPENDS cpu/*.cpp ops/*/cpu/*.cpp)
if(TAMIS_WITH_CUDA)
  file(GLOB cuda_planners CONFIGURE_DEPENDS cuda/*.cpp ops/*/cuda/*.cpp)
  file(GLOB cuda_kernels CONFIGURE_DEPENDS cuda/*.cu ops/*/cuda/*.cu)
  list(APPEND planners ${cuda_planners})
  list(APPEND kernels ${cuda_kernels})
endif()

set(dependencies hwy::hwy TBB::tbb ${CMAKE_DL_LIBS})
if(TAMIS_WITH_CUDA)
  list(APPEND dependencies CUDA::cudart_static)
endif()

add_executable(tamis_network_generator ops/rank/generator/main.cpp)
target_include_directories(tamis_network_generator PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
set_target_properties(tamis_network_generator PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set(networks median_networks.inc cpu_networks.inc)
add_custom_command(OUTPUT ${networks} COMMAND tamis_network_generator ${networks} DEPENDS tamis_network_generator)

add_library(tamis_objects OBJECT ${kernels} ${planners} ${networks})
target_include_directories(tamis_objects PRIVATE ${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR}
                                                 ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(tamis_objects SYSTEM PRIVATE ${TAMIS_KISSFFT_INCLUDE_DIR})
target_compile_definitions(tamis_objects PRIVATE TAMIS_WITH_CUDA=$<BOOL:${TAMIS_WITH_CUDA}>)
set(targets ${TAMIS_SIMD})
if(hwy_VERSION VERSION_GREATER_EQUAL 1.0.4)
  # What Highway then calls NEON includes AES, which no kernel uses and older Clangs cannot dispatch to.
  list(TRANSFORM targets REPLACE "^NEON$" NEON_WITHOUT_AES)
endif()
list(JOIN targets "|HWY_" targets)
target_compile_definitions(tamis_objects PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:HWY_DISABLED_TARGETS=\
~(HWY_${targets}|HWY_EMU128|HWY_SCALAR)>")
# These change no result, and let plain loops with roots, rounding and comparisons vectorise.
target_compile_options(tamis_objects PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-fno-math-errno;-fno-trapping-math>")
# Planners have no loop that would repay the size of -O3. Nor has the host code of .cu files, which is all that nvcc's
# level is for. -Os would save another 0.5 MB, but adds half a microsecond to a call.
set_source_files_properties(${planners} PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O2>)
string(REPLACE -O3 -O2 CMAKE_CUDA_FLAGS_RELEASE "${CMAKE_CUDA_FLAGS_RELEASE}")
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # GCC's -O3 also unrolls the remainder of each vectorised loop, which can outweigh the loop. These files have many
  # plain loops, and no short one that must be unrolled.
  set_source_files_properties(
    cpu/epilogue.cpp ops/absence/cpu/methods.cpp ops/flooding/cpu/methods.cpp ops/measure/cpu/methods.cpp
    ops/moments/cpu/methods.cpp ops/pyramid/cpu/methods.cpp ops/rank/cpu/general.cpp ops/volume_distance/cpu/kinds.cpp
    PROPERTIES COMPILE_OPTIONS "$<$<CONFIG:Release>:-O2;-fvect-cost-model=dynamic;-funswitch-loops>")
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND NOT TAMIS_SANITIZE)
  # On x86, GCC would leave each of these kernels' chains of steps in one piece, and the processor would wait on it.
  set_source_files_properties(cpu/strip_sums.cpp ops/rank/cpu/strips.cpp
                              PROPERTIES COMPILE_OPTIONS "-fschedule-insns;-fsched-pressure")
endif()
if(TAMIS_SANITIZE MATCHES "address")
  # These unrolled kernels would take minutes to compile. Their loads and stores are still checked.
  set_source_files_properties(
    cpu/strip_sums.cpp ops/correlate/cpu/kernels.cpp ops/extrema/cpu/strips.cpp ops/rank/cpu/network_kernels.cpp
    ops/rank/cpu/present.cpp ops/rank/cpu/strips.cpp
    PROPERTIES COMPILE_OPTIONS "-fno-sanitize=undefined;-fno-sanitize-address-use-after-scope")
endif()
set_source_files_properties(core/device.cpp PROPERTIES COMPILE_DEFINITIONS TAMIS_VERSION="${PROJECT_VERSION}")
target_link_libraries(tamis_objects PRIVATE ${dependencies})

add_library(tamis SHARED $<TARGET_OBJECTS:tamis_objects>)
add_library(tamis_static STATIC $<TARGET_OBJECTS:tamis_objects>)
add_library(tamis::tamis ALIAS tamis)
add_library(tamis::static ALIAS tamis_static)
set_target_properties(tamis PROPERTIES VERSION ${PROJECT_VERSION}
                                       SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
set_target_properties(tamis_static PROPERTIES OUTPUT_NAME tamis EXPORT_NAME static)
target_link_options(tamis PRIVATE LINKER:--exclude-libs,ALL LINKER:--gc-sections)

foreach(target tamis tamis_static)
  set_target_properties(${target} PROPERTIES LINKER_LANGUAGE CXX)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                              $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(${target} PRIVATE ${dependencies})
endforeach()

install(TARGETS tamis EXPORT tamis)
install(TARGETS tamis_static EXPORT tamis_static)
