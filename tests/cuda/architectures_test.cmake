# Which architectures a build chooses. It needs neither nvcc nor a GPU.
cmake_minimum_required(VERSION 3.22)
include(${CMAKE_CURRENT_LIST_DIR}/../../cmake/Architectures.cmake)

function(expect wanted chooser known)
  cmake_language(CALL ${chooser} chosen "${known}" ${ARGN})
  if(NOT chosen STREQUAL wanted)
    message(SEND_ERROR "${chooser}(${known} ${ARGN}) gives \"${chosen}\", not \"${wanted}\"")
  endif()
endfunction()

set(older 50 70 75 80 87 90)
set(newer 75 80 87 90 100 120)
expect("75-real;80-real;87-real;90" tamis_every_architecture "${older}")
expect("75-real;80-real;87-real;90-real;100-real;120" tamis_every_architecture "${newer}")
expect(87-real tamis_architecture_for "${newer}" 87)
expect(90-virtual tamis_architecture_for "${older}" 120)
expect("" tamis_architecture_for "${newer}" 70)
