# The command line, and the program behind scripts/demo.

find_package(CLI11 2.1 REQUIRED)
find_package(Threads REQUIRED)

add_library(tamis_pictures OBJECT numbers.cpp pictures.cpp)
target_link_libraries(tamis_pictures PUBLIC tamis::io)

file(GLOB filters CONFIGURE_DEPENDS filters/*.cpp)
add_executable(tamis_cli catalogue.cpp chain.cpp command.cpp evaluate.cpp info.cpp input.cpp main.cpp missing.cpp
                         output.cpp partition.cpp plan.cpp report.cpp run.cpp stacking.cpp survey.cpp values.cpp
                         volumes.cpp windowed.cpp ${filters})
target_include_directories(tamis_cli PRIVATE .)
set_target_properties(tamis_cli PROPERTIES OUTPUT_NAME tamis)
target_link_libraries(tamis_cli PRIVATE tamis_pictures CLI11::CLI11 Threads::Threads)
# Optimising CLI11 takes a long time, for code that runs once.
set_source_files_properties(command.cpp PROPERTIES COMPILE_OPTIONS -O0)
install(TARGETS tamis_cli)

add_executable(tamis-demo demo.cpp)
target_link_libraries(tamis-demo PRIVATE tamis_pictures)
