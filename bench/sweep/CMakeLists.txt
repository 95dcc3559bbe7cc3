add_executable(tamis_sweep limits.cpp main.cpp)
target_compile_options(tamis_sweep PRIVATE -O1)
target_link_libraries(tamis_sweep PRIVATE tamis_bench_rows)
