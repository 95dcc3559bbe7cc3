if(NOT TAMIS_IO)
  return()
endif()

add_executable(tamis_io_tests io_test.cpp)
target_link_libraries(tamis_io_tests PRIVATE tamis::io GTest::gtest_main)
add_test(NAME io COMMAND tamis_io_tests)

include(${PROJECT_SOURCE_DIR}/cmake/Pytest.cmake)
tamis_add_pytest(io_formats)

find_program(TAMIS_CLANG clang++-19)
if(TAMIS_CLANG AND NOT TAMIS_SANITIZE)
  add_test(NAME io_fuzz COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/fuzz ${PROJECT_BINARY_DIR})
  find_package(Python3 REQUIRED)
  set_tests_properties(io_fuzz PROPERTIES ENVIRONMENT PYTHON=${Python3_EXECUTABLE})
endif()
