# The filters that the benchmarks time, their inputs, and the check of their results.
add_library(tamis_bench_rows STATIC edges.cpp filters.cpp inputs.cpp missing.cpp row.cpp)
target_compile_options(tamis_bench_rows PRIVATE -O1)
target_include_directories(tamis_bench_rows PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/..)
target_link_libraries(tamis_bench_rows PUBLIC tamis::tamis tamis_reference)
