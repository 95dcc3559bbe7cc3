# libtamis_npp, shared (tamis::npp) and static (tamis::npp_static), and headers under each of NPP's names.

set(headers ${PROJECT_BINARY_DIR}/include)
foreach(header tamis_npp.h tamis_npp_table.h tamis_npp/npp.h tamis_npp/nppdefs.h)
  configure_file(include/${header} ${headers}/${header} COPYONLY)
endforeach()
foreach(name nppcore nppi nppi_arithmetic_and_logical_operations nppi_color_conversion
             nppi_data_exchange_and_initialization nppi_filtering_functions nppi_geometry_transforms
             nppi_linear_transforms nppi_morphological_operations nppi_statistics_functions nppi_support_functions
             nppi_threshold_and_compare_operations npps npps_arithmetic_and_logical_operations
             npps_conversion_functions npps_filtering_functions npps_initialization npps_statistics_functions
             npps_support_functions nppversion)
  file(CONFIGURE OUTPUT ${headers}/tamis_npp/${name}.h CONTENT "#include \"npp.h\"\n")
endforeach()

add_library(tamis_npp_objects OBJECT adaptive.cpp batch.cpp distance.cpp edges.cpp entry_points.cpp flood.cpp labels.cpp
                                     linear.cpp memory.cpp nvidia.cpp order.cpp readable.cpp request.cpp sizes.cpp
                                     status.cpp surroundings.cpp
                                     "$<IF:$<BOOL:${TAMIS_WITH_CUDA}>,gpu.cu;gpu_kernels.cu;gpu_scratch.cu,no_gpu.cpp>")
target_include_directories(tamis_npp_objects PRIVATE ${PROJECT_SOURCE_DIR}/include include/tamis_npp)
target_compile_definitions(tamis_npp_objects PRIVATE TAMIS_NPP_LIBRARY $<$<COMPILE_LANGUAGE:CXX>:TAMIS_NPP_NO_CUDA_HEADER>)
# Two thousand functions that only pass their arguments on: more optimising or sanitizing them buys nothing.
set_source_files_properties(entry_points.cpp PROPERTIES COMPILE_OPTIONS "-O1;-g0;-fno-sanitize=all")

add_library(tamis_npp SHARED $<TARGET_OBJECTS:tamis_npp_objects>)
add_library(tamis_npp_static STATIC $<TARGET_OBJECTS:tamis_npp_objects>)
add_library(tamis::npp ALIAS tamis_npp)
add_library(tamis::npp_static ALIAS tamis_npp_static)
set_target_properties(tamis_npp PROPERTIES EXPORT_NAME npp VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
                                           LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(tamis_npp_static PROPERTIES EXPORT_NAME npp_static OUTPUT_NAME tamis_npp)
target_link_options(tamis_npp PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_libraries(tamis_npp PRIVATE tamis::tamis)
target_link_libraries(tamis_npp_static PRIVATE tamis::static)

foreach(target tamis_npp tamis_npp_static)
  set_target_properties(${target} PROPERTIES LINKER_LANGUAGE CXX)
  target_include_directories(${target} INTERFACE "$<BUILD_INTERFACE:${headers}/tamis_npp;${headers}>"
                             $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/tamis_npp>
                             $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(${target} PRIVATE ${CMAKE_DL_LIBS} $<$<BOOL:${TAMIS_WITH_CUDA}>:CUDA::cudart_static>)
endforeach()

install(TARGETS tamis_npp EXPORT tamis)
install(TARGETS tamis_npp_static EXPORT tamis_static)
install(DIRECTORY ${headers}/tamis_npp DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES include/tamis_npp.h include/tamis_npp_table.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
