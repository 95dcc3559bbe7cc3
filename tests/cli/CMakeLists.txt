if(TAMIS_IO)
  include(${PROJECT_SOURCE_DIR}/cmake/Pytest.cmake)
  tamis_add_pytest(cli)
endif()
