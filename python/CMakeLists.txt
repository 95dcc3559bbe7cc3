# The extension module. In the main build it goes, with the package, to python/ in the build tree. pip starts from this
# file, and builds the library too unless TAMIS_PREFIX names an installed one.
cmake_minimum_required(VERSION 3.22)
project(tamis_python CXX)

if(PROJECT_IS_TOP_LEVEL AND DEFINED ENV{TAMIS_PREFIX})
  find_package(tamis REQUIRED COMPONENTS static PATHS $ENV{TAMIS_PREFIX} NO_DEFAULT_PATH)
elseif(PROJECT_IS_TOP_LEVEL)
  set(TAMIS_IO OFF)
  set(TAMIS_NPP OFF)
  add_subdirectory(.. tamis EXCLUDE_FROM_ALL)
  find_package(CUDAToolkit QUIET)
endif()

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

file(GLOB bindings CONFIGURE_DEPENDS src/filters/*.cpp)
nanobind_add_module(tamis_python STABLE_ABI NB_SUPPRESS_WARNINGS src/array.cpp src/filter.cpp src/masks.cpp
                    src/module.cpp src/released.cpp src/slices.cpp ${bindings})
target_include_directories(tamis_python PRIVATE src)
target_link_libraries(tamis_python PRIVATE tamis::static)
target_link_options(tamis_python PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(tamis_python PROPERTIES OUTPUT_NAME _core INSTALL_RPATH $ORIGIN
                                              LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/tamis)

if(PROJECT_IS_TOP_LEVEL)
  install(TARGETS tamis_python DESTINATION tamis COMPONENT python)
  install(FILES ../NOTICE DESTINATION tamis COMPONENT python)
  # The wheel carries Highway and oneTBB.
  find_package(hwy REQUIRED)
  find_package(TBB REQUIRED)
  install(CODE "
    set(INTO \${CMAKE_INSTALL_PREFIX}/tamis)
    set(SEARCHED $<TARGET_FILE_DIR:hwy::hwy> $<TARGET_FILE_DIR:TBB::tbb>)
    set(BINARIES \${INTO}/$<TARGET_FILE_NAME:tamis_python>)
    include(\"${CMAKE_CURRENT_SOURCE_DIR}/../cmake/Bundle.cmake\")" COMPONENT python)
else()
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} tamis/*.py tamis/*.pyi tamis/py.typed)
  foreach(file ${files})
    configure_file(${file} ${file} COPYONLY)
  endforeach()
endif()
