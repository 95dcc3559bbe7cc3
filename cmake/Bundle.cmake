# cmake -DBINARIES=FILES -DINTO=FOLDER -P Bundle.cmake: copies the libraries that some binaries need, other than the
# system's own, into a folder on their run paths. The copies are renamed, since a process loads only one library of each
# name, and another package may bring its own. It prints where each came from. Those that the loader would not find
# are looked for in the folders SEARCHED.

find_program(patchelf patchelf REQUIRED)
file(GET_RUNTIME_DEPENDENCIES LIBRARIES ${BINARIES} RESOLVED_DEPENDENCIES_VAR libraries DIRECTORIES ${SEARCHED}
     PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+)\\.so" "^libtamis")

set(replacements "")
foreach(library ${libraries})
  cmake_path(GET library FILENAME name)
  string(REPLACE ".so" "-tamis.so" own_name ${name})
  file(COPY_FILE ${library} ${INTO}/${own_name})
  execute_process(COMMAND ${patchelf} --set-soname ${own_name} ${INTO}/${own_name} COMMAND_ERROR_IS_FATAL ANY)
  execute_process(COMMAND ${patchelf} --set-rpath $ORIGIN ${INTO}/${own_name} COMMAND_ERROR_IS_FATAL ANY)
  list(APPEND replacements --replace-needed ${name} ${own_name})
  list(APPEND BINARIES ${INTO}/${own_name})
  message(STATUS "Bundled ${library}")
endforeach()
if(replacements)
  execute_process(COMMAND ${patchelf} ${replacements} ${BINARIES} COMMAND_ERROR_IS_FATAL ANY)
endif()
