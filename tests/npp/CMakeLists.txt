if(NOT TAMIS_NPP)
  return()
endif()

add_executable(tamis_npp_tests areas_test.cpp buffer.cpp definitions_test.cpp every_function_test.cpp functions.cpp
                               reported_test.cpp trial.cpp ../support/guarded_memory.cpp)
target_compile_options(tamis_npp_tests PRIVATE -O1)
target_compile_definitions(tamis_npp_tests PRIVATE TAMIS_WITH_CUDA=$<BOOL:${TAMIS_WITH_CUDA}>)
target_link_libraries(tamis_npp_tests PRIVATE tamis::npp tamis::tamis tamis_reference GTest::gtest_main ${CMAKE_DL_LIBS})
if(TAMIS_WITH_CUDA)
  target_sources(tamis_npp_tests PRIVATE cuda_test.cpp nvidia_test.cpp)
  target_link_libraries(tamis_npp_tests PRIVATE CUDA::cudart_static)
endif()
add_test(NAME npp COMMAND tamis_npp_tests --gtest_brief=1)
set_tests_properties(npp PROPERTIES ENVIRONMENT TAMIS_NPP_LOG=0)

# One C program, for each way in.
function(tamis_npp_way name)
  add_executable(tamis_npp_${name} program.c)
  target_compile_definitions(tamis_npp_${name} PRIVATE TAMIS_WITH_CUDA=$<BOOL:${TAMIS_WITH_CUDA}>)
  target_link_libraries(tamis_npp_${name} PRIVATE ${ARGN} $<$<BOOL:${TAMIS_WITH_CUDA}>:CUDA::cudart_static>)
endfunction()
tamis_npp_way(own_headers tamis::npp)
tamis_npp_way(linked_statically tamis::npp_static)

include(${PROJECT_SOURCE_DIR}/cmake/Pytest.cmake)
tamis_add_pytest(npp_interface)

# NVIDIA's headers need the CUDA runtime's.
set(TAMIS_NPP_ROOT "" CACHE PATH "A folder with NVIDIA's NPP 13 in include/ and lib/, if the CUDA toolkit lacks it")
if(TAMIS_WITH_CUDA)
  find_path(TAMIS_NPP_INCLUDE_DIR nppi_filtering_functions.h HINTS ${TAMIS_NPP_ROOT}/include ${CUDAToolkit_INCLUDE_DIRS}
            NO_DEFAULT_PATH)
  foreach(part nppif nppisu nppc)
    find_library(TAMIS_NPP_${part} lib${part}.so.13 HINTS ${TAMIS_NPP_ROOT}/lib ${CUDAToolkit_LIBRARY_DIR})
    list(APPEND nvidia ${TAMIS_NPP_${part}})
  endforeach()
endif()
if(NOT TAMIS_WITH_CUDA OR NOT TAMIS_NPP_INCLUDE_DIR OR NOT TAMIS_NPP_nppif)
  message(STATUS "Tamis: NVIDIA's NPP 13 was not found, so the drop-in is not tested beside it")
  return()
endif()

# The bare file, since the target would put our headers ahead of NVIDIA's.
tamis_npp_way(beside_nvidia $<TARGET_LINKER_FILE:tamis_npp> ${nvidia})
add_dependencies(tamis_npp_beside_nvidia tamis_npp)
set_target_properties(tamis_npp_beside_nvidia PROPERTIES BUILD_RPATH $ORIGIN/../lib)
target_compile_definitions(tamis_npp_beside_nvidia PRIVATE BESIDE_NVIDIA)
target_include_directories(tamis_npp_beside_nvidia PRIVATE ${TAMIS_NPP_INCLUDE_DIR} ${PROJECT_SOURCE_DIR}/npp/include)

tamis_npp_way(unchanged ${nvidia})
target_compile_definitions(tamis_npp_unchanged PRIVATE UNCHANGED)
target_include_directories(tamis_npp_unchanged PRIVATE ${TAMIS_NPP_INCLUDE_DIR})

list(JOIN CUDAToolkit_INCLUDE_DIRS ":" cuda_folders)
set_property(TEST npp_interface APPEND PROPERTY ENVIRONMENT TAMIS_NPP_INCLUDE=${TAMIS_NPP_INCLUDE_DIR}:${cuda_folders})
