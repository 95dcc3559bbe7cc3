# tamis_tests: one suite for every back end and method. See README.md.

find_package(hwy REQUIRED)
find_package(rapidcheck REQUIRED)
find_package(Threads REQUIRED)

# Each filter's plain definition. It shares no code with the library.
file(GLOB sources CONFIGURE_DEPENDS reference/*.cpp)
add_library(tamis_reference STATIC ${sources})
target_include_directories(tamis_reference PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)

file(GLOB sources CONFIGURE_DEPENDS support/*.cpp core/*.cpp cpu/*.cpp filters/*.cpp missing/*.cpp regions/*.cpp volume/*.cpp)
add_executable(tamis_tests ${sources})
target_compile_options(tamis_tests PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O1>)
# Only this test looks behind the public API.
set_source_files_properties(core/epilogue_test.cpp PROPERTIES INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(tamis_tests PRIVATE TAMIS_WITH_CUDA=$<BOOL:${TAMIS_WITH_CUDA}>)
target_link_libraries(tamis_tests PRIVATE tamis::static tamis_reference GTest::gtest_main rapidcheck hwy::hwy
                                          Threads::Threads)
if(TAMIS_WITH_CUDA)
  file(GLOB sources CONFIGURE_DEPENDS cuda/*.cpp cuda/*.cu)
  target_sources(tamis_tests PRIVATE ${sources})
  target_link_libraries(tamis_tests PRIVATE CUDA::cudart_static)
endif()

# Just the tests of threads, so that a ThreadSanitizer build need not compile the rest.
add_executable(tamis_thread_tests EXCLUDE_FROM_ALL cpu/threads_test.cpp support/back_end.cpp support/canvas.cpp
                                  support/every_filter.cpp support/guarded_memory.cpp)
target_link_libraries(tamis_thread_tests PRIVATE tamis::tamis tamis_reference GTest::gtest_main hwy::hwy)

foreach(shard 0 1)
  add_test(NAME tamis_tests_${shard} COMMAND tamis_tests --gtest_brief=1)
  set_tests_properties(tamis_tests_${shard} PROPERTIES ENVIRONMENT "GTEST_TOTAL_SHARDS=2;GTEST_SHARD_INDEX=${shard}")
endforeach()

add_test(NAME architectures COMMAND ${CMAKE_COMMAND} -P ${CMAKE_CURRENT_SOURCE_DIR}/cuda/architectures_test.cmake)

file(GLOB parts CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(part ${parts})
  cmake_path(GET part PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
