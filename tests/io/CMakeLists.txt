if(NOT TAMIS_IO)
  return()
endif()

add_executable(tamis_io_tests io_test.cpp)
target_link_libraries(tamis_io_tests PRIVATE tamis::io GTest::gtest_main)
add_test(NAME io COMMAND tamis_io_tests)

include(${PROJECT_SOURCE_DIR}/cmake/Pytest.cmake)
tamis_add_pytest(io_formats)
