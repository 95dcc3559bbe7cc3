# What compare.py loads to call Tamis.
add_library(tamis_cpu_bench MODULE calls.cpp)
target_link_libraries(tamis_cpu_bench PRIVATE tamis::tamis)
