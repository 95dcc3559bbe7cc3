# Also a project of its own, as a user would write it: cmake -S examples -B build/examples -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 3.22)
project(tamis_examples CXX)
if(PROJECT_IS_TOP_LEVEL)
  find_package(tamis REQUIRED)
  find_package(CUDAToolkit QUIET)
  enable_testing()
endif()

add_executable(example_own_memory own_memory.cpp)
target_link_libraries(example_own_memory PRIVATE tamis::tamis)
add_test(NAME example_own_memory COMMAND example_own_memory)

add_executable(example_clean_depth clean_depth.cpp)
target_link_libraries(example_clean_depth PRIVATE tamis::tamis)
add_test(NAME example_clean_depth COMMAND example_clean_depth)

if(TARGET tamis::io)
  add_executable(example_clean_scan clean_scan.cpp)
  target_link_libraries(example_clean_scan PRIVATE tamis::tamis tamis::io)
  add_test(NAME example_clean_scan COMMAND example_clean_scan ${PROJECT_SOURCE_DIR}/../docs/before-after.png clean.png)
endif()

if(TARGET CUDA::cudart_static)
  add_executable(example_cuda_graph cuda_graph.cpp)
  target_link_libraries(example_cuda_graph PRIVATE tamis::tamis CUDA::cudart_static)
  add_test(NAME example_cuda_graph COMMAND example_cuda_graph)
  set_tests_properties(example_cuda_graph PROPERTIES SKIP_RETURN_CODE 77)
endif()
