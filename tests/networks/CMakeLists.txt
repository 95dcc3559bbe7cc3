add_executable(tamis_network_tests network_test.cpp)
target_include_directories(tamis_network_tests PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(tamis_network_tests PRIVATE GTest::gtest_main)
add_test(NAME networks COMMAND tamis_network_tests --gtest_brief=1)
