# tamis::io: image files. It is a library of its own so that the filters link no codec.

find_package(PNG REQUIRED)
find_package(JPEG REQUIRED)
find_package(TIFF 4.5 REQUIRED)
find_package(TBB REQUIRED)
find_package(pugixml REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(deflate REQUIRED IMPORTED_TARGET libdeflate)
pkg_check_modules(json REQUIRED IMPORTED_TARGET json-c)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(tamis_io SHARED ${sources})
add_library(tamis::io ALIAS tamis_io)
set_target_properties(tamis_io PROPERTIES EXPORT_NAME io VERSION ${PROJECT_VERSION}
                                          SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_include_directories(tamis_io PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(tamis_io PUBLIC tamis::tamis PRIVATE PNG::PNG JPEG::JPEG TIFF::TIFF PkgConfig::deflate TBB::tbb
                                                          pugixml::pugixml PkgConfig::json)
# These run once for a file, and optimising them only takes time.
file(GLOB metadata_sources metadata/*.cpp)
if(NOT TAMIS_SANITIZE)
  set_source_files_properties(${metadata_sources} PROPERTIES COMPILE_OPTIONS -O1)
endif()
install(TARGETS tamis_io EXPORT tamis)
