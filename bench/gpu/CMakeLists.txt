if(TAMIS_WITH_CUDA AND TARGET tamis::io)
  add_executable(tamis_bench main.cpp npp.cpp timing.cpp)
  target_compile_options(tamis_bench PRIVATE -O1)
  target_link_libraries(tamis_bench PRIVATE tamis_bench_rows tamis::io CUDA::cudart_static ${CMAKE_DL_LIBS})

  if(TARGET tamis::npp)
    # It loads the drop-in and NVIDIA's NPP apart from each other, so it takes only the headers.
    add_executable(tamis_bench_drop_in drop_in.cpp timing.cpp)
    add_dependencies(tamis_bench_drop_in tamis_npp)
    target_compile_options(tamis_bench_drop_in PRIVATE -O1)
    target_include_directories(tamis_bench_drop_in PRIVATE $<TARGET_PROPERTY:tamis_npp,INTERFACE_INCLUDE_DIRECTORIES>)
    target_link_libraries(tamis_bench_drop_in PRIVATE tamis_bench_rows tamis::io CUDA::cudart_static ${CMAKE_DL_LIBS})
  endif()
endif()
