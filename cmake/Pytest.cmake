# tamis_add_pytest(NAME) registers the current folder's test_*.py with ctest. They need tests/requirements.txt.
include_guard()

function(tamis_add_pytest name)
  find_package(Python3 REQUIRED)
  add_test(NAME ${name} COMMAND Python3::Interpreter -B -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT TAMIS_BUILD_DIR=${PROJECT_BINARY_DIR})
endfunction()
