if(TAMIS_PYTHON)
  include(${PROJECT_SOURCE_DIR}/cmake/Pytest.cmake)
  tamis_add_pytest(python)
  set_property(TEST python APPEND PROPERTY ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python)
  add_test(NAME python_packaging COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-packaging ${PROJECT_BINARY_DIR})
  set_tests_properties(python_packaging PROPERTIES COST 100)  # It is long, so it starts first.
endif()
